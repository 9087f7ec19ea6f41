"""The keys of a scenario. Each block that belongs to a part of the engine is defined beside that part."""

from typing import Annotated, Any, Self

import pydantic

from socsim.engine.calendar import Calendar
from socsim.engine.decision import Rewording, Words
from socsim.engine.distributions import Names
from socsim.engine.network_kinds import Networks
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.policies import BASELINE, Action, Event
from socsim.engine.population import Population
from socsim.game_master.attachment import GameMasterChoice
from socsim.minds.assignment import MindChoice
from socsim.scenario.models import Llm, ModelChoice

MOST_STEPS = 100_000_000
TRACK_EVERYONE_UP_TO = 10_000_000
TRACKED_IN_LARGER_RUNS = 10_000

OneOrMany = pydantic.BeforeValidator(lambda given: [given] if isinstance(given, dict | str) else given or ())


def _read_trajectories(given: Any) -> bool | int | None:
    if isinstance(given, str):
        given = {"yes": True, "no": False}.get(given.lower(), given)
    if given is None or isinstance(given, bool):
        return given
    if isinstance(given, int | float) and 0 <= given < 1e18 and given == int(given):
        return int(given)
    raise ValueError(f"expected true, false or a number of people, not {given!r}.")


class Record(Settings):
    """The `record` block."""

    by: Annotated[tuple[Annotated[Names, pydantic.Field(min_length=1)], ...], OneOrMany] = ()
    trajectories: Annotated[bool | int | None, pydantic.BeforeValidator(_read_trajectories)] = None

    def tracked(self, agents: int) -> int:
        """How many people's trajectories are kept."""
        if self.trajectories is None:
            return agents if agents <= TRACK_EVERYONE_UP_TO else TRACKED_IN_LARGER_RUNS
        return agents if self.trajectories is True else min(int(self.trajectories), agents)


class Scenario(Settings):
    """A whole scenario. `params` is checked later, against the world's own declaration."""

    name: Label = ""
    description: Words = ""
    world: str
    steps: int = pydantic.Field(10, ge=0, le=MOST_STEPS)
    seed: int = pydantic.Field(1, ge=0, lt=2**63)
    calendar: Calendar | None = None
    population: Population = Population()
    network: Networks | None = None
    params: dict[Label, Any] = {}
    decisions: dict[Label, Rewording] = {}
    minds: Annotated[tuple[MindChoice, ...], OneOrMany] = ()
    game_master: GameMasterChoice = GameMasterChoice()
    llm: Llm = Llm()
    models: dict[Label, ModelChoice] = {}
    timeline: dict[Label, Event] = {}
    policies: dict[Label, Annotated[tuple[Action, ...], OneOrMany]] = {}
    record: Record = Record()

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.policies.get(BASELINE):
            raise MistakeError("the baseline adds nothing. Put this in `timeline`, or rename it.", "policies", BASELINE)
        try:
            if self.calendar:
                self.calendar.date_of(self.steps)
        except (OverflowError, ValueError):
            raise MistakeError("this many steps would take the calendar past the year 9999.", "steps") from None
        return self

    def with_size(self, size: int | None) -> Self:
        """The same scenario for another number of people, if one is given."""
        population = self.population.model_copy(update={"size": size} if size else {})
        return self.model_copy(update={"population": population})

    @property
    def arms(self) -> dict[str, tuple[Action, ...]]:
        """Every policy, the baseline first."""
        return {BASELINE: (), **self.policies}
