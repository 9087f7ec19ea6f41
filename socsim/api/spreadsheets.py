"""Rows as CSV in which text stays text, even in a spreadsheet."""

import json

import polars as pl

# Spreadsheets skip leading spaces, and in East Asian settings take the full-width signs too.
STARTS_A_FORMULA = r"^(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"
PLAIN_NUMBER = r"^[+\-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+\-]?[0-9]+)?$"


def csv_text(frame: pl.DataFrame, *, header: bool) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. What is missing is left empty."""
    rows = pl.DataFrame([_as_cells(column) for column in frame]).write_csv(include_header=False)
    names = pl.DataFrame({name: [name] for name in frame.columns})
    return csv_text(names, header=False) + rows if header else rows


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype.is_nested():
        texts = [
            None if value is None else json.dumps(value, ensure_ascii=False, default=str) for value in column.to_list()
        ]
        return pl.Series(column.name, texts, pl.String)
    return _not_formulas(column.cast(pl.String)) if column.dtype in (pl.String, pl.Categorical, pl.Enum) else column


def _not_formulas(texts: pl.Series) -> pl.Series:
    is_formula = texts.str.contains(STARTS_A_FORMULA).fill_null(False)
    if not is_formula.any():
        return texts
    return ("'" + texts).zip_with(is_formula & ~texts.str.contains(PLAIN_NUMBER), texts).alias(texts.name)
