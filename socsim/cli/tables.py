"""Prints rows: for people, for spreadsheets and for programs."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
import typer
from rich.cells import cell_len

from socsim.api.display.page import visible
from socsim.api.spreadsheets import csv_text

MOST_ROWS_SHOWN = 200
ROWS_PRINTED_AT_ONCE = 100_000


def say(text: str = "", *, to_errors: bool = False) -> None:
    """Print a line. Text from a scenario or a model cannot steer the terminal."""
    typer.echo(visible(text), err=to_errors)


def print_columns(rows: Iterable[Sequence[str]], right: Sequence[bool] = (), indent: str = "  ") -> None:
    """Line up cells, to the right in the columns that are marked."""
    rows = [[cell.replace("\n", "\\n") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        sides = [*right, *[False] * len(row)]
        cells = [gap + cell if side else cell + gap for cell, gap, side in zip(row, gaps, sides, strict=False)]
        say((indent + "  ".join(cells)).rstrip())


def print_table(frame: pl.DataFrame) -> None:
    """The first rows, to be read."""
    rows = [[_cell(value) for value in row] for row in frame.head(MOST_ROWS_SHOWN).iter_rows()]
    rule = ["-" * cell_len(name) for name in frame.columns]
    print_columns([frame.columns, rule, *rows], [kind.is_numeric() for kind in frame.dtypes], indent="")
    if frame.height > MOST_ROWS_SHOWN:
        say(f"The first {MOST_ROWS_SHOWN} of {frame.height:,} rows. For all of them, add --format csv.")


def print_csv(frame: pl.DataFrame) -> None:
    """All rows. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    for start in range(0, max(frame.height, 1), ROWS_PRINTED_AT_ONCE):
        sys.stdout.write(csv_text(frame.slice(start, ROWS_PRINTED_AT_ONCE), header=start == 0))


def print_rows(frame: pl.DataFrame) -> None:
    """All rows, as a JSON list of objects."""
    sys.stdout.write(frame.with_columns(pl.col(pl.Binary).bin.encode("hex")).write_json() + "\n")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.7g}"
    return "NULL" if value is None else str(value)
