name: town
description: 25 people with memories. One plans a party and one will run for mayor. Who hears, and who comes?
world: rulebook
steps: 4   # One day, which ends with the party. Two days are 8.
params: {rulebook: town}

population:
  derive: {remembers: "true", reflects: "true", plans: "true"}

minds:
  - kind: generative
    prompt_tokens: 115   # Short, for the embedded model. A served one can take several hundred.
    components:
      - identity
      - reflection: {when: reflects, after: 45, questions: 1, evidence: 2}
      - plan: {when: plans, refine: false, most_words: 15, reconsider_at: 8}
      - observations: {when: remembers, count: 1, share: 2}
      - recall: {when: remembers, count: 2, share: 3.5}

policies:
  no-memory: [{at: 0, set: {remembers: false, reflects: false, plans: false}}]
  no-reflection: [{at: 0, set: {reflects: false}}]
  no-planning: [{at: 0, set: {plans: false}}]
  posters: [{at: 2, set: {message: A poster says that Marta is giving a party at the cafe this evening.}}]

outcomes:
  heard-of-party: {metric: knows.party, unit: people, description: the number who have heard of the party}
  heard-of-candidacy: {metric: knows.candidacy, unit: people, description: the number who know that Owen will run}
  at-party: {metric: party.present, take: peak, unit: people, description: the number at the cafe for the party}
