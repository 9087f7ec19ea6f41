"""An observed series as points that a run can be measured against, each over exactly the steps that it covers."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from socsim.engine.calendar import Calendar, step_at
from socsim.errors import InputError, Place
from socsim.scenario.calibration import Calibration, Observed
from socsim.scenario.plan import Plan
from socsim.scenario.series import read_series

OBSERVED = ("calibration", "observed")
FEWEST_FITTED_POINTS = 2
HELD_OUT_BY_DEFAULT = 0.25
WHOLE_ENOUGH = 0.88
"""February has this share of a month's usual days, and a week that lacks one does not."""

Rows = list[tuple[int, int, float]]
"""Each has its first step, the first after it, and its figure."""


class Point(NamedTuple):
    """One figure, and the steps that it covers."""

    steps: list[int]
    value: float


class Target:
    """Fitted points come first, and no point has steps on both sides of the hold-out."""

    def __init__(self, name: str, series: Observed, points: Sequence[Point], hold_out: int, kind: Mapping[str, Any]):
        self.name, self.series, self.is_count, self._sums = name, series, kind["count"], kind["take"] == "sum"
        self._covered = [np.array(point.steps) for point in points]
        self.steps = np.array([steps[0] for steps in self._covered], np.int64)
        self.observed = np.array([point.value for point in points])
        self.held_out = self.steps >= hold_out
        self.fitted = int((~self.held_out).sum())

    def simulated(self, values: np.ndarray) -> np.ndarray:
        """The points that a run reaches. Undefined steps are passed over, and a point with no other is NaN."""
        reached = [values[steps] for steps in self._covered if steps[-1] < len(values)]
        defined = [own[~np.isnan(own)] for own in reached]
        return np.array([(own.sum() if self._sums else own.mean()) if len(own) else np.nan for own in defined])

    def misses(self, simulated: np.ndarray) -> np.ndarray:
        """At the fitted points. Their squares add up to the share of variance left unexplained, whatever the units."""
        observed, simulated = (self._transformed(each[: self.fitted]) for each in (self.observed, simulated))
        spread = observed.var() if np.ptp(observed) else observed[0] ** 2 or 1.0
        return (simulated - observed) / math.sqrt(spread * self.fitted)

    def persistence(self) -> np.ndarray:
        """The last fitted figure, carried on. A sum is carried as a rate, since periods differ in length."""
        lengths = np.array([len(steps) if self._sums else 1 for steps in self._covered])
        last = self.fitted - 1
        return np.where(self.held_out, self.observed[last] * (lengths / lengths[last]), np.nan)

    def _transformed(self, values: np.ndarray) -> np.ndarray:
        return np.sign(values) * np.sqrt(np.abs(values)) if self.series.transform else values


def misses_of(targets: Sequence[Target], simulated: Sequence[np.ndarray]) -> np.ndarray:
    """Of all series together, scaled so that their squares add up to the weighted mean of the series' losses."""
    total, pairs = sum(each.series.weight for each in targets), zip(targets, simulated, strict=True)
    parts = [each.misses(own) * math.sqrt(each.series.weight / total) for each, own in pairs if each.series.weight]
    return np.concatenate(parts)


def loss_of(misses: np.ndarray) -> float:
    """It is infinite where a fitted point is undefined."""
    return loss if math.isfinite(loss := float(np.sum(misses**2))) else math.inf


def targets_of(plan: Plan, block: Calibration, hold_out: int, kinds: Mapping[str, Mapping[str, Any]]) -> list[Target]:
    """`kinds` says of each series whether it is a `count`, and what to `take` of a period."""
    targets = []
    for name, series in block.observed.items():
        place = (*OBSERVED, name)
        rows = [row for row in observed_rows(plan, name, series) if row[1] <= hold_out or row[0] >= hold_out]
        take = kinds[name]["take"]
        points = _points(_one_a_step(rows, take), _edges(plan, series, hold_out, place), take)
        targets.append(target := Target(name, series, points, hold_out, kinds[name]))
        if target.fitted < FEWEST_FITTED_POINTS:
            problem = f"this series has {target.fitted} whole periods before the hold-out, at step {hold_out}."
            raise InputError(f"{problem} Fitting needs {FEWEST_FITTED_POINTS}. Give a later `hold_out`.", place)
    if not any(target.held_out.any() for target in targets):
        problem = f"no whole period is observed from step {hold_out} to the run's end, at step {plan.scenario.steps}."
        raise InputError(f"{problem} Give an earlier `hold_out`, or more `steps`.", ("calibration", "hold_out"))
    return targets


