"""Finds where a table's data ends, above its total and its footnotes."""

import re

from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.grid import Grid, Row, filled
from socsim.inputs.tables.looks import is_figure, is_period, is_total, is_word
from socsim.inputs.tables.request import Request
from socsim.inputs.tables.shape import Shape

SURELY_A_NOTE = re.compile(
    r"(?i)(data )?(sources?|notes?|footnotes?|quellen?|anmerkung(en)?|fuente|fonte|nota|bron) ?:|©|[_=-]{3,}$|```"
)
LIKELY_A_NOTE = re.compile(r"[*†‡#%]|[(\[]?\w[)\]] |\w[\w ]*: ")
WORDS_IN_A_SENTENCE = 6


def find_end(grid: Grid, shape: Shape, start: int, request: Request) -> tuple[int, list[str]]:
    """The row after the last row of data, and notes on what lies beneath it."""
    end = len(grid.lines)
    rows = dict(enumerate(grid.bottom, end - len(grid.bottom)))
    rows = {number: row for number, row in rows.items() if number >= start and any(row)}
    footnotes = _footnotes(grid, shape, rows, start)
    data = [number for number in rows if number not in footnotes]
    notes = []
    if footnotes:
        opening = quoted([" ".join(filled(rows[footnotes[0]]))])
        notes.append(f"Skipped {grid.places(footnotes[0], footnotes[-1])} beneath the table, starting with {opening}.")
    if len(data) > 2 and _is_total([rows[number] for number in data], request):
        total = data.pop()
        label = filled(rows[total])[0]
        notes.append(f"Skipped {grid.place(total)}, a total. If it is data, set `read: {{keep: ['{label}']}}`.")
    return (data[-1] + 1 if data else max(start, end - len(grid.bottom))), notes


def _footnotes(grid: Grid, shape: Shape, rows: dict[int, Row], start: int) -> list[int]:
    """The narrow rows at the very end, from the first that reads as a note."""
    narrow: list[int] = []
    for number, row in reversed(rows.items()):
        is_ragged = _is_ragged(grid, number) and is_word(filled(row)[0])
        # "Source: Census, 2020" fills a row of two columns.
        has_amounts = any(is_figure(cell) and not is_period(cell) for cell in row)
        signs = LIKELY_A_NOTE if number > start and number - 1 not in rows else SURELY_A_NOTE
        is_marked = any(each.match(filled(row)[0]) for each in (SURELY_A_NOTE, signs))
        if shape.is_wide(row) and not is_ragged and (has_amounts or not is_marked):
            break
        narrow.insert(0, number)
    for position, number in enumerate(narrow):
        is_set_off = number > start and number - 1 not in rows
        if _reads_as_note(rows[number], shape, is_set_off, _is_ragged(grid, number)):
            return narrow[position:]
    return []


def _is_ragged(grid: Grid, row: int) -> bool:
    return grid.widths is not None and grid.widths[row] != grid.usual_width


def _reads_as_note(row: Row, shape: Shape, is_set_off: bool, is_ragged: bool) -> bool:
    """A row of data with only its first cell filled, or one that was cut off, must not pass for a note."""
    opening = filled(row)[0]
    column = row.index(opening)
    if SURELY_A_NOTE.match(opening):
        return True
    if column > shape.columns[0] or not is_word(opening) or not re.search(r"[^\W\d]", opening):
        return False
    if is_set_off and (is_ragged or " " in opening):
        return True
    others = [other[column] for other in shape.rows if other != row]
    if LIKELY_A_NOTE.match(opening) and not any(map(LIKELY_A_NOTE.match, others)):
        return True
    if column in shape.figures:
        return len(opening.split()) >= (WORDS_IN_A_SENTENCE if opening[0].isdigit() else 2)
    return len(opening.split()) >= max([WORDS_IN_A_SENTENCE, *(len(other.split()) + 2 for other in others)])


def _is_total(rows: list[Row], request: Request) -> bool:
    """A last row of figures whose label says so. Where other rows have that label too, it is a category."""
    label, *rest = filled(rows[-1])
    if not is_total(label) or request.keeps(label) or any(label in row for row in rows[:-1]):
        return False
    return bool(rest) and not any(is_word(cell) and not is_total(cell) for cell in rest)
