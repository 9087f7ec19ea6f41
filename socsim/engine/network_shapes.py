"""Small worlds, scale-free networks and lattices. Each joins numbered seats, and people then take them at random."""

import math

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.draws import shuffle
from socsim.engine.hashing import bits, fraction, stream_key
from socsim.engine.network import Network

Pairs = tuple[np.ndarray, np.ndarray]

SMALLEST_LATTICE = 9
"""On a torus of less than three by three, the neighbours on opposite sides would be one person."""
MOST_TRIES = 100
"""An edge stays where it is after this many, since its owner then knows nearly everyone."""


def seated(pairs: Pairs, size: int, members: np.ndarray | None, key: np.uint64) -> Network:
    """Ids follow households and the order of a table's rows, so seats in order of id would cluster those."""
    order = shuffle(stream_key(int(key), "seats"), size if members is None else len(members))
    person_in = (order if members is None else members[order]).astype(np.uint32)
    for seats in pairs:
        in_blocks(_take_seats, len(seats), person_in, seats)
    return Network.from_pairs(size, *pairs)


def small_world(seats: int, degree: int, rewire: float, key: np.uint64) -> Pairs:
    """A ring on which each edge has a chance of leading to anyone instead (Watts and Strogatz 1998)."""
    first, second = _ring(seats, np.arange(1, degree // 2 + 1))
    _rewire(key, rewire, second.reshape(seats, degree // 2))
    return first, second


def scale_free(seats: int, degree: int, key: np.uint64) -> Pairs:
    """Each newcomer joins earlier people in proportion to their degrees (Barabasi and Albert 1999)."""
    each = degree // 2
    first = np.repeat(np.arange(each, seats, dtype=np.uint32), each)
    second = np.empty_like(first)
    _attach(key, each, second)
    return first, second


def lattice(seats: int, degree: int) -> Pairs:
    """A torus that is as square as can be. Where the last row would be short, each row runs on into the next."""
    width = math.isqrt(seats)
    if seats % width:
        return _ring(seats, np.array([1, width, width - 1, width + 1][: degree // 2]))
    grid = np.arange(seats, dtype=np.uint32).reshape(-1, width)
    moves = [(0, 1), (1, 0), (1, 1), (1, -1)][: degree // 2]
    return np.tile(grid.ravel(), len(moves)), np.concatenate([np.roll(grid, move, (0, 1)).ravel() for move in moves])


@kernel
def _ring(seats: int, distances: np.ndarray) -> Pairs:
    first, second = np.empty(seats * len(distances), np.uint32), np.empty(seats * len(distances), np.uint32)
    edge = 0
    for seat in range(seats):
        for distance in distances:
            first[edge], second[edge] = seat, seat + distance - (seats if seat + distance >= seats else 0)
            edge += 1
    return first, second


@kernel
def _rewire(key: np.uint64, chance: float, far_ends: np.ndarray) -> None:
    """`far_ends` has a line for each seat's own edges, so two lines tell whether two seats are joined."""
    seats, each = far_ends.shape
    for seat in range(seats):
        for edge in range(each):
            luck = bits(key, seat * each + edge)
            if fraction(luck) >= chance:
                continue
            for attempt in range(MOST_TRIES):
                other = np.int64(fraction(bits(luck, attempt)) * seats)
                taken = other == seat
                for own in range(each):
                    taken |= (far_ends[seat, own] == other) | (far_ends[other, own] == seat)
                if not taken:
                    far_ends[seat, edge] = other
                    break


@kernel
def _attach(key: np.uint64, each: int, second: np.ndarray) -> None:
    """Either end of an earlier edge, at random, is a person drawn by degree (Batagelj and Brandes 2005)."""
    for edge in range(each):
        second[edge] = edge
    draws = 0
    for newcomer in range(1, len(second) // max(each, 1)):
        edge = earlier = newcomer * each
        while edge < earlier + each:
            end = np.int64(fraction(bits(key, draws)) * 2 * earlier)
            draws += 1
            other = np.int64(second[end >> 1]) if end & 1 else each + (end >> 1) // each
            second[edge], is_new = other, True
            for own in range(earlier, edge):
                is_new &= second[own] != other
            edge += is_new


@kernel
def _take_seats(start: int, stop: int, person_in: np.ndarray, seats: np.ndarray) -> None:
    seats = seats[start:stop]
    for end in range(len(seats)):
        seats[end] = person_in[seats[end]]
