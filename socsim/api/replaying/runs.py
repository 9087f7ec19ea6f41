"""Takes a model through the steps of a stored run, and holds each against the file."""

import dataclasses
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from socsim.api.model import Model
from socsim.api.progress import Progress
from socsim.api.replaying.plans import Plans
from socsim.api.replaying.results import differences_in
from socsim.errors import InputError
from socsim.llm import Recording, Usage
from socsim.llm.recording import NotRecordedError
from socsim.scenario.data.reporting import sizes_of_subgroups
from socsim.scenario.facts import changed_versions
from socsim.scenario.plan import Plan
from socsim.store.reader import query
from socsim.store.recorded import Difference, first_difference, first_difference_in_tables, read_recording

STEPS_COMPARED_AT_ONCE = 200

Facts = Mapping[str, Any]
"""A row of `runs`."""


def replay_run(path: Path, facts: Facts, plans: Plans, shown: Progress) -> dict[str, Any]:
    """The file of a single run."""
    began = time.monotonic()
    if facts["steps_done"] is None:
        raise InputError(f"{path} holds no step yet. Carry it on with `socsim resume`.")
    plan = plans.of(facts)
    shown.stage(f"Replaying {facts['steps_done']:,} steps of {plan.scenario.name}.")
    with shown.showing(facts["steps_done"]):
        model, difference = repeated(path, facts, plan, shown)
    kept = {key: facts[key] for key in ("run_id", "name", "policy", "seed", "status", "agents", "steps", "steps_done")}
    return kept | {
        "digest": model and model.digest,
        "stored_digest": facts["digest"],
        "matches": difference is None,
        "first_difference": difference and dataclasses.asdict(difference),
        "final": model.metrics if model else {},
        "llm": dataclasses.asdict(usage_of(model)),
        "seconds": time.monotonic() - began,
        "warnings": plans.warnings() + (changed_versions(facts["versions"], facts["world"]) if difference else []),
    }


def repeated(path: Path, facts: Facts, plan: Plan, shown: Progress) -> tuple[Model | None, Difference | None]:
    """A run from step 0, on its own answers alone. There is no model if even its start needs one that is missing."""
    run_id = facts["run_id"]
    recording = read_recording(path, run_id, is_all=True) if plan.models else Recording(is_all=True)
    try:
        model = Model._of(plan, shown, recording)
    except NotRecordedError as missing:
        return None, Difference(0, str(missing))
    sizes = sizes_of_subgroups(plan, model._simulation)
    difference = follow(model, path, run_id, facts["steps_done"], shown, from_start=True)
    if difference is None and model._simulation.tables:
        difference = first_difference_in_tables(path, run_id, model._simulation.tables)
    return model, difference or _other_sizes(path, run_id, sizes) or _untrue_claims(path, facts, model)


def usage_of(model: Model | None) -> Usage:
    """The answers that a replay took from the file."""
    return model._voices.budget.usage if model else Usage()


def follow(model: Model, path: Path, run_id: int, last: int, shown: Progress, from_start: bool) -> Difference | None:
    """Step to `last`, checking against the file on the way."""
    reports = [model._report] if from_start else []
    while model._simulation.step < last:
        try:
            model.step()
        except NotRecordedError as missing:
            return first_difference(path, run_id, reports) or Difference(model._simulation.step, str(missing))
        reports.append(model._report)
        shown.stepped(model._report.step, model._report.date)
        if len(reports) == STEPS_COMPARED_AT_ONCE:
            if difference := first_difference(path, run_id, reports):
                return difference
            reports = []
    return first_difference(path, run_id, reports)


def _other_sizes(path: Path, run_id: int, sizes: pl.DataFrame) -> Difference | None:
    """Of the subgroups at the start, which a report quotes."""
    stored = query(path, "SELECT * FROM subgroups WHERE run_id = ? ORDER BY rowid", [run_id])
    return next((Difference(0, what) for what in differences_in("subgroups", stored, sizes)), None)


def _untrue_claims(path: Path, facts: Facts, model: Model) -> Difference | None:
    """What the file says of the run as a whole, against what the replay came to."""
    scenario, last = model._plan.scenario, facts["steps_done"]
    for key, value in {"seed": scenario.seed, "agents": scenario.population.size, "world": scenario.world}.items():
        if facts[key] != value:
            return Difference(0, f"runs.{key} is {facts[key]}, and the stored scenario says {value}")
    if facts["status"] != "complete":
        return None
    rows = "SELECT run_id, step FROM metrics UNION ALL SELECT run_id, step FROM decisions"
    beyond = query(
        path, f"SELECT min(step) FROM ({rows}) WHERE run_id = ? AND step > ?", [facts["run_id"], last]
    ).item()
    if beyond is not None or not last == facts["steps"] == scenario.steps:
        return Difference(beyond or last, f"the file does not end at its scenario's last step, {scenario.steps}")
    if model.digest != facts["digest"]:
        return Difference(last, "every metric and decision agrees, but the final digest does not")
    return None
