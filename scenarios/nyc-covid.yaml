name: nyc-covid
description: New York's first year of COVID-19, with all 8.3 million residents deciding whether to isolate and to work.
world: epidemic
steps: 365
calendar: {start: 2020-03-01, step: day}

# Figures with a source are aggregated from it. Those under `calibration.fit` were fitted to March to October 2020, with
# the default model deciding. Those marked "rough" are guesses made with the real year in mind.

population:
  size: 8_336_817
  attributes:
    # Borough, sex and age: U.S. Census Bureau, Vintage 2019 county estimates (1 July 2019).
    borough:
      counts: {Bronx: 1418207, Brooklyn: 2559903, Manhattan: 1628706, Queens: 2253858, Staten Island: 476143}
    sex:
      given: borough
      labels: [female, male]
      counts:
        Bronx: [748659, 669548]
        Brooklyn: [1347709, 1212194]
        Manhattan: [857228, 771478]
        Queens: [1159969, 1093889]
        Staten Island: [244813, 231330]
    age:
      given: [borough, sex]
      labels: [0-4, 5-19, 20-29, 30-39, 40-49, 50-64, 65-74, 75-84, 85+]
      counts:
        Bronx:
          female: [49196, 139593, 111087, 105387, 91855, 137446, 59808, 35783, 18504]
          male: [51003, 146546, 108635, 96426, 78265, 114002, 44895, 21793, 7983]
        Brooklyn:
          female: [88805, 219172, 202815, 219865, 166274, 233572, 118977, 64397, 33832]
          male: [94121, 227866, 186067, 209009, 148391, 196062, 91266, 42264, 17148]
        Manhattan:
          female: [37495, 97058, 159145, 153606, 102441, 144467, 85183, 51865, 25968]
          male: [38649, 93442, 138809, 150648, 100581, 136244, 64128, 34621, 14356]
        Queens:
          female: [66724, 174096, 154748, 168243, 149759, 234411, 113916, 64487, 33585]
          male: [70371, 183018, 151110, 170951, 145003, 217091, 93963, 44723, 17659]
        Staten Island:
          female: [13329, 42360, 30272, 30903, 31474, 51606, 25227, 13110, 6532]
          male: [14025, 44712, 30983, 30525, 29276, 47377, 21432, 9629, 3371]
    # Who has workplace contacts, by age (Mistry et al. 2021, Nature Communications 12, 323, New York State), scaled
    # to each borough's labour force in February 2020 (Bureau of Labor Statistics, Local Area Unemployment Statistics).
    worker:
      given: [borough, age]
      labels: [yes, no]
      shares:
        Bronx:
          {0-4: [0, 1], 5-19: [0.04, 0.96], 20-29: [0.64, 0.36], 30-39: [0.79, 0.21], 40-49: [0.81, 0.19],
           50-64: [0.66, 0.34], 65-74: [0.14, 0.86], 75-84: [0.06, 0.94], 85+: [0.04, 0.96]}
        Brooklyn:
          {0-4: [0, 1], 5-19: [0.04, 0.96], 20-29: [0.69, 0.31], 30-39: [0.85, 0.15], 40-49: [0.88, 0.12],
           50-64: [0.71, 0.29], 65-74: [0.15, 0.85], 75-84: [0.07, 0.93], 85+: [0.04, 0.96]}
        Manhattan:
          {0-4: [0, 1], 5-19: [0.05, 0.95], 20-29: [0.76, 0.24], 30-39: [0.95, 0.05], 40-49: [0.97, 0.03],
           50-64: [0.79, 0.21], 65-74: [0.16, 0.84], 75-84: [0.08, 0.92], 85+: [0.05, 0.95]}
        Queens:
          {0-4: [0, 1], 5-19: [0.05, 0.95], 20-29: [0.73, 0.27], 30-39: [0.91, 0.09], 40-49: [0.93, 0.07],
           50-64: [0.75, 0.25], 65-74: [0.16, 0.84], 75-84: [0.07, 0.93], 85+: [0.04, 0.96]}
        Staten Island:
          {0-4: [0, 1], 5-19: [0.05, 0.95], 20-29: [0.71, 0.29], 30-39: [0.89, 0.11], 40-49: [0.91, 0.09],
           50-64: [0.74, 0.26], 65-74: [0.15, 0.85], 75-84: [0.07, 0.93], 85+: [0.04, 0.96]}
    # Pupils, students and staff: who has school contacts (Mistry et al. 2021).
    at_school:
      given: age
      labels: [yes, no]
      shares:
        {0-4: [0.23, 0.77], 5-19: [0.95, 0.05], 20-29: [0.26, 0.74], 30-39: [0.1, 0.9], 40-49: [0.07, 0.93],
         50-64: [0.05, 0.95], 65-74: [0.03, 0.97], 75-84: [0, 1], 85+: [0, 1]}

  households:
    # American Community Survey 2016-2020, table B11016. Households of six or more are made as six.
    sizes:
      given: borough
      labels: [1, 2, 3, 4, 5, 6]
      counts:
        Bronx: [158164, 124642, 95265, 69071, 36395, 26598]
        Brooklyn: [282184, 287037, 167128, 120531, 57979, 57455]
        Manhattan: [346899, 235623, 90137, 56460, 20305, 9296]
        Queens: [200667, 220020, 141596, 119041, 58818, 43220]
        Staten Island: [38097, 46032, 29419, 29940, 14680, 8992]
    head: age not in ('0-4', '5-19')
    # This and the other contact tables: percent of a person's contacts in each age band (Mistry et al. 2021).
    mixing:
      by: age
      contacts:
        20-29: [10, 12, 33, 11, 10, 20, 3, 1, 0]
        30-39: [16, 25, 11, 26, 9, 8, 4, 1, 0]
        40-49: [6, 37, 10, 9, 22, 11, 4, 2, 0]
        50-64: [1, 13, 16, 6, 9, 44, 7, 2, 2]
        65-74: [1, 5, 6, 8, 9, 20, 40, 10, 2]
        75-84: [1, 4, 4, 4, 8, 14, 20, 37, 9]
        85+: [0, 4, 5, 3, 6, 26, 8, 20, 27]
    attributes:
      # Households under $35,000, from there to $99,999, and above (American Community Survey 2017-2021, as
      # tabulated by the NYC Department of City Planning).
      income:
        given: borough
        labels: [low, middle, high]
        counts:
          Bronx: [222255, 201160, 101898]
          Brooklyn: [292860, 341001, 351247]
          Manhattan: [191452, 204846, 366942]
          Queens: [186721, 318235, 302512]
          Staten Island: [34751, 57691, 77086]

  derive:
    life_stage: >-
      case when age in ('0-4', '5-19') then 'child' when age in ('65-74', '75-84', '85+') then 'older' else 'adult' end
  persona:
    life_stage: {child: You are young and live with your family., adult: You are an adult., older: You are elderly.}
    income: {low: Your household is poor., middle: Your household gets by., high: Your household is well off.}

