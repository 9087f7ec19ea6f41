"""Reads when each row of a series was, from one column or from several."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from socsim.inputs.tables import TableOptions
from socsim.inputs.tables.cells import Cells
from socsim.inputs.tables.column import Column, Spellings
from socsim.inputs.tables.dates import LAST_SHORT_YEAR_IN_THIS_CENTURY, MONTH_NUMBERS, date_parts, written_dates
from socsim.inputs.tables.request import Request

YEARS = (1500, 2500)
MOST_STEPS_UNNAMED = 10_000
"""Larger numbers are likelier to be a spreadsheet's or a computer's way to write dates."""
YEAR, NAME = r"(?P<year>(?:1[5-9]|2[0-4])\d\d)", r"(?P<month>[a-z]{3,9})\.?"
SPELLINGS = [
    ("day", rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)"),
    ("day", rf"{YEAR}-(?:m?(?P<number>\d\d?)|{NAME})-(?P<day>\d\d?)"),
    ("week", rf"{YEAR}[- ]?w(?P<week>\d\d?)"),
    ("month", rf"{YEAR}(?:[-/ ]|[- ]?m|(?=\d\d$))(?P<month>\d\d?)"),
    ("month", rf"(?P<month>\d\d?)[-/]{YEAR}"),
    ("month", rf"{YEAR}[-/ ]*{NAME}"),
    ("month", rf"{NAME}[-/, ]*{YEAR}"),
    ("month", rf"{NAME}-(?P<short_year>\d\d)"),
    ("quarter", rf"{YEAR}[-/ ]?q(?P<quarter>[1-4])"),
    ("quarter", rf"q(?P<quarter>[1-4])[-/ ]?{YEAR}"),
    ("year", YEAR),
]
DATED = {"moment": pl.Date, "spelled": pl.String}
NAMES_A_STEP = re.compile(r"(time_?)?steps?|ticks?", re.IGNORECASE)
NAMES_A_TIME = re.compile(rf"{NAMES_A_STEP.pattern}|t|time|period|date|day|week|month|year", re.IGNORECASE)


def moments_in(columns: Sequence[pl.Series], title: str, options: TableOptions) -> pl.DataFrame:
    """For each row its `text`, its `moment` (a date, a step or null), and the period in which that is `spelled`."""
    first, texts = columns[0], _as_text(columns)
    if len(columns) == 1 and first.dtype in (pl.Date, pl.Datetime):
        found = pl.DataFrame({"moment": first.cast(pl.Date)}).with_columns(spelled=pl.lit("day"))
    elif len(columns) == 1 and (steps := _steps(first)) is not None:
        found = pl.DataFrame({"moment": steps}).with_columns(spelled=pl.lit("step"))
    else:
        found = _from_text(texts, title, options)
    return found.with_columns(text=texts)


def likely_dates(frame: pl.DataFrame) -> list[list[str]]:
    """Equally plausible readings of a table's dates. Whole dates go before parts, and parts before steps."""
    whole = [[column.name] for column in frame if _holds_dates(column)]
    numbered = [[column.name] for column in frame if column.dtype.is_integer() and NAMES_A_TIME.fullmatch(column.name)]
    return whole or [parts for column in frame if (parts := _parts_from(column, frame))] or numbered


def _as_text(columns: Sequence[pl.Series]) -> pl.Series:
    parts = [pl.lit(column.cast(pl.String).str.strip_chars()) for column in columns]
    if len(columns) == 2 and columns[1].dtype.is_integer() and columns[1].name.lower().startswith("q"):
        parts[1] = "Q" + parts[1]
    return pl.select(pl.concat_str(parts, separator="-").alias(", ".join(each.name for each in columns))).to_series()


def _steps(column: pl.Series) -> pl.Series | None:
    """Whole numbers are steps, unless they look like years or whole dates."""
    numbers = column.cast(pl.String).cast(pl.Int64, strict=False)
    if numbers.count() * 2 <= column.count():
        return None
    if NAMES_A_STEP.fullmatch(column.name):
        return numbers
    return None if numbers.is_between(*YEARS).all() or (numbers.abs() > MOST_STEPS_UNNAMED).all() else numbers


def _from_text(texts: pl.Series, title: str, options: TableOptions) -> pl.DataFrame:
    cells = Cells([texts.name], {}, len(texts), [])
    spellings = Spellings(Column(texts.name, cells, Request(title, options, {}, None)), texts)
    whole = written_dates(spellings, date_parts(spellings.texts)).dt.date()
    found = [(date, "day") if date else _spelled(text or "") for date, text in zip(whole, spellings.texts, strict=True)]
    return pl.DataFrame([spellings.spread(column) for column in pl.DataFrame(found, DATED, orient="row")])


def _spelled(text: str) -> tuple[dt.date | None, str | None]:
    for period, pattern in SPELLINGS:
        if found := re.fullmatch(pattern, text.lower()):
            with suppress(ValueError):
                return _first_day({name: part for name, part in found.groupdict().items() if part}), period
    return None, None


def _first_day(parts: dict[str, str]) -> dt.date:
    if short := parts.get("short_year"):
        parts["year"] = ("20" if int(short) <= LAST_SHORT_YEAR_IN_THIS_CENTURY else "19") + short
    if "week" in parts:
        return dt.date.fromisocalendar(int(parts["year"]), int(parts["week"]), 1)
    month = parts.get("month") or parts.get("number") or str(3 * int(parts.get("quarter", 1)) - 2)
    return dt.date(int(parts["year"]), int(MONTH_NUMBERS.get(month, month)), int(parts.get("day", 1)))


def _holds_dates(column: pl.Series) -> bool:
    if column.dtype in (pl.Date, pl.Datetime):
        return bool(column.count())
    texts = column.drop_nulls().head(100).cast(pl.String)
    spelled = [_spelled(text)[1] not in (None, "year") for text in texts]
    if column.dtype.is_numeric():  # A count can look like 202003 by chance, and a whole column of counts hardly can.
        return bool(spelled) and all(spelled) and not column.dtype.is_float()
    return (date_parts(texts)["year"].is_not_null() | pl.Series(spelled, dtype=pl.Boolean)).sum() * 2 > len(texts)


def _parts_from(years: pl.Series, frame: pl.DataFrame) -> list[str]:
    """A column of years, with those of months or quarters and days that go with it."""
    if not (years.dtype.is_integer() and years.count() and years.is_between(*YEARS).all()):
        return []
    names = {name.lower(): name for name in frame.columns}
    months = names.get("month") or next((each.name for each in frame if _names_months(each)), names.get("quarter"))
    days = [each.name for each in frame if _holds_days(each)]
    return [years.name, months, *days[:1]] if months else []


def _names_months(column: pl.Series) -> bool:
    return column.cast(pl.String).str.to_lowercase().is_in(list(MONTH_NUMBERS)).sum() * 2 > len(column)


def _holds_days(column: pl.Series) -> bool:
    is_named = re.fullmatch(r"day([_ ]?(of[_ ]?month|end.*))?", column.name, re.IGNORECASE)
    return bool(is_named) and column.dtype.is_integer() and column.is_between(1, 31).all()
