"""The tables `step_effects` and `levels`, which have every metric, stratum and step."""

from pathlib import Path

import polars as pl

from socsim.analysis import intervals
from socsim.store.reader import query
from socsim.studies.comparing.design import Design
from socsim.studies.comparing.layout import Layout, stacked
from socsim.studies.outcomes import DEFINED_VALUE

_CELL = {"metric": pl.String(), "stratum": pl.String(), "step": pl.Int32(), "date": pl.Date()}
_ENDS = dict.fromkeys(("low", "high"), pl.Float64())
STEP_EFFECTS = pl.Schema({"policy": pl.String(), "against": pl.String(), **_CELL, "effect": pl.Float64(), **_ENDS})
LEVELS = pl.Schema({"arm": pl.String(), **_CELL, "mean": pl.Float64(), **_ENDS})


def courses_of(path: Path, layout: Layout, design: Design) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One metric is read at a time, since all of a large study's rows may not fit in memory."""
    effects, levels, fits = [], [], design["ensemble"]
    for metric in _metrics(path):
        sql = f"SELECT run_id, stratum, step, {DEFINED_VALUE} FROM metrics WHERE metric = ? ORDER BY run_id, rowid"
        cells, values = layout.spread(query(path, sql, [metric]), ["stratum", "step"])
        for arm in design["arms"]:
            name, against = arm["name"], arm["against"]
            band = intervals.band(values[name], fits)
            levels.append(_rows(cells, "mean", band, arm=name, metric=metric))
            if against is not None:
                interval = intervals.paired(values[name] - values[against], fits)
                effects.append(_rows(cells, "effect", interval, policy=name, against=against, metric=metric))
    dates = _dates(path)
    return (
        stacked(_dated(effects, dates.rename({"arm": "policy"})), STEP_EFFECTS),
        stacked(_dated(levels, dates), LEVELS),
    )


def _rows(cells: pl.DataFrame, estimate: str, interval: intervals.Interval, **labels: str) -> pl.DataFrame:
    numbers = {estimate: interval.estimate, "low": interval.low, "high": interval.high}
    return cells.with_columns(**numbers, **{column: pl.lit(text) for column, text in labels.items()})


def _metrics(path: Path) -> list[str]:
    """In the order in which they were first measured."""
    sql = "SELECT metric FROM metrics GROUP BY run_id, metric ORDER BY run_id, min(rowid)"
    return query(path, sql)["metric"].unique(maintain_order=True).to_list()


def _dates(path: Path) -> pl.DataFrame:
    """Arms may differ in their calendars and in their number of steps."""
    firsts = "SELECT arm, min(run_id) AS run_id FROM runs WHERE status = 'complete' GROUP BY arm"
    moments = f"SELECT DISTINCT arm, step, date FROM metrics JOIN ({firsts}) USING (run_id)"
    return query(path, moments)


def _dated(frames: list[pl.DataFrame], dates: pl.DataFrame) -> list[pl.DataFrame]:
    keys = dates.drop("date").columns
    return [pl.concat(frames).join(dates, keys, how="left", maintain_order="left")] if frames else []
