"""Chooses and claims the names of result files, so that no result is ever overwritten."""

import itertools
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from socsim.errors import InputError

DEFAULT_FOLDER = Path("runs")


def is_taken(path: Path) -> bool:
    """A log left by a killed run belongs to its file, and DuckDB would replay it into a new one."""
    return os.path.lexists(path) or os.path.lexists(f"{path}.wal")


def free_name(path: Path) -> Path:
    """The path itself, or else the first of name-2, name-3 and so on that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not is_taken(each))


def default_path(*parts: str) -> Path:
    """A path in `runs/` made of some words, which cannot lead out of that folder."""
    return DEFAULT_FOLDER / (re.sub(r"[^\w-]+", "-", "-".join(parts)).strip("-")[:60] + ".duckdb")


def require_free(path: Path) -> None:
    """Refuse a name that the user chose if something has it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'run.duckdb'}.")
    if is_taken(path):
        raise InputError(
            f"{path} already exists, and results are never overwritten. Choose another name, or remove it."
        )


def require_free_page(path: Path) -> Path:
    """As `require_free`, for a report."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    if path.suffix.lower() not in (".html", ".htm"):
        advice = f"Name it {path.stem}.html. For a PDF, print that from a browser."
        raise InputError(f"{path}: a report is an HTML file. {advice}")
    require_free(path)
    return path


def create(path: Path, write: Callable[[Path], None], *, may_rename: bool) -> Path:
    """Write a file aside and then move it into place, so that it is never seen half made."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".socsim-") as folder:
            write(draft := Path(folder, f"draft{path.suffix if path.suffix == '.png' else '.duckdb'}"))
            return draft.replace(_claim(path, may_rename))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None


def _claim(path: Path, may_rename: bool) -> Path:
    while True:
        if not may_rename:
            require_free(path)
        claimed = free_name(path)
        try:
            claimed.touch(exist_ok=False)
        except FileExistsError:  # Another run took it just now.
            continue
        return claimed
