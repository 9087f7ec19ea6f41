name: wealth
description: People give coins to strangers at random, and inequality emerges from pure chance.
world: wealth
steps: 200
population: {size: 100_000}
params: {endowment: 1}

outcomes:
  inequality: {metric: gini, description: the Gini coefficient of wealth at the end}
