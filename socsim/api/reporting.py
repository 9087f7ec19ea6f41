"""Writes the report of a run or a study."""

from pathlib import Path

from socsim.report.assembling import report_of
from socsim.store import files
from socsim.store.facts import is_study


def write_report(path: Path, run_id: int | None, out: str | Path | None) -> Path:
    """Of the whole file, or of one run. By default it goes beside the file, under a name that is free."""
    out = None if out is None else files.require_free_page(Path(out).expanduser())
    page = report_of(path, run_id).encode()
    name = f"{path.stem}-run{run_id}" if run_id is not None and is_study(path) else path.stem

    def write(draft: Path) -> None:
        draft.write_bytes(page)

    return files.create(out or path.with_name(f"{name}.html"), write, may_rename=out is None)