# The degrees are the weights that Mistry et al. 2021 give to each setting.
network:
  layers:
    household: {kind: groups, by: household}
    # Their workplace and community contacts are in proportion to who is there, so these need no table.
    work: {kind: random, degree: 8.07, among: worker = 'yes'}
    community: {kind: random, degree: 2.79, within: borough}
    school:
      kind: random
      degree: 11.41
      among: at_school = 'yes'
      within: borough
      mixing:
        by: age
        contacts:
          0-4: [26, 58, 3, 4, 4, 5, 1, 0, 0]
          5-19: [5, 80, 5, 3, 3, 3, 0, 0, 0]
          20-29: [1, 25, 50, 11, 6, 5, 1, 0, 0]
          30-39: [4, 43, 31, 8, 6, 5, 1, 0, 0]
          40-49: [5, 48, 22, 8, 10, 6, 1, 0, 0]
          50-64: [6, 56, 18, 7, 6, 6, 1, 0, 0]
          65-74: [4, 44, 28, 9, 7, 7, 2, 0, 0]

params:
  susceptibility:
    age: {0-4: 0.34, 5-19: 0.55, 20-29: 1.0, 30-39: 1.0, 40-49: 1.0, 50-64: 1.1, 65-74: 1.3, 75-84: 1.5, 85+: 1.5}
  hospitalisation:
    age: {0-4: 0.0005, 5-19: 0.0012, 20-29: 0.0072, 30-39: 0.021, 40-49: 0.034,
          50-64: 0.094, 65-74: 0.17, 75-84: 0.22, 85+: 0.25}
  fatality:
    age: {0-4: 0.00003, 5-19: 0.000016, 20-29: 0.0001, 30-39: 0.00031, 40-49: 0.00098,
          50-64: 0.0033, 65-74: 0.013, 75-84: 0.053, 85+: 0.083}
  base_unemployment:
    borough: {Bronx: 0.057, Brooklyn: 0.043, Manhattan: 0.037, Queens: 0.037, Staten Island: 0.041}
  closure_risk:
    income: {low: 1.3, middle: 1.0, high: 0.75}
  region: borough
  labour_force: worker = 'yes'
  decide_every: 7
  # Fitted.
  beta: 0.1047
  initially_infectious: 0.001379
  seasonality: 0.3831
  isolation_effect: 0.4461
  absence_job_loss: 0.0006
  # Rough, all of these.
  imported: 5
  latent_days: 3
  infectious_days: 6
  immunity_days: 540
  season_peak: 320
  detection: 0.1

