name: deffuant
description: People listen only to views close to their own, and split into camps.
world: deffuant
steps: 120
population: {size: 10_000}
params: {confidence: 0.2, convergence: 0.5}

policies:
  open-minds: [{set: {confidence: 0.35}}]

outcomes:
  camps: {metric: clusters, description: the number of camps at the end}
  spread: {metric: spread, description: the standard deviation of opinions at the end}
