"""The command `report`."""

from pathlib import Path
from typing import Annotated

import typer

from socsim.cli.flags import File
from socsim.cli.next_steps import nearby


def report(
    file: File,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="A new file for the report. By default, one beside FILE.")
    ] = None,
    run: Annotated[int | None, typer.Option(metavar="ID", help="Report on this one run of a study.")] = None,
) -> None:
    """Write one HTML page with the results, their limits and the methods."""
    from socsim.api.reporting import write_report
    from socsim.cli.tables import say

    say(f"Report  {nearby(str(write_report(file.expanduser(), run, out).absolute()))}")
