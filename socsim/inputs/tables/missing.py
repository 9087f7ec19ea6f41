"""The ways in which files say that a value is missing. "None" is not among them: it can be a real answer."""

import polars as pl

SPREADSHEET_ERRORS = ("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NULL!", "#NUM!", "#REF!", "#NAME?")
# Case matters here, since Na, Nan and Null are names.
USUAL = frozenset(
    ("NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N", ".")
) | frozenset(SPREADSHEET_ERRORS)
DASHES = frozenset(("-", "--", "\u2013", "\u2014"))
STATA_CODES = frozenset(f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
NO_NUMBER = DASHES | STATA_CODES | {"..", "...", "…", ":", "?", "(X)", "(NA)", "na", "-nan"}
"""Missing only among numbers or dates, where they can mean nothing else."""


def numbers_among(codes: list[str]) -> list[float]:
    """The declared codes that are numbers."""
    return pl.Series(codes, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()


def is_declared(texts: pl.Series, codes: list[str]) -> pl.Series:
    """Whatever the case, and -9 stands for -9.0 and -9,0 too. Three zeros may be thousands, so they must wait."""
    is_code = texts.str.to_lowercase().is_in(codes)
    if numbers := numbers_among(codes):
        whole = texts.str.replace(r"[.,](0{1,2}|0{4,})$", "").str.replace("\u2212", "-", literal=True)
        is_code |= whole.cast(pl.Int64, strict=False).cast(pl.Float64).is_in(numbers)
    return is_code.fill_null(False)
