"""Reads one individual's memories, as they were at the end of a step, from a stored run."""

from pathlib import Path

import numpy as np
import polars as pl

from socsim.store.facts import tables_in
from socsim.store.reader import query

_OF_PERSON = "SELECT memory_id FROM memories WHERE run_id = $1 AND step <= $2 AND agent_id = $3"


def read_individuals(path: Path, run_id: int) -> pl.DataFrame:
    """Each generative person's id, name and model. A run without any has no such table."""
    if "memory_clock" not in tables_in(path):
        return pl.DataFrame(schema={"agent_id": pl.Int64, "name": pl.String, "model": pl.String})
    return query(path, "SELECT agent_id, name, model FROM individuals WHERE run_id = ? ORDER BY 1", [run_id])


def read_memories(path: Path, run_id: int, agent_id: int, step: int) -> dict[str, pl.DataFrame]:
    """The person's rows of each table. `memory_id` is renumbered from 0, and `stored_id` keeps the file's."""
    frames = {
        table: query(
            path,
            f"SELECT * FROM {table} WHERE run_id = $1 AND step <= $2 AND memory_id IN ({_OF_PERSON}) ORDER BY rowid",
            [run_id, step, agent_id],
        )
        for table in ("memories", "memory_evidence", "memory_recalls", "memory_losses")
    }
    ids = frames["memories"]["memory_id"].to_numpy()
    return {
        table: rows.with_columns(stored_id="memory_id", memory_id=np.searchsorted(ids, rows["memory_id"].to_numpy()))
        for table, rows in frames.items()
    }
