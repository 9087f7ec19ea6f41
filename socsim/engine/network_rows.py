"""The compiled loops that turn lists of edges into compressed rows."""

import numpy as np

from socsim.engine.blocks import in_blocks, kernel

Weights = np.ndarray | None
CompressedRows = tuple[np.ndarray, np.ndarray, Weights]
"""Where each person's row starts, and the neighbours and weights of all rows."""

BAND = 16
"""Edges are first sorted into bands of 2**16 people, each of which then fits in the processor's cache."""
SHORT_ROW = 64
"""Looking through a row this short is quicker than fetching a mark from far away in memory."""


def distinct_edges(
    sources: np.ndarray, targets: np.ndarray, weights: Weights, directed: bool
) -> tuple[np.ndarray, np.ndarray, Weights]:
    """Sorted, with no loops, and with the weights of repeats added up. The order given leaves no trace."""
    keys = np.empty(len(sources), np.uint64)
    in_blocks(_pack, len(keys), _as_ids(sources), _as_ids(targets), directed, keys)
    if weights is None:
        keys.sort()
    else:
        order = keys.argsort()
        keys, weights = keys[order], np.asarray(weights, np.float64)[order]
    first, second = np.empty((2, len(keys)), np.uint32)
    count = _unpack_distinct(keys, weights, first, second)
    return first[:count], second[:count], None if weights is None else weights[:count]


def one_way_rows(size: int, sources: np.ndarray, targets: np.ndarray, weights: Weights) -> CompressedRows:
    """From edges that are sorted by their source."""
    starts = np.zeros(size + 1, np.int64)
    np.cumsum(np.bincount(sources, minlength=size), out=starts[1:])
    return starts, targets.copy(), weights


def two_way_rows(size: int, first: np.ndarray, second: np.ndarray, weights: Weights) -> CompressedRows:
    """From edges that are each listed once. A row keeps the order in which its edges were listed."""
    starts, neighbours = np.zeros(size + 1, np.int64), np.empty(2 * len(first), np.uint32)
    owners, both = np.empty(2 * len(first), np.uint16), None if weights is None else np.empty(2 * len(first))
    bands = _sort_into_bands(first, second, weights, ((size - 1) >> BAND) + 1, owners, neighbours, both)
    in_blocks(_sort_bands, len(bands) - 1, bands, owners, starts, neighbours, both, block=4)
    return starts, neighbours, both


def merged_rows(layer_starts: tuple[np.ndarray, ...], layers: tuple[np.ndarray, ...]) -> CompressedRows:
    """Each person's rows one after another, without the neighbours that an earlier layer had."""
    starts, neighbours = np.zeros_like(layer_starts[0]), np.empty(sum(map(len, layers)), np.uint32)
    _merge(layer_starts, layers, np.zeros(len(starts), np.uint32), starts, neighbours)
    return starts, neighbours[: starts[-1]], None


def _as_ids(ends: np.ndarray) -> np.ndarray:
    """One type of array, so that one compiled loop serves every caller."""
    return np.require(ends.view(np.uint32) if ends.dtype == np.int32 else ends, np.uint32, ["C", "W"])


@kernel
def _pack(start: int, stop: int, sources: np.ndarray, targets: np.ndarray, directed: bool, keys: np.ndarray) -> None:
    sources, targets, keys = sources[start:stop], targets[start:stop], keys[start:stop]
    for edge in range(len(keys)):
        one, other = np.uint64(sources[edge]), np.uint64(targets[edge])
        forward, backward = one << np.uint64(32) | other, other << np.uint64(32) | one
        keys[edge] = forward if directed else min(forward, backward)


@kernel
def _unpack_distinct(keys: np.ndarray, weights: Weights, first: np.ndarray, second: np.ndarray) -> int:
    count = run = 0
    for edge in range(len(keys)):
        if edge + 1 < len(keys) and keys[edge + 1] == keys[edge]:
            continue
        first[count], second[count] = np.uint32(keys[edge] >> np.uint64(32)), np.uint32(keys[edge])
        if weights is not None:  # Floats add up to the same only in the same order.
            weights[count] = weights[edge] if run == edge else np.sort(weights[run : edge + 1]).sum()
        count += first[count] != second[count]
        run = edge + 1
    return count


@kernel
def _sort_into_bands(
    first: np.ndarray,
    second: np.ndarray,
    given_weights: Weights,
    count: int,
    owners: np.ndarray,
    neighbours: np.ndarray,
    weights: Weights,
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
            if weights is not None and given_weights is not None:
                weights[slot] = given_weights[edge]
    return bands


@kernel
def _sort_bands(
    start: int,
    stop: int,
    bands: np.ndarray,
    owners: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: Weights,
) -> None:
    for band in range(start, stop):
        own, unsorted = owners[bands[band] : bands[band + 1]], neighbours[bands[band] : bands[band + 1]].copy()
        if weights is not None:
            unsorted_weights = weights[bands[band] : bands[band + 1]].copy()
        stops = starts[(band << BAND) + 1 : ((band + 1) << BAND) + 1]
        for owner in own:
            stops[owner] += 1
        free = bands[band]
        for owner in range(len(stops)):
            stops[owner], free = free, free + stops[owner]
        for slot in range(len(own)):
            neighbours[stops[own[slot]]] = unsorted[slot]
            if weights is not None:
                weights[stops[own[slot]]] = unsorted_weights[slot]
            stops[own[slot]] += 1


@kernel
def _merge(
    layer_starts: tuple[np.ndarray, ...],
    layers: tuple[np.ndarray, ...],
    last_seen_by: np.ndarray,
    starts: np.ndarray,
    merged: np.ndarray,
) -> None:
    free = 0
    for person in range(len(starts) - 1):
        length = 0
        for own_starts in layer_starts:
            length += own_starts[person + 1] - own_starts[person]
        for layer in range(len(layers)):
            earlier = free
            for slot in range(layer_starts[layer][person], layer_starts[layer][person + 1]):
                neighbour, known = layers[layer][slot], False
                if length > SHORT_ROW:
                    known, last_seen_by[neighbour] = last_seen_by[neighbour] == person + 1, person + 1
                else:
                    for other in range(starts[person], earlier):
                        known |= merged[other] == neighbour
                if not known:
                    merged[free] = neighbour
                    free += 1
        starts[person + 1] = free
