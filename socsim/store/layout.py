"""Makes the tables and macros of a file."""

from collections.abc import Mapping

import duckdb
import numpy as np
import polars as pl

from socsim.store import macros, schema
from socsim.store.connection import quoted

DeclaredTables = Mapping[str, Mapping[str, np.dtype]]


def create_tables(connection: duckdb.DuckDBPyConnection, file_id: str) -> None:
    """Those that every file has."""
    for name, columns in schema.TABLES.items():
        connection.execute(f"CREATE TABLE {name} ({columns})")
    connection.execute("INSERT INTO _format VALUES (?, ?)", [schema.FORMAT_VERSION, file_id])


def create_declared(connection: duckdb.DuckDBPyConnection, tables: DeclaredTables) -> None:
    """Those that a world and its minds declare. In a study, another run may have made them, or part of them."""
    for name, kinds in tables.items():
        connection.execute(f"CREATE TABLE IF NOT EXISTS {quoted(name)} (run_id INTEGER, step INTEGER)")
        for field, kind in kinds.items():
            column = f"{quoted(field)} {schema.sql_type(kind)}"
            connection.execute(f"ALTER TABLE {quoted(name)} ADD COLUMN IF NOT EXISTS {column}")


def create_macros(connection: duckdb.DuckDBPyConnection, columns: pl.DataFrame, file_id: str) -> None:
    """`state_at` and `history`, for some rows of `_columns`."""
    shown = [macros.Shown(*row) for row in columns.select("name", "kind", "changing").iter_rows()]
    for statement in macros.definitions(shown, file_id):
        connection.execute(statement)


def add_row(connection: duckdb.DuckDBPyConnection, table: str, facts: Mapping[str, object]) -> None:
    """Columns that are left out are null."""
    names, marks = ", ".join(map(quoted, facts)), ", ".join("?" * len(facts))
    connection.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", list(facts.values()))
