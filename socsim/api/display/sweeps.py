"""A sweep, to be read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from socsim.api.commands import typed
from socsim.api.display.page import MOST_ROWS, Cell, Section, number

METHODS = {"grid": "A grid", "lhs": "A Latin hypercube", "sobol": "A Sobol sample"}
MOST_OUTCOMES_ACROSS = 4


def spread_of(results: pl.DataFrame, columns: Mapping[str, str]) -> list[dict[str, Any]]:
    """Each outcome's lowest, median and highest value among the runs."""
    return [
        {"outcome": name, "lowest": own.min(), "median": own.median(), "highest": own.max()}
        for name, own in zip(columns, map(results.get_column, columns.values()), strict=True)
    ]


def sweep_sections(
    design: Mapping[str, Any], results: pl.DataFrame, columns: Mapping[str, str], indices: pl.DataFrame | None
) -> list[Section]:
    """`columns` has each outcome's column in the results."""
    spread = [tuple(row.values()) for row in spread_of(results, columns)]
    sections = [
        _design(design),
        Section("Outcomes among the runs", (), ("outcome", "lowest", "median", "highest"), spread),
    ]
    if design["method"] == "grid":
        sections.append(_points(results, list(design["factors"]), list(columns.values()), len(design["seeds"])))
    return sections if indices is None else [*sections, _indices(indices, len(design["seeds"]))]


def _design(design: Mapping[str, Any]) -> Section:
    seeds = design["seeds"]
    on = f"each on the same {len(seeds):,} seeds" if len(seeds) > 1 else f"each on seed {seeds[0]}"
    sentences = [f"{METHODS[design['method']]} of {len(design['points']):,} points, {on}, under {design['policy']}."]
    sentences += ["One seed cannot show how much is luck. For more, give --seeds."] * (len(seeds) == 1)
    rows = [(key, _factor_in_words(factor)) for key, factor in design["factors"].items()]
    return Section("Design", sentences, ("key", "values"), rows)


def _factor_in_words(factor: Mapping[str, Any]) -> str:
    if "values" in factor:
        return ", ".join(map(typed, factor["values"][:MOST_ROWS])) + ", ..." * (len(factor["values"]) > MOST_ROWS)
    ends = f"{number(factor['low'])} to {number(factor['high'])}"
    return ends + ", whole numbers" * factor["whole"] + ", on a log scale" * factor["log"]


def _points(results: pl.DataFrame, keys: list[str], outcomes: list[str], seeds: int) -> Section:
    shown = [name for name in outcomes if results[name].n_unique() > 1][:MOST_OUTCOMES_ACROSS]
    settings = [pl.col(pl.Boolean).cast(pl.String)]
    rows = [
        (*(own[key][0] for key in keys), *(_mean(own[name]) for name in shown))
        for own in results.with_columns(settings).partition_by("point", maintain_order=True)
    ]
    return Section("Points", ["Means over the seeds."] * (seeds > 1), (*keys, *shown), rows)


def _mean(values: pl.Series) -> float | None:
    return None if values.null_count() else float(np.mean(values.to_numpy()))


def _indices(indices: pl.DataFrame, seeds: int) -> Section:
    sentences = [
        "First is the share of an outcome's variance that a key explains alone, and total includes its interactions.",
        f"They are of {'the mean over the seeds' if seeds > 1 else 'this one seed'}. "
        "The 95% intervals are for the sample of points, and not for other seeds.",
    ]
    sentences += ["Luck is the share of the variance of single runs that lies between seeds."] * (seeds > 1)
    rows: list[tuple[Cell, ...]] = [
        (row["outcome"], row["key"], _estimate(row, "first"), _estimate(row, "total"))
        + ((f"{row['luck']:.2f}",) if seeds > 1 else ())
        for row in indices.drop_nulls("first").iter_rows(named=True)
    ]
    headings = ("outcome", "key", "first", "total", *["luck"] * (seeds > 1))
    return Section("Sobol indices", sentences if rows else (), headings, rows)


def _estimate(row: Mapping[str, Any], index: str) -> str:
    return f"{row[index]:z5.2f} ({row[f'{index}_low']:z.2f} to {row[f'{index}_high']:z.2f})"
