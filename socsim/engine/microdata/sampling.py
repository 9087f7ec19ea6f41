"""Turns weighted rows into a number of people, alone or as whole households."""

import numpy as np

from socsim.engine.draws import Draw, shuffle
from socsim.engine.hashing import stream_key
from socsim.errors import InputError

MOST_TRIES = 200


def times_resampled(count: int, seed: int) -> np.ndarray:
    """How often each of some units is in a bootstrap sample of them."""
    return np.bincount(Draw(stream_key(seed, "resample"), count).integers(count), minlength=count)


def sample_rows(weights: np.ndarray, size: int, seed: int) -> np.ndarray:
    """The row of each person, in random order."""
    return _copies(weights * (size / weights.sum()), size, seed)


def sample_households(
    weights: np.ndarray, households: np.ndarray, size: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each person and the number of their new household. `weights` has one for each household."""
    members = np.bincount(households, minlength=len(weights))
    expected = weights * (size / (weights * members).sum())
    drawn = _fitted(_copies(expected, max(round(expected.sum()), 1), seed), members, weights, size, seed)
    numbers = np.repeat(np.arange(len(drawn), dtype=np.int32), members[drawn])
    place_in_household = np.arange(size) - (np.cumsum(members[drawn]) - members[drawn])[numbers]
    first_row = np.cumsum(members) - members
    return np.argsort(households, kind="stable")[first_row[drawn][numbers] + place_in_household], numbers


def housable(size: int, households: np.ndarray, weights: np.ndarray) -> int:
    """The size, or the nearest multiple of the number that all households' sizes are multiples of."""
    unit = int(np.gcd.reduce(np.bincount(households)[households[weights > 0]]))
    return max(round(size / unit), 1) * unit


def _copies(expected: np.ndarray, total: int, seed: int) -> np.ndarray:
    """Each unit as often as expected, rounded up or down at random, so that the sampling adds next to no error.

    Which are rounded up is settled by Pareto sampling (Rosen 1997): by the odds of their fraction against their luck.
    """
    counts = np.floor(expected + 1e-9).astype(np.int64)
    if left := total - int(counts.sum()):
        fractions, luck = np.maximum(expected - counts, 0), Draw(stream_key(seed, "rows"), len(expected)).uniform()
        odds = fractions / (1 - fractions) * (1 - luck) / (luck + 2.0**-53)
        counts[odds >= np.partition(odds, -left)[-left]] += 1
    return np.repeat(np.arange(len(counts), dtype=np.uint32), counts)[shuffle(stream_key(seed, "places"), total)]


def _fitted(drawn: np.ndarray, members: np.ndarray, weights: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Change the last few households until they hold exactly `size` people. None is ever cut short."""
    ends = np.cumsum(members[drawn])
    kept = int(np.searchsorted(ends, size, "right"))
    for attempt in range(MOST_TRIES):
        head = max(kept - attempt // 4, 0)
        room = size - (int(ends[head - 1]) if head else 0)
        if (tail := _filling(room, members, weights, stream_key(seed, "last households", attempt))) is not None:
            return np.concatenate([drawn[:head], tail]).astype(np.int64)
    nearest = int(ends[max(kept - 1, 0)])
    problem = f"whole households from this file cannot hold exactly {size:,} people."
    raise InputError(f"{problem} Choose another size, such as {nearest:,}.", ("population", "size"))


def _filling(room: int, members: np.ndarray, weights: np.ndarray, key: np.uint64) -> np.ndarray | None:
    """Households drawn by weight that just fill the room. Those that would overfill it are drawn again."""
    parts = [np.zeros(0, np.int64)]
    while room:
        ends = np.cumsum(np.where(members <= room, weights, 0))
        if not ends[-1]:
            return None
        drawn = np.searchsorted(ends, Draw(stream_key(int(key), room), room).uniform() * ends[-1], "right")
        parts.append(drawn[np.cumsum(members[drawn]) <= room])
        room -= int(members[parts[-1]].sum())
    return np.concatenate(parts)
