"""Counts of neighbours that are brought up to date from step to step, and not made afresh."""

import numpy as np

from socsim.engine.blocks import kernel
from socsim.engine.finding import ids_with
from socsim.engine.instructions import prefetch
from socsim.engine.labelled import code_type
from socsim.engine.network import Network


class RunningCounts:
    """`network.count(mask)` on an undirected network, for a mask that changes slowly. Any mask is counted right."""

    def __init__(self, network: Network) -> None:
        self._network, self._mask = network, np.zeros(network.size, bool)
        # The narrowest type that will do, since a byte a person fits in the processor's cache.
        self._counts: np.ndarray = np.zeros(network.size, code_type(int(network.degree().max()) + 1))

    def of(self, mask: np.ndarray) -> np.ndarray:
        """How many of each person's neighbours are true in `mask`. Neither array may be changed by the caller."""
        changed = ids_with((mask != self._mask).view(np.uint8), 1)
        _tell_neighbours(changed, mask, self._network.starts, self._network.neighbours, self._counts)
        self._mask = mask
        return self._counts


@kernel
def _tell_neighbours(
    changed: np.ndarray, mask: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, counts: np.ndarray
) -> None:
    last = len(changed) - 1
    for row in range(len(changed)):
        prefetch(starts, changed[min(row + 48, last)])
        ahead = starts[np.uint64(changed[min(row + 20, last)])]
        prefetch(neighbours, ahead)
        prefetch(neighbours, ahead + 12)
        person = np.uint64(changed[row])
        difference = 2 * np.int64(mask[person]) - 1
        for slot in range(starts[person], starts[person + np.uint64(1)]):
            counts[neighbours[np.uint64(slot)]] += difference
