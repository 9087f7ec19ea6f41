"""Reads one sheet of a workbook."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from socsim.errors import InputError, suggest
from socsim.inputs.tables import limits
from socsim.inputs.tables.body import cells_of
from socsim.inputs.tables.cells import Cells, quoted
from socsim.inputs.tables.grid import ROWS_LOOKED_AT, Grid, rows_of, rows_to_look_at
from socsim.inputs.tables.request import Request

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet

CORNER = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(content: bytes, request: Request) -> Cells:
    """The first sheet that is not hidden, unless one is named."""
    import fastexcel

    try:
        _check_size(content, request.title)
        book = fastexcel.read_excel(content)
        sheet = _chosen_sheet(book, request)
        text = _with_every_digit(sheet.to_polars(), book, sheet.name)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        problem = f"{request.title} cannot be opened as a workbook: it may be damaged or locked with a password."
        raise InputError(f"{problem} Save it again as .xlsx or as CSV.") from None
    others = [name for name in book.sheet_names if name != sheet.name]
    is_guess = bool(others) and request.options.sheet is None
    if is_guess and text.width <= 1:
        raise _wrong_sheet(request, sheet.name, others, "holds no table")
    top, bottom = rows_of(text.head(rows_to_look_at(request))), rows_of(text.tail(ROWS_LOOKED_AT))
    grid = Grid(text.lazy(), range(1, text.height + 1), top, bottom)
    notes = [f"Read the sheet '{sheet.name}'. `sheet` under `read` can name another: {quoted(others)}."] * is_guess
    cells = cells_of(grid, request, notes)
    if is_guess and request.columns and not cells.columns:
        raise _wrong_sheet(request, sheet.name, others, f"has none of the columns {quoted(request.columns)}")
    return replace(cells, place_of=lambda row: f"sheet '{sheet.name}', {cells.place_of(row)}")


def _check_size(content: bytes, title: str) -> None:
    limits.check_workbook(title, len(content), 0)
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_workbook(title, size, 0)
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = CORNER.search(part.read(4096))
            if corner:
                columns = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(corner[1][::-1]))
                limits.check_workbook(title, size, columns * int(corner[2]))


def _chosen_sheet(book: "ExcelReader", request: Request) -> "ExcelSheet":
    asked, names = request.options.sheet, book.sheet_names
    if asked is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        known = by_number | {name.strip().lower(): name for name in names}
        if (name := known.get(str(asked).strip().lower())) is None:
            raise InputError(f"{request.title} has no sheet '{asked}'. {suggest(asked, names)}", ("sheet",))
        names = [name]
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.visible == "visible" or name == names[-1]:
            return sheet
    raise InputError(f"{request.title} has no sheets. Save it again.")


def _with_every_digit(text: pl.DataFrame, book: "ExcelReader", sheet: str) -> pl.DataFrame:
    """As text, numbers come rounded to nine decimals, so they are read a second time as numbers."""
    numbers = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = {}
    for position, (shown, exact) in enumerate(zip(text, numbers, strict=True)):
        is_rounded = (shown.cast(pl.Float64, strict=False) != exact).fill_null(False)
        columns[str(position)] = exact.cast(pl.String).zip_with(is_rounded, shown)
    return pl.DataFrame(columns)


def _wrong_sheet(request: Request, sheet: str, others: list[str], problem: str) -> InputError:
    advice = f"Name the right one, as in `read: {{sheet: {others[0]}}}`. The others are {quoted(others)}."
    return InputError(f"the first sheet of {request.title}, '{sheet}', {problem}. {advice}", ("sheet",))
