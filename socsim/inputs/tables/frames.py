"""Takes tables whose columns have types already: Parquet files, and polars and pandas frames."""

import io
from typing import Any

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables import limits
from socsim.inputs.tables.cells import Cells, clean_headers
from socsim.inputs.tables.request import Request


def read_parquet(content: bytes, request: Request) -> Cells:
    """Only the wanted columns are unpacked."""
    try:
        return _from_polars(pl.scan_parquet(io.BytesIO(content)), request)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        problem = f"{request.title} cannot be read as Parquet: it is cut off or damaged."
        raise InputError(f"{problem} Download or save it again.") from None


def take_frame(frame: Any, request: Request) -> Cells:
    """The frame itself is left as it is."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return _from_polars(frame.lazy(), request)
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"{request.title} is not a table. Give a file's path, or a polars or pandas DataFrame.")
    levels = [frame.index.get_level_values(name).to_series() for name in frame.index.names if name is not None]
    given = [level for level in levels if level.name not in frame.columns] + [column for _, column in frame.items()]
    notes: list[str] = []
    headers = clean_headers([_name_of(column.name) for column in given], notes)
    wanted = {header: column for header, column in zip(headers, given, strict=True) if request.wants(header)}
    limits.check_shape(request.title, len(frame), len(headers), len(wanted))
    return Cells(headers, {header: _from_pandas(column) for header, column in wanted.items()}, len(frame), notes)


def _from_polars(frame: pl.LazyFrame, request: Request) -> Cells:
    notes: list[str] = []
    headers = clean_headers(frame.collect_schema().names(), notes)
    wanted = [pl.nth(position).alias(header) for position, header in enumerate(headers) if request.wants(header)]
    height = frame.select(pl.len()).collect().item()
    limits.check_shape(request.title, height, len(headers), len(wanted))
    return Cells(headers, frame.select(wanted).collect().to_dict(), height, notes)


def _name_of(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype == "category":
        labels = pl.Series([str(label) for label in column.cat.categories], dtype=pl.String)
        codes = pl.Series(column.cat.codes.to_numpy()).cast(pl.Int64).replace(-1, None)
        return labels.cast(pl.Enum(labels.unique(maintain_order=True))).gather(codes)
    if column.dtype.kind == "O" and column.dtype.name.startswith(("period", "interval", "geometry")):
        column = column.astype("string")
    try:
        return pl.Series(column.rename(""), nan_to_null=True)
    except (TypeError, ValueError, OverflowError, NotImplementedError, pl.exceptions.PolarsError):
        # A column of Python objects may mix numbers and words.
        return pl.Series(column.rename("").astype("string"))
