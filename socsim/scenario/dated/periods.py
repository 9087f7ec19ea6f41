"""The time that each figure of a series covers, in days and in steps."""

import datetime as dt

import polars as pl

from socsim.engine.calendar import DAYS, MONTHS, Calendar

LENGTHS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
"""In days, roughly."""
UNITS = {"day": "1d", "week": "7d", "month": "1mo", "quarter": "1q", "year": "1y"}


def period_of(dates: pl.Series) -> str:
    """What the spacing of whole dates shows. Dates that are not evenly spaced stand for days."""
    dates = dates.unique().sort()
    if len(dates) < 2:
        return "day"
    for starts in (dates, dates.dt.offset_by("1d")):  # Some publishers date a month by its last day.
        if (starts.dt.day() == 1).all():
            months = starts.dt.year().cast(pl.Int64) * 12 + starts.dt.month() - 1
            for period, length in MONTHS.items():
                if _is_usual(months.diff(), length) and (months % length == 0).all():
                    return period
    return "week" if _is_usual(dates.diff().dt.total_days(), DAYS["week"]) else "day"


def _is_usual(gaps: pl.Series, length: int) -> bool:
    return gaps.min() == length and (gaps == length).sum() * 2 >= gaps.count()


def first_days(dates: pl.Series, period: str) -> pl.Series:
    """Of the period that each date stands for."""
    if period in MONTHS:
        return dates.dt.truncate(UNITS[period])
    return dates.dt.offset_by("-6d") if period == "week ending" else dates


def steps_covered(firsts: pl.Series, period: str, calendar: Calendar) -> tuple[list[int], list[int]]:
    """Each period's first step, and the first after it. A step goes to the period that has most of it."""
    if LENGTHS[period] < LENGTHS[calendar.step]:
        starts = [calendar.step_of(first + dt.timedelta(LENGTHS[period] // 2)) for first in firsts]
        return starts, [start + 1 for start in starts]
    starts = [_nearest_step(first, calendar) for first in firsts]
    stops = [_nearest_step(after, calendar) for after in firsts.dt.offset_by(UNITS[period])]
    return starts, [max(stop, start + 1) for start, stop in zip(starts, stops, strict=True)]


def _nearest_step(date: dt.date, calendar: Calendar) -> int:
    step = calendar.step_of(date)
    return step + (2 * (date - calendar.date_of(step)).days > LENGTHS[calendar.step])
