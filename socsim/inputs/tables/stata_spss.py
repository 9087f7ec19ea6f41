"""Reads Stata and SPSS files, with their value labels and their own missing codes."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables import limits
from socsim.inputs.tables.cells import Cells, clean_headers
from socsim.inputs.tables.request import Request


def read_stata(content: bytes, request: Request) -> Cells:
    """The codes .a to .z are missing."""
    import pyreadstat

    return _read(pyreadstat.read_dta, "Stata", content, request)


def read_spss(content: bytes, request: Request) -> Cells:
    """User-missing values and ranges are missing."""
    import pyreadstat

    return _read(pyreadstat.read_sav, "SPSS", content, request)


def _read(reader: Callable[..., Any], program: str, content: bytes, request: Request) -> Cells:
    import pyreadstat

    def load(**keys: Any) -> Any:
        try:
            return reader(io.BytesIO(content), encoding=request.options.encoding, output_format="dict", **keys)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            problem = f"{request.title} cannot be read as a file of {program} ({error})."
            raise InputError(f"{problem} Save it again, or set `encoding` under `read` if it is an old one.") from None

    _, about = load(metadataonly=True)
    notes: list[str] = []
    headers = clean_headers(about.column_names, notes)
    wanted = {header: name for header, name in zip(headers, about.column_names, strict=True) if request.wants(header)}
    limits.check_shape(request.title, about.number_rows or 0, len(headers), len(wanted))
    values, about = load(usecols=list(wanted.values()) or about.column_names[:1], user_missing=True)
    labels = {header: about.variable_value_labels.get(name, {}) for header, name in wanted.items()}
    columns, marked = {}, {}
    for header, name in wanted.items():
        if name in about.missing_user_values:
            columns[header], marked[header] = _without_letters(values[name], labels[header])
        else:
            ranges = about.missing_ranges.get(name, ())
            columns[header], marked[header] = _without_ranges(values[name], ranges, labels[header])
        if about.readstat_variable_types[name] == "float":
            columns[header] = columns[header].cast(pl.Float32)
    height = len(next(iter(values.values())))
    return Cells(headers, columns, height, notes, value_labels=labels, marked_missing=marked)


def _without_letters(values: list[Any], labels: Mapping[Any, str]) -> tuple[pl.Series, dict[str, int]]:
    """Stata's .a to .z arrive as letters among the numbers."""
    letters = pl.Series([value for value in values if isinstance(value, str)], dtype=pl.String)
    numbers = pl.Series([None if isinstance(value, str) else value for value in values], strict=False)
    counts = letters.value_counts().iter_rows()
    return numbers, {_described(f".{letter}", labels.get(letter)): count for letter, count in counts}


def _without_ranges(values: list[Any], ranges: Any, labels: Mapping[Any, str]) -> tuple[pl.Series, dict[str, int]]:
    column, counts = pl.Series(values, strict=False), {}
    for ends in ranges if column.dtype.is_numeric() or column.dtype == pl.String else ():
        is_missing = ((column >= ends["lo"]) & (column <= ends["hi"])).fill_null(False)
        for code, count in column.filter(is_missing).value_counts().iter_rows():
            counts[_described(str(code).removesuffix(".0"), labels.get(code))] = count
        column = column.set(is_missing, None)
    return column, counts


def _described(code: str, label: str | None) -> str:
    return f"{code} ({label})" if label else code
