"""Runs the policies of one seed as a tree: steps that arms have in common are taken once, and their rows shared."""

import copy
import json
import time
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socsim.engine.checkpoint import Checkpoint, capture
from socsim.engine.mesa_model import MesaModel
from socsim.engine.schedule import Schedule
from socsim.engine.triggers import UnknownMetricError
from socsim.engine.world import World
from socsim.errors import CapReachedError, InputError, SocsimError, is_interrupt
from socsim.inputs.own_code import OwnCodeError, packages_of
from socsim.scenario.data.reporting import sizes_of_subgroups
from socsim.scenario.facts import now, versions
from socsim.scenario.plan import Plan
from socsim.scenario.run_review import warnings_at_start, warnings_so_far
from socsim.scenario.wiring import Crowd, wire
from socsim.store.steps import Batch, Steps
from socsim.store.study_file import EndedRun
from socsim.studies.execution.jobs import Done, Job, failure
from socsim.studies.execution.remote_models import Line, RemoteModels

MOST_UNPACKED_BYTES = 16 << 20


@dataclass(frozen=True)
class Trunk:
    """Steps that another arm has taken."""

    checkpoint: Checkpoint
    batches: list[Batch]
    answer_keys: set[str]


@dataclass
class Branch:
    """Arms that have run alike so far. The first is simulated, and each of the others follows it until it differs."""

    schedules: dict[int, Schedule]
    """By run. Each has watched the metrics of the steps so far."""
    trunk: Trunk | None = None


class Tree:
    """One job."""

    def __init__(self, job: Job, plan: Plan, crowd: Crowd, line: Line) -> None:
        self._job, self._plan, self._crowd, self._line = job, plan, crowd, line
        self._waiting = [self._afresh(job.policies)]
        self._has_begun = False

    def grow(self) -> Done:
        """A failure ends only the arms that were on its branch."""
        done = Done([])
        while self._waiting:
            branch = self._waiting.pop()
            try:
                done.runs += list(self._follow(branch))
            except Exception as error:
                done.runs += [failure(run, explained(error)) for run in branch.schedules]
                if is_mistake(error) and (not self._has_begun or isinstance(error.__context__, UnknownMetricError)):
                    done.mistake = str(error)
        return done

    def _follow(self, branch: Branch) -> Iterator[EndedRun]:
        began, started = time.monotonic(), now()
        plans = {run: replace(self._plan, policy=self._job.policies[run]) for run in branch.schedules}
        plan, voices = next(iter(plans.values())), RemoteModels(self._line)
        with plan.source.locating():
            model = self._begin(plan, voices, branch)
            simulation, steps = model._simulation, Steps(model._simulation, self._job.tracked)
            at_start = {run: warnings_at_start(plans[run], simulation) for run in branch.schedules}
            subgroups, self._has_begun = sizes_of_subgroups(plan, simulation), True
            if (batches := self._take_up(branch.trunk, model, steps, voices)) is None:
                self._waiting.append(self._afresh(branch.schedules))
                return
            shared = simulation.step
            while model.running:
                self._part(branch, model, steps, batches, voices)
                model.step()
                _watch(branch, model)
                steps.note(model._report)
                if steps.waiting_bytes > MOST_UNPACKED_BYTES:
                    batches.append(steps.take())
        batches.append(steps.take())
        facts: dict[str, Any] = {"status": "complete", "error": None, "digest": simulation.digest()}
        facts["steps_done"] = simulation.step
        facts["scenario"] = json.dumps(plan.resolved(), ensure_ascii=False)  # Resuming may change how models are asked.
        facts |= {"tracked": steps.tracked, "versions": json.dumps(versions(plan.scenario.world)), "started": started}
        spent = {"shared_steps": shared, "seconds": time.monotonic() - began}
        for run, schedule in branch.schedules.items():
            own = facts | spent | {"warnings": [*at_start[run], *warnings_so_far(plan, simulation, voices, schedule)]}
            yield EndedRun(run, own, batches, steps.columns, steps.tables, subgroups)
            spent = {"shared_steps": simulation.step, "seconds": 0.0}

    def _afresh(self, runs: Iterable[int]) -> Branch:
        return Branch({run: self._plan.schedule(self._job.policies[run]) for run in runs})

    def _begin(self, plan: Plan, voices: RemoteModels, branch: Branch) -> MesaModel:
        # To share step 0 alone would save nothing, since every arm makes its starting state.
        if branch.trunk is None and (parting := _parting(branch, 0)):
            self._waiting.append(Branch(parting))
        people, networks = self._crowd
        model = MesaModel(wire(plan, voices, (people.select(np.arange(people.size)), networks)))
        branch.schedules[next(iter(branch.schedules))] = model._simulation.schedule
        if branch.trunk is None:
            _watch(branch, model)
        return model

    def _take_up(self, trunk: Trunk | None, model: MesaModel, steps: Steps, voices: RemoteModels) -> list[Batch] | None:
        """Move on to the end of the trunk, and return its rows. None if that does not give the trunk's state."""
        if trunk is None:
            steps.note(model._report)
            return []
        if not model._restore(trunk.checkpoint):
            return None
        voices.recall(copy.deepcopy(trunk.checkpoint.facts["heard"]))
        steps.carry_on(model._simulation.step, trunk.answer_keys)
        return list(trunk.batches)

    def _part(self, branch: Branch, model: MesaModel, steps: Steps, batches: list[Batch], voices: RemoteModels) -> None:
        """Set aside the arms that will differ in the next step, with all that they need to go on from here."""
        if not (parting := _parting(branch, model._simulation.step + 1)):
            return
        if not model._simulation.step or _may_hide_state(model._simulation.world, self._plan):
            self._waiting.append(self._afresh(parting))
            return
        batches.append(steps.take())
        live = capture(model._simulation)
        facts = live.facts | {"heard": copy.deepcopy(voices.heard), "triggers": next(iter(parting.values())).triggers()}
        checkpoint = Checkpoint(facts, {name: array.copy() for name, array in live.arrays.items()})
        self._waiting.append(Branch(parting, Trunk(checkpoint, list(batches), set(steps.stored_keys))))


