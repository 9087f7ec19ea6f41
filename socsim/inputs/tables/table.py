"""A table that has been read, and the account of how."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

EXAMPLES_SHOWN = 5
ROWS_FOR_EXAMPLES = 1_000
TYPE_NAMES = {
    pl.Int64: "whole number",
    pl.Float64: "number",
    pl.Boolean: "true or false",
    pl.Date: "date",
    pl.Datetime: "date",
    pl.Enum: "category",
    pl.String: "text",
}


@dataclass(frozen=True)
class ReadTable:
    """The frame has the wanted columns, and all the rows even if no column was wanted."""

    title: str
    frame: pl.DataFrame
    headers: Sequence[str]
    """Of all the file's columns."""
    notes: Sequence[str]
    doubts: Sequence[str]
    """Those of the notes that may mean a wrong reading."""
    missing_as: Mapping[str, Mapping[str, int]]
    """For each column, how often each text was taken as missing. An empty cell counts under ""."""
    place_of: Callable[[int], str]

    def where(self, row: int) -> str:
        """The place of a row of the frame, for a message."""
        return f"{self.title}, {self.place_of(row)}"

    def report(self) -> dict[str, Any]:
        """What `check` shows."""
        columns = [describe_column(column, self.missing_as[column.name]) for column in self.frame]
        return {
            "file": self.title,
            "kind": "table",
            "rows": self.frame.height,
            "notes": [*self.notes],
            "columns": columns,
        }


def describe_column(column: pl.Series, missing_as: Mapping[str, int]) -> dict[str, Any]:
    """One column's part of a report."""
    categories = column.dtype.categories if isinstance(column.dtype, pl.Enum) else None
    examples = column.drop_nulls().head(ROWS_FOR_EXAMPLES).unique(maintain_order=True)
    return {
        "name": column.name,
        "type": TYPE_NAMES[column.dtype.base_type()],
        "missing": column.null_count(),
        "missing_as": dict(sorted(missing_as.items())),
        "categories": None if categories is None else len(categories),
        "examples": (examples if categories is None else categories).head(EXAMPLES_SHOWN).cast(pl.String).to_list(),
    }
