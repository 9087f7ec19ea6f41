"""The only module that touches Mesa, whose next major version changes much."""

import math
import warnings
from functools import partial
from typing import Any

from socsim.engine.checkpoint import Checkpoint, restore
from socsim.engine.labelled import Labelled
from socsim.engine.simulation import Simulation, StepReport

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "IProgress not found")  # In a notebook, of a progress bar that is never shown.
    import mesa


class Individual(mesa.Agent):
    """A generative person, as Mesa sees them. Each of the people's columns is an attribute, to be read."""

    def __init__(self, model: "MesaModel", agent_id: int, name: str) -> None:
        super().__init__(model)
        self.agent_id, self.name = agent_id, name

    @property
    def memories(self) -> list[str]:
        """All that this person has been told, oldest first."""
        return self.model._simulation.world.memories(self.agent_id)

    def __getattr__(self, name: str) -> Any:
        column = None if name.startswith("_") or name == "model" else self.model._simulation.people.columns.get(name)
        if column is None:
            raise AttributeError(f"People have no column '{name}'.")
        return (
            column.labels[column.codes[self.agent_id]] if isinstance(column, Labelled) else column[self.agent_id].item()
        )


class MesaModel(mesa.Model):
    """Lets Mesa's scheduler, `DataCollector` and `batch_run` drive a simulation."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(rng=simulation.seed)
        self._simulation = simulation
        self.datacollector = self._collector = mesa.DataCollector()
        self._collected = 0
        self._take(simulation.begin())
        individuals = simulation.minds.individuals
        for agent_id, name in zip(individuals.tolist(), simulation.world.names(individuals), strict=True):
            Individual(self, agent_id, name)

    def step(self) -> None:
        """Advance by one step. `running` turns false at the scenario's last, though stepping on is allowed."""
        self._take(self._simulation.advance())

    def _restore(self, checkpoint: Checkpoint) -> bool:
        restored = restore(self._simulation, checkpoint)
        self.steps = self._simulation.step
        self.running = self.steps < self._simulation.setup.steps
        return restored

    def _take(self, report: StepReport) -> None:
        self._report = report
        self.metrics = {
            name: None if math.isnan(values[0]) else float(values[0]) for name, (_, values) in report.metrics.items()
        }
        self.running = report.step < self._simulation.setup.steps
        for name in self.metrics:
            if name not in self._collector.model_reporters:  # A world may first measure something in any step.
                self._collector.model_reporters[name] = partial(_metric, name)
                self._collector.model_vars[name] = [None] * self._collected
        self._collector.collect(self)
        self._collected += 1


def _metric(name: str, model: MesaModel) -> float | None:
    return model.metrics.get(name)
