"""Starts a run of a scenario, in a new file."""

from pathlib import Path
from typing import Unpack

from socsim.api.commands import command_for
from socsim.api.driving import Clock, Driver
from socsim.api.model import Model
from socsim.api.progress import Progress
from socsim.api.results import Run
from socsim.engine.policies import BASELINE
from socsim.scenario.data.reporting import sizes_of_subgroups
from socsim.scenario.facts import now, opening_facts
from socsim.scenario.plan import Options, Plan, make_plan
from socsim.scenario.run_review import warnings_at_start
from socsim.scenario.source import Given
from socsim.scenario.stored import remember_origin
from socsim.store import files
from socsim.store.claim import claimed


def run(scenario: Given, *, out: str | Path | None = None, progress: bool = True, **options: Unpack[Options]) -> Run:
    """Run a scenario, given as a path, a bundled name or a dictionary, and return its result.

    `policy` picks the arm. `seed`, `agents`, `steps`, `model` and `mind` replace the scenario's own, and `set`
    replaces any key, as in `set={"params.beta": 0.04}`. The file is `out`, or a new one in `runs/`.
    """
    clock, shown = Clock(), Progress(progress)
    if out is not None:
        files.require_free(out := Path(out).expanduser())
    with clock.timing("setup"):
        plan = make_plan(scenario, options)
        shown.stage(f"Making {plan.scenario.population.size:,} people for {plan.scenario.name}.")
        model = Model._of(plan, shown)
    driver = Driver(model, shown, clock, warnings_at_start(plan, model._simulation))
    remember_origin(driver.writer.file_id, plan)
    facts = opening_facts(plan) | {
        "status": "running",
        "started": now(),
        "command": command_for("run", scenario, options),
    }
    with clock.timing("setup"):
        opening = facts, plan.files.kept, sizes_of_subgroups(plan, model._simulation)
        path = driver.writer.create(out or _default_path(plan), *opening, may_rename=out is None)
    with claimed(path):
        return driver.drive()


def _default_path(plan: Plan) -> Path:
    policy = [] if plan.policy == BASELINE else [plan.policy]
    return files.default_path(plan.scenario.name, *policy, f"seed{plan.scenario.seed}")
