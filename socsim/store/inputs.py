"""Keeps the tables and networks that a run read inside its file, so that it resumes and replays without them."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import polars as pl

from socsim.errors import InputError
from socsim.store.reader import query

ROWS_PER_PART = 1 << 21


def write_inputs(connection: duckdb.DuckDBPyConnection, kept: Mapping[str, Sequence[pl.DataFrame]]) -> None:
    """As compressed Arrow, which holds data and never code."""
    for name, frames in kept.items():
        for number, frame in enumerate(frames):
            for start in range(0, max(frame.height, 1), ROWS_PER_PART):
                packed = io.BytesIO()
                frame.slice(start, ROWS_PER_PART).write_ipc(packed, compression="zstd")
                connection.execute("INSERT INTO _inputs VALUES (?, ?, ?, ?)", [name, number, start, packed.getvalue()])


def read_inputs(path: Path, name: str) -> list[pl.DataFrame]:
    """The frames that were kept for one key of the scenario."""
    rows = query(path, "SELECT frame, data FROM _inputs WHERE name = ? ORDER BY frame, first_row", [name])
    try:
        frames = [
            pl.concat([pl.read_ipc(io.BytesIO(data)) for data in parts["data"]], rechunk=True)
            for parts in rows.partition_by("frame", maintain_order=True)
        ]
    except (pl.exceptions.PolarsError, OSError):
        frames = []
    if not frames:
        raise InputError(f"{path} is damaged: the data that it read for `{name}` is not in it. Start a new run.")
    return frames
