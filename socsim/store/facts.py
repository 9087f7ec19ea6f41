"""Reads what a file says of a run, or of its study, as a whole."""

import json
from pathlib import Path
from typing import Any

from socsim.errors import InputError
from socsim.store.reader import query

JSON_OF_RUN = ("scenario", "figure", "llm", "llm_total", "timing", "versions", "input_hashes", "description", "varied")
JSON_OF_STUDY = ("design", "scenario", "input_hashes", "file_hashes", "versions", "changes", "llm", "llm_total")


def tables_in(path: Path) -> list[str]:
    """All their names."""
    return query(path, "SELECT table_name FROM duckdb_tables() ORDER BY table_name")["table_name"].to_list()


def file_id_of(path: Path) -> str:
    """Unlike its name, this is the file's for good."""
    return query(path, "SELECT max(file_id) FROM _format").item()


def is_study(path: Path) -> bool:
    """Whether the file holds a study, and not a single run."""
    return "study" in tables_in(path)


def run_facts(path: Path, run_id: int) -> dict[str, Any]:
    """The run's row, with its JSON read."""
    rows = query(path, "SELECT * FROM runs WHERE run_id = ?", [run_id])
    if rows.is_empty():
        raise InputError(f"{path} has no run {run_id}. Its runs are in the table `runs`.")
    return _with_json(path, rows.row(0, named=True), JSON_OF_RUN)


def study_facts(path: Path) -> dict[str, Any]:
    """The study's row, with its JSON read."""
    if (rows := query(path, "SELECT * FROM study")).is_empty():
        raise InputError(f"{path} is damaged: its table `study` is empty.")
    return _with_json(path, rows.row(0, named=True), JSON_OF_STUDY)


def _with_json(path: Path, facts: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    try:
        return facts | {key: json.loads(facts[key] or "null") for key in keys}
    except (KeyError, ValueError):
        raise InputError(f"{path} is damaged: what it says of its runs cannot be read.") from None
