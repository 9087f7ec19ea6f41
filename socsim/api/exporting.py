"""Writes the tables of a run or a study as files, or makes a replication package of it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from socsim.api.recorded_people import RecordedPeople
from socsim.api.results import Run
from socsim.api.sheets import Sheet, in_order_of_runs, write_sheet
from socsim.api.studies import Study
from socsim.api.sweeping import Sweep
from socsim.errors import InputError, suggest
from socsim.store import files
from socsim.store.connection import quoted
from socsim.store.facts import is_study, tables_in

FORMATS = ("csv", "parquet")
PEOPLE, PANEL, RESULTS = "people", "panel", "results"
MOST_PANEL_ROWS = 100_000_000


def export(
    source: Run | Study,
    out: str | Path | None,
    form: str,
    names: str | Sequence[str] | None,
    step: int | None,
    packing: Mapping[str, Any],
) -> list[Path]:
    """Everything is checked before anything is written. `packing` has the options of a package."""
    if form not in FORMATS:
        raise InputError(f"there is no format '{form}'. {suggest(form, FORMATS)}")
    if packing["package"] is not None:
        if form != "csv" or not (out is names is step is None):
            raise InputError("--package writes a fixed set of files. Leave out --out, --format, --tables and --step.")
        return _package(source, packing)
    for name in filter(packing.get, packing):
        raise InputError(f"--{name.replace('_', '-')} is for a replication package. Add --package FOLDER.")
    names = [names] if isinstance(names, str) else names
    sheets = _sheets_of_run(source, names, step) if isinstance(source, Run) else _sheets_of_study(source, names)
    folder = _usual_folder(source) if out is None else Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the tables.")
    paths = [folder / f"{name}.{form}" for name in sheets]
    for path in filter(files.is_taken, paths):
        raise InputError(
            f"{path} already exists, and results are never overwritten. Name another folder, or remove it."
        )
    return [write_sheet(source.path, sheet, path, form) for path, sheet in zip(paths, sheets.values(), strict=True)]


def _package(source: Run | Study, packing: Mapping[str, Any]) -> list[Path]:
    from socsim.api.packaging.writing import write_package

    if _is_part_of_study(source):
        raise InputError("a package holds a whole study, and not one of its runs. Leave out --run.")
    return write_package(source.path, **packing)


def _is_part_of_study(source: Run | Study) -> bool:
    return isinstance(source, Run) and is_study(source.path)


def _usual_folder(source: Run | Study) -> Path:
    folder = source.path.with_suffix("" if source.path.suffix else ".export")
    return folder / f"run-{source.run_id}" if isinstance(source, Run) and _is_part_of_study(source) else folder


def _sheets_of_run(run: Run, names: Sequence[str] | None, step: int | None) -> dict[str, Sheet]:
    tables, facts = _tables(run), run._facts()
    if names is None:
        has_people = step is not None or (facts["tracked"] and facts["steps_done"] is not None)
        names = [*[PEOPLE] * bool(has_people), *tables]
    _require_known(run.path, names, [PEOPLE, PANEL, *tables])
    if step is not None and PEOPLE not in names:
        raise InputError(f"the step is for the table '{PEOPLE}'. Add that to the tables, or leave the step out.")
    return {name: tables[name] if name in tables else _states(run, name, step) for name in names}


def _sheets_of_study(study: Study, names: Sequence[str] | None) -> dict[str, Sheet]:
    tables = _tables(study)
    if isinstance(study, Sweep) and "outcomes" in tables_in(study.path):
        tables[RESULTS] = Sheet(frame=study.results)
    for name in (each for each in names or () if each in (PEOPLE, PANEL)):
        raise InputError(f"'{name}' is a table of one run. Name that with --run ID, or in Python use study.run(ID).")
    _require_known(study.path, names or (), list(tables))
    return tables if names is None else {name: tables[name] for name in names}


def _require_known(path: Path, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{path} has no table '{name}'. {suggest(name, known)}")


def _tables(source: Run | Study) -> dict[str, Sheet]:
    """By the name of their file. A world may call a table anything, and that must not lead out of the folder."""
    columns = "duckdb_columns() WHERE table_oid IN (SELECT table_oid FROM duckdb_tables() WHERE table_name[1] != '_')"
    found = source.sql(f"SELECT table_name, bool_or(column_name = 'run_id') FROM {columns} GROUP BY 1 ORDER BY 1")
    only = source.run_id if isinstance(source, Run) and _is_part_of_study(source) else None
    kept_names = (PEOPLE, PANEL, *[RESULTS] * isinstance(source, Sweep))
    tables: dict[str, Sheet] = {}
    for table, is_by_run in found.iter_rows():
        name = re.sub(r"\W", "_", table)
        while name.lower() in (*kept_names, *map(str.lower, tables)):
            name += "_table"
        if isinstance(source, Study):  # Its runs are stored in the order in which they happened to end.
            tables[name] = Sheet([in_order_of_runs(table) if is_by_run else f"FROM {quoted(table)}"])
        elif only is None:
            tables[name] = Sheet([f"FROM {quoted(table)}"])
        elif is_by_run:
            tables[name] = Sheet([f"FROM {quoted(table)} WHERE run_id = {only:d}"])
    return tables


def _states(run: Run, name: str, step: int | None) -> Sheet:
    people = RecordedPeople(run, step if name == PEOPLE else None)
    steps = range(people.step if name == PEOPLE else 0, people.step + 1)
    if name == PANEL and (rows := people.tracked * len(steps)) > MOST_PANEL_ROWS:
        advice = "Export `people` at the steps that you need, or follow fewer people with record.trajectories."
        raise InputError(f"the panel would have {rows:,} rows, and the limit is {MOST_PANEL_ROWS:,}. {advice}")
    sql = "SELECT {0:d} AS run_id, {1:d} AS step, * FROM state_at({0:d}, {1:d}) ORDER BY agent_id"
    return Sheet([sql.format(run.run_id, each) for each in steps], people.labels)
