"""The command `compare`, and the flags of its design, which `check` takes too."""

from typing import Annotated, Any

import typer

import socsim
from socsim.cli import flags
from socsim.cli.studies import conclude
from socsim.cli.varying import varied_in

Policies = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="The policies to compare with the baseline. By default, all of them."),
]
Vary = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=V1,V2", help="Run every policy with each value of a key. Repeat it to cross keys."),
]
Against = Annotated[
    str | None, typer.Option(metavar="ARM", help="Compare all arms with this one. By default, each with its baseline.")
]
Seeds = Annotated[str | None, typer.Option(metavar="N", help="The number of runs in each arm. By default 10.")]
Precision = Annotated[
    str | None,
    typer.Option(
        metavar="MARGIN",
        help="The margin of error for which seeds needed are counted: a share of the effect, such as the default "
        "10%, or a number in the outcome's units.",
    ),
]


def compare(
    scenario: flags.Scenario,
    policies: Policies = None,
    vary: Vary = None,
    against: Against = None,
    seeds: Seeds = None,
    precision: Precision = None,
    settings: flags.Set = None,
    agents: flags.Agents = None,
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
    """Run each policy and the baseline on the same seeds, and give effects with paired 95% intervals."""
    options = design_in(policies, vary, against, seeds, precision)
    options |= flags.numbers_in(agents=agents, steps=steps, seed=seed, workers=workers)
    options |= {"model": model, "mind": mind, "out": out, "scheduler": scheduler, "set": flags.overrides_in(settings)}
    conclude(lambda: socsim.compare(scenario, **options), as_json, report)


def design_in(
    policies: list[str] | None, vary: list[str] | None, against: str | None, seeds: str | None, precision: str | None
) -> dict[str, Any]:
    """The flags as `socsim.compare` takes them."""
    names = [name.strip() for text in policies for name in text.split(",")] if policies else None
    design = {"policies": names, "vary": varied_in(vary), "against": against}
    return design | flags.numbers_in(seeds=seeds, precision=precision)
