"""What a comparison found, to be read."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from socsim.api.display.page import MOST_ROWS, Cell, Section, number

MOST_ARMS_SHOWN = 12

Design = Mapping[str, Any]


def effect_sections(effects: pl.DataFrame, design: Design, *, are_declared: bool) -> list[Section]:
    """A table for each arm, then the first outcome by subgroup, and then how to read them."""
    overall = effects.filter(stratum="all")
    arms = overall.partition_by("policy", maintain_order=True)
    sections = [_arm_section(rows, design) for rows in arms[:MOST_ARMS_SHOWN]]
    if len(arms) > MOST_ARMS_SHOWN:
        sections.append(Section(f"And {len(arms) - MOST_ARMS_SHOWN:,} more arms", ["They are in the table `effects`."]))
    if are_declared:
        sections.append(_subgroup_section(effects, design))
    return [*sections, Section("Notes", list(_notes(effects, design, are_declared)))]


def forecast_section(forecast: pl.DataFrame, design: Design) -> Section:
    """Where there is one arm, and so nothing to compare."""
    rows = [(row["metric"], row["mean"], _range(row)) for row in forecast.filter(stratum="all").to_dicts()]
    sentence = f"From {_seeds(design)}. Every step is in the table `levels`."
    return Section("Forecast", [sentence], ("outcome", "mean", "95% of runs"), rows, is_always_open=True)


def _arm_section(effects: pl.DataFrame, design: Design) -> Section:
    columns = ("outcome", "reference", "arm", "effect", "95% interval", "seeds needed")
    rows: list[tuple[Cell, ...]] = [
        (row["metric"], row["level_against"], row["level"], row["effect"], _interval(row, design), row["seeds_needed"])
        for row in effects.to_dicts()
    ]
    return Section(f"{effects['policy'][0]} against {effects['against'][0]}", (), columns, rows, is_always_open=True)


def _subgroup_section(effects: pl.DataFrame, design: Design) -> Section:
    first = effects.filter(pl.col("metric") == pl.col("metric").first(), pl.col("stratum") != "all")
    if not 0 < first.height <= MOST_ROWS:
        return Section("Subgroups")
    rows = [(row["policy"], row["stratum"], row["effect"], _interval(row, design)) for row in first.to_dicts()]
    return Section(f"{first['metric'][0]}, by subgroup", (), ("arm", "subgroup", "effect", "95% interval"), rows)


def _notes(effects: pl.DataFrame, design: Design, are_declared: bool) -> Iterator[str]:
    overall, precision = effects.filter(stratum="all"), design["precision"]
    if len(design["seeds"]) == 1:
        yield "There is one seed, so there are no intervals."
    else:
        covered = "luck and the spread between fits" if design["ensemble"] > 1 else "luck alone"
        margin = f"{precision} of the effect" if isinstance(precision, str) else number(precision)
        yield f"From {_seeds(design)}. Intervals are paired by seed, and cover {covered}, not errors of the model."
        yield f"Seeds needed are for a margin of {margin}. A blank means that no number can be given."
    if overall["unbounded"].any():
        yield "A ratio is unbounded where the effect that it divides by may be zero."
    if (overall["low"] == overall["high"]).any():
        yield "An interval has no width where all pairs agree. That does not rule out an effect too rare to be seen."
    if not are_declared:
        yield "No outcomes are declared, so these last values are exploratory: 1 interval in 20 misses by chance."
    if effects.height > overall.height:
        yield "The table `effects` has every subgroup. Those are exploratory, and not adjusted for their number."


def _seeds(design: Design) -> str:
    seeds, fits = len(design["seeds"]), design["ensemble"]
    return f"{seeds:,} seed{'s' * (seeds != 1)}" + f", which take {fits:,} fits in turn" * (fits > 1)


def _interval(row: Mapping[str, Any], design: Design) -> str:
    return _range(row) + f" ({row['seeds']:,} of the seeds)" * (0 < row["seeds"] < len(design["seeds"]))


def _range(row: Mapping[str, Any]) -> str:
    if row.get("unbounded"):
        return "unbounded"
    return "none" if row["low"] is None or row["high"] is None else f"{number(row['low'])} to {number(row['high'])}"
