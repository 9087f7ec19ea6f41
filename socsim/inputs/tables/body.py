"""Cuts a table's data out of its grid. No row is left out without a note, and a ragged one is an error."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables import limits
from socsim.inputs.tables.cells import Cells, clean_headers
from socsim.inputs.tables.ending import find_end
from socsim.inputs.tables.grid import MARKS, Grid, extent
from socsim.inputs.tables.heading import Heading, find_heading
from socsim.inputs.tables.missing import SPREADSHEET_ERRORS
from socsim.inputs.tables.request import Request
from socsim.inputs.tables.separators import SPACES
from socsim.inputs.tables.shape import Shape


def cells_of(grid: Grid, request: Request, notes: list[str]) -> Cells:
    """The wanted columns, between the header and the footnotes."""
    _blank_comments(grid)
    if not any(map(any, grid.top)):
        raise InputError(f"{request.title} is empty. Export or download it again.")
    shape = Shape(grid.top)
    heading = find_heading(grid, shape, request)
    end, notes_on_end = find_end(grid, shape, heading.start, request)
    if end <= heading.start:
        advice = "If its only row is data, set `read: {header: false}`."
        raise InputError(f"{request.title} has a header and no rows. Export it again. {advice}")
    notes += [*heading.notes, *notes_on_end]
    names = (heading.names + [""] * len(grid.top[0]))[: len(grid.top[0])]
    stems = clean_headers(names, [])
    read = [column for column, name in enumerate(names) if not (column and name) or request.wants(stems[column])]
    limits.check_shape(request.title, end - heading.start, len(names), len(read))
    body = Body.of(grid, heading, end, read)
    body.skip_rows_without_data(notes)
    body.check_widths(request.title)
    used = [column for column, name in enumerate(names) if name or not _is_blank(body.frame[str(column)])]
    headers = clean_headers([names[column] for column in used], notes)
    wanted = {header: str(column) for header, column in zip(headers, used, strict=True) if request.wants(header)}
    rows = body.rows
    return Cells(
        headers,
        {header: body.frame[column] for header, column in wanted.items()},
        len(rows),
        notes,
        place_of=lambda row: grid.place(rows[row]),
        has_types=False,
        separator=grid.separator,
        all_text=body.every_column if grid.separator else None,
    )


@dataclass
class Body:
    """The rows between the header and the footnotes."""

    grid: Grid
    heading: Heading
    every_column: pl.LazyFrame
    frame: pl.DataFrame
    """The wanted columns, the first, and those with no name."""
    rows: range | np.ndarray
    """Those of the grid that the frame still has."""
    widths: np.ndarray | None

    @classmethod
    def of(cls, grid: Grid, heading: Heading, end: int, columns: list[int]) -> "Body":
        """Parse the columns."""
        start = heading.start
        frame = grid.cells.select(map(str, columns)).collect()[start:end]
        widths = None if grid.widths is None else grid.widths[start:end]
        return cls(grid, heading, grid.cells.slice(start, end - start), frame, range(start, end), widths)

    def skip_rows_without_data(self, notes: list[str]) -> None:
        """Leave out empty rows, comments and repeats of the header."""
        found = {"empty": self._empty(), "a comment": self._comments(), "the header again": self._headers()}
        skipped = {reason: mask for reason, mask in found.items() if mask is not None and mask.any()}
        for reason, mask in skipped.items():
            first, more = self.grid.place(self.rows[mask.arg_true()[0]]), int(mask.sum()) - 1
            notes.append(f"Skipped {first}, which is {reason}{f', and {more:,} more like it' if more else ''}.")
        if skipped:
            kept = ~np.any([mask.to_numpy() for mask in skipped.values()], axis=0)
            self.frame, self.rows = self.frame.filter(kept), np.arange(self.rows[0], self.rows[-1] + 1)[kept]
            self.widths = None if self.widths is None else self.widths[kept]

    def _empty(self) -> pl.Series | None:
        # Text that sorts before "!" is empty or starts with a space, and this test is far quicker than stripping.
        if not all(column.has_nulls() or str(column.min()) < "!" for column in self.frame):
            return None
        return self._where_all([pl.col(name).fill_null("").str.strip_chars() == "" for name in self._all_names()])

    def _headers(self) -> pl.Series | None:
        if self.heading.row is None or extent(self.heading.names) < 2:
            return None
        header = dict(zip(self._all_names(), self.grid.top[self.heading.row], strict=True))
        if not (self.frame["0"] == header["0"]).any():
            return None
        return self._where_all([pl.col(name).fill_null("").str.strip_chars() == cell for name, cell in header.items()])

    def _comments(self) -> pl.Series | None:
        first = self.frame["0"]
        if self.widths is None or str(first.min()) >= "&":
            return None
        return _are_comments(first, self.widths, self.grid)

    def _all_names(self) -> list[str]:
        return self.every_column.collect_schema().names()

    def _where_all(self, conditions: list[pl.Expr]) -> pl.Series:
        return self.every_column.select(pl.all_horizontal(conditions)).collect(engine="streaming").to_series()

    def check_widths(self, title: str) -> None:
        """Rows may differ from the header by empty fields at the end, if they all do."""
        if self.widths is None or self.grid.widths is None or not len(self.widths):
            return
        widths, header = self.widths, self.heading.row
        expected = self.grid.usual_width if header is None else int(self.grid.widths[header])
        if widths.min() == widths.max() >= extent(self.heading.names) and all(
            _is_blank(self.frame[str(column)]) for column in range(expected, widths[0])
        ):
            return
        row = int(np.argmax(widths != expected))
        others = "other lines have" if header is None else "the header has"
        problem = f"found {widths[row]} field{'s' * int(widths[row] != 1)} where {others} {expected}."
        if widths[row] > expected:
            advice = "Put quotes around a value that holds the separator"
        elif row == len(widths) - 1:
            advice = "The file may be cut off. Complete or remove this line"
        else:
            advice = "Complete or remove this line"
        keys = "or set `separator` or `header` under `read` if they were mistaken."
        raise InputError(f"{title}, {self.grid.place(self.rows[row])}: {problem} {advice}, {keys}")


def _are_comments(first_cells: pl.Series, widths: np.ndarray, grid: Grid) -> pl.Series:
    """Values may start with # or % too, so a row that has all its fields is data."""
    is_marked = first_cells.str.contains(r"^[#%]") & ~first_cells.is_in(SPREADSHEET_ERRORS)
    is_bare_mark = first_cells.is_in(MARKS) & (grid.separator == SPACES)
    return (is_marked & (pl.Series(widths != grid.usual_width) | is_bare_mark)).fill_null(False)


def _blank_comments(grid: Grid) -> None:
    """So that one among the first rows is not taken for the header."""
    if grid.widths is not None:
        first_cells = pl.Series([row[0] for row in grid.top], dtype=pl.String)
        for row in _are_comments(first_cells, grid.widths[: len(grid.top)], grid).arg_true():
            grid.top[row] = [""] * len(grid.top[row])


def _is_blank(column: pl.Series) -> bool:
    return not (column.head(100).str.strip_chars() != "").any() and not (column.str.strip_chars() != "").any()
