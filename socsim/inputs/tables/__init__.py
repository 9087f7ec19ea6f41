"""Reads users' tables, as people really save them.

Each format hands over `Cells`. For text files and sheets that means finding the table in a `Grid` first, between its
`heading` and its `ending`. Then `values` interprets each wanted column, in the same way whatever the format.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables.column import Column
from socsim.inputs.tables.files import read_file
from socsim.inputs.tables.frames import take_frame
from socsim.inputs.tables.request import Request, TableOptions
from socsim.inputs.tables.table import ReadTable
from socsim.inputs.tables.values import as_ids, interpret

__all__ = ["ReadTable", "TableOptions", "read_table"]


def read_table(
    source: Any,
    title: str,
    options: TableOptions,
    *,
    missing: Mapping[str, Sequence[str]] | None = None,
    columns: Collection[str] | None = None,
    ids: Callable[[Sequence[str]], Collection[str]] = lambda headers: (),
) -> ReadTable:
    """Read a file, or take a polars or pandas frame.

    `missing` gives declared codes by column, with "*" for every column. `columns` limits what is read, and names
    that the table lacks are ignored. `ids` picks from the headers the columns to leave as they are written, such as
    the ends of edges. An error's place is the `read` key that settles it, if one does.
    """
    request = Request(title, options, missing or {}, columns)
    cells = read_file(source, request) if isinstance(source, Path) else take_frame(source, request)
    if not cells.height:
        raise InputError(f"{title} has no rows. Export it again.")
    read = [Column(name, cells, request) for name in cells.columns]
    as_written = ids(cells.headers)

    def interpreted(column: Column) -> pl.Series:
        # Each column's text is let go as soon as it has been interpreted.
        return (as_ids if column.name in as_written else interpret)(cells.columns.pop(column.name), column)

    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        values = list(threads.map(interpreted, read))
    notes = [*cells.notes, *(note for column in read for note in column.notes)]
    doubts = [note for note in cells.notes if note.startswith("Skipped") and "If it is data" in note]
    doubts += [doubt for column in read for doubt in column.doubts]
    frame = pl.DataFrame(values or None, height=cells.height)
    missing_as = {column.name: column.missing_as for column in read}
    return ReadTable(title, frame, cells.headers, notes, doubts, missing_as, cells.place_of)
