"""Streams a run into its file: has the latest steps written while the next are taken."""

import math
import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from socsim.engine.checkpoint import Checkpoint
from socsim.engine.simulation import Simulation, StepReport
from socsim.store import files, layout
from socsim.store.appending import RUN_ID, Appender
from socsim.store.connection import BusyError, connect, insert
from socsim.store.inputs import Inputs, pack_inputs
from socsim.store.interrupts import uninterrupted
from socsim.store.reader import query
from socsim.store.schema import FIRST_INPUTS
from socsim.store.steps import Steps

SECONDS_BETWEEN_WRITES = 4.0
MOST_WAITING_BYTES = 48 << 20


class Writer:
    """Holds the latest steps in memory, until there are enough of them to write or some seconds have passed."""

    def __init__(
        self,
        simulation: Simulation,
        tracked: int,
        note: Callable[[str], None],
        spending: Callable[[], Mapping[str, Any]],
    ) -> None:
        self._steps, self._note, self._spending = Steps(simulation, tracked), note, spending
        self.file_id = uuid.uuid4().hex
        self._unwritten_bytes, self._written_at = 0, -math.inf
        self._under_way: Future[None] | None = None

    def create(
        self, path: Path, facts: Mapping[str, Any], inputs: Inputs, subgroups: pl.DataFrame, *, may_rename: bool
    ) -> Path:
        """Make the file, with the run's row and the data that it read."""
        facts = {"run_id": RUN_ID, "tracked": self._steps.tracked, "input_set": FIRST_INPUTS, **facts}

        def write(draft: Path) -> None:
            with connect(draft, read_only=False, patience=0) as connection:
                connection.begin()
                layout.create_tables(connection, self.file_id)
                layout.create_declared(connection, self._steps.tables)
                layout.create_macros(connection, columns := self._steps.columns, self.file_id)
                layout.add_row(connection, "runs", facts)
                insert(connection, "_columns", columns.with_columns(run_id=RUN_ID))
                insert(connection, "subgroups", subgroups.with_columns(run_id=RUN_ID))
                insert(connection, "_inputs", pack_inputs(inputs).with_columns(input_set=FIRST_INPUTS))
                connection.commit()

        self.path = files.create(path, write, may_rename=may_rename)
        self._file = Appender(self.path, None)
        return self.path

    def reopen(self, path: Path, steps_done: int | None, facts: Mapping[str, Any]) -> None:
        """Carry on in a file whose last step the simulation has reached."""
        self.path, self._file = path, Appender(path, steps_done)
        self._steps.carry_on(steps_done, query(path, "SELECT key FROM answers WHERE run_id = ?", [RUN_ID])["key"])
        self.write(facts)

    def record(self, report: StepReport) -> None:
        """Take in the step that has just ended, and write if it is time to."""
        with uninterrupted():
            self._steps.note(report)
        is_full = self._steps.waiting_bytes > MOST_WAITING_BYTES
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
    def steps_done(self) -> int | None:
        """The last step that was taken in."""
        return self._steps.last_step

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
            earlier = self._unwritten_bytes if self._file.waiting else 0
            self._unwritten_bytes = earlier + self._steps.waiting_bytes
            self._file.waiting.append(self._steps.take())
            self._written_at = time.monotonic()
