"""Adds finished steps to a run's file. Each write is one transaction of whole steps, so the file is always sound."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from socsim.engine.checkpoint import Checkpoint
from socsim.errors import SocsimError
from socsim.store.checkpoints import write_checkpoint
from socsim.store.connection import connect, insert
from socsim.store.interrupts import uninterrupted
from socsim.store.steps import Batch

RUN_ID = 1


class Appender:
    """Opens the file only for as long as a write takes. A batch that could not be written waits for the next."""

    def __init__(self, path: Path, steps_written: int | None) -> None:
        self.path, self.steps_written = path, steps_written
        self.waiting: list[Batch] = []

    def append(self, facts: Mapping[str, Any], checkpoint: Checkpoint | None, patience: float) -> None:
        """Write all that is waiting, with some facts of the run."""
        last_step = self.waiting[-1].last_step if self.waiting else self.steps_written
        facts = {"steps_done": last_step, **facts}
        with explaining_failures(self.path):
            if not self.path.exists():
                raise SocsimError(f"{self.path} was moved or removed while the run was writing to it.")
            connection = connect(self.path, read_only=False, patience=patience)
            with uninterrupted(), closing(connection):
                connection.begin()
                self._require_sole_writer(connection)
                for batch in self.waiting:
                    _add_rows(connection, batch)
                if checkpoint is not None:
                    write_checkpoint(connection, RUN_ID, checkpoint)
                assignments = ", ".join(f"{name} = ?" for name in facts)
                connection.execute(f"UPDATE runs SET {assignments} WHERE run_id = {RUN_ID}", list(facts.values()))
                connection.commit()
                self.steps_written, self.waiting = last_step, []

    def _require_sole_writer(self, connection: duckdb.DuckDBPyConnection) -> None:
        stored = connection.execute(f"SELECT steps_done FROM runs WHERE run_id = {RUN_ID}").fetchall()
        if stored != [(self.steps_written,)]:
            raise SocsimError(f"Another socsim is carrying on the run in {self.path}, so this one has left it alone.")


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    """For a write to a file."""
    try:
        yield
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise SocsimError(f"{path} could not be written. Is the disk full? {error}") from None


def add_voices(
    connection: duckdb.DuckDBPyConnection, run_id: int, voices: Sequence[tuple[str | None, str, str]]
) -> None:
    """Note the versions of the models that answered in a run."""
    for voice in dict.fromkeys(voices):
        connection.execute("INSERT INTO _voices SELECT ?, ?, ?, ? EXCEPT FROM _voices", [run_id, *voice])


def _add_rows(connection: duckdb.DuckDBPyConnection, batch: Batch) -> None:
    for table, frame in batch.frames:
        insert(connection, table, frame.with_columns(run_id=RUN_ID))
    add_voices(connection, RUN_ID, batch.voices)