def _may_hide_state(world: World, plan: Plan) -> bool:
    """A checkpoint lacks what a user's code keeps under names such as `_stock`, and no digest would show that."""
    undeclared = vars(world).keys() - {"_simulation", "_declared", *dir(World)}
    names_app_or_component = ".py:" in repr(plan.source.keys | {"world": None})
    return names_app_or_component or bool(undeclared and packages_of(type(world)))


def _watch(branch: Branch, model: MesaModel) -> None:
    """The simulated arm's metrics are those of the others too, so their triggers fire as they would alone."""
    for schedule in list(branch.schedules.values())[1:]:
        schedule.watch(model._report.step, model._report.metrics)


def _parting(branch: Branch, step: int) -> dict[int, Schedule]:
    """Take from a branch the arms that differ from its first in a step."""
    first, *others = branch.schedules
    if not others:
        return {}
    in_force = branch.schedules[first].in_force(step)
    return {run: branch.schedules.pop(run) for run in others if branch.schedules[run].in_force(step) != in_force}


def explained(error: Exception) -> str:
    """What a failed run's row says. A cap is no one run's failure, and stops the study."""
    if isinstance(error, CapReachedError):
        raise error
    if is_interrupt(error):
        raise KeyboardInterrupt from None
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Use fewer workers, or fewer people."
    return str(error) if isinstance(error, SocsimError) else "".join(traceback.format_exception(error))


def is_mistake(error: Exception) -> bool:
    """Whether it lies in the scenario's keys."""
    return isinstance(error, InputError) and not isinstance(error, OwnCodeError)
