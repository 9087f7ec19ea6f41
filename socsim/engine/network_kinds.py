"""Makes the networks that a scenario's `network` describes."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
import pydantic

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.distributions import Mixing, Names
from socsim.engine.expressions import Expression
from socsim.engine.grouping import cross
from socsim.engine.hashing import half_width, shuffled, stream_key
from socsim.engine.labelled import raw
from socsim.engine.memory import require_memory
from socsim.engine.network import Network
from socsim.engine.origin import Origin
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import People
from socsim.engine.shares import head_counts
from socsim.errors import InputError, Place

BYTES_PER_EDGE = 20
"""Eight to keep an edge, and twelve more while the network is built."""


class Layer(Settings):
    """One kind of contact: `random` pairs, or `groups` in which everyone meets everyone."""

    kind: Literal["random", "groups"] = "random"
    degree: float | None = pydantic.Field(None, ge=0)
    among: Label | None = None
    within: Names = ()
    mixing: Mixing | None = None
    by: Label | None = None
    origin: Origin | None = pydantic.Field(None, alias="from")

    def graph_options(self) -> None:
        """How the file is to be read."""

    @pydantic.model_validator(mode="after")
    def _check_keys_of_kind(self) -> Self:
        needed, unused = ("degree", ["by"]) if self.kind == "random" else ("by", ["degree", "within", "mixing"])
        for key in unused:
            if getattr(self, key) not in (None, ()):
                raise MistakeError(f"a network of kind {self.kind} has no '{key}'. Remove it, or change the kind.", key)
        if getattr(self, needed) is None and not getattr(self, "layers", None) and self.origin is None:
            raise MistakeError(f"a network of kind {self.kind} needs '{needed}'. Add it.")
        return self

    def connect(self, people: People, key: np.uint64, place: Place) -> Network:
        """Make the layer."""
        members = np.flatnonzero(Expression(self.among, (*place, "among")).mask(people)) if self.among else None
        if self.by is not None:
            return _everyone_in_a_group(people, raw(people.require(self.by, (*place, "by"))), members, place)
        if self.degree and self.degree > people.size - 1:
            problem = f"{people.size:,} people cannot have {self.degree:g} neighbours each."
            raise InputError(f"{problem} Lower the degree, or simulate more people.", (*place, "degree"))
        return _random_pairs(people, self, members, key, place)


class Networks(Layer):
    """The `network` block: one layer, or several under `layers`."""

    layers: dict[Label, Layer] = {}

    @pydantic.model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if self.layers and (self.degree is not None or self.by or self.among or self.within or self.mixing):
            raise MistakeError("give either `layers` or one network's own keys, not both.")
        return self

    def named_layers(self) -> dict[str, Layer]:
        """The layers, of which a plain network has one."""
        return self.layers or {"contacts": self}

    def build(self, people: People, seed: int, from_files: Mapping[str, Network] | None = None) -> dict[str, Network]:
        """The same networks for the same seed, whatever the policy."""
        return {
            name: (from_files or {}).get(name)
            or layer.connect(people, stream_key(seed, "network", name), self.place_of(name))
            for name, layer in self.named_layers().items()
        }

    def place_of(self, name: str) -> Place:
        """Where a layer is in the scenario."""
        return ("network", "layers", name) if self.layers else ("network",)


def _everyone_in_a_group(people: People, groups: np.ndarray, members: np.ndarray | None, place: Place) -> Network:
    members = np.arange(people.size) if members is None else members
    members = members[np.argsort(groups[members], kind="stable")]
    sorted_groups = groups[members]
    edges = np.concatenate([[0], np.flatnonzero(sorted_groups[1:] != sorted_groups[:-1]) + 1, [len(members)]])
    sizes = np.diff(edges)
    pairs = int((sizes * (sizes - 1) // 2).sum())
    require_memory(pairs * BYTES_PER_EDGE, f"{pairs:,} pairs of people", "Use smaller groups, or kind: random.", place)
    first, second = np.empty((2, pairs), np.uint32)
    _all_pairs(members, edges, first, second)
    return Network.from_pairs(people.size, first, second)


def _random_pairs(people: People, layer: Layer, members: np.ndarray | None, key: np.uint64, place: Place) -> Network:
    """Distinct pairs, drawn evenly within each two groups of area and mixing label."""
    categories = [people.categories(name, (*place, "within"), members) for name in layer.within]
    if layer.mixing:
        categories.append(people.categories(layer.mixing.by, (*place, "mixing", "by"), members))
    groups = cross(categories, people.size if members is None else len(members))
    order = np.argsort(groups.codes, kind="stable")
    ids = (order if members is None else members[order]).astype(np.uint32)
    ids_by_group = np.split(ids, np.cumsum(np.bincount(groups.codes, minlength=len(groups)))[:-1])
    contacts = layer.mixing.matrix(people, (*place, "mixing")) if layer.mixing else np.ones((1, 1))
    plan = _plan_edges(groups.members, [len(group) for group in ids_by_group], contacts, layer)
    pairs, done = np.empty((2, sum(count for _, _, count in plan)), np.uint32), 0
    for one, other, count in plan:
        first, second = pairs[0, done : done + count], pairs[1, done : done + count]
        own_key = stream_key(int(key), one, other)
        in_blocks(
            _some_pairs,
            count,
            own_key,
            ids_by_group[one],
            ids_by_group[other],
            one == other,
            first,
            second,
            block=1 << 15,
        )
        done += count
    return Network.from_pairs(people.size, pairs[0], pairs[1])


def _plan_edges(groups: np.ndarray, sizes: list[int], contacts: np.ndarray, layer: Layer) -> list[tuple[int, int, int]]:
    """How many edges join each two groups. Contact is mutual, so what each side reports is averaged."""
    by_area: dict[tuple[int, ...], list[int]] = {}
    for group in np.flatnonzero(sizes).tolist():
        by_area.setdefault(tuple(groups[group, : len(layer.within)]), []).append(group)
    plan = []
    for local in by_area.values():
        bands = groups[local, -1] if layer.mixing else np.zeros(1, np.int64)
        people = np.array([sizes[group] for group in local])
        reported = people[:, np.newaxis] * contacts[np.ix_(bands, bands)]
        weights = np.triu(reported) + np.tril(reported, -1).T
        if not weights.any():
            continue
        wanted = head_counts(weights.ravel(), round(people.sum() * (layer.degree or 0) / 2)).reshape(weights.shape)
        possible = np.outer(people, people) - np.diag(people * (people + 1) // 2)
        counts = np.minimum(wanted, possible)
        plan += [(local[one], local[other], int(counts[one, other])) for one, other in np.argwhere(counts)]
    return plan


@kernel
def _some_pairs(
    start: int,
    stop: int,
    key: np.uint64,
    one: np.ndarray,
    other: np.ndarray,
    same: bool,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    """The first pairs in a shuffle of all possible pairs, so none is drawn twice."""
    possible = len(one) * (len(one) - 1) // 2 if same else len(one) * len(other)
    width = half_width(possible)
    for edge in range(start, stop):
        distance, position = divmod(shuffled(key, edge, possible, width), len(one))
        if same:  # Seated round a table, each pair is one person and a distance of up to half way round.
            distance += position + 1
            distance -= len(one) if distance >= len(one) else 0
        first[edge], second[edge] = position, distance
    for edge in range(start, stop):  # A loop of its own lets the processor fetch many ids at once.
        first[edge], second[edge] = one[first[edge]], other[second[edge]]


@kernel
def _all_pairs(members: np.ndarray, edges: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    pair = 0
    for group in range(len(edges) - 1):
        for one in range(edges[group], edges[group + 1]):
            for other in range(one + 1, edges[group + 1]):
                first[pair], second[pair] = members[one], members[other]
                pair += 1
