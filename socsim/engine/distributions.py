"""How a scenario states the spread of an attribute, and who tends to meet whom."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from socsim.engine.grouping import cross, labels_of
from socsim.engine.labelled import Labelled, text_of
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import MOST_CATEGORIES, People
from socsim.engine.shares import deal, problem_with
from socsim.errors import InputError, Place, suggest

Names = Annotated[
    tuple[Label, ...], pydantic.BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""A list of names, or a single one without brackets."""

Line = tuple[tuple[str, ...], dict[str, float]]


class Distribution(Settings):
    """Shares or head counts of some labels, for everyone or within each group of the `given` attributes."""

    given: Names = ()
    labels: Names = ()
    """Lets each line be a plain list of numbers."""
    shares: dict[Label, Any] | None = None
    counts: dict[Label, Any] | None = None

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _read_plain_shares(cls, given: Any, read: pydantic.ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, Mapping):
            return read(given)
        if any(isinstance(value, Mapping) for value in given.values()):
            return read(given)
        list(_lines(given, 0, (), True, ()))  # Checked here, so that a mistake is placed where the user wrote it.
        return read({"shares": given})

    @pydantic.model_validator(mode="after")
    def _check_lines(self) -> Self:
        if (self.shares is None) == (self.counts is None):
            raise MistakeError("give either `shares` or `counts`.")
        if len(self.all_labels()) > MOST_CATEGORIES:
            raise MistakeError(f"an attribute can have at most {MOST_CATEGORIES:,} labels. Merge some of them.")
        return self

    def lines(self) -> list[Line]:
        """Each group's labels of the `given` attributes, with its weights."""
        key, table = ("counts", self.counts) if self.shares is None else ("shares", self.shares)
        found = _lines(table, len(self.given), self.labels, key == "shares", (key,))
        return [(path[1:], weights) for path, weights in found]

    def all_labels(self) -> tuple[str, ...]:
        """Every label, in the order first written."""
        return tuple(dict.fromkeys(label for _, weights in self.lines() for label in weights))

    def weights(self, people: People, place: Place) -> tuple[np.ndarray, np.ndarray]:
        """A line of weights for each group, and each person's group."""
        categories = [people.categories(name, (*place, "given")) for name in self.given]
        lines, labels = dict(self.lines()), self.all_labels()
        for path in lines:
            for name, label, category in zip(self.given, path, categories, strict=True):
                if label not in category.labels:
                    where = (*place, "counts" if self.shares is None else "shares", *path)
                    raise InputError(f"'{name}' has no value '{label}'. {suggest(label, category.labels)}", where)
        groups = cross(categories, people.size)
        table = np.ones((len(groups), len(labels)))
        for group in np.flatnonzero(np.bincount(groups.codes)):
            path = labels_of(categories, groups.members[group])
            if path not in lines:
                raise InputError(f"there is no line for {' and '.join(path)}. Add one.", place)
            table[group] = [lines[path].get(label, 0.0) for label in labels]
        return table, groups.codes

    def deal(self, people: People, key: np.uint64, place: Place) -> Labelled:
        """A label for each person, with the head counts as near the shares as whole people allow."""
        return Labelled(deal(key, *self.weights(people, place)), self.all_labels())


class Mixing(Settings):
    """For each label of an attribute, how a person's contacts divide among the labels, in their order."""

    by: Label
    contacts: dict[Label, tuple[pydantic.NonNegativeFloat, ...]]

    def matrix(self, people: People, place: Place) -> np.ndarray:
        """A square table whose lines add up to one, or to zero for a label that was left out."""
        labels = people.categories(self.by, (*place, "by")).labels
        matrix = np.zeros((len(labels), len(labels)))
        for label, line in self.contacts.items():
            where = (*place, "contacts", label)
            if label not in labels:
                raise InputError(f"'{self.by}' has no value '{label}'. {suggest(label, labels)}", where)
            if len(line) != len(labels):
                raise InputError(f"expected one number for each of {', '.join(labels)}, not {len(line)}.", where)
            matrix[labels.index(label)] = np.array(line) / (sum(line) or 1)
        if not matrix.any():
            raise InputError("at least one number must be above zero.", (*place, "contacts"))
        return matrix


def _lines(table: Any, depth: int, labels: tuple[str, ...], sum_to_one: bool, path: tuple[str, ...]) -> Iterator[Line]:
    if depth == 0:
        yield path, weights_in(table, labels, sum_to_one, path)
    elif isinstance(table, Mapping) and table:
        for label, inner in table.items():
            yield from _lines(inner, depth - 1, labels, sum_to_one, (*path, text_of(label)))
    else:
        raise MistakeError("expected a line for each value of the attributes in `given`.", *path)


def weights_in(line: Any, labels: tuple[str, ...], sum_to_one: bool, path: tuple[str, ...]) -> dict[str, float]:
    """A share or a head count for each label, as a user wrote them."""
    if isinstance(line, list | tuple) and len(line) == len(labels):
        line = dict(zip(labels, line, strict=True))
    if not isinstance(line, Mapping):
        raise MistakeError("expected {label: number, ...}, or a list with one number for each of `labels`.", *path)
    for label, weight in line.items():
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not abs(weight) < 1e300:
            given = "nothing (is there a decimal comma?)" if weight is None else repr(weight)
            raise MistakeError(f"expected a number such as 0.2, not {given}.", *path, label)
    if problem := problem_with(list(line.values()), sum_to_one):
        raise MistakeError(problem, *path)
    return {text_of(label): float(weight) for label, weight in line.items()}