sources:
  susceptibility: Kerr et al. 2021, PLoS Computational Biology 17(7)
  hospitalisation: Kerr et al. 2021, PLoS Computational Biology 17(7)
  fatality: O'Driscoll et al. 2021, Nature 590, table S3
  base_unemployment: Bureau of Labor Statistics, Local Area Unemployment Statistics, February 2020
  closure_risk: Rough. By mid-April 2020 employment had fallen 45% below the median wage and 27% above it (Opportunity Insights)

minds:
  - {kind: archetype, by: [life_stage, income]}

# The dates of orders and closures are from the Opportunity Insights Economic Tracker. Payments are dated from when
# the IRS began to send them, and are taken to be felt for two months. A size of effect is rough unless it is fitted.
timeline:
  schools-close: {at: 2020-03-18, set: {school_contact: 0}}
  stay-home-order: {at: 2020-03-22, set: {order: stay-home, jobs_closed: 0.1218, precautions: 0.2937}}
  first-payment: {at: 2020-04-15, until: 2020-06-15, set: {stimulus: 1200}}
  order-ends: {at: 2020-05-28, set: {order: restrictions}}
  businesses-reopen: {at: 2020-06-08, set: {jobs_closed: 0.1091, precautions: 0.04, detection: 0.35}}
  schools-partly-reopen: {at: 2020-10-01, set: {school_contact: 0.2}} # The date is rough too.
  businesses-reclose: {at: 2020-12-14, until: 2020-12-21, set: {jobs_closed: 0.1}} # Rough, and below the fit.
  second-payment: {at: 2020-12-29, until: 2021-03-01, set: {stimulus: 600}}
  vaccination: # The date is rough too.
    at: 2020-12-14
    set:
      vaccination:
        age: {0-4: 0, 5-19: 0, 20-29: 0.001, 30-39: 0.001, 40-49: 0.001, 50-64: 0.001, 65-74: 0.004, 75-84: 0.004, 85+: 0.004}
  # Alpha spread 43 to 90% better than the first strain (Davies et al. 2021, Science 372, eabg3055). The date is rough.
  variant: {at: 2021-03-01, set: {transmissibility: 1.5}}

policies:
  earlier-order:
    - {move: schools-close, at: 2020-03-11}
    - {move: stay-home-order, at: 2020-03-15}
  no-stimulus:
    - {drop: first-payment}
    - {drop: second-payment}
  no-fatigue:
    - {set: {fatigue: 0}}
  earlier-variant:
    - {move: variant, at: 2020-10-01}

record:
  by: [borough, age, income]

outcomes:
  deaths: {metric: new_deaths, take: sum, unit: people, description: deaths}
  hospital-peak: {metric: in_hospital, take: peak, unit: people, description: the most people in hospital at once}
  unemployment: {metric: unemployment_rate, take: mean, description: average unemployment}

