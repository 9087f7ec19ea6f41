"""The keys of a scenario's `network`, and which kind of network each set of them makes."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
import pydantic

from socsim.engine import network_groups, network_shapes
from socsim.engine.distributions import Mixing, Names
from socsim.engine.expressions import Expression
from socsim.engine.hashing import stream_key
from socsim.engine.network import Network
from socsim.engine.origin import Origin
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import People
from socsim.engine.reading import Reading
from socsim.errors import InputError, Place
from socsim.inputs.graphs import GraphOptions

KEYS_OF_KIND = {
    # Those that it needs, and those that it may have.
    "random": (["degree"], ["among", "within", "mixing"]),
    "groups": (["by"], ["among"]),
    "blocks": (["degree", "by", "homophily"], ["among"]),
    "small-world": (["degree"], ["among", "rewire"]),
    "scale-free": (["degree"], ["among"]),
    "lattice": ([], ["among", "degree"]),
}
KEYS_OF_FILE = ["from", "read", "directed", "weight", "ends"]
USUAL_REWIRING = 0.1


class Layer(Settings):
    """One kind of contact, which is generated or read from a file."""

    kind: Literal["random", "groups", "blocks", "small-world", "scale-free", "lattice"] = "random"
    degree: float | None = pydantic.Field(None, ge=0)
    """The mean number of neighbours."""
    among: Label | None = None
    """A condition for taking part."""
    within: Names = ()
    """Attributes that both ends of a random pair share."""
    mixing: Mixing | None = None
    by: Label | None = None
    """The column whose values make the groups or blocks."""
    homophily: float | None = pydantic.Field(None, ge=0, le=1)
    """The share of edges that lie within a block."""
    rewire: float | None = pydantic.Field(None, ge=0, le=1)
    """The chance that an edge of a small world leads to anyone; 0.1 if left out."""
    origin: Origin | None = pydantic.Field(None, alias="from")
    """An edge list, or a GML, GraphML, GEXF, Pajek or Matrix Market file."""
    reading: Reading = pydantic.Field(default=Reading.read({}), alias="read")
    directed: bool | None = None
    """Whether a file's edges have a direction; as its format states if left out."""
    weight: pydantic.StrictBool | Label | None = None
    """The column of the edges' weights, by name or by number from 1, or false for none."""
    ends: Names = ()
    """The columns from which and to which an edge leads."""

    @pydantic.model_validator(mode="after")
    def _check_keys_of_kind(self) -> Self:
        given = self._keys_given()
        if getattr(self, "layers", None):
            if given:
                raise MistakeError("give either `layers` or one network's own keys, not both.", given[0])
        elif self.origin is not None:
            self._check_file(given)
        else:
            self._check_generator(given)
        return self

    def _keys_given(self) -> list[str]:
        """A stored scenario spells out every default, so a key counts as given only if it has another value."""
        fields = Layer.model_fields.items()
        return [field.alias or name for name, field in fields if _differs(getattr(self, name), field.default)]

    def _check_file(self, given: list[str]) -> None:
        for key in given:
            if key not in KEYS_OF_FILE:
                raise MistakeError(f"a network from a file has no '{key}'. Remove it, or set it to null.", key)
        if self.ends and not len(self.ends) == len(set(self.ends)) == 2:
            raise MistakeError("name two different columns, as in [sender, recipient] or [1, 2].", "ends")

    def _check_generator(self, given: list[str]) -> None:
        needed, optional = KEYS_OF_KIND[self.kind]
        for key in given:
            if key not in ("kind", *needed, *optional):
                fix = "name a file in `from`" if key in KEYS_OF_FILE else "change the kind"
                raise MistakeError(f"a network of kind {self.kind} has no '{key}'. Remove it, or {fix}.", key)
        for key in needed:
            if key not in given:
                raise MistakeError(f"a network of kind {self.kind} needs '{key}'. Add it.")
        if self.kind == "lattice" and self.degree not in (None, 4, 8):
            raise MistakeError("people on a lattice have 4 neighbours, or 8 with the diagonals.", "degree")
        if self.kind in ("small-world", "scale-free") and (self.degree or 0) % 2:
            problem = f"in a {self.kind} network each person makes half their edges, so the degree is an even number."
            raise MistakeError(problem, "degree")

    def graph_options(self) -> GraphOptions:
        """How the file is to be read."""
        return GraphOptions(self.reading.options(), self.directed, self.weight, self.ends)

    def connect(self, people: People, key: np.uint64, place: Place) -> Network:
        """Generate the layer."""
        members = np.flatnonzero(Expression(self.among, (*place, "among")).mask(people)) if self.among else None
        if self.kind == "groups":
            return network_groups.everyone_in_a_group(people.require(self.by or "", (*place, "by")), members, place)
        degree = 4 if self.degree is None else self.degree
        _require_enough(people.size, degree, place)
        if self.kind == "random":
            return self._random(people, members, degree, key, place)
        if self.kind == "blocks":
            groups = people.categories(self.by or "", (*place, "by"), members)
            return network_groups.blocks(people.size, members, groups, degree, self.homophily or 0, key)
        pairs = self._shape(people.size if members is None else len(members), int(degree), key, place)
        return network_shapes.seated(pairs, people.size, members, key)

    def _random(
        self, people: People, members: np.ndarray | None, degree: float, key: np.uint64, place: Place
    ) -> Network:
        areas, mixing = [people.categories(name, (*place, "within"), members) for name in self.within], None
        if self.mixing:
            bands = people.categories(self.mixing.by, (*place, "mixing", "by"), members)
            mixing = bands, self.mixing.matrix(people, (*place, "mixing"))
        return network_groups.random_pairs(people.size, members, areas, mixing, degree, key)

    def _shape(self, seats: int, degree: int, key: np.uint64, place: Place) -> network_shapes.Pairs:
        _require_enough(seats, degree, place)
        if self.kind == "small-world":
            rewire = USUAL_REWIRING if self.rewire is None else self.rewire
            return network_shapes.small_world(seats, degree, rewire, key)
        if self.kind == "scale-free":
            return network_shapes.scale_free(seats, degree, key)
        if seats < network_shapes.SMALLEST_LATTICE:
            problem = f"a lattice needs at least {network_shapes.SMALLEST_LATTICE} people, and this has {seats}."
            raise InputError(f"{problem} Simulate more people.", (*place, "kind"))
        return network_shapes.lattice(seats, degree)


class Networks(Layer):
    """The `network` block: one layer, or several under `layers`."""

    layers: dict[Label, Layer] = {}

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


def _differs(value: object, default: object) -> bool:
    return value is not None if default is None else value != default  # A frame cannot be compared with None.


def _require_enough(people: int, degree: float, place: Place) -> None:
    if degree and degree > people - 1:
        problem = f"{people:,} people cannot have {degree:g} neighbours each."
        raise InputError(f"{problem} Lower the degree, or simulate more people.", (*place, "degree"))
