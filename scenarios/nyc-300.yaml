name: nyc-300
description: New York's first year of COVID-19 as 300 people, each asked as themselves once a month.
extends: nyc-covid

population:
  size: 300
  persona:
    age:
      0-4: You are a small child.
      5-19: You are of school age.
      20-29: You are in your twenties.
      30-39: You are in your thirties.
      40-49: You are in your forties.
      50-64: You are in late middle age.
      65-74: You are about seventy.
      75-84: You are about eighty.
      85+: You are very old.
    sex: {female: You are female., male: You are male.}
    income: {low: Your household is poor., middle: Your household gets by., high: Your household is well off.}

# Fitted as in nyc-covid. With so few people, the data pin down little but the jobs that were closed.
params:
  decide_every: 30
  beta: 0.101
  initially_infectious: 0.004502
  seasonality: 0.3164
  isolation_effect: 0.3922
  absence_job_loss: 0.0247
timeline:
  stay-home-order: {at: 2020-03-22, set: {order: stay-home, jobs_closed: 0.1047, precautions: 0.3166}}
  businesses-reopen: {at: 2020-06-08, set: {jobs_closed: 0.0872, precautions: 0.5671, detection: 0.35}}

# People who are told exactly the same share a cell. Asking each alone would give the same probabilities again.
minds:
  - {kind: archetype, by: [age, sex, income]}

# One run of so few is mostly luck, so each candidate is judged on three.
calibration: {seeds: 3, runs: 1800, result: null}
ensemble: []
