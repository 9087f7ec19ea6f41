"""Writes a run's tables as files for R, Stata and spreadsheets, a part at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import polars as pl
import pyarrow as pa
from pyarrow import compute, parquet

from socsim.api.recorded_people import RecordedPeople
from socsim.api.spreadsheets import csv_text
from socsim.errors import InputError, suggest
from socsim.store import files
from socsim.store.connection import connect, quoted
from socsim.store.reader import PATIENCE_SECONDS

if TYPE_CHECKING:
    from socsim.api.results import Run

FORMATS = ("csv", "parquet")
PEOPLE, PANEL = "people", "panel"
ROWS_AT_ONCE = 1 << 17
MOST_PANEL_ROWS = 100_000_000


@dataclass(frozen=True)
class Sheet:
    """What goes into one file: the rows of some queries, one after another."""

    queries: Sequence[str]
    labels: Mapping[str, list[str] | None] = field(default_factory=dict)


def export(run: "Run", out: str | Path | None, form: str, names: Sequence[str] | None, step: int | None) -> list[Path]:
    """Everything is checked before anything is written."""
    if form not in FORMATS:
        raise InputError(f"there is no format '{form}'. {suggest(form, FORMATS)}")
    sheets = _sheets(run, names, step)
    folder = run.path.with_suffix("" if run.path.suffix else ".export") if out is None else Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the tables.")
    paths = [folder / f"{name}.{form}" for name in sheets]
    for path in filter(files.is_taken, paths):
        raise InputError(
            f"{path} already exists, and results are never overwritten. Name another folder, or remove it."
        )
    write = _write_csv if form == "csv" else _write_parquet
    return [
        files.create(path, partial(write, _batches(run.path, sheet), sheet), may_rename=False)
        for path, sheet in zip(paths, sheets.values(), strict=True)
    ]


def _sheets(run: "Run", names: Sequence[str] | None, step: int | None) -> dict[str, Sheet]:
    tables, facts = _tables(run), run._facts()
    if names is None:
        has_people = step is not None or (facts["tracked"] and facts["steps_done"] is not None)
        names = [*[PEOPLE] * bool(has_people), *tables]
    for name in names:
        if name not in (known := [PEOPLE, PANEL, *tables]):
            raise InputError(f"{run.path} has no table '{name}'. {suggest(name, known)}")
    if step is not None and PEOPLE not in names:
        raise InputError(f"the step is for the table '{PEOPLE}'. Add that to the tables, or leave the step out.")
    return {name: tables[name] if name in tables else _states(run, name, step) for name in names}


def _tables(run: "Run") -> dict[str, Sheet]:
    """By the name of their file. A world may call a table anything, and that must not lead out of the folder."""
    found = run.sql("SELECT table_name FROM duckdb_tables() WHERE table_name[1] != '_' ORDER BY table_name")
    tables: dict[str, Sheet] = {}
    for table in found["table_name"]:
        name = re.sub(r"\W", "_", table)
        while name.lower() in (PEOPLE, PANEL, *map(str.lower, tables)):
            name += "_table"
        tables[name] = Sheet([f"FROM {quoted(table)}"])
    return tables


def _states(run: "Run", name: str, step: int | None) -> Sheet:
    people = RecordedPeople(run, step if name == PEOPLE else None)
    steps = range(people.step if name == PEOPLE else 0, people.step + 1)
    if name == PANEL and (rows := people.tracked * len(steps)) > MOST_PANEL_ROWS:
        advice = "Export `people` at the steps that you need, or follow fewer people with record.trajectories."
        raise InputError(f"the panel would have {rows:,} rows, and the limit is {MOST_PANEL_ROWS:,}. {advice}")
    sql = "SELECT {0:d} AS run_id, {1:d} AS step, * FROM state_at({0:d}, {1:d}) ORDER BY agent_id"
    return Sheet([sql.format(run.run_id, each) for each in steps], people.labels)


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
