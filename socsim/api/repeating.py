"""Goes through a stored run again: to carry it on, or to check it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from socsim.api.conducting import resume_study
from socsim.api.driving import Clock, Driver
from socsim.api.model import Model
from socsim.api.opening import open_study
from socsim.api.progress import Progress
from socsim.api.replaying.packages import replay_package
from socsim.api.replaying.plans import Plans
from socsim.api.replaying.runs import follow, replay_run
from socsim.api.replaying.studies import StudyReplay
from socsim.api.results import Run
from socsim.errors import InputError, SocsimError
from socsim.scenario.facts import changed_versions
from socsim.scenario.run_review import warnings_at_start
from socsim.scenario.stored import OwnWorld, Stored, plan_to_resume, require_changeable
from socsim.store.checkpoints import read_checkpoint
from socsim.store.claim import claimed
from socsim.store.facts import is_study
from socsim.store.recorded import Difference, read_recording
from socsim.studies.execution.hiring import Staffing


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


def replay(
    path: str | Path, *, world: OwnWorld | None = None, data: str | Path | None = None, progress: bool = True
) -> dict[str, Any]:
    """Repeat a run, a study or a package's folder from its own answers, with no model, cache or network.

    It changes nothing. Returns what `socsim replay --json` prints: `matches`, and otherwise `first_difference` with its
    `step`. `world` is code that you trust, as for `resume`. `data` is a folder with the files that a package left out.
    """
    path, shown = Path(path).expanduser(), Progress(progress)
    if data is not None and not Path(data).expanduser().is_dir():
        raise InputError(f"--data: there is no folder {data}. Name the one that holds the data files.")

    def replay_file(file: Path) -> dict[str, Any]:
        plans = Plans(file, world, [file.parent] if data is None else [Path(data).expanduser(), file.parent])
        if is_study(file):
            return StudyReplay(file, plans, shown).summary()
        return replay_run(file, Run(file)._facts(), plans, shown)

    return replay_package(path, replay_file) if path.is_dir() else replay_file(path)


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
        difference = follow(model, result.path, result.run_id, done, Progress(show=False), checkpoint is None)
    if difference:
        raise SocsimError(
            f"{result.path} cannot be carried on, because step {difference.step} does not come out as it did: "
            f"{difference.what}. Use the versions that it lists in runs.versions, or start a new run."
        )
