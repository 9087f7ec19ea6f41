"""Sorts people into households of the stated sizes, and gives each household its shared attributes."""

import numpy as np

from socsim.engine.blocks import kernel
from socsim.engine.distributions import Distribution, Mixing
from socsim.engine.expressions import Expression
from socsim.engine.grouping import cross
from socsim.engine.hashing import bits, fraction, stream_key
from socsim.engine.labelled import Labelled, as_categories
from socsim.engine.params import Label, Settings
from socsim.engine.people import People
from socsim.engine.shares import deal
from socsim.errors import InputError

PLACE = ("population", "households")


class Households(Settings):
    """The `population.households` block. Members share the attributes that `sizes` is `given`."""

    sizes: Distribution
    head: Label | None = None
    """Who may be a household's first member, so that no child lives alone."""
    mixing: Mixing | None = None
    attributes: dict[Label, Distribution] = {}

    def columns_read(self) -> list[str]:
        """Those that people need before they can be housed."""
        head = Expression(self.head or "true", (*PLACE, "head")).columns
        return [*self.sizes.given, *head, *([self.mixing.by] if self.mixing else ())]


def house(people: People, households: Households, seed: int) -> None:
    """Renumber people so that each household is together, and add the column `household`."""
    weights, area = households.sizes.weights(people, (*PLACE, "sizes"))
    possible_sizes = _possible_sizes(households.sizes)
    kinds, may_head, affinity = _kinds_of_people(people, households)
    order, all_sizes = [], []
    for number, line in enumerate(weights):
        residents = np.flatnonzero(area == number)
        if not len(residents):
            continue
        sizes = _sizes_for(len(residents), possible_sizes, line, stream_key(seed, "household sizes", number))
        own_kinds = kinds[residents]
        waiting = np.bincount(own_kinds, minlength=len(may_head))
        _check_heads(int(waiting[may_head].sum()), len(sizes))
        queue = residents[np.argsort(own_kinds, kind="stable")]
        order.append(queue[_fill(stream_key(seed, "households", number), sizes, waiting, may_head, affinity)])
        all_sizes.append(sizes)
    new_order = np.concatenate(order)
    people.columns = {name: column[new_order] for name, column in people.columns.items()}
    _add_shared_attributes(people, households, np.concatenate(all_sizes), seed)


def _possible_sizes(sizes: Distribution) -> np.ndarray:
    for label in sizes.all_labels():
        if not (label.isascii() and label.isdigit() and 1 <= int(label) <= 1000):
            raise InputError(f"a household's size is a whole number from 1 to 1000, not '{label}'.", (*PLACE, "sizes"))
    return np.array([int(label) for label in sizes.all_labels()])


def _kinds_of_people(people: People, households: Households) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each person's kind, which kinds may head a household, and how much each kind is drawn to each other."""
    heads = Expression(households.head or "true", (*PLACE, "head")).mask(people)
    if households.mixing:
        band = people.categories(households.mixing.by, (*PLACE, "mixing", "by"))
        contacts = households.mixing.matrix(people, (*PLACE, "mixing"))
        per_person = contacts / np.maximum(np.bincount(band.codes, minlength=len(contacts)), 1)
        affinity = per_person / per_person.max() + 1e-9  # The last people to be housed must go somewhere.
    else:
        band, affinity = Labelled(np.zeros(people.size, np.uint8), ["all"]), np.ones((1, 1))
    kinds = cross([band, as_categories(heads)], people.size)
    bands = kinds.members[:, 0]
    return kinds.codes, kinds.members[:, 1] == 1, np.ascontiguousarray(affinity[np.ix_(bands, bands)])


def _sizes_for(residents: int, possible: np.ndarray, weights: np.ndarray, key: np.uint64) -> np.ndarray:
    """Household sizes in the stated proportions that hold exactly the residents."""
    count = int(residents / np.average(possible, weights=weights)) + 1
    sizes = possible[deal(key, weights[np.newaxis], np.zeros(count, np.uint8))]
    sizes = np.concatenate([sizes, np.resize(sizes, max(residents - int(sizes.sum()), 0))])
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), residents) + 1]
    sizes[-1] -= sizes.sum() - residents
    return sizes


def _check_heads(heads: int, households: int) -> None:
    if heads < households:
        raise InputError(
            f"an area needs {households:,} heads of household, and only {heads:,} of its people may be one. "
            "Widen the condition, make households larger, or simulate more people.",
            (*PLACE, "head"),
        )


def _add_shared_attributes(people: People, households: Households, sizes: np.ndarray, seed: int) -> None:
    heads = people.select(np.cumsum(sizes) - sizes)
    for name, distribution in households.attributes.items():
        place = (*PLACE, "attributes", name)
        shared = distribution.deal(heads, stream_key(seed, "attribute", name), place)
        heads.add_attribute(name, shared, place)
        people.add_attribute(name, Labelled(np.repeat(shared.codes, sizes), shared.labels), place)
    people.add("household", np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), PLACE)


@kernel
def _fill(
    key: np.uint64, sizes: np.ndarray, waiting: np.ndarray, may_head: np.ndarray, affinity: np.ndarray
) -> np.ndarray:
    """For each place in each household, a position in the queue of residents, which is sorted by kind."""
    queue_end = np.cumsum(waiting)
    first = np.cumsum(sizes) - sizes
    positions = np.empty(queue_end[-1], np.int64)
    head_kind = np.empty(len(sizes), np.int64)
    # Heads come first, or the last households would find only children left.
    eligible = may_head.astype(np.float64)
    for household in range(len(sizes)):
        kind = head_kind[household] = _next_kind(fraction(bits(key, first[household])), waiting, eligible)
        positions[first[household]] = queue_end[kind] - waiting[kind]
        waiting[kind] -= 1
    for household in range(len(sizes)):
        for place in range(first[household] + 1, first[household] + sizes[household]):
            kind = _next_kind(fraction(bits(key, place)), waiting, affinity[head_kind[household]])
            positions[place] = queue_end[kind] - waiting[kind]
            waiting[kind] -= 1
    return positions


@kernel
def _next_kind(luck: float, waiting: np.ndarray, appeal: np.ndarray) -> int:
    total = 0.0
    for kind in range(len(waiting)):
        total += waiting[kind] * appeal[kind]
    chosen, passed = 0, 0.0
    for kind in range(len(waiting) - 1):
        passed += waiting[kind] * appeal[kind]
        chosen += luck * total >= passed
    return chosen
