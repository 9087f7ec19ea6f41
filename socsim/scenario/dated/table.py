"""Turns a publisher's table into one figure for each period, and says how it was read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from socsim.engine.origin import title_of
from socsim.engine.series import Series
from socsim.errors import InputError, Place
from socsim.inputs.own_files import OwnFiles
from socsim.inputs.tables import read_table
from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.dates import MONTH_NUMBERS
from socsim.inputs.tables.request import EVERY
from socsim.scenario.dated.dates import likely_dates, moments_in
from socsim.scenario.dated.figures import as_numbers, column_of, formula_for, names_in, rows_meeting
from socsim.scenario.dated.periods import LENGTHS, first_days, period_of

MOST_SKIPPED = 0.25
"""Of the rows. Yearly averages among quarters are a fifth."""
SAYS_END = re.compile(r"end(ing|ed|s)?(of|[\W_]|$)", re.IGNORECASE)
FRIDAY, SATURDAY = 5, 6


class DatedTable:
    """One reading of one series. Nothing here depends on the scenario's calendar."""

    def __init__(self, series: Series, files: OwnFiles, place: Place) -> None:
        self._series, self._place = series, place
        wanted = [*series.date, *names_in(series.value), *names_in(series.where)]
        source = files.data(series.origin, (*place, "from"))
        with self._reading():
            self._table = read_table(
                source,
                title_of(series.origin),
                series.reading.options(),
                missing={EVERY: series.missing},
                columns=wanted if series.date and series.value else None,
            )
        self._dates = list(series.date) or self._likely_dates()
        self.notes = list(self._table.notes)
        self.doubts: list[str] = []

    def figures(self) -> pl.DataFrame:
        """`moment`, which is a step or a period's first day, `period` and `value`, in order of time."""
        rows = self._dated_rows()
        period = self._period(rows)
        if period != "step":
            rows = rows.with_columns(moment=first_days(rows["moment"], period))
        figures = self._values(rows).sort("moment")
        if not figures["value"].count():
            raise self._error("has no figure for any date. Name another column.", "value")
        if lacking := figures["value"].null_count():
            self.notes.append(f"{lacking:,} of its {figures.height:,} dates have no figure.")
        self.notes.append(f"Dates are from {quoted(self._dates)}, and each stands for a {period}.")
        return figures.drop_nulls().with_columns(period=pl.lit(period.removesuffix(" ending")))

    def _likely_dates(self) -> list[str]:
        readings = likely_dates(self._table.frame)
        if len(readings) == 1:
            return readings[0]
        known = [f"[{', '.join(names)}]" if names[1:] else names[0] for names in readings] or self._table.headers
        advice = f"Name the column with `date`, or several as [year, month, day]. It has: {', '.join(known[:30])}."
        found = "several columns that look" if readings else "no column that looks"
        raise self._error(f"has {found} like dates. {advice}")

    def _dated_rows(self) -> pl.DataFrame:
        """Those that meet `where` and have a date, with their numbers in the table."""
        columns = [column_of(self._table, name, (*self._place, "date")) for name in self._dates]
        with self._reading():
            rows = moments_in(columns, self._table.title, self._series.reading.options()).with_row_index("row")
        rows = rows[rows_meeting(self._series.where, self._table, (*self._place, "where"))]
        undated = rows.filter(pl.col("moment").is_null())
        for row, text in undated.select("row", "text").iter_rows():
            if undated.height > MOST_SKIPPED * rows.height or not _is_label(text):
                problem = f"{self._table.where(row)}: in {quoted(self._dates)}, {_why_no_date(text)}"
                raise InputError(problem, (*self._place, "date"))
        self._skip(undated, "with no date")
        return self._of_one_spelling(rows.drop_nulls("moment"))

    def _of_one_spelling(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Statistics offices list years, quarters and months in one column."""
        spelled = [period for period in LENGTHS if (rows["spelled"] == period).any()]
        if len(spelled) < 2:
            return rows
        kept = self._series.period if self._series.period in spelled else spelled[0]
        self._skip(rows.filter(pl.col("spelled") != kept), f"for other periods than a {kept}")
        return rows.filter(pl.col("spelled") == kept)

    def _skip(self, rows: pl.DataFrame, reason: str) -> None:
        if rows.height:
            example = f" ('{rows['text'][0]}')" if rows["text"][0] else ""
            first = self._table.place_of(rows["row"][0])
            self.doubts.append(f"Skipped {rows.height:,} of its rows {reason}, the first on {first}{example}.")

    def _period(self, rows: pl.DataFrame) -> str:
        spelled, stated, dates = rows["spelled"][0], self._series.period, rows["moment"].unique().sort()
        if spelled == "step" and stated:
            raise self._error("counts steps, which have no period. Remove this, or give dates.", "period")
        if stated and stated.startswith("week") and dates.diff().dt.total_days().lt(7).any():
            raise self._error("has dates less than a week apart, so its weeks would overlap. Remove this.", "period")
        if stated or spelled != "day":
            return stated or spelled
        if (period := period_of(dates)) != "week":
            return period
        if any(map(SAYS_END.search, self._dates)):
            return "week ending"
        if dates.dt.weekday().is_in([FRIDAY, SATURDAY]).all():
            advice = "Say `period: week ending` if it is the last, or else `period: week`."
            self.doubts.append(f"Took each date, a {dates[0]:%A}, as the first day of its week. {advice}")
        return period

    def _values(self, rows: pl.DataFrame) -> pl.DataFrame:
        others = [*self._dates, *names_in(self._series.where)]
        formula = formula_for(self._series.value, self._table, others, (*self._place, "value"))
        used = tuple(f"Column '{name}'".lower() for name in (*others, *formula.columns))
        self.doubts += [each for each in self._table.doubts if each.lower().startswith(("skipped", *used))]
        inputs = formula.inputs(self._table)[rows["row"]]
        if formula.is_aggregate(inputs):
            # Date by date, since polars adds up groups in an order that depends on its threads.
            rows = rows.with_row_index("position").group_by("moment", maintain_order=True).agg("position", "row")
            results = pl.concat([formula.of(inputs[own]) for own in rows["position"]])
            rows = rows.with_columns(pl.col("row").list.first())
        else:
            self._refuse_repeats(rows, formula.text)
            results = formula.of(inputs)
        return rows.select("moment", value=as_numbers(results, formula, self._table, rows["row"]))

    def _refuse_repeats(self, rows: pl.DataFrame, value: str) -> None:
        for moment in rows["moment"].filter(rows["moment"].is_duplicated()).head(1):
            one, other = rows.filter(pl.col("moment") == moment)["row"].head(2)
            problem = f"has several rows for {moment}, on {self._table.place_of(one)} and {self._table.place_of(other)}"
            advice = f"Choose among them with `where`, or combine them, as in `value: sum({value})` or avg."
            raise self._error(f"{problem}. {advice}")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            place = (*self._place, "read", *error.place) if error.place else (*self._place, "from")
            raise InputError(str(error), place) from None

    def _error(self, problem: str, *keys: str) -> InputError:
        return InputError(f"{self._table.title} {problem}", (*self._place, *keys))


def _why_no_date(text: str | None) -> str:
    if text is None:
        return "the date is missing. Fill it in, or skip such rows with `where`."
    if text.isdecimal():
        advice = "If it is a spreadsheet's count of days, save it as a date. If it is a step, call the column step."
    else:
        advice = "Write it as 2020-03-31, 2020-03 or 2020-Q1, or skip it with `where`."
    return f"'{text}' is not a date. {advice}"


def _is_label(text: str | None) -> bool:
    """Such as "2020 Avg", "Total", or the thirteenth month that some offices have. A mistyped date is none."""
    words = re.findall(r"[^\W\d_]{3,}|m13", (text or "total").lower())
    return any(word not in MONTH_NUMBERS for word in words)
