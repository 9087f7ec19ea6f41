"""Looks for the best fit with CMA-ES (Hansen 2016, arXiv 1604.00772), and then for others that are nearly as good."""

import itertools
import math
from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np
from cmaes import CMA

from socsim.studies.calibrating.trying import Candidate

Judge = Callable[[Sequence[np.ndarray]], list[Candidate]]

FIRST_SPREAD = 0.25
SETTLED_SPREAD = 0.005
SMALLEST_GENERATION = 8
LEAST_STEP = 0.01
DAMPINGS = (0.1, 0.01)
PROBED = (0.05, 0.95)


def generation_size(values: int) -> int:
    """Hansen's default, and more for few values, since runs are noisy. It never depends on the number of workers."""
    return max(4 + math.floor(3 * math.log(values)), SMALLEST_GENERATION)


def search(judge: Judge, start: np.ndarray, budget: int, seed: int) -> int:
    """Try at most so many candidates, and return how many. A search that has settled starts again somewhere else."""
    size, spent, seeds = generation_size(len(start)), 1, itertools.count(seed)
    optimiser, extra = _sampler(start, FIRST_SPREAD, next(seeds), size=size), [start]
    tried: list[Candidate] = []
    while spent + size <= budget:
        aimed = _aimed(tried, len(start))
        drawn = [optimiser.ask() for _ in range(size - len(aimed))]
        tried += judge([*extra, *aimed, *drawn])
        optimiser.tell([(own, each.loss) for own, each in zip([*aimed, *drawn], tried[-size:], strict=True)])
        spent, extra = spent + size, []
        if np.std(drawn, axis=0).max() < SETTLED_SPREAD:
            elsewhere = _sampler(np.full(len(start), 0.5), 2 * FIRST_SPREAD, next(seeds)).ask()
            optimiser, tried = _sampler(elsewhere, FIRST_SPREAD, next(seeds), size=size), []
    return spent


def _aimed(tried: Sequence[Candidate], values: int) -> list[np.ndarray]:
    """Damped Gauss-Newton steps, with slopes regressed on the best candidates so far.

    CMA-ES sees only the order of losses. Each run also says where it misses, and using that saves most of the runs.
    """
    best = sorted((each for each in tried if math.isfinite(each.loss)), key=attrgetter("loss"))[: 3 * values + 2]
    if len(best) < 2 * values + 2 or not best[0].loss:
        return []
    positions, misses = np.array([each.position for each in best]), np.array([each.misses for each in best])
    centre, miss = positions.mean(axis=0), misses.mean(axis=0)
    slopes = np.linalg.lstsq(positions - centre, misses - miss)[0]
    # Steps are held back most in the directions in which the candidates have shown least.
    restraint = best[0].loss * np.linalg.inv(np.atleast_2d(np.cov(positions.T)) + 1e-6 * np.eye(values))
    steps = [np.linalg.lstsq(slopes @ slopes.T + damping * restraint, slopes @ miss)[0] for damping in DAMPINGS]
    return [np.clip(centre - step, 0, 1) for step in steps]


def widen(judge: Judge, tried: Callable[[], list[Candidate]], limit: float, budget: int, seed: int) -> None:
    """A search crowds round its best fit. This steps outward from the good fits, to find how far they reach."""
    values = len(tried()[0].position)
    size = generation_size(values)
    probes = _probes(within(tried(), limit)[0].position)[:budget]
    judge(probes)
    for first in range(len(probes), budget - size + 1, size):
        good = within(tried(), limit)
        ranked = sorted(tried(), key=attrgetter("loss"))
        shape = np.array([each.position for each in ranked[: max(len(good), 2 * values + 2)]])
        covariance = np.atleast_2d(np.cov(shape.T)) + LEAST_STEP**2 * np.eye(values)
        centres = itertools.islice(itertools.cycle(far_apart(good, size)), size)
        step = 2.38 / math.sqrt(values)  # The usual scale of a random walk's proposals.
        judge([_sampler(own.position, step, seed + first + n, covariance).ask() for n, own in enumerate(centres)])


def _probes(best: np.ndarray) -> list[np.ndarray]:
    """The best fit with one value at a time near a far bound, which shows up any that makes no difference."""
    keys = np.arange(len(best))
    return [np.where(keys == key, end, best) for key in keys for end in PROBED if abs(best[key] - end) > FIRST_SPREAD]


def within(candidates: Sequence[Candidate], limit: float) -> list[Candidate]:
    """Those whose loss is at most the limit, the best first."""
    return sorted((each for each in candidates if each.loss <= limit), key=attrgetter("loss"))


def far_apart(good: Sequence[Candidate], count: int) -> list[Candidate]:
    """The first, and then each time the one that is farthest from all those chosen."""
    positions, chosen = np.array([each.position for each in good]), [0]
    distances = np.full(len(good), np.inf)
    while len(chosen) < min(count, len(good)):
        distances = np.minimum(distances, ((positions - positions[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return [good[number] for number in chosen]


def _sampler(mean: np.ndarray, spread: float, seed: int, cov: np.ndarray | None = None, size: int | None = None) -> CMA:
    bounds = np.tile([0.0, 1.0], (len(mean), 1))
    return CMA(mean, spread, bounds, seed=seed % 2**32, population_size=size, cov=cov)
