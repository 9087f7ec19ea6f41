"""Short connections. DuckDB lets in either one writer or any number of readers, so both sides wait their turn."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from socsim.errors import SocsimError

SIGNS_OF_A_LOCK = ("lock", "different configuration", "used by another process", "file handle conflict")

# Any DuckDB from 1.2 on can open the file. Each write redoes a table's last group of rows, and with the default
# size of group that tripled the work and the file.
WRITING = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 16384"
SELF_CONTAINED: dict[str, Any] = {"autoinstall_known_extensions": False}
SHUT_OUT_OTHERS = "SET enable_external_access = false; SET lock_configuration = true"


class BusyError(SocsimError):
    """Another program has the file open."""


def connect(path: Path, *, read_only: bool, patience: float) -> duckdb.DuckDBPyConnection:
    """Open the file, trying for up to `patience` seconds while it is in use."""
    return once_free(path, lambda: _attach(path, "READ_ONLY" if read_only else WRITING), patience)


def once_free(
    path: Path, attach: Callable[[], duckdb.DuckDBPyConnection], patience: float
) -> duckdb.DuckDBPyConnection:
    """Try to open a file until nobody else has it."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return attach()
        except duckdb.Error as error:
            if not any(
                sign in str(error).lower().replace(str(path).lower(), "").replace("block", "")
                for sign in SIGNS_OF_A_LOCK
            ):
                raise
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"{path} is open in another program or connection. Close it there, and try again."
                ) from None
            time.sleep(0.05)


def _attach(path: Path, options: str) -> duckdb.DuckDBPyConnection:
    """Open the file and then shut out all others, since a view in a stranger's file could read any of them."""
    connection = duckdb.connect(config=SELF_CONTAINED)
    try:
        connection.execute(f"ATTACH {literal(path)} AS file (TYPE duckdb, {options})")
        return connection.execute(f"{SHUT_OUT_OTHERS}; USE file")
    except duckdb.Error:
        connection.close()
        raise


def literal(text: object) -> str:
    """Text that SQL will read as text, where a parameter is not allowed."""
    return "'" + str(text).replace("'", "''") + "'"


def quoted(name: str) -> str:
    """A name that SQL will read as a name, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def insert(connection: duckdb.DuckDBPyConnection, table: str, rows: pl.DataFrame, *, replacing: bool = False) -> None:
    """Append a frame to a table, matching columns by name, or else make the table anew from the frame."""
    connection.register("_incoming", _ArrowStream(rows))
    into = f"CREATE OR REPLACE TABLE {quoted(table)} AS" if replacing else f"INSERT INTO {quoted(table)} BY NAME"
    connection.execute(f"{into} SELECT * FROM _incoming")
    connection.unregister("_incoming")


class _ArrowStream:
    """Shows DuckDB only the Arrow interface of a frame, which spares users an installation of pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._frame.__arrow_c_stream__(requested_schema)
