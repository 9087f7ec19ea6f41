name: grid-talk
description: Ten people with no persona wander, talk to those in range, and sum up. Do they cluster, and grow apart?
world: grid-talk
steps: 8

# After Takata, Masumori and Ikegami (arXiv 2411.03252), who ran 100 steps on a side of 50. The smaller grid lets
# people meet in so few steps.
population: {size: 10}
params: {side: 30, range: 5, most_heard: 3}

minds:
  - {kind: generative, components: [identity]}   # So that a person's own summary is their only memory.
llm: {temperature: 0.7}

policies:
  out-of-earshot: [{at: 0, set: {range: 0}}]
  all-in-earshot: [{at: 0, set: {range: 15}}]

outcomes:
  in-company: {metric: in_cluster, take: mean, from: 1, description: the mean share of people who are in a cluster}
  clusters: {metric: clusters, description: the number of clusters at the end}
