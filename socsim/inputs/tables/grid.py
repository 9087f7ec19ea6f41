"""A text file or a sheet as it lies there, with its titles and footnotes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from socsim.inputs.tables.request import Request

ROWS_LOOKED_AT = 200
MARKS = ("#", "%")
"""Of a comment."""

Row = list[str]
"""Stripped cells, of which the empty ones are ""."""


@dataclass
class Grid:
    """Rows count from 0. Columns hold text, and are called "0", "1" and so on."""

    cells: pl.LazyFrame
    lines: Sequence[int]
    """For each row, its number as an editor or a spreadsheet shows it."""
    top: list[Row]
    bottom: list[Row]
    widths: np.ndarray | None = None
    """For each row of a text file, its number of fields."""
    separator: str | None = None
    last_comment: Row = field(default_factory=list)
    """Some programs write the header as a comment above the first row."""

    @property
    def unit(self) -> str:
        """What the user calls a row."""
        return "line" if self.separator else "row"

    @cached_property
    def usual_width(self) -> int:
        """The number of fields that most of a text file's first rows have. A title or a blank line has one."""
        assert self.widths is not None
        rows = [(width, row[0]) for width, row in zip(self.widths, self.top, strict=False) if width > 1]
        widths = [width for width, opening in rows if opening not in MARKS] or [width for width, _ in rows]
        return int(np.bincount(widths or [1]).argmax())

    def place(self, row: int) -> str:
        """For a message."""
        return f"{self.unit} {self.lines[row]}"

    def places(self, first: int, last: int) -> str:
        """A stretch of rows, for a message."""
        return self.place(first) if first == last else f"{self.unit}s {self.lines[first]} to {self.lines[last]}"


def rows_of(frame: pl.DataFrame) -> list[Row]:
    """For the few rows that are looked at one by one."""
    return [[(cell or "").strip() for cell in row] for row in frame.iter_rows()]


def rows_to_look_at(request: Request) -> int:
    """Enough of the top to see some data beneath the header."""
    return ROWS_LOOKED_AT + (request.options.header or 0)


def filled(row: Row) -> Row:
    """The cells that are not empty."""
    return [cell for cell in row if cell]


def extent(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return max((column + 1 for column, cell in enumerate(row) if cell), default=0)
