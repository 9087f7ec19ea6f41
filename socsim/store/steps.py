"""Holds the latest steps of a run in memory, and turns them into rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from socsim.engine.simulation import Simulation, StepReport
from socsim.errors import InputError
from socsim.store import rows, schema
from socsim.store.trajectories import Track, Trajectories

BYTES_PER_ROW = 200


class Batch(NamedTuple):
    """Some steps as rows. It shares nothing with the simulation, so it can be written while that goes on."""

    last_step: int | None
    frames: Sequence[tuple[str, pl.DataFrame]]
    voices: Sequence[tuple[str | None, str, str]]


class Steps:
    """It knows nothing of any file, so a study's worker can use it on another machine."""

    def __init__(self, simulation: Simulation, tracked: int) -> None:
        if taken := {name.lower() for name in simulation.tables} & set(schema.RESERVED_TABLES):
            raise InputError(
                f"The world or one of its apps declares a table '{taken.pop()}', which every file has. Rename it."
            )
        self._simulation = simulation
        recorded = [*simulation.attributes, *(name for name, column in simulation.columns.items() if column.recorded)]
        tracks = [Track(name, simulation.people[name], name in simulation.changing) for name in recorded]
        self.tracked = tracked if tracks else 0
        self._trajectories = Trajectories(tracks, simulation.people.size, tracked)
        self._reports: list[StepReport] = []
        self._table_rows: list[tuple[str, pl.DataFrame]] = []
        self._table_lengths = dict.fromkeys(simulation.tables, 0)
        self._row_bytes = 0
        self.stored_keys: set[str] = set()
        """Of the answers that are rows already."""
        self.last_step: int | None = None

    @property
    def columns(self) -> pl.DataFrame:
        """A row for each of people's columns that is followed."""
        return rows.column_rows(self._trajectories.tracks)

    @property
    def tables(self) -> dict[str, dict[str, np.dtype]]:
        """The fields of those that the world and the minds declare."""
        return {name: dict(table.fields) for name, table in self._simulation.tables.items()}

    @property
    def waiting_bytes(self) -> int:
        """Roughly what the steps in hand take."""
        return self._row_bytes + self._trajectories.waiting_bytes

    def carry_on(self, last_step: int | None, stored_keys: Iterable[str]) -> None:
        """Follow on from steps that are rows already, the last of which the simulation has reached."""
        self.last_step, self.stored_keys = last_step, set(stored_keys)
        if last_step is not None:
            self._table_lengths = {name: len(table) for name, table in self._simulation.tables.items()}

    def note(self, report: StepReport) -> None:
        """Take in the step that has just ended."""
        self._trajectories.note(report.step)
        self._note_tables(report.step)
        self._reports.append(report)
        self.last_step = report.step
        cells = sum(len(answered.cells) * max(len(answered.options), 1) for answered in report.answered)
        values = sum(len(metric.values) for metric in report.metrics.values())
        self._row_bytes += BYTES_PER_ROW * (values + 5 * cells + len(report.events))

    def take(self) -> Batch:
        """The steps in hand as rows, after which they are forgotten."""
        voices = list(rows.voices_in(self._reports))
        answers = rows.answer_rows(self._reports, self.stored_keys) if voices else pl.DataFrame()
        frames = [(table, frame) for table, frame in self._frames(answers) if frame.height]
        batch = Batch(self.last_step, frames, voices)
        self.stored_keys.update(answers["key"] if answers.height else ())
        self._trajectories.clear()
        self._reports, self._table_rows, self._row_bytes = [], [], 0
        return batch

    def _frames(self, answers: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        """Even an empty frame takes milliseconds to make, which is much of a small run's time."""
        yield "metrics", rows.metric_rows(self._reports)
        if any(report.answered for report in self._reports):
            yield "decisions", rows.decision_rows(self._reports)
        yield "answers", answers
        if any(report.events or report.begun or report.ended for report in self._reports):
            yield "events", rows.event_rows(self._reports)
        for name in self._table_lengths:
            if parts := [frame for table, frame in self._table_rows if table == name]:
                yield name, pl.concat(parts, rechunk=True)
        yield from self._trajectories.frames()

    def _note_tables(self, step: int) -> None:
        for name, table in self._simulation.tables.items():
            if len(table) > (written := self._table_lengths[name]):
                frame = pl.DataFrame([rows.series(field, table[field][written:]) for field in table.fields])
                self._table_rows.append((name, frame.with_columns(step=pl.lit(step))))
                self._table_lengths[name] = len(table)
                self._row_bytes += int(frame.estimated_size())
