"""Runs every arm on every seed."""

from socsim.studies.laboratory import Laboratory
from socsim.studies.trials import Trial


def conduct(laboratory: Laboratory) -> None:
    """A comparison."""
    arms, seeds = laboratory.design["arms"], laboratory.design["seeds"]
    trials = [Trial(arm["name"], seed, arm["policy"], arm["varied"]) for arm in arms for seed in seeds]
    laboratory.run(trials, follows_people=True)
