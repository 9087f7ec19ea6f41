"""Finds what separates the fields of a text file, from its first lines."""

import csv
import re
from collections import Counter
from itertools import groupby

from socsim.inputs.tables.looks import is_figure

SPACES = " "
ONE_COLUMN = "\x1f"
NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
"""In the order that settles a tie: commas and spaces are the likeliest to stand inside values."""
SPACED_NUMBERS = r"(-?\d+(,\d+)? +)+-?\d+(,\d+)? *"
QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')


def find_separator(sample: str) -> str:
    """The one that gives the longest run of lines with the same number of fields."""
    # What stands between quotes says nothing about the separator.
    lines = QUOTED.sub('""', sample).split("\n")
    lines = [line for number, line in enumerate(lines) if not (number and re.match(r"[#%]+( |$)", line))]
    runs = {separator: _longest_run(lines, separator) for separator in NAMES}
    best = max(runs, key=runs.__getitem__)
    if best == "," and runs[SPACES] == runs[best] and re.fullmatch(SPACED_NUMBERS, lines[0]):
        return SPACES
    return best if runs[best] and not _is_column_of_numbers(lines) else ONE_COLUMN


def fields_of(line: str, separator: str) -> list[str]:
    """Of one line."""
    if separator == SPACES:
        line = " ".join(line.split())
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _longest_run(lines: list[str], separator: str) -> int:
    rows = [line.split(None if separator == SPACES else separator) for line in lines if line.strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    usual = max(widths, key=lambda width: (widths[width], width))
    if len(rows[0]) == 1 and widths[usual] < max(2, len(rows) / 5):
        return 0
    if separator == SPACES and not _spaces_separate(lines, usual):
        return 0
    return max(len(list(run)) for width, run in groupby(rows, len) if width == usual)


def _spaces_separate(lines: list[str], width: int) -> bool:
    """Names and sentences hold spaces too, so more is asked of them than of other separators."""
    rows = [line.split() for line in lines]
    first = next(number for number, row in enumerate(rows) if len(row) == width)
    if all(map(is_figure, rows[first])):
        return True
    starts_a_block = first == 0 or not rows[first - 1] or lines[0].startswith(('"', "#", "%"))
    is_regular = sum(len(row) == width for row in rows) > sum(map(bool, rows)) / 2
    return starts_a_block and is_regular and not re.search("[,;|]", lines[first])


def _is_column_of_numbers(lines: list[str]) -> bool:
    """One name above values such as 1,5 or 1,250,000."""
    name, *values = [line.strip() for line in lines if line.strip()]
    number = re.compile(r"-?[\d.]+(,\d+)?|-?\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}( \d{3})+,\d+")
    return bool(re.fullmatch(r"[^\W\d][^\t;|,]*", name)) and all(map(number.fullmatch, values)) and bool(values)
