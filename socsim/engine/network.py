"""Who is in contact with whom, as compressed rows: a few arrays, whatever the number of people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.draws import Draw, Rows
from socsim.engine.labelled import require_positions
from socsim.engine.network_rows import Weights, distinct_edges, merged_rows, one_way_rows, two_way_rows

ROWS_IN_A_BLOCK = 1 << 15


@dataclass(frozen=True, eq=False)
class Network:
    """Person i's neighbours are `neighbours[starts[i]:starts[i + 1]]`, with no loops or repeats.

    In a directed network a person's neighbours are those that they point to, as in networkx.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    weights: Weights = None
    """One for each entry of `neighbours`. None means that every edge weighs one."""
    directed: bool = False

    @classmethod
    def from_pairs(cls, size: int, first: np.ndarray, second: np.ndarray) -> "Network":
        """An undirected network of `size` people from its edges, each listed once."""
        return cls(*two_way_rows(size, first, second, None))

    @classmethod
    def from_edges(
        cls, size: int, sources: np.ndarray, targets: np.ndarray, weights: Weights = None, *, directed: bool = False
    ) -> "Network":
        """A network from edges in any order. Loops are dropped, and repeats become one edge whose weights add up."""
        if not len(sources) == len(targets) == len(sources if weights is None else weights):
            raise ValueError("Every edge needs a source, a target and, if any has one, a weight.")
        for ends in (sources, targets):
            require_positions(ends, size, "The end of an edge")
        first, second, weights = distinct_edges(sources, targets, weights, directed)
        if weights is not None and (weights == 1).all():  # Many programs write a 1 where there are no weights.
            weights = None
        return cls(*(one_way_rows if directed else two_way_rows)(size, first, second, weights), directed)

    @classmethod
    def union(cls, layers: Sequence["Network"]) -> "Network":
        """Everyone who is a neighbour in any layer, once. If any layer has weights, those of all layers add up."""
        if len(layers) == 1:
            return layers[0]
        directed, weighted = any(each.directed for each in layers), any(each.weights is not None for each in layers)
        if not directed and not weighted:
            return cls(*merged_rows(tuple(each.starts for each in layers), tuple(each.neighbours for each in layers)))
        owners = np.concatenate([each._owners() for each in layers])
        neighbours = np.concatenate([each.neighbours for each in layers])
        own_weights = (np.ones(len(each.neighbours)) if each.weights is None else each.weights for each in layers)
        weights = np.concatenate(list(own_weights)) if weighted else None
        return replace(cls.from_edges(layers[0].size, owners, neighbours, weights, directed=True), directed=directed)

    @property
    def size(self) -> int:
        """The number of people."""
        return len(self.starts) - 1

    @property
    def edges(self) -> int:
        """The number of pairs in contact. Two people who point to each other are one pair."""
        if self.directed:
            return len(distinct_edges(self._owners(), self.neighbours, None, False)[0])
        return len(self.neighbours) // 2

    def degree(self, who: Rows = None) -> np.ndarray:
        """How many neighbours each person has, whatever their weights."""
        return np.diff(self.starts) if who is None else self.starts[who + 1] - self.starts[who]

    def count(self, mask: np.ndarray, who: Rows = None) -> np.ndarray:
        """How many of each person's neighbours are true in `mask`, whatever their weights."""
        if mask.shape != (self.size,) or mask.dtype != bool:
            raise ValueError("network.count needs a true or false for every person.")
        return self._over_rows(_count, np.int32, who, mask)

    def total(self, values: np.ndarray, who: Rows = None) -> np.ndarray:
        """For each person, the sum over their neighbours of the neighbour's value times the edge's weight."""
        if np.shape(values) != (self.size,) or values.dtype.kind not in "biuf":
            raise ValueError("network.total needs a number, or a true or false, for every person.")
        return self._over_rows(_total, np.float64, who, self.weights, values)

    def any_neighbour(self, draw: Draw) -> np.ndarray:
        """One neighbour for each row of the draw, with chances that follow the weights. With none, their own id."""
        who = np.arange(self.size) if draw.who is None else draw.who
        if self.weights is not None:
            return self._over_rows(_pick_by_weight, np.int64, who, self.weights, who, draw.uniform())
        degree, picked = self.degree(who), who.copy()
        position = self.starts[who] + (draw.uniform() * degree).astype(np.int64)
        picked[degree > 0] = self.neighbours[position[degree > 0]]
        return picked

    def reversed(self) -> "Network":
        """With every arrow turned round, so that a person's neighbours are those who point to them."""
        if not self.directed:
            return self
        return self.from_edges(self.size, self.neighbours, self._owners(), self.weights, directed=True)

    def to_networkx(self) -> Any:
        """The same network as a networkx Graph or DiGraph, which suits up to about a million edges."""
        import networkx as nx

        graph = nx.empty_graph(self.size, nx.DiGraph if self.directed else nx.Graph)
        ends = self._owners().tolist(), self.neighbours.tolist()
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def _owners(self) -> np.ndarray:
        return np.repeat(np.arange(self.size, dtype=np.uint32), self.degree())

    def _over_rows(self, work: Any, kind: type, who: Rows, *arguments: Any) -> np.ndarray:
        starts = self.starts[:-1] if who is None else self.starts[who]
        stops = self.starts[1:] if who is None else self.starts[who + 1]
        out: np.ndarray = np.empty(len(starts), kind)
        in_blocks(work, len(out), starts, stops, self.neighbours, *arguments, out, block=ROWS_IN_A_BLOCK)
        return out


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


@kernel
def _total(
    start: int,
    stop: int,
    starts: np.ndarray,
    stops: np.ndarray,
    neighbours: np.ndarray,
    weights: Weights,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(start, stop):
        total = 0.0
        for slot in range(starts[row], stops[row]):
            total += values[neighbours[np.uint64(slot)]] * (1.0 if weights is None else weights[np.uint64(slot)])
        out[row] = total


@kernel
def _pick_by_weight(
    start: int,
    stop: int,
    starts: np.ndarray,
    stops: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    who: np.ndarray,
    luck: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(start, stop):
        out[row] = who[row]
        mark, passed = luck[row] * weights[starts[row] : stops[row]].sum(), 0.0
        for slot in range(starts[row], stops[row]):
            passed += weights[slot]
            if passed > mark:
                out[row] = neighbours[slot]
                break
