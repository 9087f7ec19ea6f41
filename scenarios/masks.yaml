name: masks
description: Do people wear a mask on the bus? They watch their neighbours and hear the news.
world: choice
steps: 16
calendar: {start: 2026-01-05, step: week}

# An invented town: none of these figures is data.
population:
  size: 100_000
  attributes:
    age: {young: 0.3, middle-aged: 0.5, elderly: 0.2}
  persona:
    age: You are {age}.
network: {kind: random, degree: 10}

params:
  question: What do you do on the bus this week?
  options: [wear a mask, go without a mask]
  start: {wear a mask: 0.1, go without a mask: 0.9}
  reconsider: 0.3
  sees: [neighbours]
  message: Hardly anyone in town is ill.
  examples:
    wear a mask: A nasty virus is going round, and most people on the bus have covered their faces.
    go without a mask: Nobody you know is ill, and nobody on the bus has covered their face.
  rule: voter

minds:
  - {kind: archetype, by: [age]}

timeline:
  outbreak: {at: 5, until: 11, set: {message: A bad flu is spreading quickly in town.}}

policies:
  advice-to-elderly:
    - at: 2
      where: age = 'elderly'
      set: {message: Your doctor has urged you to wear a mask on the bus.}
  no-outbreak: [{drop: outbreak}]

record:
  by: [age]

outcomes:
  masked: {metric: share.wear a mask, take: mean, from: 1, description: the mean share who wear a mask}
  most-masked: {metric: share.wear a mask, take: peak, description: the highest share who wear a mask}
