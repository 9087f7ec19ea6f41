"""What a stored run holds that a second pass through it needs: its answers, and its metrics to be checked against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from socsim.engine.simulation import StepReport
from socsim.engine.state import GrowingTable
from socsim.llm import Answer, Recording
from socsim.store.connection import quoted
from socsim.store.facts import tables_in
from socsim.store.reader import query
from socsim.store.rows import decision_rows, event_rows, metric_rows, series

COMPARED = {
    "metrics": (["metric", "stratum"], ["value"]),
    "decisions": (["decision", "round", "mind", "cell", "option"], ["chosen", "people", "probability", "model"]),
    "events": (["kind", "agent_id"], ["data"]),
}
"""For each table, the columns that name a row, and those that must agree."""


@dataclass(frozen=True)
class Difference:
    """The first place at which a second pass parts from the file."""

    step: int
    what: str


def read_recording(
    path: Path, run_ids: int | Sequence[int], *, is_all: bool, prompts: Sequence[str] | None = None
) -> Recording:
    """Every answer that a run used, or some runs, or only those to some prompts."""
    runs, among = np.atleast_1d(run_ids).tolist(), "run_id IN (SELECT unnest($1::INTEGER[]))"
    sql = f"SELECT * FROM answers WHERE {among} AND ($2::TEXT[] IS NULL OR prompt IN (SELECT unnest($2::TEXT[])))"
    rows = query(path, f"{sql} ORDER BY step, key", [runs, prompts])
    answers = {
        row["key"]: Answer(
            tuple(row["log_probabilities"] or ()), row["tokens"], row["reply"], row["output_tokens"], row["served_as"]
        )
        for row in rows.iter_rows(named=True)
    }
    used = query(path, f"SELECT name, revision, precision FROM _voices WHERE {among} ORDER BY rowid", [runs])
    versions: dict[str, list[tuple[str, str]]] = {}
    for name, revision, precision in dict.fromkeys(used.iter_rows()):
        versions.setdefault(name, []).append((revision, precision))
    asked = {key: (model, prompt) for key, model, prompt in rows.select("key", "model", "prompt").iter_rows()}
    return Recording(answers, versions, asked, is_all)


def first_difference(path: Path, run_id: int, reports: Sequence[StepReport]) -> Difference | None:
    """Compare some consecutive steps with the file's metrics, decisions and events."""
    if not reports:
        return None
    found = []
    for table, ours in (
        ("metrics", metric_rows(reports)),
        ("decisions", decision_rows(reports)),
        ("events", event_rows(reports)),
    ):
        keys, values = COMPARED[table]
        sql = f"SELECT step, {', '.join([*keys, *values])} FROM {table} WHERE run_id = ? AND step BETWEEN ? AND ?"
        theirs = query(path, sql, [run_id, reports[0].step, reports[-1].step])
        ours = ours.select(theirs.columns).cast(theirs.schema) if ours.height else theirs.clear()
        if table == "decisions":  # Two machines' exponentials may differ in the last digit.
            theirs, ours = (rows.with_columns(pl.col("probability").round(9)) for rows in (theirs, ours))
        found += [difference for value in values for difference in _differences(theirs, ours, keys, value)]
    return min(found, key=lambda difference: difference.step, default=None)


def first_difference_in_tables(path: Path, run_id: int, tables: Mapping[str, GrowingTable]) -> Difference | None:
    """Compare the declared tables, such as memories, with the file's. Interviews and queries read those."""
    found, stored = [], tables_in(path)
    for name, table in tables.items():
        if name not in stored:
            return Difference(0, f"the file has no table '{name}'")
        theirs = query(path, f"SELECT * FROM {quoted(name)} WHERE run_id = ? ORDER BY rowid", [run_id])
        rows = min(theirs.height, len(table))
        differs = np.arange(rows + 1) == (rows if theirs.height != len(table) else -1)
        for field in table.fields:
            ours = series(field, table[field][:rows])
            differs[:rows] |= theirs[field][:rows].cast(ours.dtype, strict=False).ne_missing(ours).to_numpy()
        if differs.any():
            row = int(differs.argmax())
            step = theirs["step"][min(row, theirs.height - 1)] if theirs.height else 0
            found.append(Difference(step, f"row {row + 1} of the table '{name}' is not what the file has"))
    return min(found, key=lambda difference: difference.step, default=None)


def _differences(theirs: pl.DataFrame, ours: pl.DataFrame, keys: list[str], value: str) -> list[Difference]:
    theirs, ours = (
        rows.group_by("step", *keys, maintain_order=True).agg(pl.col(value).sort()) for rows in (theirs, ours)
    )
    both = theirs.join(
        ours, ["step", *keys], how="full", coalesce=True, nulls_equal=True, suffix="_now", maintain_order="left_right"
    )
    differing = both.filter(pl.col(value).ne_missing(pl.col(f"{value}_now"))).sort("step", maintain_order=True)
    return [
        Difference(
            step, f"the {value} of {', '.join(map(str, labels))} is {_shown(stored)} in the file and {_shown(now)} now"
        )
        for step, *labels, stored, now in differing.head(1).iter_rows()
    ]


def _shown(values: list[float | None] | None) -> str:
    return "missing" if values is None else " and ".join(map(str, values))[:500]
