"""An event as the engine applies it: what it sets, for whom, and in which steps."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from socsim.engine.draws import Draw
from socsim.engine.expressions import Expression
from socsim.engine.hashing import stream_key
from socsim.engine.people import People
from socsim.engine.triggers import Trigger
from socsim.errors import Place


@dataclass(frozen=True)
class Share:
    """In a lottery each person holds one number for the whole run, and those beneath `size` are drawn."""

    size: float
    lottery: str
    seed: int

    def mask(self, people: People) -> np.ndarray:
        """Who is drawn."""
        return Draw(stream_key(self.seed, "lottery of a share", self.lottery), people.size).chance(self.size)


@dataclass(frozen=True)
class Course:
    """A series by step. Each figure holds until the next."""

    starts: Sequence[int]
    values: Sequence[float]
    labels: Sequence[str]
    """What a message calls each figure."""
    stop: int | None
    """The first step that the series does not cover, unless its last figure is meant to hold on."""

    def position_at(self, step: int) -> int:
        """Of the figure that holds, or -1 before the first."""
        return bisect_right(self.starts, step) - 1

    def moved(self, steps: int) -> Self:
        """The same figures, so many steps later."""
        return replace(
            self, starts=[each + steps for each in self.starts], stop=None if self.stop is None else self.stop + steps
        )

    def hardest(self, first: int, last: int) -> list[int]:
        """Among some steps, those of the lowest figure, the highest and the first fraction. If these fit, all do."""
        held = range(max(self.position_at(first), 0), self.position_at(last) + 1)
        if not held or last < first:
            return []
        fractions = [position for position in held if not self.values[position].is_integer()]
        extremes = min(held, key=self.values.__getitem__), max(held, key=self.values.__getitem__)
        return sorted({max(self.starts[position], first) for position in (*extremes, *fractions[:1])})


@dataclass(frozen=True)
class Change:
    """Values that hold from step `start` up to, but not including, `stop`. With a trigger, in some of those steps."""

    name: str
    start: int
    stop: int | None
    where: Expression | None
    values: Mapping[str, Any]
    place: Place
    share: Share | None = None
    trigger: Trigger | None = None
    courses: Mapping[str, Course] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The parameters and columns that it sets."""
        return list({**self.values, **self.courses})

    @property
    def is_for_everyone(self) -> bool:
        """Whether it has neither `where` nor `share`."""
        return self.where is None and self.share is None

    @property
    def is_of_policy(self) -> bool:
        """A moved event is still the timeline's."""
        return self.place[0] == "policies"

    def holds_at(self, step: int) -> bool:
        """Whether the step lies between `start` and `stop`."""
        return self.start <= step and (self.stop is None or step < self.stop)

    def reaches(self, people: People) -> np.ndarray:
        """Whom it applies to, as they are now."""
        masks = [each.mask(people) for each in (self.where, self.share) if each is not None]
        return masks[0] & masks[-1] if masks else np.ones(people.size, bool)

    def in_step(self, step: int) -> Self:
        """With each series' figure for the step among its values."""
        positions = {name: course.position_at(step) for name, course in self.courses.items()}
        figures = {name: self.courses[name].values[at] for name, at in positions.items() if at >= 0}
        return replace(self, values={**self.values, **figures}) if figures else self

    def place_of(self, name: str) -> Place:
        """Where the scenario gives one of its names."""
        return (*self.place, "follow" if name in self.courses else "set", name)

    def described(self) -> dict[str, Any]:
        """For the `events` table. Keys that it does not use are left out."""
        described: dict[str, Any] = {"name": self.name, "where": self.where and self.where.text, "set": self.values}
        if self.share:
            described |= {"share": self.share.size, "lottery": self.share.lottery}
        if self.trigger:
            conditions = {"when": self.trigger.when, "stop_when": self.trigger.stop_when}
            described |= {key: condition.text for key, condition in conditions.items() if condition}
        return described | ({"follow": list(self.courses)} if self.courses else {})
