"""The table `effects`: for each arm, outcome and stratum, the mean difference from the arm that it is against."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from socsim.analysis import intervals
from socsim.scenario.outcomes import Outcome
from socsim.studies.comparing.design import Design
from socsim.studies.comparing.layout import Layout, stacked

SCHEMA = pl.Schema(
    dict.fromkeys(("policy", "against", "metric", "stratum"), pl.String())
    | dict.fromkeys(("effect", "low", "high", "level", "level_against"), pl.Float64())
    | {"seeds": pl.Int64(), "unbounded": pl.Boolean(), "seeds_needed": pl.Int64()}
)
FORECAST = pl.Schema(
    dict.fromkeys(("metric", "stratum"), pl.String()) | dict.fromkeys(("mean", "low", "high"), pl.Float64())
)


def effects_of(outcomes: pl.DataFrame, declared: Mapping[str, Outcome], layout: Layout, design: Design) -> pl.DataFrame:
    """A pair counts where both of its runs are complete and have a value."""
    cells, values = layout.spread(outcomes.rename({"outcome": "metric"}), ["metric", "stratum"])
    frames = []
    for arm in (each for each in design["arms"] if each["against"] is not None):
        own, other = _both_defined(values[arm["name"]], values[arm["against"]])
        columns = _differences(own, other, design)
        for name, outcome in declared.items():
            if outcome.ratio:
                at, above, below = _positions(cells, name, *outcome.ratio)
                for column, ratios in _ratios((own - other)[:, above], (own - other)[:, below], design).items():
                    columns[column][at] = ratios
        frames.append(cells.with_columns(policy=pl.lit(arm["name"]), against=pl.lit(arm["against"]), **columns))
    return stacked(frames, SCHEMA)


def forecast_of(outcomes: pl.DataFrame, run_ids: Sequence[int], design: Design) -> pl.DataFrame:
    """Of a study with one arm: each outcome's mean, and the band in which a further run would fall."""
    frames = []
    for rows in outcomes.rename({"outcome": "metric"}).partition_by("metric", maintain_order=True):
        cells, values = Layout([design["against"]], run_ids).spread(rows, ["metric", "stratum"])
        band = intervals.band(values[design["against"]], design["ensemble"])
        frames.append(cells.with_columns(mean=band.estimate, low=band.low, high=band.high))
    return stacked(frames, FORECAST)


def _differences(own: np.ndarray, other: np.ndarray, design: Design) -> dict[str, np.ndarray]:
    fits = design["ensemble"]
    interval = intervals.paired(own - other, fits)
    return _columns(interval, own - other, design) | {
        "level": intervals.mean_of(own, fits),
        "level_against": intervals.mean_of(other, fits),
        "seeds": intervals.count_of(own),
        "unbounded": np.zeros(own.shape[1], bool),
    }


def _ratios(above: np.ndarray, below: np.ndarray, design: Design) -> dict[str, np.ndarray]:
    """A ratio of two effects is no difference between two levels, so it has none."""
    (above, below), fits = _both_defined(above, below), design["ensemble"]
    interval, is_unbounded = intervals.fieller(above, below, fits)
    # Near its estimate, a ratio varies as these do. That says nothing of one whose denominator may be zero.
    errors = (above - interval.estimate * below) / np.where(is_unbounded, np.nan, intervals.mean_of(below, fits))
    no_levels = dict.fromkeys(("level", "level_against"), np.full(len(is_unbounded), np.nan))
    return (
        _columns(interval, errors, design) | no_levels | {"seeds": intervals.count_of(below), "unbounded": is_unbounded}
    )


def _columns(interval: intervals.Interval, errors: np.ndarray, design: Design) -> dict[str, np.ndarray]:
    precision, size = design["precision"], np.abs(interval.estimate)
    margin = size * float(precision[:-1]) / 100 if isinstance(precision, str) else np.full(len(size), precision)
    needed = intervals.seeds_needed(errors, margin, design["ensemble"])
    return {"effect": interval.estimate, "low": interval.low, "high": interval.high, "seeds_needed": needed}


def _both_defined(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_gap = np.isnan(first) | np.isnan(second)
    return np.where(is_gap, np.nan, first), np.where(is_gap, np.nan, second)


def _positions(cells: pl.DataFrame, *outcomes: str) -> list[np.ndarray]:
    """Of each outcome's columns, for the strata of the first."""
    numbered = cells.with_row_index()
    strata = numbered.filter(metric=outcomes[0]).select("stratum")
    found = (strata.join(numbered.filter(metric=name), "stratum", maintain_order="left") for name in outcomes)
    return [each["index"].to_numpy() for each in found]
