"""Turns the reports of some steps into rows of the public tables."""

import dataclasses
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from socsim.engine.changes import Change
from socsim.engine.journal import Answered, Cell
from socsim.engine.labelled import MISSING
from socsim.engine.simulation import StepReport
from socsim.engine.state import TEXT
from socsim.llm import Call, Usage
from socsim.store.trajectories import Track

_ASKED = {"step": pl.Int32, "round": pl.Int32, "decision": pl.String, "cell": pl.String}
DECISIONS = _ASKED | {
    "mind": pl.String, "people": pl.Int64, "model": pl.String, "option": pl.String, "probability": pl.Float64,
    "chosen": pl.Int64,
}  # fmt: skip
ANSWERS = _ASKED | {
    **dict.fromkeys(("key", "model", "revision", "precision", "prompt", "writing"), pl.String),
    "mass": pl.Float64, "reply": pl.String, "served_as": pl.String, "tokens": pl.Int64, "output_tokens": pl.Int64,
}  # fmt: skip
COLUMNS = {"column_id": pl.Int16, "name": pl.String, "kind": pl.String, "changing": pl.Boolean}
EVENTS = {"step": pl.Int32, "kind": pl.String, "agent_id": pl.Int64, "data": pl.String}


def series(name: str, values: np.ndarray) -> pl.Series:
    """A field of a declared table."""
    return pl.Series(name, values.tolist(), pl.String) if values.dtype == TEXT else pl.Series(name, values)


def spending_facts(usage: Usage, spent_before: Mapping[str, float]) -> dict[str, str]:
    """The columns `llm` and `llm_total`, of a run or a study."""
    spent = dataclasses.asdict(usage)
    total = {name: value + spent_before.get(name, 0) for name, value in spent.items()}
    return {"llm": json.dumps(spent), "llm_total": json.dumps(total)}


def column_rows(tracks: Sequence[Track]) -> pl.DataFrame:
    """A row for each of people's columns. The label for missing is kept as null."""
    described = [(number, track.name, track.kind, track.changing) for number, track in enumerate(tracks)]
    # Through polars, since a column of names may have millions of labels.
    labels = [
        pl.Series([None], dtype=pl.List(pl.String))
        if track.labels is None
        else pl.Series(track.labels, dtype=pl.String).replace(MISSING, None).implode()
        for track in tracks
    ]
    return _frame(described, COLUMNS).with_columns(labels=pl.concat([pl.Series(dtype=pl.List(pl.String)), *labels]))


def metric_rows(reports: Sequence[StepReport]) -> pl.DataFrame:
    """A row for each step, metric and stratum. What is undefined is null."""
    taken = [(report, name, metric) for report in reports for name, metric in report.metrics.items()]
    if not taken:
        return pl.DataFrame()
    heads = pl.DataFrame(
        [(report.step, report.date, name) for report, name, _ in taken],
        {"step": pl.Int32, "date": pl.Date, "metric": pl.String},
        orient="row",
    )
    return heads[np.repeat(np.arange(len(taken)), [len(metric.values) for _, _, metric in taken])].with_columns(
        stratum=pl.Series([stratum for _, _, metric in taken for stratum in metric.strata]),
        value=pl.Series(np.concatenate([metric.values for _, _, metric in taken]), nan_to_null=True),
    )


def decision_rows(reports: Sequence[StepReport]) -> pl.DataFrame:
    """A row for each cell and option."""
    rows, keys = [], []
    for step, answered, cell in _cells(reports):
        if cell.chosen:
            asked = (step, answered.round, answered.decision, cell.label, answered.mind, sum(cell.chosen), cell.model)
            options = cell.options or answered.options
            rows += [(*asked, *own) for own in zip(options, cell.probabilities, cell.chosen, strict=True)]
            keys += [[call.key for call in cell.calls]] * len(options)
    return _frame(rows, DECISIONS).with_columns(answer_keys=_lists(keys, pl.String))


def answer_rows(reports: Sequence[StepReport], stored_keys: set[str]) -> pl.DataFrame:
    """A row for each prompt that the run had not used before, with the first cell that used it."""
    calls: dict[str, Call] = {}
    rows = []
    for step, answered, cell in _cells(reports):
        for call in cell.calls:
            if call.key not in stored_keys and call.key not in calls:
                calls[call.key] = call
                rows.append((step, answered.round, answered.decision, cell.label, *_call_row(call)))
    return _frame(rows, ANSWERS).with_columns(
        continuations=_lists([call.request.continuations for call in calls.values()], pl.String),
        log_probabilities=_lists([call.answer.log_probabilities for call in calls.values()], pl.Float64),
    )


def voices_in(reports: Sequence[StepReport]) -> dict[tuple[str | None, str, str], None]:
    """Each of the scenario's models that answered, with its revision and precision."""
    return {(cell.model, call.revision, call.precision): None for _, _, cell in _cells(reports) for call in cell.calls}


def _call_row(call: Call) -> tuple[Any, ...]:
    request, answer, writing = call.request, call.answer, call.request.writing
    how = (
        writing and _form(writing.most_tokens, writing.temperature, writing.schema, writing.stop) + f"{writing.seed}}}"
    )
    mass = sum(map(math.exp, answer.log_probabilities)) if answer.log_probabilities else None
    said = answer.text, answer.served_as, answer.tokens, answer.output_tokens
    return call.key, call.model, call.revision, call.precision, request.prompt, how, mass, *said


@lru_cache(maxsize=256)
def _form(most_tokens: int, temperature: float, schema: str | None, stop: tuple[str, ...]) -> str:
    """The JSON of how a reply was written, up to its seed, which is all that differs among thousands of calls."""
    shared = {"most_tokens": most_tokens, "temperature": temperature, "schema": schema, "stop": stop}
    return f'{json.dumps(shared)[:-1]}, "seed": '


def _frame(rows: Sequence[tuple[Any, ...]], columns: Mapping[str, Any]) -> pl.DataFrame:
    values = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pl.DataFrame([pl.Series(name, own, kind) for (name, kind), own in zip(columns.items(), values, strict=True)])


def _lists(lists: Sequence[Sequence[Any]], kind: Any) -> pl.Series:
    """Given lists, polars makes a series of each, which takes longer than all else that is done for a call."""
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    flat = pl.DataFrame({"row": np.repeat(np.arange(len(lists)), lengths)})
    flat = flat.with_columns(value=pl.Series(list(chain.from_iterable(lists)), dtype=kind))
    filled = flat.group_by("row", maintain_order=True).agg("value")["value"]
    return pl.concat([pl.Series([[]], dtype=pl.List(kind)), filled]).gather(np.cumsum(lengths > 0) * (lengths > 0))


def event_rows(reports: Sequence[StepReport]) -> pl.DataFrame:
    """A row for each change that the timeline or the policy began or ended, and for each event of the world."""
    rows: list[tuple[int, str, int | None, str]] = []
    for report in reports:
        for kind, changes in (("change ended", report.ended), ("change", report.begun)):
            rows += [(report.step, kind, None, _describe(change)) for change in changes]
        rows += [(report.step, *event) for event in report.events]
    return _frame(rows, EVENTS)


def _describe(change: Change) -> str:
    return json.dumps(change.described(), ensure_ascii=False, default=str)


def _cells(reports: Sequence[StepReport]) -> Iterator[tuple[int, Answered, Cell]]:
    return ((report.step, each, cell) for report in reports for each in report.answered for cell in each.cells)
