"""The command `sweep`."""

from functools import partial
from typing import Annotated, Any

import typer

import socsim
from socsim.cli import flags
from socsim.cli.studies import conclude
from socsim.cli.varying import varied_in


def sweep(
    scenario: flags.Scenario,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUES", help="V1,V2,... or a range LOW:HIGH, perhaps with :log. Repeatable."),
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="grid, lhs or sobol. By default lhs for ranges, else grid.")
    ] = None,
    samples: Annotated[
        str | None,
        typer.Option(metavar="N", help="Points for lhs (50), rows for sobol (128), a range's levels in a grid (5)."),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="N", help="Seeds that every point runs on. By default 1.")
    ] = None,
    policy: flags.Policy = None,
    seed: flags.FirstSeed = None,
    agents: flags.Agents = None,
    steps: flags.Steps = None,
    model: flags.Model = None,
    mind: flags.Mind = None,
    settings: flags.Set = None,
    out: flags.Out = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Run a scenario over a grid or a sample of some keys, and show how its outcomes respond."""
    # A range is one value to the reader of lists.
    factors = {key: values[0] if _is_one_text(values) else values for key, values in varied_in(vary).items()}
    options = flags.numbers_in(samples=samples, seeds=seeds, seed=seed, agents=agents, steps=steps, workers=workers)
    options |= {"method": method, "policy": policy, "model": model, "mind": mind, "set": flags.overrides_in(settings)}
    conclude(partial(socsim.sweep, scenario, factors, out=out, scheduler=scheduler, **options), as_json, report)


def _is_one_text(values: list[Any]) -> bool:
    return len(values) == 1 and isinstance(values[0], str)
