"""Sobol indices: the shares of an outcome's variance that are due to each key."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from socsim.studies.sweeping.design import unit_problem

INDICES = ("first", "first_low", "first_high", "total", "total_low", "total_high", "luck")
SCHEMA = {"outcome": pl.String, "key": pl.String} | dict.fromkeys(INDICES, pl.Float64)
RESAMPLES = 300
ROUNDING = 1e-12
WIDE_INTERVAL = 0.5
MOST_NAMED = 5

UNDEFINED = "have no Sobol indices, because some runs failed or gave no value, and the estimate needs every point"
CONSTANT = "have no Sobol indices, because they do not vary over the sample"
IMPRECISE = f"have Sobol indices whose intervals are wider than {WIDE_INTERVAL}, and need more --samples"


def sensitivity(outcomes: Mapping[str, np.ndarray], keys: Sequence[str], seed: int) -> tuple[pl.DataFrame, list[str]]:
    """The table, and warnings. An outcome has a row for each point and a column for each seed, with NaN for a gap."""
    rows: list[tuple[object, ...]] = []
    doubted: dict[str, list[str]] = {UNDEFINED: [], CONSTANT: [], IMPRECISE: []}
    for name, values in outcomes.items():
        if doubt := _obstacle(values, len(keys)):
            rows += [(name, key, *[None] * len(INDICES)) for key in keys]
        else:
            found = _indices(values.mean(axis=1), len(keys), seed)
            rows += [(name, key, *own, _luck(values)) for key, own in zip(keys, found.tolist(), strict=True)]
            doubt = IMPRECISE if (found[:, [2, 5]] - found[:, [1, 4]]).max() > WIDE_INTERVAL else None
        if doubt:
            doubted[doubt].append(name)
    said = [f"These outcomes {doubt}: {_some(names)}." for doubt, names in doubted.items() if names]
    return pl.DataFrame(rows, SCHEMA, orient="row"), said


def _obstacle(values: np.ndarray, keys: int) -> str | None:
    """SALib would give zeros for a constant, which read as a finding."""
    if not np.isfinite(values).all():
        return UNDEFINED
    independent = values.mean(axis=1).reshape(-1, keys + 2)[:, [0, -1]]  # The variance is taken over these.
    return CONSTANT if np.ptp(independent) <= ROUNDING * np.abs(values).max() else None


def _indices(means: np.ndarray, keys: int, seed: int) -> np.ndarray:
    from SALib.analyze import sobol

    with warnings.catch_warnings(action="ignore"):  # A resample of a rare outcome may be constant.
        # SALib takes a seed of 0 for none.
        found = sobol.analyze(
            unit_problem(keys), means, calc_second_order=False, num_resamples=RESAMPLES, seed=seed + 1
        )
    return np.column_stack(
        [found[index] + side * found[f"{index}_conf"] for index in ("S1", "ST") for side in (0, -1, 1)]
    )


def _luck(values: np.ndarray) -> float | None:
    """The share of the variance of single runs that lies between the seeds of one point."""
    if (seeds := values.shape[1]) < 2:
        return None
    within = values.var(axis=1, ddof=1).mean()
    # Points share seeds, so only what differs from point to point in a seed's luck blurs the means.
    blur = (values - values.mean(axis=0)).var(axis=1, ddof=1).mean() / seeds
    return float(within / (within + max(values.mean(axis=1).var() - blur, 0)))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
