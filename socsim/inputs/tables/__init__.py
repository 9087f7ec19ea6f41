"""Reads users' tables, as people really save them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl


@dataclass(frozen=True)
class TableOptions:
    """What settles a file that could be read in more than one way."""

    separator: str | None = None


@dataclass(frozen=True)
class ReadTable:
    """A table, and how it was read."""

    title: str
    frame: pl.DataFrame
    headers: Sequence[str]

    def where(self, row: int) -> str:
        """The place of a row of the frame, for a message."""
        return f"{self.title}, line {row + 2}"

    def report(self) -> dict[str, Any]:
        """What `check` shows."""
        return {"file": self.title, "kind": "table", "rows": self.frame.height, "columns": [], "notes": []}


def read_table(
    source: Any,
    title: str,
    options: TableOptions,
    *,
    missing: Mapping[str, Sequence[str]] | None = None,
    columns: Collection[str] | None = None,
) -> ReadTable:
    """Read a file or take a frame."""
    frame = pl.read_csv(source, separator=options.separator or ",") if isinstance(source, Path) else source
    wanted = {name.lower() for name in (frame.columns if columns is None else columns)}
    return ReadTable(title, frame.select(name for name in frame.columns if name.lower() in wanted), frame.columns)
