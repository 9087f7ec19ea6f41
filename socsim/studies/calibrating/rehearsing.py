"""Steps the scenario with no model, to learn whether the observed metrics exist and which of them are counts."""

import dataclasses
import re
from typing import Any

from socsim.engine.measures import Gini, Mean, Measure, Sum, Tally
from socsim.engine.own_metrics import CALL, IN_QUOTES
from socsim.engine.simulation import Simulation
from socsim.engine.world import World
from socsim.errors import InputError, suggest
from socsim.scenario.calibration import Calibration
from socsim.scenario.casting import Models
from socsim.scenario.plan import Plan
from socsim.scenario.wiring import wire

MOST_STEPS = 1_000

Counts = dict[str, bool | None]
"""Whether each grows with the number of people. None is for not known."""


def rehearse(plan: Plan, block: Calibration, agents: int, stand_ins: Models) -> tuple[Simulation, Counts]:
    """The simulation, once it has measured all that is observed, and which of the series are counts."""
    counts = {name: _counts_in_sql(text) for name, text in plan.scenario.record.metrics.items()}
    small = dataclasses.replace(plan, scenario=plan.scenario.with_size(agents), world=_noting(plan.world, counts))
    simulation = wire(small, stand_ins)
    strata = {name: metric.strata for name, metric in simulation.begin().metrics.items()}
    wanted = {series.metric for series in block.observed.values()}
    while wanted - strata.keys() and simulation.step < min(plan.scenario.steps, MOST_STEPS):
        strata |= {name: metric.strata for name, metric in simulation.advance().metrics.items()}
    for name, series in block.observed.items():
        place = ("calibration", "observed", name)
        if series.metric not in strata:
            problem = f"there is no metric '{series.metric}'. {suggest(series.metric, strata)}"
            raise InputError(problem, (*place, "metric"))
        if series.stratum not in (own := strata[series.metric]):
            problem = f"'{series.metric}' has no subgroup '{series.stratum}'. {suggest(series.stratum, own)}"
            raise InputError(f"{problem} Subgroups are made by `record.by`.", (*place, "stratum"))
    return simulation, {
        name: counts.get(series.metric) if series.count is None else series.count
        for name, series in block.observed.items()
    }


def _noting(world: type[World], counts: Counts) -> type[World]:
    """The same world, which also notes what kind of measure each metric is."""

    def measure(self: World, /, *tallies: Measure, **metrics: Any) -> None:
        for name, each in [*(("", tally) for tally in tallies), *metrics.items()]:
            if isinstance(each, Tally):
                made = self._simulation.metrics
                before = set(made)
                world.measure(self, dataclasses.replace(each, shares=None))
                counts.update(dict.fromkeys(made.keys() - before, True))
                before = set(made)
                world.measure(self, each)
                counts.update(dict.fromkeys(made.keys() - before, False))
            elif isinstance(each, Sum | Mean | Gini):
                counts[name] = isinstance(each, Sum)
        world.measure(self, *tallies, **metrics)

    return type(world.__name__, (world,), {"measure": measure})


def _counts_in_sql(text: str) -> bool | None:
    """A lone sum or count grows with the crowd, and averages do not. Of arithmetic on sums nothing is known."""
    plain = IN_QUOTES.sub("", text).lower()
    if not {"sum", "count"} & set(CALL.findall(plain)):
        return False
    outline, removed = plain, 1
    while removed:
        outline, removed = re.subn(r"\([^()]*\)", " ", outline)
    is_lone_total = outline.split() in (["sum"], ["count"], ["sum", "filter"], ["count", "filter"])
    return True if is_lone_total and "distinct" not in plain else None
