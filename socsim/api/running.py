"""Starts a run of a scenario, in a new file."""

import dataclasses
import datetime as dt
import json
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, Unpack

from socsim.analysis.plots import Panel
from socsim.api.driving import Clock, Driver
from socsim.api.model import Model
from socsim.api.progress import Progress
from socsim.api.results import Run
from socsim.engine.policies import BASELINE
from socsim.scenario.condition_review import review_conditions
from socsim.scenario.data.reporting import sizes_of_subgroups
from socsim.scenario.plan import Options, Plan, make_plan
from socsim.scenario.policy_review import PolicyReview
from socsim.scenario.source import Given
from socsim.scenario.stored import remember_origin
from socsim.store import files
from socsim.store.claim import claimed
from socsim.worlds.registry import packages_offering

PACKAGES = ("socsim", "mesa", "numpy", "numba", "polars", "duckdb", "torch", "transformers", "vllm")
MOST_OWN_PANELS = 4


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
    driver = Driver(model, shown, clock, review(model))
    remember_origin(driver.writer.file_id, plan)
    with clock.timing("setup"):
        opening = _opening_facts(plan), plan.files.kept, sizes_of_subgroups(plan, model._simulation)
        path = driver.writer.create(out or _default_path(plan), *opening, may_rename=out is None)
    with claimed(path):
        return driver.drive()


def review(model: Model) -> list[str]:
    """Warnings about a run's conditions and its policy, from its starting state."""
    plan, simulation = model._plan, model._simulation
    return review_conditions(plan, simulation) + PolicyReview(plan, plan.policy, simulation).warnings()


def versions(world: str) -> dict[str, str]:
    """Of Python, and of the installed packages that a result can depend on."""
    packages = {name: found.version for name in PACKAGES for found in distributions(name=name)}
    return {"python": platform.python_version()} | packages | packages_offering(world)


def _default_path(plan: Plan) -> Path:
    policy = [] if plan.policy == BASELINE else [plan.policy]
    return files.default_path(plan.scenario.name, *policy, f"seed{plan.scenario.seed}")


def _figure(plan: Plan) -> list[Panel]:
    """Where a world declares none, the first metrics are drawn, and the scenario's own come first among those."""
    own = [Panel(name, (name,)) for name in plan.scenario.record.metrics][:MOST_OWN_PANELS]
    return [*plan.world.figure, *own] if plan.world.figure else []


def _opening_facts(plan: Plan) -> dict[str, Any]:
    scenario = plan.scenario
    return {
        "name": scenario.name,
        "world": scenario.world,
        "policy": plan.policy,
        "seed": scenario.seed,
        "status": "running",
        "agents": scenario.population.size,
        "steps": scenario.steps,
        "scenario": json.dumps(plan.resolved(), ensure_ascii=False),
        "versions": json.dumps(versions(scenario.world)),
        "input_hashes": json.dumps(plan.input_hashes()),
        "figure": json.dumps([dataclasses.asdict(panel) for panel in _figure(plan)]),
        "started": dt.datetime.now(dt.UTC).replace(tzinfo=None),
    }
