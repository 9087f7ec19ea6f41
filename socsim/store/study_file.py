"""Writes a study into its one file. A run's rows arrive whole or not at all, so the file is always fit to resume."""

import json
import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from socsim.errors import SocsimError
from socsim.store import files, layout, rows, schema
from socsim.store.appending import add_voices, explaining_failures
from socsim.store.connection import BusyError, connect, insert, quoted
from socsim.store.facts import file_id_of
from socsim.store.inputs import Inputs, pack_inputs
from socsim.store.interrupts import uninterrupted
from socsim.store.steps import Batch

NUMBERED_BY_COLUMN = ("_columns", "_snapshots", "_changes")


@dataclass
class EndedRun:
    """All that a worker hands back of one run. A failed run has facts alone."""

    run_id: int
    facts: dict[str, Any]
    batches: Sequence[Batch] = ()
    columns: pl.DataFrame = field(default_factory=lambda: rows.column_rows([]))
    tables: layout.DeclaredTables = field(default_factory=dict)
    subgroups: pl.DataFrame = field(default_factory=pl.DataFrame)

    def frames(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """Its rows, by table."""
        yield "_columns", self.columns
        yield "subgroups", self.subgroups
        for batch in self.batches:
            yield from batch.frames


class StudyFile:
    """Opens the file only for as long as a write takes, so that it can be read while the study goes on."""

    def __init__(self, path: Path, note: Callable[[str], None]) -> None:
        self.path, self._note = path, note
        self.file_id = file_id_of(path)

    @staticmethod
    def create(path: Path, facts: Mapping[str, Any], inputs: Inputs, *, may_rename: bool) -> Path:
        """Make a file with no runs yet. `inputs` is what the scenario read before anything was varied."""

        def write(draft: Path) -> None:
            with connect(draft, read_only=False, patience=0) as connection:
                connection.begin()
                layout.create_tables(connection, file_id := uuid.uuid4().hex)
                layout.create_macros(connection, rows.column_rows([]), file_id)
                connection.execute(f"CREATE TABLE study ({schema.STUDY})")
                layout.add_row(connection, "study", facts)
                insert(connection, "_inputs", pack_inputs(inputs).with_columns(input_set=schema.FIRST_INPUTS))
                connection.commit()

        return files.create(path, write, may_rename=may_rename)

    def add_runs(self, runs: Sequence[Mapping[str, Any]], inputs: Mapping[int, Inputs]) -> None:
        """Enter runs that are yet to be made, with any sets of inputs that are new."""
        frame = pl.DataFrame(runs, infer_schema_length=None)
        varied = [json.loads(run["varied"]) for run in runs]
        with self._writing() as connection:
            taken = [column.split()[0] for column in schema.TABLES["runs"].split(",")]
            for key in dict.fromkeys(key for own in varied for key in own if key.lower() not in taken):
                frame = frame.with_columns(column := _as_column(key, [own.get(key) for own in varied]))
                kind = "VARCHAR" if column.dtype == pl.String else "DOUBLE"
                connection.execute(f"ALTER TABLE runs ADD COLUMN IF NOT EXISTS {quoted(key)} {kind}")
            insert(connection, "runs", frame)
            for number, kept in inputs.items():
                insert(connection, "_inputs", pack_inputs(kept).with_columns(input_set=number))

    def add_results(self, ended: Sequence[EndedRun], facts: Mapping[str, Any]) -> None:
        """Write runs that have ended, with some facts of the study."""
        ended = sorted(ended, key=lambda run: run.run_id)
        with self._writing() as connection:
            column_ids = self._number_columns(connection, ended)
            parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
            for run in ended:
                layout.create_declared(connection, run.tables)
                add_voices(connection, run.run_id, [voice for batch in run.batches for voice in batch.voices])
                for table, frame in run.frames():
                    if frame.height:
                        parts[table].append(_numbered(table, frame, run, column_ids))
            for table, frames in parts.items():
                for alike in _by_schema(frames):
                    insert(connection, table, pl.concat(alike))
            _update_runs(connection, ended)
            connection.execute(f"UPDATE study SET {', '.join(f'{name} = ?' for name in facts)}", list(facts.values()))

    def save(self, table: str, frame: pl.DataFrame) -> None:
        """Make or replace a table of results."""
        with self._writing() as connection:
            insert(connection, table, frame, replacing=True)

    def _number_columns(
        self, connection: duckdb.DuckDBPyConnection, ended: Sequence[EndedRun]
    ) -> dict[tuple[str, str], int]:
        """One pair of macros reads all runs, so a column has one number in them all."""
        sql = "SELECT name, kind, bool_or(changing) FROM _columns GROUP BY column_id, name, kind ORDER BY column_id"
        known = {(name, kind): changing for name, kind, changing in connection.execute(sql).fetchall()}
        now = dict(known)
        for run in ended:
            for name, kind, changing in run.columns.select("name", "kind", "changing").iter_rows():
                now[name, kind] = changing or now.get((name, kind), False)
        if now != known:
            columns = pl.DataFrame(
                [(*key, own) for key, own in now.items()], ["name", "kind", "changing"], orient="row"
            )
            layout.create_macros(connection, columns, self.file_id)
        return {key: number for number, key in enumerate(now)}

    @contextmanager
    def _writing(self) -> Iterator[duckdb.DuckDBPyConnection]:
        if not self.path.exists():
            raise SocsimError(f"{self.path} was moved or removed while the study was writing to it.")
        with explaining_failures(self.path), ExitStack() as stack:
            connection = stack.enter_context(closing(self._connect()))
            stack.enter_context(uninterrupted())
            connection.begin()
            yield connection
            connection.commit()

    def _connect(self) -> duckdb.DuckDBPyConnection:
        try:
            return connect(self.path, read_only=False, patience=3)
        except BusyError:
            self._note(f"Waiting for another program to close {self.path}.")
            return connect(self.path, read_only=False, patience=math.inf)


def _as_column(key: str, values: Sequence[Any]) -> pl.Series:
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(key, values, pl.Float64)
    return pl.Series(key, [each if each is None or isinstance(each, str) else json.dumps(each) for each in values])


def _numbered(
    table: str, frame: pl.DataFrame, run: EndedRun, column_ids: Mapping[tuple[str, str], int]
) -> pl.DataFrame:
    if table in NUMBERED_BY_COLUMN:
        in_study = pl.Series([column_ids[key] for key in run.columns.select("name", "kind").iter_rows()])
        frame = frame.with_columns(column_id=in_study.gather(frame["column_id"]))
    return frame.with_columns(run_id=run.run_id)


def _by_schema(frames: Sequence[pl.DataFrame]) -> list[list[pl.DataFrame]]:
    """An insert takes milliseconds however few its rows, so frames that are alike go together."""
    alike: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for frame in frames:
        alike[repr(frame.schema)].append(frame)
    return list(alike.values())


def _update_runs(connection: duckdb.DuckDBPyConnection, ended: Sequence[EndedRun]) -> None:
    for names in dict.fromkeys(tuple(run.facts) for run in ended):
        own = [{"run_id": run.run_id, **run.facts} for run in ended if tuple(run.facts) == names]
        connection.register("_ended", pl.DataFrame(own, infer_schema_length=None))
        assignments = ", ".join(f"{name} = e.{name}" for name in names)
        connection.execute(f"UPDATE runs SET {assignments} FROM _ended e WHERE runs.run_id = e.run_id")
        connection.unregister("_ended")
