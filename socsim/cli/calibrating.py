"""The command `calibrate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import socsim
from socsim.cli import flags
from socsim.cli.next_steps import nearby, program_name
from socsim.cli.studies import conclude
from socsim.errors import InputError

Fitted = Annotated[
    str,
    typer.Argument(
        metavar="SCENARIO", help="A YAML file or a bundled name; or a calibration's file, to write its scenario."
    ),
]
Data = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where the observed files are. By default, beside the scenario.")
]
Write = Annotated[
    Path | None,
    typer.Option(metavar="FILE.yaml", help="A new file for the fitted scenario. By default, one beside the result."),
]
MostAgents = Annotated[
    str | None, typer.Option(metavar="N", help="No run has more people than this. Counts are scaled up to full size.")
]


def calibrate(
    scenario: Fitted,
    data: Data = None,
    write: Write = None,
    settings: flags.Set = None,
    agents: MostAgents = None,
    steps: flags.Steps = None,
    model: flags.Model = None,
    mind: flags.Mind = None,
    seed: flags.FirstSeed = None,
    out: flags.Out = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Fit parameters to observed series, score them on a held-out period, and write the fitted scenario."""
    from socsim.api.calibrating import Calibration
    from socsim.store.files import require_free

    options = flags.numbers_in(agents=agents, steps=steps, seed=seed, workers=workers)
    options |= {"data": data, "model": model, "mind": mind, "out": out, "scheduler": scheduler}
    options["set"] = flags.overrides_in(settings) or None

    def work() -> Calibration:
        if write is not None:
            require_free(write.expanduser())
        if not scenario.endswith(".duckdb"):
            study: object = socsim.calibrate(scenario, **options)
        elif given := [name for name, value in options.items() if value is not None]:
            raise InputError(f"--{given[0]} cannot change a calibration that has been run. Name its scenario instead.")
        else:
            study = socsim.open(scenario)
        if not isinstance(study, Calibration):
            raise InputError(f"{scenario} holds no calibration. Name a scenario, or a file that `calibrate` made.")
        try:
            study.write(write)
        except InputError as error:
            if scenario.endswith(".duckdb"):
                raise
            again = f"{program_name()} calibrate {shlex.quote(nearby(str(study.path)))} --write FILE.yaml"
            raise InputError(f"{error}\nThe fit is not lost. To write its scenario: {again}") from None
        return study

    conclude(work, as_json, report)
