"""Makes a new file, with its tables and macros and all that is known before the first step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl

from socsim.engine.labelled import MISSING
from socsim.store import macros, schema
from socsim.store.appending import RUN_ID
from socsim.store.connection import connect, insert, quoted
from socsim.store.inputs import write_inputs
from socsim.store.trajectories import Track

Inputs = Mapping[str, Sequence[pl.DataFrame]]


@dataclass(frozen=True)
class Layout:
    """What a file starts with."""

    file_id: str
    tracks: Sequence[Track]
    tables: Mapping[str, Mapping[str, np.dtype]]
    """The fields of those that the world and the minds declare."""
    inputs: Inputs
    subgroups: pl.DataFrame

    def write(self, path: Path, facts: Mapping[str, Any]) -> None:
        """In one transaction."""
        with connect(path, read_only=False, patience=0) as connection:
            connection.begin()
            self._create_tables(connection)
            connection.execute("INSERT INTO _format VALUES (?, ?)", [schema.FORMAT_VERSION, self.file_id])
            names, marks = ", ".join(facts), ", ".join("?" * len(facts))
            connection.execute(f"INSERT INTO runs (run_id, {names}) VALUES ({RUN_ID}, {marks})", list(facts.values()))
            if self.tracks:
                columns = pl.concat(_column_row(number, track) for number, track in enumerate(self.tracks))
                insert(connection, "_columns", columns)
            insert(connection, "subgroups", self.subgroups.with_columns(run_id=RUN_ID))
            write_inputs(connection, self.inputs)
            connection.commit()

    def _create_tables(self, connection: duckdb.DuckDBPyConnection) -> None:
        for name, columns in schema.TABLES.items():
            connection.execute(f"CREATE TABLE {name} ({columns})")
        for name, kinds in self.tables.items():
            fields = ", ".join(f"{quoted(field)} {schema.sql_type(kind)}" for field, kind in kinds.items())
            connection.execute(f"CREATE TABLE {quoted(name)} (run_id INTEGER, step INTEGER, {fields})")
        for statement in macros.definitions(self.tracks, self.file_id):
            connection.execute(statement)


def _column_row(number: int, track: Track) -> pl.DataFrame:
    """As a frame, since a column of names may have millions of labels. The label for missing is kept as null."""
    if track.labels is None:
        labels = pl.Series([None], dtype=pl.List(pl.String))
    else:
        labels = pl.Series(track.labels, dtype=pl.String).replace(MISSING, None).implode()
    return pl.DataFrame({"run_id": RUN_ID, "column_id": number, "name": track.name, "labels": labels})
