"""Brings a column from any format to one of the few types that the rest of socsim knows."""

import re
from collections.abc import Mapping

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables.categories import as_categories
from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.column import Column, cleaned, without
from socsim.inputs.tables.dates import without_midnight
from socsim.inputs.tables.missing import USUAL, is_declared, numbers_among
from socsim.inputs.tables.numbers import are_codes, is_huge, narrowed
from socsim.inputs.tables.written import from_text

FEW_UNLABELLED = 0.05
NAMES_A_DATE = re.compile(r"(^|[\W_])(dat(e|um)|day)($|[\W_])|_(at|on)$", re.IGNORECASE)
DAYS_IN_A_LIFETIME, DAYS_OF_LATE = (10_000, 60_000), (40_000, 48_000)
"""As spreadsheets count them: from 1927 to 2064, and from 2009 to 2031."""


def interpret(cells: pl.Series, column: Column) -> pl.Series:
    """Whole numbers, numbers, true or false, dates, categories or text, with null for what is missing."""
    column.missing_as.update(column.table.marked_missing.get(column.name, {}))
    if not column.table.has_types and cells.has_nulls():
        column.missing_as[""] = cells.null_count()
    labels = column.table.value_labels.get(column.name)
    if labels and cells.dtype == pl.String:
        cells = without(cells, _is_missing_code(cells, column)).replace(dict(labels))
    values = _by_type(cells, column)
    if values.dtype.is_numeric():
        values = _numbers(values, column)
    if labels and values.dtype.is_numeric():
        values = _with_labels(values, labels, column)
    if column.request.as_text(column.name) and values.dtype not in (pl.String, pl.Enum):
        values = as_categories(values.cast(pl.String), column)
    return values.alias(column.name)


def as_ids(cells: pl.Series, column: Column) -> pl.Series:
    """Whole numbers if nothing is lost by that, or else text. Only an empty cell is missing: NA may be a name."""
    if cells.dtype.is_numeric():
        return interpret(cells, column)
    texts = cells.cast(pl.String).alias(column.name)
    whole = texts.cast(pl.Int64, strict=False)
    if whole.null_count() == texts.null_count() and not are_codes(texts, whole):
        return whole
    texts = cleaned(texts)
    return without(texts, texts == "")


def _by_type(cells: pl.Series, column: Column) -> pl.Series:
    kind = cells.dtype
    if kind.is_nested() or kind in (pl.Object, pl.Binary):
        problem = f"the column '{column.name}' of {column.request.title} holds lists or objects, not single values."
        raise InputError(f"{problem} Remove it, or list the other `columns`.")
    if isinstance(kind, pl.Enum):
        return _in_order(cells.cast(pl.String), kind.categories, column)
    if kind.is_integer():
        whole = cells.cast(pl.Int64, strict=False)
        is_exact = whole.null_count() == cells.null_count() and not (whole.has_nulls() and is_huge(whole).any())
        return whole if is_exact else as_categories(cells.cast(pl.String), column)
    if kind.is_numeric() or kind == pl.Null:
        # By way of its shortest spelling, a single-precision 0.7 stays 0.7 and does not fall just short of it.
        numbers = (cells.cast(pl.String) if kind == pl.Float32 else cells).cast(pl.Float64)
        column.count_missing(numbers.filter(numbers.is_nan()).cast(pl.String))
        return numbers.fill_nan(None)
    if kind == pl.Duration:
        column.note("durations are given in seconds.")
        return cells.dt.total_microseconds() / 1e6
    if kind == pl.Datetime:
        cells = without_midnight(cells.dt.replace_time_zone(None).dt.cast_time_unit("us"))
    if kind in (pl.Datetime, pl.Date, pl.Boolean):
        return without(cells, _is_missing_code(cells.cast(pl.String), column)) if column.codes else cells
    return from_text(cells.cast(pl.String), column)


def _is_missing_code(texts: pl.Series, column: Column) -> pl.Series:
    is_missing = is_declared(texts, column.codes)
    column.count_missing(texts.filter(is_missing))
    return is_missing


def _in_order(texts: pl.Series, order: pl.Series, column: Column) -> pl.Series:
    """Categories in the order that their source gives them."""
    labels = cleaned(order)
    is_missing = labels.is_in([*column.missing_words(USUAL), ""]) | is_declared(labels, column.codes)
    column.count_missing(texts.filter(texts.is_in(order.filter(is_missing).to_list())))
    texts = texts.replace_strict(order, without(labels, is_missing), return_dtype=pl.String) if len(order) else texts
    return as_categories(texts, column, labels.to_list())


def _numbers(numbers: pl.Series, column: Column) -> pl.Series:
    if codes := numbers_among(column.codes):
        is_missing = numbers.cast(pl.Float64).is_in(codes)
        column.count_missing(narrowed(numbers.filter(is_missing)))
        numbers = without(numbers, is_missing)
    days = DAYS_IN_A_LIFETIME if NAMES_A_DATE.search(column.name) else DAYS_OF_LATE
    if numbers.count() > 1 and all(part.is_between(*days).all() for part in (numbers.head(100), numbers)):
        column.doubt(
            "read as numbers. If they are dates that a spreadsheet saved as counts of days, save them as dates."
        )
    if numbers.dtype.is_float() and (is_infinite := numbers.is_infinite()).any():
        place = column.table.place_of(is_infinite.arg_true()[0])
        column.doubt(f"the value on {place} is infinite. If it means no answer, list inf under `missing`.")
    return narrowed(numbers)


def _with_labels(numbers: pl.Series, given: Mapping[float | str, str], column: Column) -> pl.Series:
    """Categories if the labels cover the values. Otherwise numbers, as for an age with 89 labelled "89 or older"."""
    occurring = numbers.drop_nulls().unique().sort().to_list()
    labels = {code: given[code].strip() for code in occurring if given.get(code, "").strip() not in ("", str(code))}
    words = column.missing_words(USUAL)
    for code, label in list(labels.items()):
        if label in words or label.lower() in column.codes:
            column.missing_as[f"{code} ({label})"] += int((numbers == code).sum())
            numbers = without(numbers, numbers == code)
            occurring.remove(code)
            del labels[code]
    if not labels:
        return numbers
    unlabelled = [code for code in occurring if code not in labels]
    if len(unlabelled) >= len(labels) or numbers.is_in(unlabelled).sum() > FEW_UNLABELLED * numbers.count():
        meanings = quoted(f"{code} = {label}" for code, label in labels.items())
        advice = "List under `missing` any that mean no answer."
        column.note(f"read as numbers, since only some values have labels ({meanings}). {advice}")
        return numbers
    if unlabelled:
        column.note(f"the codes {quoted(unlabelled)} have no label, and stand for themselves.")
    names = cleaned(pl.Series([labels.get(code, str(code)) for code in occurring])).to_list()
    return as_categories(numbers.replace_strict(occurring, names, return_dtype=pl.String), column, names)
