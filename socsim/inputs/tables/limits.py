"""The largest tables that are read. Each is checked before the work that it guards."""

from socsim.errors import InputError

MOST_BYTES = 2 << 30
MOST_WORKBOOK_BYTES = 512 << 20
MOST_ROWS = 100_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 500_000_000
MOST_SHEET_CELLS = 20_000_000


def check_bytes(title: str, size: int) -> None:
    """Of a file, or of what it unpacks to."""
    if size > MOST_BYTES:
        problem = f"{title} holds more than {MOST_BYTES >> 20:,} MiB, the limit for a table."
        raise InputError(f"{problem} Save only the rows and columns that you need, or save it as Parquet.")


def check_shape(title: str, rows: int, columns: int, columns_read: int = 0) -> None:
    """Only the columns that are read take memory."""
    for count, most, unit, advice in (
        (rows, MOST_ROWS, "rows", "Take a sample, or give one row for each group with its count as the weight."),
        (columns, MOST_COLUMNS, "columns", "Save only those that you need."),
        (rows * columns_read, MOST_CELLS, "cells to read", "List only the `columns` that you need."),
    ):
        if count > most:
            raise InputError(f"{title} has {count:,} {unit}, and the limit is {most:,}. {advice}")


def check_workbook(title: str, size: int, cells: int) -> None:
    """A sheet is held in memory whole, with every empty cell between its corners."""
    if size > MOST_WORKBOOK_BYTES:
        problem = f"{title} holds more than {MOST_WORKBOOK_BYTES >> 20:,} MiB, the limit for a workbook."
        raise InputError(f"{problem} Save the sheet as CSV.")
    if cells > MOST_SHEET_CELLS:
        problem = f"{title} has a sheet that spans {cells:,} cells, and the limit is {MOST_SHEET_CELLS:,}."
        raise InputError(f"{problem} Save the sheet that you need as CSV.")