def observed_rows(plan: Plan, name: str, series: Observed) -> Rows:
    """The start, stop and value of those that lie wholly inside the run. The starting state alone is not fitted."""
    place, steps = (*OBSERVED, name), plan.scenario.steps
    rows = read_series(series, plan.files, plan.scenario.calendar, place)
    inside = rows.filter(pl.col("start") >= 0, pl.col("stop").is_between(2, steps + 1))
    if inside.is_empty():
        problem = f"no period of this series lies wholly inside the run, which has the steps 0 to {steps}."
        raise InputError(f"{problem} Check `calendar` and `steps`.", place)
    return inside.select("start", "stop", "value").rows()


def hold_out_of(plan: Plan, block: Calibration) -> int:
    """The first step that is not fitted. By default a row of the coarsest series starts there."""
    if block.hold_out is not None:
        return step_at(block.hold_out, plan.scenario.calendar, ("calibration", "hold_out"))
    series = [observed_rows(plan, name, own) for name, own in block.observed.items()]
    first, last = min(rows[0][0] for rows in series), max(rows[-1][1] for rows in series)
    wanted = last - HELD_OUT_BY_DEFAULT * (last - first)
    coarsest = max(series, key=lambda rows: rows[0][1] - rows[0][0])
    return min((start for start, _, _ in coarsest), key=lambda start: abs(start - wanted))


def _edges(plan: Plan, series: Observed, hold_out: int, place: Place) -> np.ndarray | None:
    """The steps at which the periods of `every` begin. They are counted from the hold-out, so none lies across it."""
    calendar, every, end = plan.scenario.calendar, series.every, plan.scenario.steps + 1
    if every is None:
        return None
    if isinstance(every, int):
        return np.arange(hold_out % every - every, end + every + 1, every)
    if calendar is None:
        raise InputError(f"a {every} needs a calendar. Add one, or give a number of steps.", (*place, "every"))
    periods = Calendar(start=calendar.date_of(min(hold_out, end)), step=every)
    numbers = range(periods.step_of(calendar.start), periods.step_of(calendar.date_of(end)) + 2)
    return np.unique([calendar.step_of(periods.date_of(number)) for number in numbers])


def _one_a_step(rows: Rows, take: str) -> Rows:
    """Figures for periods shorter than a step are combined. A sum that lacks some of its parts is left out."""
    by_span = itertools.groupby(rows, lambda row: (row[0], row[1]))
    groups = [(span, [row[2] for row in group]) for span, group in by_span]
    if take == "mean" or not groups:
        return [(*span, float(np.mean(values))) for span, values in groups]
    usual = np.median([len(values) for _, values in groups])
    return [(*span, float(np.sum(values))) for span, values in groups if len(values) >= WHOLE_ENOUGH * usual]


def _points(rows: Rows, edges: np.ndarray | None, take: str) -> list[Point]:
    """A period that the data or the run cuts short at either end is left out. Gaps inside it are skipped in both."""
    if edges is None or not rows:
        return [Point(list(range(start, stop)), value) for start, stop, value in rows]
    first, last, points = rows[0][0], rows[-1][1], []
    for period, group in itertools.groupby(rows, lambda row: np.searchsorted(edges, row[0], "right")):
        starts, stops, values = zip(*group, strict=True)
        if max(edges[period - 1], 1) >= first and edges[period - 1] >= 0 and edges[period] <= last:
            lengths = np.subtract(stops, starts)
            value = np.sum(values) if take == "sum" else np.average(values, weights=lengths)
            points.append(Point([step for span in map(range, starts, stops) for step in span], float(value)))
    return points
