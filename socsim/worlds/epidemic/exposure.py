"""The compiled loops that carry a day's doses along contacts. Both ways of doing so give exactly the same result."""

import threading

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.finding import ids_with
from socsim.engine.instructions import prefetch
from socsim.engine.network import Network
from socsim.engine.network_rows import Weights
from socsim.worlds.epidemic.transmission import MOST, whole


def expose(
    sources: np.ndarray, network: Network, routine: np.ndarray, dose: np.ndarray, resistance: np.ndarray
) -> np.ndarray:
    """Wear down each contact's resistance by the dose for the two routines, and return those who have none left.

    In a directed network infection follows the arrows. An edge's weight multiplies the dose before it is rounded.
    """
    rows, dose = (network.starts, network.neighbours, network.weights), whole(dose) if network.weights is None else dose
    if not dose.any():
        return sources[:0]
    writing = threading.Lock()

    def expose_block(start: int, stop: int) -> np.ndarray:
        contacts, amounts = _find_exposures(sources[start:stop], *rows, routine, dose)
        with writing:
            return _wear_down(contacts, amounts, resistance)

    return np.sort(np.concatenate(in_blocks(expose_block, len(sources), block=1 << 13)))


def expose_alike(meetings: np.ndarray, dose: np.ndarray, resistance: np.ndarray) -> np.ndarray:
    """The same where every dose is equal, so that each person's number of infectious contacts is enough."""
    infected = np.empty(len(resistance), np.uint8)
    _wear_down_everyone(meetings, np.uint64(whole(dose)), resistance, infected)
    return ids_with(infected, 1)


@kernel
def _find_exposures(
    sources: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: Weights,
    routine: np.ndarray,
    dose: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    first, last, own_routine = starts[sources], starts[sources + 1], routine[sources]
    contacts = np.empty((last - first).sum() + 1, np.uint32)
    amounts, found = np.empty_like(contacts), np.uint64(0)
    for row in range(len(sources)):
        ahead = min(row + 16, len(sources) - 1)
        prefetch(neighbours, first[ahead])
        prefetch(neighbours, last[ahead])
        for slot in range(first[row], last[row]):
            contact = neighbours[np.uint64(slot)]
            amount = dose[own_routine[row], routine[contact]]
            if weights is not None:
                amount = min(np.rint(amount * weights[np.uint64(slot)]), MOST)
            # Always written and only sometimes kept, because the processor could not guess an `if` here.
            contacts[found], amounts[found] = contact, amount
            found += np.uint64(amount > 0)
    return contacts[:found], amounts[:found]


@kernel
def _wear_down(contacts: np.ndarray, amounts: np.ndarray, resistance: np.ndarray) -> np.ndarray:
    infected, found = np.empty(len(contacts) + 1, np.int64), np.uint64(0)
    for row in range(len(contacts)):
        prefetch(resistance, contacts[min(row + 32, len(contacts) - 1)])
        contact, amount = contacts[row], amounts[row]
        left = resistance[contact]
        resistance[contact] = left - min(left, amount)
        infected[found] = contact
        found += np.uint64((left > 0) & (left <= amount))
    return infected[:found]


@kernel
def _wear_down_everyone(meetings: np.ndarray, dose: np.uint64, resistance: np.ndarray, infected: np.ndarray) -> None:
    for person in range(len(resistance)):
        left, amount = np.uint64(resistance[person]), np.uint64(meetings[person]) * dose
        resistance[person] = left - min(left, amount)
        infected[person] = (left > 0) & (left <= amount)
