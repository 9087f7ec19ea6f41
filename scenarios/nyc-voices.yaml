name: nyc-voices
description: New York's first six weeks of COVID-19, with 20 people among the millions who remember and can be interviewed.
extends: nyc-covid
steps: 42 # The whole year is --steps 365.

population:
  persona:
    life_stage: {child: You are young and live with your family., adult: You are an adult., older: You are elderly.}
    income: {low: Your household is poor., middle: Your household gets by., high: Your household is well off.}
    age: You are in the age group {age}.
    borough: {Bronx: You live in the Bronx., "*": "You live in {borough}."}
    worker: {yes: You work for a living., no: You do not work.}

minds:
  - kind: generative
    count: 20
    where: life_stage != 'child'
    by: [borough, age, income, worker]
    prompt_tokens: 120
    components: [identity, {biography: {most_words: 20}}, {observations: {count: 2}}, {recall: {count: 1}}]
  - {kind: archetype, by: [life_stage, income]}

# These act only after the six weeks.
policies: {no-stimulus: null, no-fatigue: null, earlier-variant: null}
calibration: null
ensemble: []

# The twenty say what they will do in their own words, and the game master turns that into the world's choice.
game_master:
  decisions:
    isolate:
      stay home:
        examples: [I am staying indoors., I will avoid other people., I will not go out.]
      go out as usual:
        examples: [I will carry on as normal., I am going to see my friends., I will not stay home.]
        needs: {not in_hospital: You are in hospital.}
