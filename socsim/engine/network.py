"""Who is in contact with whom, as compressed rows: two arrays, whatever the number of people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.draws import Draw, Rows

BAND = 16
"""Edges are first sorted into bands of 2**16 people, each of which then fits in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Network:
    """An undirected network. Person i's neighbours are `neighbours[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    neighbours: np.ndarray

    @classmethod
    def from_pairs(cls, size: int, first: np.ndarray, second: np.ndarray) -> "Network":
        """A network of `size` people from its edges, each listed once."""
        network = cls(np.zeros(size + 1, np.int64), np.empty(2 * len(first), np.uint32))
        owners = np.empty(2 * len(first), np.uint16)
        bands = _sort_into_bands(first, second, ((size - 1) >> BAND) + 1, owners, network.neighbours)
        in_blocks(_sort_bands, len(bands) - 1, bands, owners, network.starts, network.neighbours, block=4)
        return network

    @classmethod
    def from_edges(
        cls, size: int, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray | None, *, directed: bool
    ) -> "Network":
        """A network from a file's edges, which may hold loops and repeats."""
        pairs = np.unique(np.sort(np.column_stack([sources, targets])[sources != targets], axis=1), axis=0)
        return cls.from_pairs(size, *np.ascontiguousarray(pairs.T, np.uint32))

    @classmethod
    def union(cls, layers: Sequence["Network"]) -> "Network":
        """Everyone who is a neighbour in any layer, once."""
        if len(layers) == 1:
            return layers[0]
        starts = np.zeros_like(layers[0].starts)
        neighbours = np.empty(sum(len(layer.neighbours) for layer in layers), np.uint32)
        _merge(tuple(layer.starts for layer in layers), tuple(layer.neighbours for layer in layers), starts, neighbours)
        return cls(starts, neighbours[: starts[-1]])

    @property
    def size(self) -> int:
        """The number of people."""
        return len(self.starts) - 1

    @property
    def edges(self) -> int:
        """The number of pairs in contact."""
        return len(self.neighbours) // 2

    def degree(self, who: Rows = None) -> np.ndarray:
        """How many neighbours each person has."""
        return np.diff(self.starts) if who is None else self.starts[who + 1] - self.starts[who]

    def count(self, mask: np.ndarray, who: Rows = None) -> np.ndarray:
        """How many of each person's neighbours are true in `mask`."""
        if mask.shape != (self.size,) or mask.dtype != bool:
            raise ValueError("network.count needs a true or false for every person.")
        starts = self.starts[:-1] if who is None else self.starts[who]
        stops = self.starts[1:] if who is None else self.starts[who + 1]
        counts = np.empty(len(starts), np.int32)
        in_blocks(_count, len(counts), starts, stops, self.neighbours, mask, counts, block=1 << 15)
        return counts

    def any_neighbour(self, draw: Draw) -> np.ndarray:
        """One neighbour, at random, for each row of the draw. A person with none gets their own id."""
        who = np.arange(self.size) if draw.who is None else draw.who
        degree, picked = self.degree(who), who.copy()
        position = self.starts[who] + (draw.uniform() * degree).astype(np.int64)
        picked[degree > 0] = self.neighbours[position[degree > 0]]
        return picked

    def to_networkx(self) -> Any:
        """The same network as a networkx graph, which suits up to about a million edges."""
        import networkx as nx

        graph = nx.empty_graph(self.size)
        owners = np.repeat(np.arange(self.size), self.degree())
        graph.add_edges_from(zip(owners.tolist(), self.neighbours.tolist(), strict=True))
        return graph


@kernel
def _sort_into_bands(
    first: np.ndarray, second: np.ndarray, count: int, owners: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    bands = np.zeros(count + 1, np.int64)
    for edge in range(len(first)):
        bands[(first[edge] >> BAND) + 1] += 1
        bands[(second[edge] >> BAND) + 1] += 1
    bands = np.cumsum(bands)
    free = bands.copy()
    for edge in range(len(first)):
        for owner, neighbour in ((first[edge], second[edge]), (second[edge], first[edge])):
            slot = free[owner >> BAND]
            free[owner >> BAND] += 1
            owners[slot], neighbours[slot] = owner & ((1 << BAND) - 1), neighbour
    return bands


@kernel
def _sort_bands(
    start: int, stop: int, bands: np.ndarray, owners: np.ndarray, starts: np.ndarray, neighbours: np.ndarray
) -> None:
    for band in range(start, stop):
        own, unsorted = owners[bands[band] : bands[band + 1]], neighbours[bands[band] : bands[band + 1]].copy()
        stops = starts[(band << BAND) + 1 : ((band + 1) << BAND) + 1]
        for owner in own:
            stops[owner] += 1
        free = bands[band]
        for owner in range(len(stops)):
            stops[owner], free = free, free + stops[owner]
        for slot in range(len(own)):
            neighbours[stops[own[slot]]] = unsorted[slot]
            stops[own[slot]] += 1


@kernel
def _merge(
    layer_starts: tuple[np.ndarray, ...], layers: tuple[np.ndarray, ...], starts: np.ndarray, merged: np.ndarray
) -> None:
    free = 0
    for person in range(len(starts) - 1):
        for layer in range(len(layers)):
            earlier = free
            for slot in range(layer_starts[layer][person], layer_starts[layer][person + 1]):
                neighbour, known = layers[layer][slot], False
                for other in range(starts[person], earlier):
                    known |= merged[other] == neighbour
                if not known:
                    merged[free] = neighbour
                    free += 1
        starts[person + 1] = free


@kernel
def _count(
    start: int,
    stop: int,
    starts: np.ndarray,
    stops: np.ndarray,
    neighbours: np.ndarray,
    mask: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(start, stop):
        total = 0
        for slot in range(starts[row], stops[row]):
            total += mask[neighbours[np.uint64(slot)]]
        out[row] = total
