"""Estimates a run's memory, so that one that cannot fit is refused at once."""

from socsim.engine.labelled import raw
from socsim.engine.memory import available_bytes, require_memory
from socsim.engine.network_groups import BYTES_PER_EDGE
from socsim.engine.numeric import Numeric
from socsim.engine.population import MOST_PEOPLE
from socsim.engine.state import Column
from socsim.errors import InputError
from socsim.scenario.plan import Plan

WORKING_BYTES = 40
"""For each person, the arrays that live only within a step or while people are made."""
USUAL_DEGREE = 4
WEIGHTED = 3
"""An edge with a weight takes the room of this many without."""
PLACE = ("population", "size")


def bytes_per_person(plan: Plan) -> float:
    """Roughly, and on the high side."""
    scenario, population = plan.scenario, plan.scenario.population
    columns = [each for each in plan.world.declarations(plan.params).values() if isinstance(each, Column)]
    tracked = scenario.record.tracked(population.size) / population.size
    state = sum(column.dtype.itemsize * (1 + tracked * column.recorded) for column in columns)
    attributes = sum(8 if isinstance(each, Numeric) else 1 for each in population.attributes.values())
    attributes += len(population.bins) + 4 * len(population.derive) + 8 * bool(population.households)
    if plan.data.sample:
        attributes += 8 + sum(raw(column).itemsize for column in plan.data.sample.rows.columns.values())
    return WORKING_BYTES + state + attributes + _bytes_of_networks(plan)


def _bytes_of_networks(plan: Plan) -> float:
    network, size = plan.scenario.network, plan.scenario.population.size
    layers = [layer for layer in network.named_layers().values() if layer.origin is None] if network else []
    # The size of groups is not known yet, and is checked when they are made.
    degrees = [min(layer.degree or USUAL_DEGREE, size) * (0.5 if layer.among else 1) for layer in layers]
    for edges in (joined.graph.edges for joined in plan.data.joined.values()):
        degrees.append(2 * edges.height / size * (WEIGHTED if "weight" in edges.columns else 1))
    return 8 * len(degrees) + 4 * sum(degrees) + (BYTES_PER_EDGE - 8) / 2 * max(degrees, default=0)


def require_room(plan: Plan) -> None:
    """Stop, and name a size that would fit."""
    size, each = plan.scenario.population.size, bytes_per_person(plan)
    fits = min(int(0.9 * available_bytes() / each), MOST_PEOPLE)
    advice = f"About {int(float(f'{fits:.2g}')):,} would fit: lower population.size, or pass --agents."
    require_memory(min(size, 10**30) * each, f"{size:,} people", advice, PLACE)
    if size > MOST_PEOPLE:
        raise InputError(f"a run holds at most {MOST_PEOPLE:,} people. Lower population.size.", PLACE)
