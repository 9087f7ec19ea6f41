"""How infection passes along contacts.

Each susceptible person has a resistance, drawn once, that exposure wears down (Sellke 1983). That is the same in
distribution as a daily coin for each contact, but two policies then share far more of their luck.
"""

import math
from collections.abc import Mapping

import numpy as np

from socsim.engine.blocks import LIGHT_BLOCK, in_blocks, kernel
from socsim.engine.network import Network
from socsim.errors import InputError
from socsim.worlds.epidemic.params import EpidemicParams

Contacts = tuple[list[float], list[float]]

UNIT = 2.0**20
"""Exposure is counted in whole numbers, this many to a unit of hazard, so the order of contacts cannot matter."""
MOST = 2**32 - 1
DEFAULT_R0 = 2.5
WEIGHT_CLASSES = 1_000
"""To meet r0, edges are sorted by weight into this many classes, each of which stands for its edges."""

# The bits of a person's routine, which decides whom they meet.
ISOLATING, AT_WORK, QUARANTINED, VACCINATED, SUSCEPTIBLE = 1, 2, 4, 8, 16
ROUTINES = np.arange(32)


def resistance_from(threshold: np.ndarray, susceptibility: float | np.ndarray) -> np.ndarray:
    """The exposure that it takes to infect each person."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmin(np.floor(threshold * UNIT / susceptibility) + 1, MOST).astype(np.uint32)


def daily_hazard(params: EpidemicParams, networks: Mapping[str, Network]) -> float:
    """The hazard of one day with one infectious contact of weight one."""
    if params.beta is not None:
        return -math.log1p(-min(params.beta, 1 - 1e-15))
    r0 = DEFAULT_R0 if params.r0 is None else params.r0
    contacts = {layer: _contacts_by_weight(network) for layer, network in networks.items()}
    heaviest = [weights[-1] for weights, _ in contacts.values() if weights[-1] > 0]
    low, high = 0.0, 35.0 / min([1.0, *heaviest])
    if r0 > (most := _infections_per_case(high, params, contacts)):
        problem = f"a case has only {most:.3g} contacts here, so cannot infect {r0:g}. Lower r0, or raise the degree."
        raise InputError(problem, ("params", "r0"))
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (middle, high) if _infections_per_case(middle, params, contacts) < r0 else (low, middle)
    return low


def _contacts_by_weight(network: Network) -> Contacts:
    """Weights from the lightest up, and how many contacts of each the average person has."""
    if network.weights is None:
        return [1.0], [len(network.neighbours) / network.size]
    classes = np.array_split(np.sort(network.weights), min(WEIGHT_CLASSES, len(network.weights)))
    return [each.mean() for each in classes], [len(each) / network.size for each in classes]


def _infections_per_case(hazard: float, params: EpidemicParams, contacts: Mapping[str, Contacts]) -> float:
    """A contact can be infected only once, so this is less than the hazard times days times contacts."""
    total, recovery = 0.0, 1 / params.infectious_days
    for layer, (weights, numbers) in contacts.items():
        for weight, number in zip(weights, numbers, strict=True):
            daily = -math.expm1(-hazard * _weight(layer, params) * weight)
            total += number * daily / (daily + recovery - daily * recovery)
    return total


def doses(layer: str, hazard: float, params: EpidemicParams) -> np.ndarray:
    """A day's exposure along an edge of weight one, for each routine of the infectious person and of their contact."""
    if layer == "household":
        attends = np.ones(len(ROUTINES))
    elif layer == "work":
        attends = 1.0 * _has(AT_WORK) * ~_has(QUARANTINED)
    else:
        attends = (1 - params.isolation_effect * _has(ISOLATING)) * ~_has(QUARANTINED)
    hazard *= _weight(layer, params) * (1 if layer == "household" else 1 - params.precautions)
    gets_through = _has(SUSCEPTIBLE) * (1 - params.vaccine_against_infection * _has(VACCINATED))
    return hazard * UNIT * np.outer(attends, attends * gets_through)


def whole(dose: np.ndarray) -> np.ndarray:
    """Doses as they are counted."""
    return np.minimum(np.rint(dose), MOST).astype(np.uint32)


def _weight(layer: str, params: EpidemicParams) -> float:
    weights = {"household": params.household_contact, "work": params.work_contact, "school": params.school_contact}
    return weights.get(layer, params.community_contact)


def _has(bit: int) -> np.ndarray:
    return (ROUTINES & bit) > 0


def routines(
    isolating: np.ndarray, at_work: np.ndarray, quarantined: np.ndarray, vaccinated: np.ndarray, stage: np.ndarray
) -> np.ndarray:
    """All that a contact needs to know of each person, in one byte, which is one fetch from memory."""
    routine = np.empty(len(stage), np.uint8)
    in_blocks(
        _note_routines, len(stage), isolating, at_work, quarantined, vaccinated, stage, routine, block=LIGHT_BLOCK
    )
    return routine


@kernel
def _note_routines(
    start: int,
    stop: int,
    isolating: np.ndarray,
    at_work: np.ndarray,
    quarantined: np.ndarray,
    vaccinated: np.ndarray,
    stage: np.ndarray,
    routine: np.ndarray,
) -> None:
    for position in range(start, stop):
        person = np.uint64(position)
        routine[person] = (
            ISOLATING * isolating[person]
            + AT_WORK * at_work[person]
            + QUARANTINED * quarantined[person]
            + VACCINATED * vaccinated[person]
            + SUSCEPTIBLE * (stage[person] == 0)
        )
