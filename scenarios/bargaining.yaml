name: bargaining
description: Three pairs haggle over a lamp. Offers are words, and only an accepted one moves money.
world: rulebook
steps: 6
params: {rulebook: bargaining}

minds:
  - kind: generative
    components: [identity, {observations: {count: 3}}]

policies:
  price-guide: [{at: 1, set: {message: A sign says that such lamps usually sell for $50.}}]
  eager-buyers: [{at: 0, where: selling = 0, set: {worth: 100}}]

outcomes:
  trades: {metric: trades, description: the number of trades}
  surplus: {metric: surplus, unit: dollars, description: the gains from trade}