# Only `socsim calibrate` reads these files. docs/new-york.md says where to get them.
calibration:
  hold_out: 2020-11-01
  agents: 200_000
  runs: 600
  fit:
    params.beta: {low: 0.03, high: 0.25, log: true}
    params.initially_infectious: {low: 0.0002, high: 0.02, log: true}
    params.seasonality: [0, 0.5]
    params.isolation_effect: [0.2, 1]
    params.absence_job_loss: [0, 0.4]
    timeline.stay-home-order.set.precautions: [0, 0.8]
    timeline.stay-home-order.set.jobs_closed: [0, 0.25]
    timeline.businesses-reopen.set.precautions: [0, 0.8]
    timeline.businesses-reopen.set.jobs_closed: [0, 0.25]
  observed:
    deaths:
      {metric: new_deaths, from: covid_data_by_day.csv, date: date_of_interest, value: DEATH_COUNT,
       every: week, take: sum, transform: sqrt}
    unemployment:
      {metric: unemployment_rate, from: unemployment_by_borough_monthly.csv, date: month,
       value: sum(unemployed) / sum(labor_force), take: mean}
    admissions:
      {metric: admissions, from: covid_data_by_day.csv, date: date_of_interest, value: HOSPITALIZED_COUNT,
       every: week, take: sum, weight: 0}
  result:
    study: 4afaf89505e1c71b74c6ae0340aff03c6f2d2836cf6ea0e4d734b1982ee4294a
    hold_out: 245
    agents: 200_000
    deciders: [hf/HuggingFaceTB/SmolLM2-1.7B-Instruct]
    fits:
      - {key: params.beta, value: 0.1047, low: 0.03, high: 0.25, start: 0.08, least: 0.09155, most: 0.1047}
      - {key: params.initially_infectious, value: 0.001379, low: 0.0002, high: 0.02, start: 0.004, least: 0.001055,
         most: 0.001903}
      - {key: params.seasonality, value: 0.3831, low: 0.0, high: 0.5, start: 0.25, least: 0.3057, most: 0.4712}
      - {key: params.isolation_effect, value: 0.4461, low: 0.2, high: 1.0, start: 0.7, least: 0.3399, most: 0.4826}
      - {key: params.absence_job_loss, value: 0.0006, low: 0.0, high: 0.4, start: 0.1, least: 0.0001, most: 0.0117}
      - {key: timeline.stay-home-order.set.precautions, value: 0.2937, low: 0.0, high: 0.8, start: 0.3, least: 0.2347,
         most: 0.3555}
      - {key: timeline.stay-home-order.set.jobs_closed, value: 0.1218, low: 0.0, high: 0.25, start: 0.13, least: 0.1108,
         most: 0.1304}
      - {key: timeline.businesses-reopen.set.precautions, value: 0.04, low: 0.0, high: 0.8, start: 0.3, least: 0.04,
         most: 0.7676}
      - {key: timeline.businesses-reopen.set.jobs_closed, value: 0.1091, low: 0.0, high: 0.25, start: 0.08,
         least: 0.0997, most: 0.1167}
    errors:
      - {series: deaths, period: fitted, forecast: model, agents: 8336817, points: 35, rmse: 342.5, mae: 192.46}
      - {series: deaths, period: held out, forecast: model, agents: 8336817, points: 17, rmse: 162.71, mae: 138.06}
      - {series: deaths, period: held out, forecast: persistence, agents: null, points: 17, rmse: 353.1, mae: 293.53}
      - {series: unemployment, period: fitted, forecast: model, agents: 8336817, points: 8, rmse: 0.02797,
         mae: 0.023292}
      - {series: unemployment, period: held out, forecast: model, agents: 8336817, points: 4, rmse: 0.027193,
         mae: 0.027089}
      - {series: unemployment, period: held out, forecast: persistence, agents: null, points: 4, rmse: 0.0076598,
         mae: 0.0070066}
      - {series: admissions, period: fitted, forecast: model, agents: 8336817, points: 35, rmse: 10607.0, mae: 5100.9}
      - {series: admissions, period: held out, forecast: model, agents: 8336817, points: 17, rmse: 1855.2, mae: 1255.5}
      - {series: admissions, period: held out, forecast: persistence, agents: null, points: 17, rmse: 1663.8,
         mae: 1489.6}
    warnings:
      - >-
        params.absence_job_loss was fitted at 0.0006, by its bound of 0. A better fit may lie beyond, or it may be
        making up for something that the model lacks.
      - >-
        The data do not pin down timeline.businesses-reopen.set.precautions: good fits have it from 0.0064 to 0.7705,
        which is most of its range. Do not read its best value as an estimate.
      - >-
        On the held-out period the model forecasts 'unemployment' worse than carrying the last value on: its root mean
        squared error is 0.02719, against 0.00766.
      - >-
        On the held-out period the model forecasts 'admissions' worse than carrying the last value on: its root mean
        squared error is 1,855, against 1,664.

