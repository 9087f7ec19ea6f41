"""Reads a socsim file, even while a run is writing to it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from socsim.errors import InputError
from socsim.store.connection import connect
from socsim.store.engines import only_selects, selecting
from socsim.store.schema import FORMAT_VERSION

PATIENCE_SECONDS = 15.0
SHOWN_AS_TEXT = ("interval", "uuid", "bit", "time with time zone", "bignum", "uhugeint", "union", "variant")

_kept: ContextVar[tuple[Path, duckdb.DuckDBPyConnection] | None] = ContextVar("kept", default=None)


@contextmanager
def kept_open(path: Path) -> Iterator[None]:
    """For many small queries, since opening a file takes longer than one of them. A writer waits meanwhile."""
    with _connection(path) as connection:
        token = _kept.set((path.absolute(), connection))
        try:
            yield
        finally:
            _kept.reset(token)


def query(path: Path, sql: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
    """Run SQL on the file, which cannot change it."""
    with ExitStack() as stack:
        connection = stack.enter_context(_connection(path))
        if not only_selects(connection, sql):
            stack.close()
            connection = stack.enter_context(connect(path, read_only=True, patience=PATIENCE_SECONDS))
        try:
            result = connection.sql(sql, params=list(parameters) or None)
            return pl.DataFrame() if result is None else _to_frame(result)
        except duckdb.PermissionException:
            raise InputError(
                f"{path}: socsim reads only this file, and the query reaches for another. Use DuckDB itself for that."
            ) from None
        except (duckdb.IOException, duckdb.SerializationException, duckdb.FatalException) as error:
            raise InputError(f"{path} is damaged: {error}. Use a copy of it, or run the scenario again.") from None
        except (duckdb.Error, pl.exceptions.ComputeError) as error:
            raise InputError(f"{path}: the query failed. {str(error).strip()}") from None


def _connection(path: Path) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
    kept = _kept.get()
    return nullcontext(kept[1]) if kept and kept[0] == path.absolute() else _open(path)


@contextmanager
def _open(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    if not path.is_file():
        raise InputError(f"there is no file {path}. Runs are kept in runs/ unless --out names another place.")
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(selecting(path, PATIENCE_SECONDS))
        except (duckdb.Error, UnicodeDecodeError):
            raise InputError(f"{path} is not a socsim file, or is damaged. Name the .duckdb file of a run.") from None
        _require_known_format(path, connection)
        yield connection


def _require_known_format(path: Path, connection: duckdb.DuckDBPyConnection) -> None:
    try:
        ((version,),) = connection.execute("SELECT max(version) FROM _format").fetchall()
    except duckdb.IOException:
        raise InputError(f"{path} is damaged. Use a copy of it, or run the scenario again.") from None
    except duckdb.Error:
        raise InputError(f"{path} was not written by socsim. Name the .duckdb file of a run.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, and this socsim reads up to {FORMAT_VERSION}. Upgrade socsim.")


def _to_frame(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    kinds = [kind.id for kind in result.types]
    names = _distinct(result.columns)
    casts = [f"#{number}{'::VARCHAR' * (kind in SHOWN_AS_TEXT)} AS c{number}" for number, kind in enumerate(kinds, 1)]
    frame = pl.DataFrame(result.project(", ".join(casts)))
    # SQL's sums are 128 bits wide and its literals decimal, and few tools downstream can take either.
    return pl.DataFrame(
        [_plain(column, kind).alias(name) for column, kind, name in zip(frame, kinds, names, strict=True)]
    )


def _plain(column: pl.Series, kind: str) -> pl.Series:
    if kind == "hugeint" and (narrow := column.cast(pl.Int64, strict=False)).null_count() == column.null_count():
        return narrow
    return column.cast(pl.Float64) if kind in ("hugeint", "decimal") else column


def _distinct(names: Sequence[str]) -> list[str]:
    """A join may give two columns one name, which a frame cannot hold."""
    kept: list[str] = []
    for name in names:
        while name in kept:
            name += "_"
        kept.append(name)
    return kept
