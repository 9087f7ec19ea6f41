"""Networks that follow people's attributes: whole groups, and random pairs within and between groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.draws import Draw
from socsim.engine.grouping import cross
from socsim.engine.hashing import half_width, shuffled, stream_key
from socsim.engine.labelled import MISSING, Labelled, Values, raw
from socsim.engine.memory import require_memory
from socsim.engine.network import Network
from socsim.engine.shares import head_counts
from socsim.errors import Place

BYTES_PER_EDGE = 20
"""Eight to keep an edge, and twelve more while the network is built."""


class Batch(NamedTuple):
    """Some edges between two sets of people, or within one if both are the same array."""

    one: np.ndarray
    other: np.ndarray
    edges: int
    key: np.uint64


def everyone_in_a_group(column: Values, members: np.ndarray | None, place: Place) -> Network:
    """People whose group is missing meet nobody."""
    groups = raw(column)
    members = np.arange(len(groups)) if members is None else members
    if isinstance(column, Labelled) and MISSING in column.labels:
        members = members[column[members] != MISSING]
    members = members[np.argsort(groups[members], kind="stable")]
    sorted_groups = groups[members]
    edges = np.concatenate([[0], np.flatnonzero(sorted_groups[1:] != sorted_groups[:-1]) + 1, [len(members)]])
    sizes = np.diff(edges)
    pairs = int((sizes * (sizes - 1) // 2).sum())
    require_memory(pairs * BYTES_PER_EDGE, f"{pairs:,} pairs of people", "Use smaller groups, or kind: random.", place)
    first, second = np.empty((2, pairs), np.uint32)
    _all_pairs(members, edges, first, second)
    return Network.from_pairs(len(groups), first, second)


def random_pairs(
    size: int,
    members: np.ndarray | None,
    areas: Sequence[Labelled],
    mixing: tuple[Labelled, np.ndarray] | None,
    degree: float,
    key: np.uint64,
) -> Network:
    """Distinct pairs, drawn evenly within each two groups of area and mixing label."""
    groups = cross([*areas, mixing[0]] if mixing else areas, size if members is None else len(members))
    ids = np.split(*_by_group(groups.codes, len(groups), members))
    by_area: dict[tuple[int, ...], list[int]] = {}
    for group in np.flatnonzero([len(own) for own in ids]).tolist():
        by_area.setdefault(tuple(groups.members[group, : len(areas)]), []).append(group)
    batches = []
    for local in by_area.values():
        contacts = np.ones((1, 1))
        if mixing:
            contacts = mixing[1][np.ix_(groups.members[local, -1], groups.members[local, -1])]
        counts = _edges_between(np.array([len(ids[group]) for group in local]), contacts, degree)
        for row, column in np.argwhere(counts):
            one, other = local[row], local[column]
            batches.append(Batch(ids[one], ids[other], int(counts[row, column]), stream_key(int(key), one, other)))
    return _drawn(size, batches)


def blocks(
    size: int, members: np.ndarray | None, groups: Labelled, degree: float, homophily: float, key: np.uint64
) -> Network:
    """Random pairs, of which a share `homophily` are of one group."""
    everyone, stops = _by_group(_without_missing(groups, members, key), len(groups.labels), members)
    ids = np.split(everyone, stops)
    within, onward = _edges_of_blocks(np.array([len(own) for own in ids]), degree, homophily)
    batches = [Batch(own, own, within[group], stream_key(int(key), group)) for group, own in enumerate(ids)]
    for group, stop in enumerate(stops):
        batches.append(Batch(ids[group], everyone[stop:], onward[group], stream_key(int(key), group, "onward")))
    return _drawn(size, [batch for batch in batches if batch.edges])


def _by_group(codes: np.ndarray, count: int, members: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """People's ids in order of group, and where each group but the last ends."""
    order = np.argsort(codes, kind="stable")
    ids = (order if members is None else members[order]).astype(np.uint32)
    return ids, np.cumsum(np.bincount(codes, minlength=count))[:-1]


def _without_missing(groups: Labelled, members: np.ndarray | None, key: np.uint64) -> np.ndarray:
    """Not answering a question makes no community, so such people join the group of someone who did."""
    if MISSING not in groups.labels or (unknown := groups == MISSING).all():
        return groups.codes
    codes, known, rows = groups.codes.copy(), groups.codes[~unknown], np.flatnonzero(unknown)
    draw = Draw(stream_key(int(key), "missing"), len(rows), rows if members is None else members[rows])
    codes[rows] = known[draw.integers(len(known))]
    return codes


def _edges_between(people: np.ndarray, contacts: np.ndarray, degree: float) -> np.ndarray:
    """How many edges join each two groups. Contact is mutual, so what each side reports is averaged."""
    reported = people[:, np.newaxis] * contacts
    weights = np.triu(reported) + np.tril(reported, -1).T
    wanted = _shared_out(round(people.sum() * degree / 2), weights.ravel()).reshape(weights.shape)
    return np.minimum(wanted, np.outer(people, people) - np.diag(people * (people + 1) // 2))


def _edges_of_blocks(people: np.ndarray, degree: float, homophily: float) -> tuple[list[int], list[int]]:
    """Each group's edges within itself, and to all later groups.

    Edges between groups fall evenly on all such pairs. Those within then bring each group up to the same degree.
    """
    everyone = people.sum()
    edges, pairs_onward = round(everyone * degree / 2), people * (everyone - np.cumsum(people))
    between = round(edges * (1 - homophily)) if pairs_onward.any() else 0
    ends_between = people * (everyone - people) * (between / max(pairs_onward.sum(), 1))
    within = _shared_out(edges - between, np.maximum(people * degree - ends_between, 0))
    onward = _shared_out(between, pairs_onward)
    return np.minimum(within, people * (people - 1) // 2).tolist(), np.minimum(onward, pairs_onward).tolist()


def _shared_out(edges: int, weights: np.ndarray) -> np.ndarray:
    return head_counts(weights, edges) if weights.any() else np.zeros(len(weights), np.int64)


def _drawn(size: int, batches: Sequence[Batch]) -> Network:
    pairs, done = np.empty((2, sum(batch.edges for batch in batches)), np.uint32), 0
    for one, other, count, key in batches:
        first, second = pairs[0, done : done + count], pairs[1, done : done + count]
        in_blocks(_some_pairs, count, key, one, other, one is other, first, second, block=1 << 15)
        done += count
    return Network.from_pairs(size, pairs[0], pairs[1])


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