# The good fits, the best first. `socsim compare` gives them to its seeds in turn.
ensemble:
  - {params.beta: 0.1047, params.initially_infectious: 0.001379, params.seasonality: 0.3831,
     params.isolation_effect: 0.4461, params.absence_job_loss: 0.0006, timeline.stay-home-order.set.precautions: 0.2937,
     timeline.stay-home-order.set.jobs_closed: 0.1218, timeline.businesses-reopen.set.precautions: 0.04,
     timeline.businesses-reopen.set.jobs_closed: 0.1091}
  - {params.beta: 0.1021, params.initially_infectious: 0.001393, params.seasonality: 0.3992,
     params.isolation_effect: 0.4506, params.absence_job_loss: 0.0037, timeline.stay-home-order.set.precautions: 0.3033,
     timeline.stay-home-order.set.jobs_closed: 0.119, timeline.businesses-reopen.set.precautions: 0.7676,
     timeline.businesses-reopen.set.jobs_closed: 0.1049}
  - {params.beta: 0.09346, params.initially_infectious: 0.001903, params.seasonality: 0.3057,
     params.isolation_effect: 0.3764, params.absence_job_loss: 0.0041, timeline.stay-home-order.set.precautions: 0.3185,
     timeline.stay-home-order.set.jobs_closed: 0.121, timeline.businesses-reopen.set.precautions: 0.4242,
     timeline.businesses-reopen.set.jobs_closed: 0.1037}
  - {params.beta: 0.09262, params.initially_infectious: 0.001293, params.seasonality: 0.4712,
     params.isolation_effect: 0.3494, params.absence_job_loss: 0.0017, timeline.stay-home-order.set.precautions: 0.3346,
     timeline.stay-home-order.set.jobs_closed: 0.1304, timeline.businesses-reopen.set.precautions: 0.7507,
     timeline.businesses-reopen.set.jobs_closed: 0.1103}
  - {params.beta: 0.1026, params.initially_infectious: 0.001232, params.seasonality: 0.3824,
     params.isolation_effect: 0.4804, params.absence_job_loss: 0.0085, timeline.stay-home-order.set.precautions: 0.2615,
     timeline.stay-home-order.set.jobs_closed: 0.1244, timeline.businesses-reopen.set.precautions: 0.6327,
     timeline.businesses-reopen.set.jobs_closed: 0.1052}
  - {params.beta: 0.09322, params.initially_infectious: 0.001328, params.seasonality: 0.4633,
     params.isolation_effect: 0.3539, params.absence_job_loss: 0.0029, timeline.stay-home-order.set.precautions: 0.3297,
     timeline.stay-home-order.set.jobs_closed: 0.1301, timeline.businesses-reopen.set.precautions: 0.5202,
     timeline.businesses-reopen.set.jobs_closed: 0.1134}
  - {params.beta: 0.1008, params.initially_infectious: 0.00175, params.seasonality: 0.3598,
     params.isolation_effect: 0.4826, params.absence_job_loss: 0.0098, timeline.stay-home-order.set.precautions: 0.2707,
     timeline.stay-home-order.set.jobs_closed: 0.1108, timeline.businesses-reopen.set.precautions: 0.2666,
     timeline.businesses-reopen.set.jobs_closed: 0.1059}
  - {params.beta: 0.09155, params.initially_infectious: 0.001513, params.seasonality: 0.4333,
     params.isolation_effect: 0.4207, params.absence_job_loss: 0.0117, timeline.stay-home-order.set.precautions: 0.3173,
     timeline.stay-home-order.set.jobs_closed: 0.1123, timeline.businesses-reopen.set.precautions: 0.3798,
     timeline.businesses-reopen.set.jobs_closed: 0.1069}
  - {params.beta: 0.104, params.initially_infectious: 0.001055, params.seasonality: 0.3793,
     params.isolation_effect: 0.4265, params.absence_job_loss: 0.0001, timeline.stay-home-order.set.precautions: 0.2347,
     timeline.stay-home-order.set.jobs_closed: 0.1295, timeline.businesses-reopen.set.precautions: 0.4163,
     timeline.businesses-reopen.set.jobs_closed: 0.1167}
  - {params.beta: 0.0947, params.initially_infectious: 0.001898, params.seasonality: 0.3109,
     params.isolation_effect: 0.3399, params.absence_job_loss: 0.0027, timeline.stay-home-order.set.precautions: 0.3555,
     timeline.stay-home-order.set.jobs_closed: 0.1238, timeline.businesses-reopen.set.precautions: 0.6136,
     timeline.businesses-reopen.set.jobs_closed: 0.0997}
