"""Reads dates however they are written, and refuses those whose day and month could be swapped."""

import polars as pl

from socsim.inputs.tables.column import Spellings

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:end]: str(number) for number, name in enumerate(MONTHS, 1) for end in (3, 4, None)}
DAY, NAME, YEAR = r"(?<day>[0-9]{1,2})", r"(?<month>[a-z]{3,9})\.?", r"(?<year>[0-9]{4}|[0-9]{2})"
TIME = r"(?:(?:t|,? +)(?<time>[0-9]{1,2}:[0-9]{2}.*))?$"
EITHER_ORDER = rf"^{DAY}(?:/|-)(?<month>[0-9]{{1,2}})(?:/|-){YEAR}{TIME}"
FIXED_ORDER = (
    rf"^(?<year>[12][0-9]{{3}})[-/.](?<month>[0-9]{{1,2}})[-/.]{DAY}{TIME}",
    rf"^{DAY}\. ?(?<month>[0-9]{{1,2}})\. ?(?<year>[0-9]{{4}}){TIME}",
    rf"^(?<day>[0-9]{{2}})\.(?<month>[0-9]{{2}})\.(?<year>[0-9]{{2}}){TIME}",
    rf"^{DAY}(?:st|nd|rd|th|\.)?[- ]?{NAME}[- ]?{YEAR}{TIME}",
    rf"^{NAME} {DAY}(?:st|nd|rd|th)?,? (?<year>[0-9]{{4}}){TIME}",
)
PAST_TWELVE = r"(1[3-9]|2[0-9]|3[01])"
SHOWS = {
    "day_first": rf"^\s*{PAST_TWELVE}[/-][01]?[0-9][/-][0-9]{{4}}\b",
    "month_first": rf"^\s*[01]?[0-9][/-]{PAST_TWELVE}[/-][0-9]{{4}}\b",
}
CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
ZONED_CLOCKS = ("%H:%M:%S%.f%#z", "%H:%M%#z")
PARTS = ["year", "month", "day", "time"]
LAST_SHORT_YEAR_IN_THIS_CENTURY = 49


def date_parts(texts: pl.Series) -> pl.DataFrame:
    """The year is null for what is not written as a date. `may_swap` marks those that give day and month as 1/2."""
    lower = texts.str.to_lowercase()
    parts = lower.str.extract_groups(EITHER_ORDER).struct.unnest().select(PARTS)
    may_swap = parts["year"].is_not_null()
    for pattern in FIXED_ORDER:
        if parts["year"].null_count() > texts.null_count():
            more = lower.str.extract_groups(pattern).struct.unnest()
            parts = parts.with_columns(pl.col(part).fill_null(more[part]) for part in PARTS)
    month = pl.col("month").replace(MONTH_NUMBERS).cast(pl.Int32, strict=False)
    return parts.with_columns(
        pl.when(month.is_not_null()).then("year"), month, pl.col("day").cast(pl.Int32), may_swap=may_swap
    )


def written_dates(spellings: Spellings, parts: pl.DataFrame) -> pl.Series:
    """A moment for each spelling, or null where the calendar has none."""
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    if _is_month_first(spellings, parts):
        month, day = pl.when("may_swap").then(day).otherwise(month), pl.when("may_swap").then(month).otherwise(day)
    century = pl.when(year.cast(pl.Int32) <= LAST_SHORT_YEAR_IN_THIS_CENTURY).then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(year.str.len_bytes() == 2).then(century + year).otherwise(year)
    time = pl.col("time").fill_null("0:00").str.replace(r" ?([ap]m)$", " ${1}").str.replace(r" ?(z|utc)$", "+00:00")
    stamps = parts.select(pl.format("{}-{}-{} {}", year, month, day, time)).to_series()
    moments = pl.Series([None], dtype=pl.Datetime("us")).new_from_index(0, len(stamps))
    for clock in (*CLOCKS, *ZONED_CLOCKS):
        if moments.null_count() > stamps.null_count():
            more = stamps.str.to_datetime(f"%Y-%m-%d {clock}", time_unit="us", strict=False)
            moments = moments.fill_null(more.dt.replace_time_zone(None))
            if clock in ZONED_CLOCKS and more.count():
                spellings.column.note("times with a time zone were converted to UTC.")
    if moments.null_count() == stamps.null_count() and (parts["year"].str.len_bytes() == 2).any():
        last = LAST_SHORT_YEAR_IN_THIS_CENTURY
        spellings.column.note(f"took years of two digits to lie between 19{last + 1} and 20{last}.")
    return moments


def without_midnight(moments: pl.Series) -> pl.Series:
    """Dates, if no moment has a time of day."""
    return moments.dt.date() if (moments == moments.dt.truncate("1d")).all() else moments


def _is_month_first(spellings: Spellings, parts: pl.DataFrame) -> bool:
    column, first, second = spellings.column, parts["day"], parts["month"]
    is_open = parts["may_swap"] & (first != second)
    if not is_open.any():
        return False
    shown = {"day_first": is_open & (first > 12), "month_first": is_open & (second > 12)}
    orders = [order for order, shows in shown.items() if shows.any()]
    if (is_open & ((first > 31) | (second > 31) | ((first > 12) & (second > 12)))).any():
        return orders == ["month_first"]  # Codes such as 45-67-89, which no order makes into dates.
    if len(orders) == 2:
        place, other = spellings.first(shown["day_first"])
        problem = f"has the month first, but {other} on {place} has the day first. Write them all in one way"
        raise spellings.error(shown["month_first"], f"{problem}, or set `read: {{text: [{column.name}]}}`.", "text")
    order = orders[0] if orders else column.request.options.dates or column.evidence(SHOWS)
    if order is None:
        problem = "could have the day or the month first, and the file does not settle which."
        advice = "Set `read: {dates: day_first}` or `read: {dates: month_first}`."
        raise spellings.error(is_open, f"{problem} {advice}", "dates")
    column.note(f"dates have the {order.replace('_', ' ')}.")
    return order == "month_first"
