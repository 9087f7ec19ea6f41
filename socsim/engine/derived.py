"""Columns that are made from others: bands of a number, and the results of SQL."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Self

import numpy as np
import pydantic

from socsim.engine.distributions import Names
from socsim.engine.expressions import Expression
from socsim.engine.labelled import MISSING, Labelled, Values, text_of
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import People
from socsim.engine.wording import in_levels
from socsim.errors import InputError, Place


class Bins(Settings):
    """Each edge is the lowest value of the band above it."""

    of: Label
    edges: tuple[float, ...] = pydantic.Field(min_length=1, max_length=250)
    labels: Names = ()

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if any(low >= high for low, high in pairwise(self.edges)):
            raise MistakeError("the edges must rise, as in [30, 45, 65].", "edges")
        if self.labels and not len(self.labels) == len(set(self.labels)) == len(self.edges) + 1:
            problem = f"{len(self.edges)} edges make {len(self.edges) + 1} bands, counting the one below the first."
            raise MistakeError(f"{problem} Give each a label of its own.", "labels")
        return self

    def values(self, people: People, place: Place) -> Labelled:
        """Each person's band."""
        numbers = people.require(self.of, (*place, "of"))
        if isinstance(numbers, Labelled):
            texts = [label for label in numbers.labels if label != MISSING and not _is_number(label)]
            example = f", such as '{texts[0]}'" if texts else ""
            advice = "Recode it as numbers, or declare its words in population.missing."
            raise InputError(f"'{self.of}' holds text{example}, so it has no bands. {advice}", (*place, "of"))
        are_whole = not (np.modf(numbers)[0] ** 2 > 0).any() and not any(edge % 1 for edge in self.edges)
        labels = self.labels or self._usual_labels(are_whole)
        return in_levels(numbers, dict(zip((-np.inf, *self.edges), labels, strict=True)))

    def _usual_labels(self, are_whole: bool) -> list[str]:
        between = [_band(low, high, are_whole) for low, high in pairwise(self.edges)]
        return [f"under {text_of(self.edges[0])}", *between, f"{text_of(self.edges[-1])}+"]


def _band(low: float, high: float, are_whole: bool) -> str:
    if not are_whole:
        return f"{text_of(low)} to under {text_of(high)}"
    return text_of(low) if high == low + 1 else f"{text_of(low)}{' to ' if low < 0 else '-'}{text_of(high - 1)}"


def _is_number(label: str) -> bool:
    return label.lstrip("-").replace(".", "", 1).isdecimal()


class Derived:
    """Makes each column after those that it needs, so a scenario may list them in any order."""

    def __init__(self, bins: Mapping[str, Bins], derive: Mapping[str, str]) -> None:
        self._recipes: dict[str, Bins | Expression] = dict(bins)
        for name, text in derive.items():
            if name in bins:
                raise InputError(f"'{name}' is in `bins` too. Rename one of them.", ("population", "derive", name))
            self._recipes[name] = Expression(text, ("population", "derive", name))

    @property
    def names(self) -> list[str]:
        """The columns that can be made."""
        return list(self._recipes)

    def inputs(self, name: str) -> list[str]:
        """The columns that one is made from."""
        recipe = self._recipes[name]
        return [recipe.of] if isinstance(recipe, Bins) else recipe.columns

    def require_new(self, taken: Iterable[str]) -> None:
        """A column is never replaced, so that its name means one thing throughout a scenario."""
        taken = {name.lower() for name in taken}
        for name in self._recipes:
            if name.lower() in taken:
                problem = f"the name '{name}' is already taken by another column."
                raise InputError(f"{problem} Choose another, such as {name}_group.", self._place(name))

    def add(self, people: People, names: Iterable[str], waiting: tuple[str, ...] = ()) -> None:
        """Give people those of the columns that can be made and that they lack."""
        for name in names:
            if name in waiting:
                raise InputError(f"'{name}' is made from itself. Make it from other columns.", self._place(name))
            if name in self._recipes and name not in people.columns:
                self.add(people, self.inputs(name), (*waiting, name))
                people.add(name, self._values(name, people), self._place(name))

    def _values(self, name: str, people: People) -> Values:
        recipe = self._recipes[name]
        return recipe.values(people, self._place(name)) if isinstance(recipe, Bins) else recipe.values(people)

    def _place(self, name: str) -> Place:
        return ("population", "bins" if isinstance(self._recipes[name], Bins) else "derive", name)
