"""A simulation's state between two steps, as plain arrays and numbers. It follows from what the world declares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from socsim.engine.labelled import raw
from socsim.engine.simulation import Simulation

Arrays = dict[tuple[str, str], np.ndarray]
"""By table and field. People's columns have the table ""."""


@dataclass(frozen=True)
class Checkpoint:
    """All that has changed since the start. Attributes, networks and minds are made again from the seed."""

    facts: dict[str, Any]
    arrays: Arrays


def changing_arrays(simulation: Simulation) -> Arrays:
    """The live arrays, not copies."""
    columns = {("", name): raw(simulation.people[name]) for name in sorted(simulation.changing)}
    return columns | {
        (name, field): table[field] for name, table in simulation.tables.items() for field in table.fields
    }


def capture(simulation: Simulation) -> Checkpoint:
    """The present state, to be written before the next step."""
    scalars = {name: value for name, value in simulation.declared.items() if isinstance(value, int | float)}
    facts = {"step": simulation.step, "metrics": simulation.metrics_so_far.hex(), "digest": simulation.digest()}
    return Checkpoint(
        facts | {"scalars": scalars, "triggers": simulation.schedule.triggers()}, changing_arrays(simulation)
    )


def restore(simulation: Simulation, checkpoint: Checkpoint) -> bool:
    """Move a simulation that has just begun on to the checkpoint. False if that fails to give the saved state."""
    live = changing_arrays(simulation)
    if {key for key in live if key[0]} != {key for key in checkpoint.arrays if key[0]}:
        return False
    for (table, name), saved in checkpoint.arrays.items():
        # Under another policy, other columns may be fixed. The digest shows whether they agree.
        if not table and (table, name) in live and saved.shape == live[table, name].shape:
            live[table, name][:] = saved
    for name, rows in simulation.tables.items():
        rows.restore({field: checkpoint.arrays[name, field] for field in rows.fields})
    simulation.declared.update(checkpoint.facts["scalars"])
    simulation.schedule.recall(checkpoint.facts.get("triggers", {}))
    simulation.step, simulation.metrics_so_far = checkpoint.facts["step"], bytes.fromhex(checkpoint.facts["metrics"])
    return simulation.digest() == checkpoint.facts["digest"]
