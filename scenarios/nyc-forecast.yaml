name: nyc-forecast
description: New York to the end of June 2021, from the good fits to 2020. Use it with compare --policies baseline.
extends: nyc-covid
steps: 486

policies: {earlier-order: null, no-stimulus: null, no-fatigue: null, earlier-variant: null}

outcomes:
  deaths: {metric: new_deaths, take: sum, from: 2021-03-01, unit: people, description: deaths from March to June 2021}
  hospital-peak:
    {metric: in_hospital, take: peak, from: 2021-03-01, unit: people, description: the most people in hospital at once}
  unemployment: {metric: unemployment_rate, take: mean, from: 2021-06-01, description: unemployment in June 2021}
