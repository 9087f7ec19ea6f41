"""What every worker does with a job, wherever it runs."""

from dataclasses import replace
from typing import Any

from socsim.engine.policies import BASELINE
from socsim.scenario.plan import Plan, plan_from
from socsim.scenario.wiring import Crowd, make_crowd
from socsim.studies.execution.branching import Tree, explained, is_mistake
from socsim.studies.execution.jobs import Done, Job, Materials, ShippedFiles
from socsim.studies.execution.remote_models import Line


class Bench:
    """Keeps the last job's plan and people, since the next often differs only in a seed or a parameter."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._files: tuple[str, ShippedFiles] | None = None
        self._plan: tuple[Any, Plan] | None = None
        self._crowd: tuple[Any, Crowd] | None = None

    def work(self, job: Job, materials: Materials) -> Done:
        """Make the job's runs."""
        try:
            plan = self._plan_of(job, materials)
            with plan.source.locating():
                tree = Tree(job, plan, self._crowd_of(job, plan), self._line)
        except Exception as error:
            return replace(job.failed(explained(error)), mistake=str(error) if is_mistake(error) else None)
        return tree.grow()

    def _plan_of(self, job: Job, materials: Materials) -> Plan:
        if self._files is None or self._files[0] != materials.name:
            self._files = materials.name, ShippedFiles(materials)
        # Text tells apart what equality would not: the order of keys, and 1 from true.
        mark = materials.name, repr(job.source.keys)
        if self._plan is None or self._plan[0] != mark:
            self._plan = mark, plan_from(job.source, self._files[1], BASELINE, asks_models=False)
        plan = self._plan[1]
        return replace(plan, scenario=plan.scenario.model_copy(update={"seed": job.seed}))

    def _crowd_of(self, job: Job, plan: Plan) -> Crowd:
        mark = job.materials, job.seed, repr([job.source.keys[key] for key in ("population", "network")])
        if self._crowd is None or self._crowd[0] != mark:
            self._crowd = None  # Two crowds may not fit at once.
            self._crowd = mark, make_crowd(plan)
        return self._crowd[1]
