"""Goes through a stored run again: to carry it on, or to check it."""

import dataclasses
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from socsim.api.conducting import resume_study
from socsim.api.driving import Clock, Driver
from socsim.api.model import Model
from socsim.api.opening import open_study
from socsim.api.progress import Progress
from socsim.api.results import Run
from socsim.errors import InputError, SocsimError
from socsim.llm.recording import NotRecordedError
from socsim.scenario.facts import changed_versions
from socsim.scenario.run_review import warnings_at_start
from socsim.scenario.stored import OwnWorld, Stored, plan_to_replay, plan_to_resume, require_changeable
from socsim.store.checkpoints import read_checkpoint
from socsim.store.claim import claimed
from socsim.store.facts import is_study
from socsim.store.recorded import Difference, first_difference, first_difference_in_tables, read_recording
from socsim.studies.execution.hiring import Staffing

STEPS_COMPARED_AT_ONCE = 200


def resume(
    path: str | Path,
    *,
    steps: int | None = None,
    set: Mapping[str, Any] | None = None,
    world: OwnWorld | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Any:
    """Carry a run or a study on in its own file, to the result that it would have had. A finished one is left as it is.

    `steps` is a new total, and extends a finished run. `set` may change caps, prices and how servers are reached.
    `world` is the class of a run that was given one, or the file of a world's code for a run that was made elsewhere.
    `workers` and `scheduler` are for a study, whose failed runs are tried again.
    """
    changes = {**(set or {}), **({} if steps is None else {"steps": steps})}
    if is_study(path := Path(path).expanduser()):
        resume_study(path, changes, world, Staffing(workers, scheduler), progress)
        return open_study(path)
    if workers is not None or scheduler is not None:
        raise InputError(f"{path} holds a single run, and only a study has workers.")
    result = Run(path)
    facts = result._facts()
    if facts["status"] == "complete" and changes.get("steps", facts["steps"]) == facts["steps"]:
        for key in changes:
            require_changeable(key, stored_run(result, facts))
        return result
    with claimed(result.path):
        return _prepare(path, changes, world, Progress(progress)).drive()


def replay(path: str | Path, *, world: OwnWorld | None = None, progress: bool = True) -> dict[str, Any]:
    """Repeat a run from its file's own answers, with no model, cache or network, and change nothing.

    Returns what `socsim replay --json` prints: `matches`, and otherwise `first_difference` with its `step`.
    """
    began, shown, result = time.monotonic(), Progress(progress), Run(path)
    facts = result._facts()
    if facts["steps_done"] is None:
        raise InputError(f"{path} holds no step yet. Carry it on with `socsim resume`.")
    plan, warnings = plan_to_replay(stored_run(result, facts), world)
    shown.stage(f"Replaying {facts['steps_done']:,} steps of {plan.scenario.name}.")
    model = Model._of(plan, shown, read_recording(result.path, result.run_id, is_all=True))
    with shown.showing(facts["steps_done"]):
        difference = _follow(model, result, facts["steps_done"], shown, from_start=True)
    difference = difference or first_difference_in_tables(result.path, result.run_id, model._simulation.tables)
    difference = difference or _untrue_claims(result, facts, model)
    kept = {key: facts[key] for key in ("run_id", "name", "policy", "seed", "status", "agents", "steps", "steps_done")}
    return kept | {
        "digest": model.digest,
        "stored_digest": facts["digest"],
        "matches": difference is None,
        "first_difference": difference and dataclasses.asdict(difference),
        "final": model.metrics,
        "llm": dataclasses.asdict(model._voices.budget.usage),
        "seconds": time.monotonic() - began,
        "warnings": warnings + (changed_versions(facts["versions"], facts["world"]) if difference else []),
    }


def _prepare(path: Path, changes: Mapping[str, Any], world: OwnWorld | None, shown: Progress) -> Driver:
    """Bring a model to the file's last step."""
    clock, result = Clock(), Run(path)
    facts = result._facts()
    with clock.timing("setup"):
        plan, before, warnings = plan_to_resume(stored_run(result, facts), world, changes)
        if plan.scenario.steps < (done := facts["steps_done"] or 0):
            raise InputError(f"{path} already has {done} steps. `steps` is the new total, so give {done} or more.")
        shown.stage(f"Resuming {plan.scenario.name} from step {done:,}.")
        recording = read_recording(result.path, result.run_id, is_all=False).after_move(before.models, plan.models)
        model = Model._of(plan, shown, recording)
        warnings += warnings_at_start(plan, model._simulation) + changed_versions(facts["versions"], facts["world"])
        if facts["steps_done"] is not None:
            _catch_up(model, result, done)
    driver = Driver(model, shown, clock, warnings, facts["llm_total"] or {})
    reopened = {"status": "running", "digest": None, "error": None, "steps": plan.scenario.steps}
    driver.writer.reopen(path, facts["steps_done"], reopened | {"scenario": json.dumps(plan.resolved())})
    return driver


def _untrue_claims(result: Run, facts: Mapping[str, Any], model: Model) -> Difference | None:
    """What the file says of the run as a whole, against what the replay came to."""
    scenario, last = model._plan.scenario, facts["steps_done"]
    for key, value in {"seed": scenario.seed, "agents": scenario.population.size, "world": scenario.world}.items():
        if facts[key] != value:
            return Difference(0, f"runs.{key} is {facts[key]}, and the stored scenario says {value}")
    if facts["status"] != "complete":
        return None
    rows = "SELECT run_id, step FROM metrics UNION ALL SELECT run_id, step FROM decisions"
    beyond = result.sql(f"SELECT min(step) FROM ({rows}) WHERE run_id = ? AND step > ?", [result.run_id, last]).item()
    if beyond is not None or not last == facts["steps"] == scenario.steps:
        return Difference(beyond or last, f"the file does not end at its scenario's last step, {scenario.steps}")
    if model.digest != facts["digest"]:
        return Difference(last, "every metric and decision agrees, but the final digest does not")
    return None


def stored_run(result: Run, facts: Mapping[str, Any]) -> Stored:
    """What a file says of its run."""
    has_answers = result.sql("SELECT count(*) > 0 FROM answers WHERE run_id = ?", [result.run_id]).item()
    return Stored.of(result.path, facts, has_answers)


def _catch_up(model: Model, result: Run, done: int) -> None:
    """From the last checkpoint, work out again the steps that the file already holds."""
    checkpoint = read_checkpoint(result.path, result.run_id)
    if checkpoint is not None and not model._restore(checkpoint):
        difference: Difference | None = Difference(checkpoint.facts["step"], "the state is not the one that was saved")
    else:
        model._voices.recall(checkpoint.facts["heard"] if checkpoint else {})
        difference = _follow(model, result, done, Progress(show=False), from_start=checkpoint is None)
    if difference:
        raise SocsimError(
            f"{result.path} cannot be carried on, because step {difference.step} does not come out as it did: "
            f"{difference.what}. Use the versions that it lists in runs.versions, or start a new run."
        )


def _follow(model: Model, result: Run, last: int, shown: Progress, from_start: bool) -> Difference | None:
    """Step to `last`, checking against the file on the way."""
    reports = [model._report] if from_start else []
    while model._simulation.step < last:
        try:
            model.step()
        except NotRecordedError as missing:
            return first_difference(result.path, result.run_id, reports) or Difference(
                model._simulation.step, str(missing)
            )
        reports.append(model._report)
        shown.stepped(model._report.step, model._report.date)
        if len(reports) == STEPS_COMPARED_AT_ONCE:
            if difference := first_difference(result.path, result.run_id, reports):
                return difference
            reports = []
    return first_difference(result.path, result.run_id, reports)
