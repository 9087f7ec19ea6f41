"""Dates for steps, and steps for dates."""

import datetime as dt
from calendar import monthrange
from typing import Annotated, Any, Literal

import pydantic

from socsim.engine.params import Settings
from socsim.errors import InputError, Place

DAYS = {"day": 1, "week": 7}
MONTHS = {"month": 1, "quarter": 3, "year": 12}


def _read_date(given: Any, expected: str = "a date") -> dt.date:
    if isinstance(given, dt.date):
        return dt.date(given.year, given.month, given.day)
    try:
        return dt.datetime.strptime(given.strip().replace("/", "-"), "%Y-%m-%d").date()
    except (ValueError, AttributeError):
        raise ValueError(f"expected {expected} as year-month-day, such as 2026-01-31, not {given!r}.") from None


def read_moment(given: Any) -> int | dt.date:
    """A step or a date, as a user wrote it."""
    if isinstance(given, str) and given.strip().isdecimal():
        return int(given)
    if isinstance(given, int | float) and not isinstance(given, bool):
        if given < 0 or not float(given).is_integer():
            raise ValueError(f"a step is a whole number from 0 up, not {given}.")
        return int(given)
    return _read_date(given, "a step number, or a date")


Moment = Annotated[int | dt.date, pydantic.BeforeValidator(read_moment)]
"""A step, or a date where the scenario has a calendar."""


class Calendar(Settings):
    """The `calendar` block. `start` is the date of step 0."""

    start: Annotated[dt.date, pydantic.BeforeValidator(_read_date)]
    step: Literal["day", "week", "month", "quarter", "year"] = "day"

    def date_of(self, step: int) -> dt.date:
        """The first day of a step."""
        if self.step in DAYS:
            return self.start + dt.timedelta(step * DAYS[self.step])
        year, month = divmod(self.start.year * 12 + self.start.month - 1 + step * MONTHS[self.step], 12)
        return dt.date(year, month + 1, min(self.start.day, monthrange(year, month + 1)[1]))

    def step_of(self, date: dt.date) -> int:
        """The step within which a date falls."""
        if self.step in DAYS:
            return (date - self.start).days // DAYS[self.step]
        step = ((date.year - self.start.year) * 12 + date.month - self.start.month) // MONTHS[self.step]
        return step if self.date_of(step) <= date else step - 1


def step_at(moment: int | dt.date, calendar: Calendar | None, place: Place) -> int:
    """The step that a scenario means."""
    if isinstance(moment, int):
        return moment
    if calendar is None:
        raise InputError("a date needs a calendar. Add `calendar: {start: DATE, step: day}`, or give a step.", place)
    if moment < calendar.start:
        raise InputError(f"{moment} is before the calendar starts, on {calendar.start}. Give a later date.", place)
    return calendar.step_of(moment)
