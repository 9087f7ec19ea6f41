"""Works out each run's outcomes from its stored metrics."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from socsim.engine.calendar import Calendar
from socsim.errors import InputError
from socsim.scenario.outcomes import Outcome, check_outcomes
from socsim.scenario.schema import MOST_STEPS
from socsim.store.reader import query

SCHEMA = pl.Schema({"run_id": pl.Int32(), "outcome": pl.String(), "stratum": pl.String(), "value": pl.Float64()})
DEFINED_VALUE = "if(isfinite(value), value, NULL) AS value"
AT_LAST_STEP = "QUALIFY step = max(step) OVER (PARTITION BY run_id, metric)"


def outcome_values(path: Path, run_ids: Sequence[int]) -> pl.DataFrame:
    """A row for each complete run, outcome and stratum. With no outcomes declared, each metric's last value is one.

    A ratio is of the run's own levels. What is undefined is null, and every declared outcome has a row for everyone.
    """
    sql = """SELECT run_id, scenario ->> 'outcomes' AS outcomes, scenario ->> 'calendar' AS calendar
        FROM runs WHERE status = 'complete' ORDER BY run_id"""
    runs = query(path, sql).filter(pl.col("run_id").is_in(list(run_ids)))
    frames = [SCHEMA.to_frame()]
    for (outcomes, calendar), alike in runs.group_by("outcomes", "calendar", maintain_order=True):
        frames += _values(path, alike.select("run_id"), *_declared(path, outcomes, calendar))
    return pl.concat(frame.select(SCHEMA.names()).cast(SCHEMA) for frame in frames).sort("run_id", maintain_order=True)


def _declared(path: Path, outcomes: str | None, calendar: str | None) -> tuple[dict[str, Outcome], Calendar | None]:
    try:
        declared = {name: Outcome.read(keys) for name, keys in json.loads(outcomes or "{}").items()}
        dates = Calendar.read(json.loads(calendar)) if calendar else None
        check_outcomes(declared, dates)
    except (InputError, ValueError, AttributeError):
        raise InputError(f"{path} is damaged: the outcomes of its scenario cannot be read.") from None
    return declared, dates


def _values(
    path: Path, runs: pl.DataFrame, outcomes: Mapping[str, Outcome], calendar: Calendar | None
) -> Iterator[pl.DataFrame]:
    """Of runs that declare the same outcomes."""
    if not outcomes:
        yield _rows(path, runs, AT_LAST_STEP, []).rename({"metric": "outcome"})
    plain = {name: _taken(path, runs, outcome, calendar) for name, outcome in outcomes.items() if not outcome.ratio}
    for name, outcome in outcomes.items():
        values = _ratio(*(plain[part] for part in outcome.ratio)) if outcome.ratio else plain[name]
        yield values.with_columns(outcome=pl.lit(name))


def _taken(path: Path, runs: pl.DataFrame, outcome: Outcome, calendar: Calendar | None) -> pl.DataFrame:
    start, stop = outcome.span(calendar)
    narrowing = f"AND metric = ? AND step >= ? AND step < ? {AT_LAST_STEP * (outcome.take == 'last')}"
    rows = _rows(path, runs, narrowing, [outcome.metric, start, stop or MOST_STEPS + 1])
    cells = pl.concat([runs.with_columns(stratum=pl.lit("all")), rows.select("run_id", "stratum")])
    cells = cells.unique(maintain_order=True).with_row_index("cell")
    defined = rows.drop_nulls("value").join(cells, ["run_id", "stratum"], maintain_order="left")
    values = _summarised(outcome.take, defined["cell"].to_numpy(), defined["value"].to_numpy(), cells.height)
    return cells.with_columns(value=pl.Series(values, nan_to_null=True))


def _summarised(take: str, cells: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Sums are taken in the order of the steps, and not by the database, whose order varies."""
    steps = np.bincount(cells, minlength=size)
    if take == "peak":
        np.maximum.at(found := np.full(size, -np.inf), cells, values)
    else:
        found = np.bincount(cells, values, size) / (np.maximum(steps, 1) if take == "mean" else 1)
    return np.where((steps > 0) & np.isfinite(found), found, np.nan)


def _ratio(numerator: pl.DataFrame, denominator: pl.DataFrame) -> pl.DataFrame:
    both = numerator.join(denominator, ["run_id", "stratum"], maintain_order="left")
    ratio = pl.col("value") / pl.col("value_right")
    return both.with_columns(value=pl.when(ratio.is_finite()).then(ratio))


def _rows(path: Path, runs: pl.DataFrame, narrowing: str, parameters: Sequence[object]) -> pl.DataFrame:
    sql = f"""SELECT run_id, metric, stratum, {DEFINED_VALUE} FROM metrics
        WHERE run_id BETWEEN ? AND ? {narrowing} ORDER BY run_id, rowid"""
    rows = query(path, sql, [runs["run_id"].min(), runs["run_id"].max(), *parameters])
    return rows.join(runs, "run_id", how="semi", maintain_order="left")
