"""Keeps DuckDB ready between reads, since starting it takes ten times as long as opening a file with it.

An engine can reach one file and no other, and holds that only while it reads. It is for SELECT alone: any other
statement could write to the path that it may reach, or leave something behind for the next query.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from socsim.store.connection import SELF_CONTAINED, SHUT_OUT_OTHERS, literal, once_free

MOST_IDLE = 3

_idle: dict[Path, duckdb.DuckDBPyConnection] = {}
_inherited: list[duckdb.DuckDBPyConnection] = []


@contextmanager
def selecting(path: Path, patience: float) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection to the file. After any failure the engine is closed, which is sure to let the file go."""
    path = path.resolve()
    with ExitStack() as unless_kept:
        engine = _idle.pop(path, None) or _engine_for(path)
        unless_kept.callback(engine.close)
        attach = f"ATTACH {literal(path)} AS file (TYPE duckdb, READ_ONLY); USE file"
        yield once_free(path, lambda: engine.execute(attach), patience)
        engine.execute("USE memory; DETACH file")
        unless_kept.pop_all()
    _idle[path] = engine
    for oldest in list(_idle)[:-MOST_IDLE]:
        _idle.pop(oldest, None)


def only_selects(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """Whether some SQL may be run on an engine that is kept."""
    with suppress(duckdb.Error):
        return all(each.type == duckdb.StatementType.SELECT for each in connection.extract_statements(sql))
    return False


def _engine_for(path: Path) -> duckdb.DuckDBPyConnection:
    own = ", ".join(literal(f"{path}{ending}") for ending in ("", ".wal", ".wal.checkpoint", ".wal.recovery"))
    return duckdb.connect(config=SELF_CONTAINED).execute(f"SET allowed_paths = [{own}]; {SHUT_OUT_OTHERS}")


def _forget_after_fork() -> None:
    """Their threads are gone, so to use or to close them would wait for ever."""
    _inherited.extend(_idle.values())
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
