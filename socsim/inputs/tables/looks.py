"""What a single cell looks like. These are rough tests, used only to find where a table begins and ends."""

import re

from socsim.inputs.tables.missing import NO_NUMBER, USUAL

NUMBER = r"[-+\u2212(]?[$€£¥]? ?-?[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?\s?[%€)-]?"
DATE = r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ]?[a-z]{3,9}[- ]?\d{2,4}|[a-z]{3,9} \d\d?, \d{4})([t ]\d\d?:.*)?"
FIGURE = re.compile(rf"{NUMBER}|{DATE}|\d{{4}}-\d\d|true|false", re.IGNORECASE)
PERIOD = re.compile(rf"(1[89]|2[01])\d\d(-\d\d)?|{DATE}", re.IGNORECASE)
NAMELESS = ("column_1", "Unnamed: 0", "...1")
"""What this reader, pandas and R call a first column that has no name."""
TOTAL = r"(?i)^(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt|zusammen|razem|итого|合计|合計):?$"


def is_figure(cell: str) -> bool:
    """A number, a date, or true or false."""
    return bool(FIGURE.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Neither a figure nor a sign that one is missing."""
    return bool(cell) and cell not in USUAL and cell not in NO_NUMBER and not is_figure(cell)


def is_period(cell: str) -> bool:
    """A year, a month or a day."""
    return bool(PERIOD.fullmatch(cell))


def is_total(cell: str) -> bool:
    """The label of a row that adds up others."""
    return bool(re.match(TOTAL, cell))
