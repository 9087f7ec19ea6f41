"""Places a network's nodes so that those with ties lie near each other. It draws no luck, so a layout repeats.

Ties pull, and nodes push each other in proportion to their degrees, as in Gephi's ForceAtlas2. networkx's layouts
take several times as long, and one node without ties makes them squeeze all the rest into a dot.
"""

from typing import Any

import numpy as np
from scipy.sparse import csgraph

ROUNDS = 120
LANDMARKS = 30
GRAVITY = 0.08
"""Keeps the parts of a network that falls apart in the picture."""
MOMENTUM, PACE, LONGEST_MOVE = 0.7, 0.6, 0.2
SOFTENING = 1e-3
"""Added to squared distances, so that nodes in one place do not fling each other away."""
PAIRS_AT_ONCE = 60_000
"""They fit in the processor's cache, and are too few for NumPy to start threads."""
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def layout(ties: Any) -> np.ndarray:
    """A row of x and y for each node, from a symmetric sparse matrix of ones."""
    degrees = ties.sum(axis=1)[:, np.newaxis]
    masses = (degrees + 1) / (degrees + 1).sum()
    places, moves = _first_places(ties), np.zeros((len(degrees), 2))
    for cooling in np.linspace(1, 0.02, ROUNDS):
        pull = (ties @ places - degrees * places) / (degrees + 1) - GRAVITY * places
        moves = MOMENTUM * moves + PACE * (pull + _push(places, masses))
        longest = LONGEST_MOVE * cooling
        moves *= longest / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), longest)
        places += moves
    return places


def _first_places(ties: Any) -> np.ndarray:
    """The two main axes of the distances to some nodes, which leaves no knots. A spiral parts nodes that are alike."""
    numbers = np.arange(ties.shape[0])
    distances = csgraph.shortest_path(ties, unweighted=True, indices=numbers[:: max(len(numbers) // LANDMARKS, 1)]).T
    is_reached = np.isfinite(distances)
    distances[~is_reached] = distances[is_reached].mean()
    main_axes = np.linalg.svd(distances - distances.mean(axis=0), full_matrices=False)[0][:, :2]
    # Nodes without ties start where they will end, on a ring round the rest.
    radii = np.where(ties.sum(axis=1) > 0, 0.1 * np.sqrt(numbers / len(numbers)), GRAVITY**-0.5)
    angles = GOLDEN_ANGLE * numbers
    spiral = radii[:, np.newaxis] * np.column_stack([np.cos(angles), np.sin(angles)])
    return main_axes * np.sqrt(len(numbers)) + spiral


def _push(places: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """For each node, the sum over all others of mass times gap over squared distance, as two matrix products."""
    squares, ones = (places**2).sum(axis=1), np.ones(len(places))
    left = np.column_stack([-2 * places, squares + SOFTENING, ones]).astype(np.float32)
    right = np.vstack([places.T, ones, squares]).astype(np.float32)
    weighted = (masses * np.column_stack([places, ones])).astype(np.float32)
    blocks = np.array_split(left, len(left) ** 2 // PAIRS_AT_ONCE + 1)
    sums = np.concatenate([(1 / (block @ right)) @ weighted for block in blocks])
    return places * sums[:, 2:] - sums[:, :2]
