"""The tables that a calibration saves."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from socsim.engine.calendar import Calendar
from socsim.studies.calibrating.space import Space
from socsim.studies.calibrating.targets import Target
from socsim.studies.calibrating.trying import Candidate, Simulated

FITS = {"fit": pl.Int32, "key": pl.String} | dict.fromkeys(("value", "low", "high", "start", "loss"), pl.Float64)
KINDS = dict.fromkeys(("series", "period", "forecast"), pl.String)
ERRORS = KINDS | {"agents": pl.Int64, "points": pl.Int64, "rmse": pl.Float64, "mae": pl.Float64}

Forecast = tuple[str, int | None, np.ndarray]
"""Its name, the people that it was made with, and its points."""


def fits(space: Space, members: Sequence[Candidate]) -> pl.DataFrame:
    """A row for each member of the ensemble and each key."""
    rows = [
        (number, factor.key, member.values[factor.key], factor.low, factor.high, factor.start, member.loss)
        for number, member in enumerate(members, 1)
        for factor in space.factors
    ]
    return pl.DataFrame(rows, FITS, orient="row")


def series(
    targets: Sequence[Target], confirmed: Simulated, ensemble: Sequence[Simulated], calendar: Calendar | None
) -> pl.DataFrame:
    """A row for each observed period, at its first step."""
    frames = []
    for target, simulated, *members in zip(targets, confirmed, *ensemble, strict=True):
        columns = {
            "series": target.name,
            "metric": target.series.metric,
            "stratum": target.series.stratum,
            "step": pl.Series(target.steps, dtype=pl.Int32),
            "date": pl.Series([calendar and calendar.date_of(step) for step in target.steps.tolist()], dtype=pl.Date),
            "observed": target.observed,
            "simulated": simulated,
            "low": np.fmin.reduce(members),
            "high": np.fmax.reduce(members),
            "persistence": target.persistence(),
            "held_out": target.held_out,
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames).fill_nan(None)


def errors(targets: Sequence[Target], by_size: Mapping[int, Simulated]) -> pl.DataFrame:
    """In each series' own units, whatever was done to it for fitting. An undefined point leaves the error undefined."""
    rows = []
    for number, target in enumerate(targets):
        models: list[Forecast] = [("model", agents, simulated[number]) for agents, simulated in by_size.items()]
        persistence = ("persistence", None, target.persistence())
        periods = [("fitted", ~target.held_out, models), ("held out", target.held_out, [*models, persistence])]
        for period, inside, forecasts in periods:
            for forecast, agents, values in forecasts if inside.any() else ():
                misses = (values - target.observed)[inside]
                sizes = np.sqrt(np.mean(misses**2)), np.mean(np.abs(misses))
                rows.append((target.name, period, forecast, agents, len(misses), *sizes))
    return pl.DataFrame(rows, ERRORS, orient="row").fill_nan(None)
