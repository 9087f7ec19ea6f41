"""Reasons not to trust a fit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from socsim.scenario.plan import Plan
from socsim.scenario.series import doubts_about_series
from socsim.studies.calibrating.space import Space
from socsim.studies.calibrating.targets import OBSERVED, Target, loss_of
from socsim.studies.calibrating.trying import Candidate, Simulated

NEAR_A_BOUND = 0.02
MOST_OF_A_RANGE = 0.6
EARLY_SHARE = 0.75
SLACK_FACTOR, SLACK = 1.25, 0.01
FEW_MEMBERS = 4
NEARLY_ALIKE = 0.01


def about_data(plan: Plan, targets: Sequence[Target]) -> Iterator[str]:
    """What may have been read wrongly."""
    for target in targets:
        yield from doubts_about_series(target.series, plan.files, (*OBSERVED, target.name))


def about_search(searched: Sequence[Candidate], limit: float) -> Iterator[str]:
    """A search that found its first good fit near its end would probably have found a better one."""
    if min(each.loss for each in searched[: math.ceil(EARLY_SHARE * len(searched))]) > limit:
        yield "The fit was still improving when the runs were used up. Raise `calibration.runs`."


def about_ensemble(members: Sequence[Candidate]) -> Iterator[str]:
    """Later intervals are only as wide as the members are apart."""
    understated = "so intervals that rest on it may understate the uncertainty about the fitted values"
    if len(members) == 1:
        yield "No other values came close to the best, so there is no ensemble to carry uncertainty about them."
    elif len(members) <= FEW_MEMBERS:
        yield f"The ensemble has only {len(members)} members, {understated}. Raise `calibration.runs`."
    elif np.ptp([each.position for each in members], axis=0).max() < NEARLY_ALIKE:
        yield (
            f"The ensemble's members differ by less than {NEARLY_ALIKE:.0%} of each key's range, {understated}. "
            "Narrow the bounds, or raise `calibration.runs`."
        )


def about_fit(targets: Sequence[Target], best: Simulated) -> Iterator[str]:
    """The search ends with some best values even where the data are in other units, such as percent."""
    for target, simulated in zip(targets, best, strict=True):
        if target.series.weight and 1 < loss_of(target.misses(simulated)) < math.inf:
            observed, own = (each[: target.fitted].mean() for each in (target.observed, simulated))
            yield (
                f"The best fit follows '{target.name}' worse than a flat line would. The data average {observed:,.4g} "
                f"and the model {own:,.4g}. If their units differ, set `scale` or `take`."
            )


def about_refusals(refusals: Sequence[str], candidates: int) -> Iterator[str]:
    """The study itself counts the runs that failed."""
    if refusals:
        yield (
            f"The scenario did not allow {len(refusals):,} of {candidates:,} candidates, which were ranked last. "
            f"The first: {refusals[0]}"
        )


def about_values(space: Space, good: Sequence[Candidate]) -> Iterator[str]:
    """The best of the good fits comes first."""
    for number, factor in enumerate(space.factors):
        values, positions = [each.values[factor.key] for each in good], [each.position[number] for each in good]
        bound = factor.low if positions[0] < 0.5 else factor.high
        if max(positions) - min(positions) > MOST_OF_A_RANGE:
            yield (
                f"The data do not pin down {factor.key}: good fits have it from {min(values):g} to {max(values):g}, "
                f"which is most of its range. Do not read its best value as an estimate."
            )
        elif abs(positions[0] - factor.position_of(bound)) < NEAR_A_BOUND:
            yield (
                f"{factor.key} was fitted at {values[0]:g}, by its bound of {bound:g}. A better fit may lie beyond, "
                f"or it may be making up for something that the model lacks."
            )


def about_size(design: Mapping[str, Any], small: float, full: float, limit: float) -> Iterator[str]:
    """Whether the confirming runs fit about as well as a good fit should."""
    if design["agents"] != design["confirm_agents"] and full > SLACK_FACTOR * limit + SLACK:
        yield (
            f"The fit on {design['agents']:,} people is not confirmed on {design['confirm_agents']:,}: its loss rises "
            f"from {small:.3g} to {full:.3g}. Raise `calibration.agents` or `calibration.seeds`."
        )
    if design["confirm_agents"] < design["people"]:
        yield (
            f"No run was of full size. Counts were scaled up from {design['confirm_agents']:,} people to the "
            f"scenario's {design['people']:,}."
        )


def about_forecasts(errors: pl.DataFrame, agents: int) -> Iterator[str]:
    """Of the confirming runs, over the held-out period."""
    for name in errors["series"].unique(maintain_order=True):
        held_out = errors.filter(series=name, period="held out")
        if held_out.is_empty():
            yield f"'{name}' has no whole period after the hold-out, so its forecast is not scored."
            continue
        model, naive = held_out.filter(agents=agents)["rmse"][0], held_out.filter(forecast="persistence")["rmse"][0]
        if model is None:
            yield f"The model's '{name}' is undefined in part of the held-out period, so it has no score."
        elif model > naive:
            yield (
                f"On the held-out period the model forecasts '{name}' worse than carrying the last value on: its root "
                f"mean squared error is {model:,.4g}, against {naive:,.4g}."
            )
