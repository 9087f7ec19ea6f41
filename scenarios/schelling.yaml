name: schelling
description: People who want only three neighbours in ten to be like them end up in a divided town.
world: schelling
steps: 20
population: {size: 9_000}  # With a tenth of the homes empty, a grid of 100 by 100.
params: {wanted: 0.3, vacancy: 0.1}

policies:
  choosier: [{set: {wanted: 0.5}}]

record:
  by: [group]

outcomes:
  segregation: {metric: like_neighbours, description: the share of neighbours who are alike at the end}
