name: mystery
description: Six guests hold different clues to a theft. Do they pool them, and whom do they accuse?
world: rulebook
steps: 5
params: {rulebook: mystery}

minds:
  - kind: generative
    components: [identity, {observations: {count: 2}}, {recall: {count: 3}}]

policies:
  police-report: [{at: 3, set: {message: The police say that the thief left muddy footprints by the safe.}}]

outcomes:
  can-solve: {metric: can_solve, unit: people, description: the number who have both clues that name the thief}
