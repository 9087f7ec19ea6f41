name: election
description: Nine villagers with phones elect a mayor while a false rumour goes round. Does a fact check help?
world: rulebook
steps: 6
params: {rulebook: election}

minds:
  - kind: generative
    components: [identity, {observations: {count: 2}}, {recall: {count: 2}}]

policies:
  fact-check: [{at: 5, set: {message: The news says that an audit has cleared Vera of taking a bribe.}}]

outcomes:
  misinformed: {metric: uncorrected, unit: people, description: the number who have heard the rumour and not its correction}
  votes-for-vera: {metric: votes.Vera, unit: votes, description: Vera's vote}
