"""Decides what a column of text holds: numbers, dates, true or false, or categories."""

import re

import polars as pl

from socsim.inputs.tables.categories import as_categories
from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.column import Column, Spellings, without
from socsim.inputs.tables.dates import date_parts, without_midnight, written_dates
from socsim.inputs.tables.missing import DASHES, NO_NUMBER, USUAL, is_declared
from socsim.inputs.tables.numbers import ROWS_TRIED, bare_numbers, plain_numbers, written_numbers

FEW_STRAYS = 3
NAMES_A_PLACE = re.compile(r"country|cntry|nation|continent|iso", re.IGNORECASE)


def from_text(cells: pl.Series, column: Column) -> pl.Series:
    """Missing values are taken out first, so that they do not make text of a column of numbers."""
    stays_text = column.request.as_text(column.name)
    if not stays_text and not column.table.has_types and (numbers := plain_numbers(cells, column)) is not None:
        return numbers
    spellings = Spellings(column, cells)
    has_missing_words = _drop_missing(spellings, cells.has_nulls())
    # Where a format has types, text is meant as text, unless it took a word for "missing" to make it so.
    stays_text |= column.table.has_types and not has_missing_words
    values = None if stays_text else _figures(spellings)
    if spellings.texts.null_count() > spellings.found.null_count():
        column.count_missing(spellings.spread(without(spellings.found, spellings.texts.is_not_null())))
    return spellings.spread(as_categories(spellings.texts, column) if values is None else values)


def _drop_missing(spellings: Spellings, has_gaps: bool) -> bool:
    column, texts = spellings.column, spellings.texts
    words = column.missing_words(USUAL)
    if "NA" in words and "na" not in column.codes and _could_be_namibia(texts):
        if has_gaps or NAMES_A_PLACE.search(column.name):
            words.remove("NA")
            column.note("kept 'NA' as one of its two-letter codes. If it means no answer, list it under `missing`.")
        else:
            column.doubt("took 'NA' as missing. If it is a code, as for Namibia, set `read: {keep: [NA]}`.")
    is_missing = texts.is_in(words) | is_declared(texts, column.codes) if column.codes else texts.is_in(words)
    spellings.drop(is_missing | (texts == ""))
    return is_missing.any()


def _could_be_namibia(texts: pl.Series) -> bool:
    return (texts == "NA").any() and texts.str.contains("^([A-Z]{2})?$").all() and (~texts.is_in(["NA", ""])).any()


def _figures(spellings: Spellings) -> pl.Series | None:
    """A number, a date, or true or false for each spelling. None if they are not all of one such kind."""
    column = spellings.column
    is_sign = spellings.texts.is_in(column.missing_words(NO_NUMBER))
    texts = without(spellings.texts, is_sign) if is_sign.any() else spellings.texts
    top = texts.drop_nulls().head(ROWS_TRIED)
    if top.is_empty():
        return None if is_sign.any() else texts.cast(pl.Float64)
    values = None
    if top.str.to_lowercase().is_in(["true", "false"]).all():
        truth = texts.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
        values = truth if truth.count() == texts.count() else None
    elif not top.str.contains(r"\d").any():
        return None
    elif date_parts(top)["year"].count() * 2 >= len(top):
        values = _dates(spellings, texts)
    elif bare_numbers(top)[0].count():
        values = _numbers(spellings, texts)
    if values is not None:
        if dashes := sorted(DASHES.intersection(spellings.texts.filter(is_sign).unique())):
            advice = "If it means zero, as in some official tables, write 0 there."
            column.doubt(f"took {quoted(dashes)} as missing. {advice}")
        spellings.drop(is_sign)
    return values


def _numbers(spellings: Spellings, texts: pl.Series) -> pl.Series | None:
    bare, notes = bare_numbers(texts)
    if _has_strays(spellings, texts, bare, "numbers") or (numbers := written_numbers(spellings, bare)) is None:
        return None
    for note in notes:
        spellings.column.note(note)
    return numbers


def _dates(spellings: Spellings, texts: pl.Series) -> pl.Series | None:
    parts = date_parts(texts)
    if _has_strays(spellings, texts, parts["year"], "dates"):
        return None
    moments = written_dates(spellings, parts)
    return None if _has_strays(spellings, texts, moments, "dates") else without_midnight(moments)


def _has_strays(spellings: Spellings, texts: pl.Series, values: pl.Series, kind: str) -> bool:
    """Whether some spellings gave no value. If they are few, the user probably meant them as missing."""
    is_stray = texts.is_not_null() & values.is_null()
    if not is_stray.any():
        return False
    strays = texts.filter(is_stray).unique(maintain_order=True)
    if values.count() and len(strays) <= max(FEW_STRAYS, values.count() / 10):
        problem = f"read as text, not as {kind}, because of {quoted(strays.head(10))}"
        advice = "Correct such values, or list them under `missing` if they mean no answer."
        spellings.column.doubt(f"{problem} (first on {spellings.first(is_stray)[0]}). {advice}")
    return True
