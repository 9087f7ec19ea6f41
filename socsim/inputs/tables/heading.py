"""Finds a table's header among the titles above it and the data beneath it."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from socsim.errors import InputError
from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.grid import Grid, Row, extent, filled
from socsim.inputs.tables.looks import is_word
from socsim.inputs.tables.request import Request
from socsim.inputs.tables.shape import Shape

MOST_ROWS_OF_DETAILS = 8
MOST_ROWS_OF_UNITS = 2
LONGEST_ANSWER = 20
"""In letters, for a word such as "not applicable" in a column of figures."""
RULE = re.compile(r":?[-=]+:?")
"""Underlines a name, or stands for "no unit"."""


@dataclass
class Heading:
    """Where the data starts, and what stands above it."""

    start: int
    names: Row
    row: int | None = None
    """That of the header, if the grid has one."""
    notes: list[str] = field(default_factory=list)


def find_heading(grid: Grid, shape: Shape, request: Request) -> Heading:
    """Whatever is skipped or guessed gets a note."""
    stated = request.options.header
    if stated is not None and not isinstance(stated, bool):
        return _stated_heading(grid, request, stated)
    first = next(number for number, row in enumerate(grid.top) if shape.is_wide(row) or row is shape.rows[-1])
    if stated is False:
        return _without_header(grid, shape, first, request)
    first = _past_details(grid.top, shape, first)
    if not stated and not _is_header(grid.top[first], shape, request):
        return _without_header(grid, shape, first, request)
    heading = _with_header(grid, shape, first, request)
    if not stated and not shape.words_over_figures(grid.top[first]) and not any(map(request.names, heading.names)):
        advice = "If it is data, set `read: {header: false}`."
        heading.notes.append(f"Took {grid.place(first)} as the header ({quoted(filled(heading.names))}). {advice}")
    return heading


def _stated_heading(grid: Grid, request: Request, line: int) -> Heading:
    if line == grid.lines[0] - 1 and grid.last_comment:
        return Heading(0, grid.last_comment)
    row = bisect_left(grid.lines, line)
    if row >= len(grid.top) or grid.lines[row] != line or not any(grid.top[row]):
        problem = f"{request.title} has no names on {grid.unit} {line}."
        raise InputError(f"{problem} Give the {grid.unit} of the header, counting from 1, or false.", ("header",))
    return Heading(row + 1, grid.top[row], row, _titles_skipped(grid, row))


def _past_details(top: list[Row], shape: Shape, first: int) -> int:
    """Lines such as `Exported by, Ann` can be as wide as a header. Look for a better one just beneath them."""
    for number in range(first + 1, min(first + MOST_ROWS_OF_DETAILS + 2, len(top))):
        row, above = top[number], [row for row in top[first:number] if any(row)]
        is_set_off = not any(top[number - 1])
        if row == top[first] or not shape.is_full(row) or not all(map(is_word, filled(row))):
            continue
        if len(shape.words_over_figures(row)) < len(shape.figures) - 1 or not (shape.figures or is_set_off):
            continue
        if shape.figures and not shape.words_over_figures(row):
            continue
        if not any(shape.is_full(other) and extent(other) <= extent(row) for other in above):
            return number
        is_no_header = len(above) == 1 and not shape.words_over_figures(above[0])
        are_pairs = is_set_off and len(shape.columns) == 2 and all(is_word(filled(other)[0]) for other in above)
        if shape.figures and (is_no_header or are_pairs):
            return number
        # A title with a comma in it, over a table of nothing but text.
        if not shape.figures and len(above) == 1 and not shape.recurs(row) and " " in "".join(above[0]):
            return number
    return first


def _is_header(row: Row, shape: Shape, request: Request) -> bool:
    if any(request.names(cell) for cell in row if is_word(cell)):
        return True
    if shape.words_over_figures(row):
        return True
    return (not shape.figures or shape.names_periods(row)) and not shape.recurs(row)


def _without_header(grid: Grid, shape: Shape, first: int, request: Request) -> Heading:
    # Narrow rows of figures are data with gaps, not titles.
    while first and shape.has_figures(grid.top[first - 1]) and not shape.words_over_figures(grid.top[first - 1]):
        first -= 1
    notes = _titles_skipped(grid, first)
    if request.options.header is False:
        return Heading(first, [], notes=notes)
    if not first and len(grid.last_comment) == extent(grid.top[0]) > 1 and all(map(is_word, grid.last_comment)):
        return Heading(0, grid.last_comment, notes=["Took the columns' names from the last comment."])
    note = f"Found no header, so the columns are called column_1, column_2 and so on. If {grid.place(first)} is one"
    return Heading(first, [], notes=[*notes, f"{note}, set `read: {{header: {grid.lines[first]}}}`."])


def _with_header(grid: Grid, shape: Shape, first: int, request: Request) -> Heading:
    top, last, names = grid.top, first, grid.top[first]
    if first and _completes(top[first - 1], names, shape):
        first, names = first - 1, _joined(top[first - 1], names)
    elif first + 1 < len(top) and _continues(top[first + 1], names, shape, request):
        last, names = first + 1, _joined(names, top[first + 1])
    heading = Heading(last + 1, names, last, _titles_skipped(grid, first))
    if first != last:
        heading.notes.append(f"Joined {grid.places(first, last)} into one header.")
    for row in top[last + 1 : -1][:MOST_ROWS_OF_UNITS]:
        if not _describes_columns(row, shape, request):
            break
        skipped = f"Skipped {grid.place(heading.start)}, which describes the columns ({quoted(filled(row))})."
        heading.notes.append(f"{skipped} If it is data, set `read: {{header: {grid.lines[last]}}}`.")
        heading.start += 1
    return heading


def _completes(above: Row, names: Row, shape: Shape) -> bool:
    """Whether the row above a header names groups of columns whose own names repeat or are lacking."""
    if not any(above[shape.columns[0] + 1 :]) or (above[shape.columns[0]] and names[shape.columns[0]]):
        return False
    return _repeats(names) or any(above[column] and not names[column] for column in shape.columns)


def _continues(below: Row, names: Row, shape: Shape, request: Request) -> bool:
    """Whether the row beneath a header has names that it lacks."""
    gaps = [column for column in shape.columns if below[column] and not names[column]]
    return bool(gaps or _repeats(names)) and len(_words_only(below, shape, request)) >= 2


def _describes_columns(row: Row, shape: Shape, request: Request) -> bool:
    """Whether a row gives units, or the wording of the questions, as survey programs write it."""
    if any(row) and all(RULE.fullmatch(cell) for cell in filled(row)):
        return True
    words = _words_only(row, shape, request)
    if len(set(words)) == len(shape.figures) >= 2 and any("?" in word or len(word) > LONGEST_ANSWER for word in words):
        return True
    labels = [row[column] for column in shape.columns if column not in shape.figures]
    are_bracketed = all(cell[0] in "([" and cell[-1] in ")]" for cell in filled(row))
    return bool(words) and (are_bracketed or (not any(labels) and (bool(labels) or len(set(words)) > 1)))


def _words_only(row: Row, shape: Shape, request: Request) -> Row:
    """The row's words in the columns of figures, if it has no figure."""
    codes = {str(code).lower() for codes in request.missing.values() for code in codes}
    return [] if shape.has_figures(row) else shape.words_over_figures(row, codes)


def _repeats(names: Row) -> bool:
    return len(set(filled(names))) < len(filled(names))


def _joined(upper: Row, lower: Row) -> Row:
    if _repeats(lower):
        # A merged cell is saved in the first of its columns only.
        upper = upper.copy()
        for column in range(1, len(upper)):
            if lower[column] and not upper[column]:
                upper[column] = upper[column - 1]
    return [" ".join(filled([group, name])) for group, name in zip(upper, lower, strict=True)]


def _titles_skipped(grid: Grid, first: int) -> list[str]:
    titles = [number for number in range(first) if any(grid.top[number])]
    if not titles:
        return []
    opening = quoted([" ".join(filled(grid.top[titles[0]]))])
    return [f"Skipped {grid.places(titles[0], titles[-1])} above the table, starting with {opening}."]
