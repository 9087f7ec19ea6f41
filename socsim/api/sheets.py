"""Writes the rows of some queries as one file for R, Stata or a spreadsheet, a part at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
from pyarrow import compute, parquet

from socsim.api.spreadsheets import csv_text
from socsim.errors import InputError
from socsim.store import files
from socsim.store.connection import connect, quoted
from socsim.store.reader import PATIENCE_SECONDS

ROWS_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Sheet:
    """What goes into one file: the rows of some queries, one after another, or else a frame."""

    queries: Sequence[str] = ()
    labels: Mapping[str, list[str] | None] = field(default_factory=dict)
    frame: pl.DataFrame | None = None


def in_order_of_runs(table: str) -> str:
    """The query for a whole table that has `run_id`."""
    return f"FROM {quoted(table)} ORDER BY run_id, rowid"


def write_sheet(source: Path, sheet: Sheet, path: Path, form: str) -> Path:
    """As `csv` or `parquet`."""
    batches = _batches(source, sheet) if sheet.frame is None else _batches_of(sheet.frame)
    return files.create(
        path, partial(_write_csv if form == "csv" else _write_parquet, batches, sheet), may_rename=False
    )


def _batches_of(frame: pl.DataFrame) -> Iterator[Any]:
    table = frame.to_arrow()
    yield pa.RecordBatch.from_pylist([], table.schema)
    yield from table.to_batches()


def _batches(path: Path, sheet: Sheet) -> Iterator[Any]:
    """First one with no rows, so that an empty table has its columns. Lists become JSON, since Stata has none."""
    try:
        with connect(path, read_only=True, patience=PATIENCE_SECONDS) as connection:
            for sql in sheet.queries:
                rows = connection.sql(sql)
                flat = [
                    f"{'to_json' * (kind.id == 'list')}({quoted(name)}) AS {quoted(name)}"
                    for name, kind in zip(rows.columns, rows.types, strict=True)
                ]
                reader = rows.project(", ".join(flat)).to_arrow_reader(ROWS_AT_ONCE)
                yield pa.RecordBatch.from_pylist([], reader.schema)
                yield from reader
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise InputError(f"{path} could not be read: {str(error).strip()}") from None


def _write_csv(batches: Iterable[Any], _: Sheet, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, batch in enumerate(batches):
            file.write(csv_text(pl.DataFrame([_for_stata(each) for each in pl.DataFrame(batch)]), header=number == 0))


def _for_stata(column: pl.Series) -> pl.Series:
    """One `true`, `NaN` or `inf` would make Stata read the whole column as text."""
    if column.dtype == pl.Boolean:
        return column.cast(pl.Int8)
    return column.set(~column.is_finite().fill_null(True), None) if column.dtype.is_float() else column


def _write_parquet(batches: Iterator[Any], sheet: Sheet, path: Path) -> None:
    tables = (_with_factors(batch, sheet.labels) for batch in batches)
    with parquet.ParquetWriter(path, next(tables).schema) as writer:
        for table in filter(len, tables):
            writer.write_table(table)


def _with_factors(batch: Any, labels: Mapping[str, list[str] | None]) -> Any:
    """R and pandas then have each column's labels in their own order."""
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    for name in filter(labels.get, columns):
        levels = pa.array(labels[name], pa.string())
        columns[name] = pa.DictionaryArray.from_arrays(compute.index_in(columns[name], levels), levels)
    return pa.table(columns)
