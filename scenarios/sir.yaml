name: sir
description: A plain SIR epidemic on a random network, whose final size z solves z = 1 - exp(-r0 z).
world: epidemic
steps: 120
population: {size: 100_000}
network: {kind: random, degree: 10}
params:
  r0: 2.5
  infectious_days: 5
  initially_infectious: 0.001
policies:
  distancing:
    - {at: 15, until: 60, set: {precautions: 0.5}}
outcomes:
  infections: {metric: cumulative_infections, unit: people, description: the number ever infected}
  peak: {metric: infectious, take: peak, unit: people, description: the number infectious at the peak}
