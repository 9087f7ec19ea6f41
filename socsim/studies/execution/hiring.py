"""Chooses the workers of a study."""

from collections.abc import Callable
from dataclasses import dataclass

from socsim.engine.blocks import THREADS
from socsim.engine.memory import available_bytes
from socsim.errors import InputError
from socsim.scenario.plan import Plan
from socsim.scenario.sizing import bytes_per_person
from socsim.studies.execution.cluster import Cluster
from socsim.studies.execution.model_desk import ModelDesk
from socsim.studies.execution.processes import LocalProcesses
from socsim.studies.execution.workers import ThisProcess, Workers

MOST_WORKERS = 256
BYTES_PER_PROCESS = 500e6
ROOM_FOR_BRANCHES = 1.5
"""A worker also holds the crowd as it was made, and the states at which policies part."""
PEOPLE_WORTH_A_STEP = 20_000
"""However few the people, a step takes about as long as this many more would."""
QUICK_WORK = 3e8
"""People times steps that one process gets through in the few seconds that others take to start."""


@dataclass(frozen=True)
class Staffing:
    """--workers and --scheduler."""

    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.scheduler is not None:
            raise InputError("give either --workers or --scheduler. A cluster has as many workers as you start on it.")
        if self.workers is not None and (type(self.workers) is not int or not 1 <= self.workers <= MOST_WORKERS):
            raise InputError(f"--workers: expected a whole number from 1 to {MOST_WORKERS}, not {self.workers!r}.")

    def hire(self, plan: Plan, jobs: int, runs: int, desk: ModelDesk, note: Callable[[str], None]) -> Workers:
        """For a study that expects so many jobs and runs, of about the plan's size."""
        if self.scheduler is not None:
            return Cluster(self.scheduler, desk, note)
        count = min(self.workers or _usual_count(plan, runs), jobs)
        return ThisProcess(desk) if count <= 1 else LocalProcesses(count, desk, note)


def _usual_count(plan: Plan, runs: int) -> int:
    """One for each core, as far as memory goes."""
    size, steps = plan.scenario.population.size, plan.scenario.steps
    if not plan.makeups and runs * (steps + 1) * (size + PEOPLE_WORTH_A_STEP) < QUICK_WORK:
        return 1
    each = BYTES_PER_PROCESS + ROOM_FOR_BRANCHES * size * bytes_per_person(plan)
    return min(THREADS, int(available_bytes() / each))
