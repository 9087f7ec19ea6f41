"""Keeps the tables and networks that a run read inside its file, so that it resumes and replays without them."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from socsim.errors import InputError
from socsim.store.reader import query

ROWS_PER_PART = 1 << 21
PACKED = {"name": pl.String, "frame": pl.Int32, "first_row": pl.Int64, "data": pl.Binary}

Inputs = Mapping[str, Sequence[pl.DataFrame]]
"""By the key of the scenario that names them."""


def pack_inputs(kept: Inputs) -> pl.DataFrame:
    """As rows of compressed Arrow, which holds data and never code."""
    parts = []
    for name, frames in kept.items():
        for number, frame in enumerate(frames):
            for start in range(0, max(frame.height, 1), ROWS_PER_PART):
                packed = io.BytesIO()
                frame.slice(start, ROWS_PER_PART).write_ipc(packed, compression="zstd")
                parts.append((name, number, start, packed.getvalue()))
    return pl.DataFrame(parts, PACKED, orient="row")


def unpack_inputs(packed: pl.DataFrame, name: str) -> list[pl.DataFrame]:
    """The frames of one key."""
    own = packed.filter(pl.col("name") == name).sort("frame", "first_row")
    return [
        pl.concat([pl.read_ipc(io.BytesIO(data)) for data in parts["data"]], rechunk=True)
        for parts in own.partition_by("frame", maintain_order=True)
    ]


def read_packed(path: Path, input_set: int, name: str | None = None) -> pl.DataFrame:
    """Runs of a study that read the same data share one set of inputs."""
    sql = f"SELECT {', '.join(PACKED)} FROM _inputs WHERE input_set = $1 AND name = coalesce($2, name)"
    return query(path, sql, [input_set, name])


def read_inputs(path: Path, input_set: int, name: str) -> list[pl.DataFrame]:
    """The frames that were kept for one key of the scenario."""
    try:
        frames = unpack_inputs(read_packed(path, input_set, name), name)
    except (pl.exceptions.PolarsError, OSError):
        frames = []
    if not frames:
        raise InputError(f"{path} is damaged: the data that it read for `{name}` is not in it. Start a new run.")
    return frames
