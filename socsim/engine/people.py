"""The crowd, held as named columns."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from socsim.engine.labelled import UNCERTAIN_TRUTH, Labelled, Values, as_categories, values_of
from socsim.errors import InputError, Place, suggest

MOST_CATEGORIES = 1_000
RESERVED_NAMES = ("agent_id", "step", "run_id")


class People:
    """Everyone's attributes and state. A person's id is their position in every column."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.columns: dict[str, Values] = {}
        self.stated_values: dict[str, np.ndarray] = {}
        """For attributes whose labels were numbers or truth values, those values in the order stated."""
        self.advice = ""
        """For someone who names a column that is not there."""
        self._places: dict[str, Place] = {}

    def add(self, name: str, values: Values, place: Place = ()) -> None:
        """Give everyone a new column."""
        # SQL ignores case, so names that differ by case alone could not be told apart in the stored file.
        if name.lower() in (*RESERVED_NAMES, *map(str.lower, self.columns)):
            place = place or self._places.get(name.lower(), ("world",))
            advice = "Choose another. A table's column gets another from population.rename."
            raise InputError(f"the name '{name}' is already taken by another column. {advice}", place)
        if not name.strip() or not name.isprintable():
            raise InputError("a column's name must be visible text.", place)
        self.columns[name], self._places[name.lower()] = values, place

    def add_attribute(self, name: str, labelled: Labelled, place: Place) -> None:
        """Add a dealt attribute. Labels that are numbers become numbers, so that `income < 20000` is right."""
        if (values := values_of(labelled.labels)) is not None:
            self.stated_values[name] = values
        self.add(name, labelled if values is None else values[labelled.codes], place)

    def require(self, name: str, place: Place = ()) -> Values:
        """A column that the scenario names at `place`."""
        if name not in self.columns:
            raise InputError(f"there is no column '{name}'. {suggest(name, self.columns)}{self.advice}", place)
        return self.columns[name]

    def categories(self, name: str, place: Place = (), who: np.ndarray | None = None) -> Labelled:
        """A column as categories, to group people by."""
        column = self.require(name, place)
        categories = as_categories(column if who is None else column[who], self.stated_values.get(name))
        if len(categories.labels) > MOST_CATEGORIES:
            raise InputError(
                f"'{name}' has {len(categories.labels):,} different values, and people can be grouped by at most "
                f"{MOST_CATEGORIES:,}. Leave it out, or put it into bands with population.bins.",
                place,
            )
        return categories

    def select(self, who: np.ndarray) -> "People":
        """A copy of some of the people."""
        some = People(len(who))
        some.columns = {name: column[who] for name, column in self.columns.items()}
        some.stated_values, some.advice, some._places = dict(self.stated_values), self.advice, dict(self._places)
        return some

    def drop_unused_labels(self) -> None:
        """Forget the labels and stated values that nobody has."""
        for name, column in self.columns.items():
            if isinstance(column, Labelled) and column.labels != UNCERTAIN_TRUTH:
                is_used = np.bincount(column.codes, minlength=len(column.labels)) > 0
                codes = (np.cumsum(is_used) - 1).astype(column.codes.dtype)[column.codes]
                self.columns[name] = Labelled(codes, list(compress(column.labels, is_used)))
            elif name in self.stated_values:
                self.stated_values[name] = self.stated_values[name][np.isin(self.stated_values[name], column)]

    def __getitem__(self, name: str) -> Any:
        # A world's code cannot know the case of a file's headers.
        return self.require(
            name if name in self.columns else next((own for own in self if own.lower() == name.lower()), name)
        )

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return self.size
