"""A scenario as a Mesa model."""

from typing import Any

from socsim.api.display.runs import model_page, model_title
from socsim.api.progress import Progress
from socsim.engine.mesa_model import MesaModel
from socsim.llm import Budget, Recording
from socsim.minds.archetype import RealModels
from socsim.scenario.plan import Options, Plan, make_plan
from socsim.scenario.run_review import warnings_so_far
from socsim.scenario.source import Given
from socsim.scenario.wiring import wire


class Model(MesaModel):
    """A `mesa.Model` at step 0 of a scenario. It keeps no file: for that, use `socsim.run`.

    It takes `policy`, `seed`, `agents`, `steps`, `model`, `mind` and `set`, as `socsim.run` does. A dotted scenario
    key may be given by itself, so that Mesa's `batch_run` can vary it. `rng` is Mesa's name for the seed.
    """

    # `seed` is not named here because Mesa 3.5's batch_run would then overwrite every seed that it was given with None.
    def __init__(self, scenario: Given, *, rng: int | None = None, **options: Any) -> None:
        dotted = {key: options.pop(key) for key in list(options) if "." in key}
        options["set"] = {**(options.get("set") or {}), **dotted}
        if rng is not None and options.setdefault("seed", rng) != rng:
            raise TypeError("Give either `seed` or `rng`, which mean the same.")
        self._start(make_plan(scenario, Options(**options)), Progress(show=False))  # type: ignore[typeddict-item]

    @classmethod
    def _of(cls, plan: Plan, progress: Progress, recording: Recording | None = None) -> "Model":
        model = cls.__new__(cls)
        model._start(plan, progress, recording)
        return model

    def _start(self, plan: Plan, progress: Progress, recording: Recording | None = None) -> None:
        self._plan = plan
        self._voices = RealModels(Budget(plan.scenario.llm.caps()), progress, recording)
        with plan.source.locating():
            super().__init__(wire(plan, self._voices))

    def step(self) -> None:
        """Advance by one step."""
        with self._plan.source.locating():
            super().step()

    @property
    def world(self) -> Any:
        """The world, whose columns are arrays with one value for each person."""
        return self._simulation.world

    @property
    def digest(self) -> str:
        """A hash of the present state and of all metrics so far."""
        return self._simulation.digest()

    @property
    def warnings(self) -> list[str]:
        """Reasons, found so far, to doubt the model's part in the result."""
        return warnings_so_far(self._plan, self._simulation, self._voices)

    def __repr__(self) -> str:
        return f"<{model_title(self)}, at step {self._simulation.step}>"

    def _repr_html_(self) -> str:
        return model_page(self).html()
