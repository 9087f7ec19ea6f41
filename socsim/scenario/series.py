"""Reads a dated series from a publisher's own table, and lays it on the scenario's steps."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from socsim.engine.calendar import Calendar
from socsim.engine.origin import title_of
from socsim.engine.series import Series
from socsim.errors import InputError, Place
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.dated.periods import LENGTHS, steps_covered
from socsim.scenario.dated.table import DatedTable

__all__ = ["Series", "doubts_about_series", "read_series", "report_on_series"]

COLUMNS = pl.Schema({"start": pl.Int64, "stop": pl.Int64, "date": pl.Date, "value": pl.Float64})


def read_series(series: Series, files: OwnFiles, calendar: Calendar | None, place: Place) -> pl.DataFrame:
    """A row for each period that has a figure, in order of time, with its first day and the steps that it covers.

    `stop` is the first step after it. Periods may lie outside the run, and those shorter than a step share theirs.
    """
    figures = _kept(series, files, place)[0]
    moments, period, values = figures["moment"], figures["period"][0], figures["value"] * series.scale
    if not values.is_finite().all():
        raise InputError("this makes the figures too large to hold. Give a smaller one.", (*place, "scale"))
    if period == "step":
        return pl.DataFrame({"start": moments, "stop": moments + 1, "date": None, "value": values}).cast(COLUMNS)
    if calendar is None:
        advice = "Add `calendar: {start: DATE, step: day}`, or give step numbers in a column named step."
        raise InputError(f"{title_of(series.origin)} has dates, which need a calendar. {advice}", place)
    starts, stops = steps_covered(moments, period, calendar)
    return pl.DataFrame({"start": starts, "stop": stops, "date": moments, "value": values}).cast(COLUMNS)


def doubts_about_series(series: Series, files: OwnFiles, place: Place) -> list[str]:
    """Rows that were skipped, and whatever else may have been read wrongly."""
    doubts = _kept(series, files, place)[1].filter("is_doubt")["note"]
    return [f"{title_of(series.origin)}: {doubt}" for doubt in doubts]


def report_on_series(series: Series, files: OwnFiles, place: Place) -> dict[str, Any]:
    """What `check` shows."""
    figures, account = _kept(series, files, place)
    moments, values = figures["moment"], (figures["value"] * series.scale).to_numpy()
    span = f"It runs from {moments[0]} to {moments[-1]}, with figures from {values.min():g} to {values.max():g}."
    notes = [*account.filter(~pl.col("is_doubt"))["note"], span]
    return {"file": title_of(series.origin), "kind": "series", "rows": figures.height, "notes": notes, "columns": []}


def _kept(series: Series, files: OwnFiles, place: Place) -> Sequence[pl.DataFrame]:
    """The run's file holds the figures and the account of their reading, and none of the table's other cells."""

    def read() -> list[pl.DataFrame]:
        table = DatedTable(series, files, place)
        figures = table.figures()
        account = [(note, note in table.doubts) for note in dict.fromkeys([*table.notes, *table.doubts])]
        return [figures, pl.DataFrame(account, {"note": pl.String, "is_doubt": pl.Boolean}, orient="row")]

    if not _is_whole(kept := files.keep(place, read)):
        raise InputError("the stored figures of this series are damaged. Start a new run.", place)
    return kept


def _is_whole(kept: Sequence[pl.DataFrame]) -> bool:
    """A stored file may be a stranger's."""
    if [frame.columns for frame in kept] != [["moment", "value", "period"], ["note", "is_doubt"]] or not len(kept[0]):
        return False
    period = kept[0]["period"][0]
    kinds = [pl.Int64 if period == "step" else pl.Date, pl.Float64, pl.String, pl.String, pl.Boolean]
    has_nulls = any(column.has_nulls() for frame in kept for column in frame)
    return [*kept[0].dtypes, *kept[1].dtypes] == kinds and period in ("step", *LENGTHS) and not has_nulls
