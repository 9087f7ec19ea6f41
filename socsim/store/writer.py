"""Streams a run into its file: turns the latest steps into rows, and has them written while the next are taken."""

import math
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from socsim.engine.checkpoint import Checkpoint
from socsim.engine.simulation import Simulation, StepReport
from socsim.errors import InputError
from socsim.store import files, rows, schema
from socsim.store.appending import RUN_ID, Appender, Batch
from socsim.store.connection import BusyError
from socsim.store.interrupts import uninterrupted
from socsim.store.layout import Inputs, Layout
from socsim.store.reader import query
from socsim.store.trajectories import Track, Trajectories

SECONDS_BETWEEN_WRITES = 4.0
MOST_WAITING_BYTES = 48 << 20
BYTES_PER_ROW = 200


class Writer:
    """Holds the latest steps in memory, until there are enough of them to write or some seconds have passed."""

    def __init__(
        self,
        simulation: Simulation,
        tracked: int,
        note: Callable[[str], None],
        spending: Callable[[], Mapping[str, Any]],
    ) -> None:
        self._simulation, self._note, self._spending = simulation, note, spending
        self.file_id = uuid.uuid4().hex
        recorded = [*simulation.attributes, *(name for name, column in simulation.columns.items() if column.recorded)]
        tracks = [Track(name, simulation.people[name], name in simulation.changing) for name in recorded]
        self._tracked = tracked if tracks else 0
        self._trajectories = Trajectories(tracks, simulation.people.size, tracked)
        self._reports: list[StepReport] = []
        self._table_rows: list[tuple[str, pl.DataFrame]] = []
        self._table_lengths = dict.fromkeys(simulation.tables, 0)
        self._stored_keys: set[str] = set()
        self._waiting_bytes, self._unwritten_bytes, self._written_at = 0, 0, -math.inf
        self._under_way: Future[None] | None = None
        self.steps_done: int | None = None
        if taken := {name.lower() for name in simulation.tables} & set(schema.RESERVED_TABLES):
            raise InputError(
                f"The world or one of its apps declares a table '{taken.pop()}', which every file has. Rename it."
            )

    def create(
        self, path: Path, facts: Mapping[str, Any], inputs: Inputs, subgroups: pl.DataFrame, *, may_rename: bool
    ) -> Path:
        """Make the file, with the run's row and the data that it read."""
        tables = {name: table.fields for name, table in self._simulation.tables.items()}
        layout = Layout(self.file_id, self._trajectories.tracks, tables, inputs, subgroups)
        facts = {"tracked": self._tracked, **facts}
        self.path = files.create(path, lambda draft: layout.write(draft, facts), may_rename=may_rename)
        self._file = Appender(self.path, None)
        return self.path

    def reopen(self, path: Path, steps_done: int | None, facts: Mapping[str, Any]) -> None:
        """Carry on in a file whose last step the simulation has reached."""
        self.path, self.steps_done, self._file = path, steps_done, Appender(path, steps_done)
        self._stored_keys = set(query(path, "SELECT key FROM answers WHERE run_id = ?", [RUN_ID])["key"])
        if steps_done is not None:
            self._table_lengths = {name: len(table) for name, table in self._simulation.tables.items()}
        self.write(facts)

    def record(self, report: StepReport) -> None:
        """Take in the step that has just ended, and write if it is time to."""
        with uninterrupted():
            self._trajectories.note(report.step)
            self._note_tables(report.step)
            self._reports.append(report)
            self.steps_done = report.step
        cells = sum(len(answered.cells) * max(len(answered.options), 1) for answered in report.answered)
        self._waiting_bytes += BYTES_PER_ROW * (
            sum(len(metric.values) for metric in report.metrics.values()) + 5 * cells + len(report.events)
        )
        is_full = self._waiting_bytes + self._trajectories.waiting_bytes > MOST_WAITING_BYTES
        if is_full or time.monotonic() - self._written_at > SECONDS_BETWEEN_WRITES:
            self._write_meanwhile()

    def write(self, facts: Mapping[str, Any], checkpoint: Checkpoint | None = None) -> None:
        """Write what is waiting, with some facts of the run, as soon as the file is free."""
        self._wait()
        self._pack()
        try:
            self._file.append({**self._spending(), **facts}, checkpoint, patience=3)
        except BusyError:
            self._note(f"Waiting for another program to close {self.path}.")
            self._file.append({**self._spending(), **facts}, checkpoint, patience=math.inf)
        self._written_at = time.monotonic()

    @property
    def steps_written(self) -> int | None:
        """The last step that is in the file."""
        return self._file.steps_written

    def _write_meanwhile(self) -> None:
        """DuckDB works without Python's lock, so on another thread a write costs the run next to no time."""
        self._wait()
        self._pack()
        if self._unwritten_bytes > 2 * MOST_WAITING_BYTES:
            self.write({})
            return
        thread = ThreadPoolExecutor(1, thread_name_prefix="socsim-writer")
        with uninterrupted():
            self._under_way = thread.submit(self._file.append, self._spending(), None, patience=0.2)
        thread.shutdown(wait=False)

    def _wait(self) -> None:
        with uninterrupted(), suppress(BusyError):  # Someone is reading, and the steps can wait in memory.
            under_way, self._under_way = self._under_way, None
            if under_way is not None:
                under_way.result()

    def _pack(self) -> None:
        with uninterrupted():
            answers = rows.answer_rows(self._reports, self._stored_keys)
            frames = [
                (table, frame.with_columns(run_id=pl.lit(RUN_ID)))
                for table, frame in self._frames(answers)
                if frame.height
            ]
            earlier = self._unwritten_bytes if self._file.waiting else 0
            self._unwritten_bytes = earlier + self._waiting_bytes + self._trajectories.waiting_bytes
            self._file.waiting.append(Batch(self.steps_done, frames, list(rows.voices_in(self._reports))))
            self._forget(answers)

    def _frames(self, answers: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        yield "metrics", rows.metric_rows(self._reports)
        yield "decisions", rows.decision_rows(self._reports)
        yield "answers", answers
        yield "events", rows.event_rows(self._reports)
        for name in self._table_lengths:
            if parts := [frame for table, frame in self._table_rows if table == name]:
                yield name, pl.concat(parts, rechunk=True)
        yield from self._trajectories.frames()

    def _forget(self, answers: pl.DataFrame) -> None:
        self._stored_keys.update(answers["key"] if answers.height else ())
        self._trajectories.clear()
        self._reports, self._table_rows = [], []
        self._waiting_bytes, self._written_at = 0, time.monotonic()

    def _note_tables(self, step: int) -> None:
        for name, table in self._simulation.tables.items():
            if len(table) > (written := self._table_lengths[name]):
                frame = pl.DataFrame([rows.series(field, table[field][written:]) for field in table.fields])
                self._table_rows.append((name, frame.with_columns(step=pl.lit(step))))
                self._table_lengths[name] = len(table)
                self._waiting_bytes += int(frame.estimated_size())
