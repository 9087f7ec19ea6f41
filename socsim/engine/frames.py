"""People's columns as polars series, and back. What is missing is null there, and NaN or a label of its own here."""

import numpy as np
import polars as pl

from socsim.engine.labelled import MISSING, UNCERTAIN_TRUTH, Labelled, Values, code_type


def as_series(column: Values) -> pl.Series:
    """Labels become text. Narrow numbers are widened, or `age * 12` would wrap round in silence."""
    if not isinstance(column, Labelled):
        return pl.Series(column.astype(np.int64) if column.dtype.kind in "iu" else column, nan_to_null=True)
    if column.labels == UNCERTAIN_TRUTH:
        return pl.Series([False, True, None]).gather(column.codes)
    return pl.Series(column.labels, dtype=pl.String).replace(MISSING, None).gather(column.codes)


def as_values(series: pl.Series) -> Values:
    """The narrowest column that holds a series. Text keeps an Enum's order, or else that of first appearance."""
    if series.dtype == pl.Boolean:
        if not series.null_count():
            return np.array(series.to_numpy())
        return Labelled(np.array(series.cast(pl.UInt8).fill_null(2).to_numpy()), UNCERTAIN_TRUTH)
    return _as_numbers(series) if series.dtype.is_numeric() else _as_labelled(series)


def _as_numbers(series: pl.Series) -> np.ndarray:
    if series.has_nulls() or not series.dtype.is_integer():
        return np.array(series.cast(pl.Float64).to_numpy())
    largest = max(abs(int(end or 0)) for end in (series.min(), series.max()))  # type: ignore[arg-type]
    return np.array(series.cast(pl.Int32 if largest < 2**31 else pl.Int64).to_numpy())


def _as_labelled(series: pl.Series) -> Labelled:
    if not isinstance(series.dtype, pl.Enum):
        series = series.cast(pl.String)
        if _are_distinct(series):  # Names and ids need no looking up.
            return Labelled(np.arange(len(series), dtype=code_type(len(series))), series.to_list())
        series = series.cast(pl.Enum(series.drop_nulls().unique(maintain_order=True)))
    labels = series.dtype.categories.to_list()  # type: ignore[attr-defined]
    if series.null_count() and MISSING not in labels:
        labels.append(MISSING)
    codes = series.to_physical().cast(pl.UInt32)
    codes = codes.fill_null(labels.index(MISSING)) if series.null_count() else codes
    return Labelled(codes.to_numpy().astype(code_type(len(labels))), labels)


def _are_distinct(texts: pl.Series) -> bool:
    """Sorting hashes takes a tenth of the time of comparing the texts. A chance match only means the slower way."""
    if texts.has_nulls() or texts.head(1_000).is_duplicated().any():
        return False
    hashes = np.sort(texts.hash().to_numpy())
    return bool((hashes[1:] != hashes[:-1]).all())
