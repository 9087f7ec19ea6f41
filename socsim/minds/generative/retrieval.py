"""Scores memories by recency, importance and relevance (Park et al. 2023, arXiv 2304.03442)."""

import math

import numpy as np

from socsim.engine.blocks import kernel
from socsim.engine.instructions import prefetch

FADING_PER_HOUR = math.log(0.995)
NONE = -1
LOOK_AHEAD, CACHE_LINE = 4, 64

HELD = np.dtype([("memory", np.int64), ("text", np.int32), ("importance", np.int32), ("last_used", np.float64)])
"""A memory within a person's reach. Memories with equal words have the same `text`, which is a row of the vectors."""


@kernel
def hold(held: np.ndarray, counts: np.ndarray, people: np.ndarray, new: np.ndarray, hour: float) -> np.ndarray:
    """Put each new memory within its person's reach. Returns those that had to make room."""
    lost = np.full(len(new), NONE)
    for row, person in enumerate(people):
        place = counts[person]
        if place < held.shape[1]:
            counts[person] += 1
        else:
            place = _faintest(held[person], hour)
            lost[row] = held[person, place].memory
        held[person, place] = new[row]
    return lost[lost != NONE]


@kernel
def _faintest(own: np.ndarray, hour: float) -> int:
    faintest, least = 0, np.inf
    for place in range(len(own)):
        strength = own[place].importance / 10
        if strength <= least:  # Recency only adds, so most memories need no exponential.
            strength += math.exp(FADING_PER_HOUR * (hour - own[place].last_used))
        if strength < least or (strength == least and own[place].memory < own[faintest].memory):
            faintest, least = place, strength
    return faintest


@kernel
def refresh(held: np.ndarray, counts: np.ndarray, people: np.ndarray, memories: np.ndarray, hour: float) -> None:
    """Mark each person's memory as last used now."""
    for row, person in enumerate(people):
        for place in range(counts[person]):
            if held[person, place].memory == memories[row]:
                held[person, place].last_used = hour


@kernel
def without_meaning(held: np.ndarray, counts: np.ndarray, people: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The texts within some people's reach that have not been embedded."""
    texts = [np.int32(text) for text in range(0)]  # How an empty list is given its type.
    for person in people:
        for place in range(counts[person]):
            if not lengths[held[person, place].text]:
                texts.append(held[person, place].text)
    return np.array(texts)


@kernel
def best_places(
    start: int,
    stop: int,
    held: np.ndarray,
    counts: np.ndarray,
    people: np.ndarray,
    queries: np.ndarray,
    skipped: np.ndarray,
    vectors: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    hour: float,
    wanted: int,
) -> np.ndarray:
    """For each query, the places of its person's best memories, best first, and no text twice or from `skipped`."""
    best = np.full((stop - start, wanted), NONE)
    for row in range(start, stop):
        own = held[people[row], : counts[people[row]]]
        scores = _scores(own, queries[row], vectors, lengths, weights, hour)
        for text in skipped[row]:
            _rule_out(own, scores, text)
        for rank in range(wanted):
            place = _highest(own, scores)
            if place == NONE:
                break
            best[row - start, rank] = place
            _rule_out(own, scores, own[place].text)
    return best


@kernel
def _scores(
    own: np.ndarray, query: np.ndarray, vectors: np.ndarray, lengths: np.ndarray, weights: np.ndarray, hour: float
) -> np.ndarray:
    parts, width = np.empty((3, len(own))), vectors.shape[1]
    for place in range(len(own)):
        text, soon = own[place].text, own[min(place + LOOK_AHEAD, len(own) - 1)].text
        # In a long run a person's vectors lie far apart, and waiting for each would take most of the time.
        prefetch(lengths, np.int64(soon))
        for offset in range(0, width, CACHE_LINE):
            prefetch(vectors, np.int64(soon) * width + offset)
        parts[0, place] = math.exp(FADING_PER_HOUR * (hour - own[place].last_used))
        parts[1, place] = own[place].importance
        # The query's own length would scale all cosines alike, which the scaling below undoes.
        parts[2, place] = _dot(query, vectors[text]) / lengths[text]
    scores = np.zeros(len(own))
    for part in range(3 if len(own) else 0):
        least, most = parts[part].min(), parts[part].max()
        if most > least:
            scores += weights[part] * (parts[part] - least) / (most - least)
    return scores


@kernel
def _dot(first: np.ndarray, second: np.ndarray) -> np.int32:
    total = np.int32(0)
    for index in range(len(first)):
        total = np.int32(total + np.int32(first[index]) * np.int32(second[index]))
    return total


@kernel
def _rule_out(own: np.ndarray, scores: np.ndarray, text: int) -> None:
    for place in range(len(own)):
        if own[place].text == text:
            scores[place] = -np.inf


@kernel
def _highest(own: np.ndarray, scores: np.ndarray) -> int:
    """A tie goes to the newer memory, so that the order of the places never matters."""
    best, most = NONE, -np.inf
    for place in range(len(own)):
        if scores[place] > most or (scores[place] == most and best != NONE and own[place].memory > own[best].memory):
            best, most = place, scores[place]
    return best
