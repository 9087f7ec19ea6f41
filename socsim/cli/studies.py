"""What the commands of all studies do once the study has ended or stopped."""

import dataclasses
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

import socsim
from socsim.cli.next_steps import nearby, program_name
from socsim.errors import SocsimError


def conclude(work: Callable[[], "socsim.Study"], as_json: bool, report: Path | None = None) -> None:
    """Run a study and print what it found. Exits with 1 if any of its runs failed."""
    from socsim.cli import summaries
    from socsim.store.files import require_free_page

    if report is not None:
        require_free_page(report.expanduser())
    try:
        study = work()
    except SocsimError as error:
        if as_json and error.path is not None:
            with suppress(SocsimError):
                summaries.print_json(socsim.open(error.path).summary())
        raise
    summary = study.summary()
    try:
        summary |= {"report": str(study.report(report))} if report else {}
    finally:  # A report that cannot be written must not hide what the study found, nor where its file is.
        _print(study, summary, as_json)
    raise typer.Exit(0 if summary["status"] == "complete" else 1)


def _print(study: "socsim.Study", summary: dict[str, Any], as_json: bool) -> None:
    from socsim.cli import summaries
    from socsim.cli.tables import say

    if as_json:
        summaries.print_json(summary)
    else:
        say(f"\n{dataclasses.replace(study._page(), warnings=()).text()}\n\nFile    {nearby(summary['file'])}")
        command = f"{program_name()} report {shlex.quote(nearby(summary['file']))}"
        say(f"Report  {nearby(summary['report'])}" if "report" in summary else f"For a report: {command}")
    summaries.print_warnings(summary["warnings"])
