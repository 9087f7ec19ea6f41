"""Runs candidate values through the laboratory, and measures the runs against the observed series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socsim.store.reader import query
from socsim.studies.calibrating.designing import block_of
from socsim.studies.calibrating.factors import problem_with
from socsim.studies.calibrating.space import Space
from socsim.studies.calibrating.targets import Target, loss_of, misses_of, targets_of
from socsim.studies.laboratory import Laboratory
from socsim.studies.trials import Trial

Values = Mapping[str, float]
Simulated = list[np.ndarray]
"""For each series, its points."""


@dataclass(frozen=True)
class Candidate:
    """Values that were tried. The loss is infinite where they were not allowed, or a run failed."""

    values: Values
    position: np.ndarray
    misses: np.ndarray
    loss: float


class Tryouts:
    """Remembers every candidate, so that none is run twice."""

    def __init__(self, laboratory: Laboratory, extra_runs: int) -> None:
        plan, design = laboratory.plan, laboratory.design
        self._laboratory, self._design, self.block = laboratory, design, block_of(plan)
        self.space = Space(design["factors"])
        self.targets = targets_of(plan, self.block, design["hold_out"], design["series"])
        self.refusals: list[str] = []
        self._expected = self.block.runs + extra_runs
        self._tried: dict[tuple[float, ...], Candidate] = {}

    @property
    def candidates(self) -> list[Candidate]:
        """In the order in which they were tried."""
        return list(self._tried.values())

    def seeds(self, group: int) -> range:
        """All candidates share the seeds of group 0. Those of later groups are fresh."""
        first = self._laboratory.plan.scenario.seed + group * self.block.seeds
        return range(first, first + self.block.seeds)

    def judge(self, positions: Sequence[np.ndarray]) -> list[Candidate]:
        """Try some points of the unit cube."""
        asked = [self.space.values_at(position) for position in positions]
        new = [own for mark, own in {tuple(own.values()): own for own in asked}.items() if mark not in self._tried]
        arms = {}
        for number, values in enumerate(new, len(self._tried) + 1):
            if problem := problem_with(self._laboratory.plan, values):
                self.refusals.append(problem)
            else:
                arms[f"search {number}"] = values, self.seeds(0)
        all_misses = dict(zip(arms, self.misses(arms), strict=True))
        for number, values in enumerate(new, len(self._tried) + 1):
            misses, position = all_misses.get(f"search {number}", np.array([np.nan])), self.space.position_of(values)
            self._tried[tuple(values.values())] = Candidate(values, position, misses, loss_of(misses))
        return [self._tried[tuple(values.values())] for values in asked]

    def misses(self, arms: Mapping[str, tuple[Values, Sequence[int]]]) -> list[np.ndarray]:
        """These runs stop before the hold-out, so nothing after it can bear on the fit."""
        runs = self.simulate(arms, self._design["agents"], self._design["hold_out"] - 1)
        return [misses_of(self.targets, own) for own in runs]

    def simulate(self, arms: Mapping[str, tuple[Values, Sequence[int]]], agents: int, steps: int) -> list[Simulated]:
        """For each arm, the mean of its seeds' series, with counts scaled to the people whom the data describe."""
        if not arms:
            return []
        common = self._lean(agents, steps)
        trials = [Trial(arm, seed, varied={**own, **common}) for arm, (own, seeds) in arms.items() for seed in seeds]
        run_ids = self._laboratory.run(trials, expected=self._expected)
        courses = [self._courses(target, run_ids, agents, steps) for target in self.targets]
        rows = [[row for row, trial in enumerate(trials) if trial.arm == arm] for arm in arms]
        pairs = list(zip(self.targets, courses, strict=True))
        return [
            [np.mean([target.simulated(own[row]) for row in each], axis=0) for target, own in pairs] for each in rows
        ]

    def _courses(self, target: Target, run_ids: list[int], agents: int, steps: int) -> np.ndarray:
        """A row for each run, and a column for each step."""
        sql = "SELECT run_id, step, value FROM metrics WHERE run_id BETWEEN ? AND ? AND metric = ? AND stratum = ?"
        wanted = [min(run_ids), max(run_ids), target.series.metric, target.series.stratum]
        found = query(self._laboratory.path, sql, wanted)
        found = found.filter(found["run_id"].is_in(run_ids), found["step"].is_between(0, steps))
        rows = found["run_id"].replace_strict(run_ids, range(len(run_ids))).to_numpy()
        courses = np.full((len(run_ids), steps + 1), np.nan)
        courses[rows, found["step"].to_numpy()] = found["value"].to_numpy()
        return courses * (self._design["people"] / agents if target.is_count else 1)

    def _lean(self, agents: int, steps: int) -> dict[str, Any]:
        """The keys that make a run no larger than it need be, where the scenario does not have them already."""
        scenario = self._laboratory.plan.scenario
        strata = [target.series.stratum for target in self.targets]
        by = [list(names) for names in scenario.record.by if any(own.startswith(f"{names[0]}=") for own in strata)]
        changes = [
            ("agents", agents, agents != scenario.population.size),
            ("steps", steps, steps != scenario.steps),
            ("record.by", by, len(by) != len(scenario.record.by)),
            ("record.trajectories", 0, bool(scenario.record.trajectories)),
        ]
        return {key: value for key, value, differs in changes if differs}
