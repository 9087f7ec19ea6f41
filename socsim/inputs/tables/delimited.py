"""Reads a text file of separated values."""

import re
from collections.abc import Sequence

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables import limits, records
from socsim.inputs.tables.body import cells_of
from socsim.inputs.tables.cells import Cells
from socsim.inputs.tables.grid import ROWS_LOOKED_AT, Grid, rows_of, rows_to_look_at
from socsim.inputs.tables.request import Request
from socsim.inputs.tables.separators import NAMES, ONE_COLUMN, SPACES, fields_of, find_separator
from socsim.inputs.text import as_utf8

SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*\n', re.IGNORECASE)
# A bare #word may be a hashtag or a column's name, so it counts as a comment only if it is alone on its line.
OPENING_COMMENTS = re.compile(rb"(?:[ \t]*(?:(?:[#%]+ .*|[#%]{2}.*|[#%][^\n\t,;| ]*|```\w*))?\n)*+")


def read_delimited(content: bytes, request: Request) -> Cells:
    """Fields are parsed as text. What they mean is decided later, with the whole column in view."""
    content, note = as_utf8(content, request.title, request.options.encoding)
    notes = [note] if note else []
    content += b"" if content.endswith(b"\n") else b"\n"
    stated = SEPARATOR_LINE.match(content)
    opening = OPENING_COMMENTS.match(content, stated.end() if stated else 0)
    assert opening
    first_line = content.count(b"\n", 0, opening.end()) + 1
    comments = opening[0].decode().strip().splitlines()
    content = content[opening.end() :]
    if not content:
        raise InputError(f"{request.title} is empty. Export or download it again.")
    sample = _first_lines(content, ROWS_LOOKED_AT).decode()
    separator = request.options.separator or (stated[1].decode() if stated else find_separator(sample))
    if separator not in (",", ONE_COLUMN):
        notes.append(f"Fields are separated by {NAMES.get(separator, repr(separator))}.")
    if comments:
        notes.append(f"Skipped the comments above line {first_line}.")
    if _has_row_names(sample, separator):
        content = b'""' + separator.encode() + content
    grid = _grid(content, separator, first_line, request)
    if comments and (separator != SPACES or request.options.header == first_line - 1):
        grid.last_comment = fields_of(comments[-1].lstrip("# "), separator)
    return cells_of(grid, request, notes)


def _grid(content: bytes, separator: str, first_line: int, request: Request) -> Grid:
    if separator == SPACES:
        content = records.with_single_spaces(content)
    content = records.with_regular_quotes(content, separator, request.title, first_line)
    widths, lines = records.measure(content, separator, first_line)
    width = int(widths.max())
    limits.check_shape(request.title, len(widths), width)
    names = separator.join(map(str, range(width))).encode() + b"\n"

    def parsed(part: bytes) -> pl.LazyFrame:
        return pl.scan_csv(names + part, separator=separator, infer_schema=False, infer_schema_length=0)

    looked_at = rows_to_look_at(request)
    top = content if len(lines) <= looked_at else _first_lines(content, lines[looked_at] - first_line)
    return Grid(
        cells=parsed(content),
        lines=lines,
        top=rows_of(parsed(top).collect()),
        bottom=rows_of(parsed(_last_records(content, lines)).collect()),
        widths=widths,
        separator=separator,
    )


def _first_lines(content: bytes, count: int) -> bytes:
    end = 0
    for _ in range(count):
        end = content.find(b"\n", end) + 1 or end
    return content[:end]


def _last_records(content: bytes, lines: Sequence[int]) -> bytes:
    if len(lines) <= ROWS_LOOKED_AT:
        return content
    start, ends_passed, is_quoted = len(content) - 1, 0, False
    while ends_passed < ROWS_LOOKED_AT:
        end, start = start, content.rfind(b"\n", 0, start)
        is_quoted ^= content.count(b'"', start, end) % 2 == 1
        ends_passed += not is_quoted
    return content[start + 1 :]


def _has_row_names(sample: str, separator: str) -> bool:
    """R's write.table starts each row with a quoted name, and leaves that column out of the header."""
    lines = sample.splitlines()
    if len(lines) < 2 or not all(line.startswith('"') for line in lines):
        return False
    header, *rows = (fields_of(line, separator) for line in lines)
    return lines[0].endswith('"') and len(header) > 1 and all(len(row) == len(header) + 1 for row in rows)
