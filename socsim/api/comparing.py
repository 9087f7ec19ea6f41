"""Compares a scenario's policies."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Unpack

from socsim.api.commands import command_for
from socsim.api.conducting import StudyOptions, start_study
from socsim.api.studies import Study
from socsim.scenario.plan import Options, make_plan
from socsim.scenario.source import Given


class Comparison(Study):
    """Arms on the same seeds."""


def compare(
    scenario: Given,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    seeds: int = 10,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **options: Unpack[StudyOptions],
) -> Comparison:
    """Run each policy and the baseline on the same seeds."""
    plan, vary = make_plan(scenario, Options(**options)), vary or {}
    settings = [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]
    arms = [
        {
            "name": ", ".join([policy, *(f"{key}={value}" for key, value in own.items())]),
            "policy": policy,
            "varied": own,
        }
        for own in settings
        for policy in plan.scenario.arms
    ]
    design = {"arms": arms, "seeds": list(range(plan.scenario.seed, plan.scenario.seed + seeds))}
    command = command_for("compare", scenario, options, ["--seeds", str(seeds)])
    where = {"out": out, "workers": workers, "scheduler": scheduler, "progress": progress}
    return Comparison(start_study(plan, "compare", design, command, **where))  # type: ignore[arg-type]
