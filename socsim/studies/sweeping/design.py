"""Settles the points of a sweep."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import numpy as np

from socsim.errors import InputError, suggest
from socsim.scenario.plan import Plan
from socsim.studies.sweeping.factors import Factor, Range, Values, fitted_to, read_factors
from socsim.studies.trials import MOST_RUNS

USUAL_SAMPLES = {"grid": 5, "lhs": 50, "sobol": 128}
FEWEST_SAMPLES = {"grid": 2, "lhs": 2, "sobol": 8}
MOST_KEYS = 100


@dataclass(frozen=True)
class Request:
    """A sweep as it was asked for, checked as far as that needs no scenario."""

    factors: Mapping[str, Factor]
    method: str
    samples: int | None
    """A grid of listed values has none."""
    seeds: int

    @classmethod
    def read(cls, vary: Mapping[str, Any], method: str | None, samples: int | None, seeds: int) -> "Request":
        """Lists alone make a grid. A range, or a number of samples, makes a Latin hypercube."""
        factors = read_factors(vary)
        has_range = any(isinstance(each, Range) for each in factors.values())
        method = method or ("lhs" if has_range or samples is not None else "grid")
        if method not in USUAL_SAMPLES:
            raise InputError(f"--method: there is no method '{method}'. {suggest(method, USUAL_SAMPLES)}")
        if method != "grid" or has_range:
            samples = _count("samples", USUAL_SAMPLES[method] if samples is None else samples, FEWEST_SAMPLES[method])
        elif samples is not None:
            raise InputError("--samples: a grid takes every value that is listed. Leave this out, or give a range.")
        request = cls(factors, method, samples, _count("seeds", seeds, 1))
        request._check()
        return request

    def design(self, plan: Plan, policy: str) -> dict[str, Any]:
        """It lists the points, so that a sweep resumes and replays whatever a later library would sample."""
        if policy not in (arms := plan.scenario.arms):
            raise InputError(f"{plan.source.title} has no policy '{policy}'. {suggest(policy, arms)}")
        factors, first_seed = fitted_to(plan, self.factors), plan.scenario.seed
        seeds = list(range(first_seed, first_seed + self.seeds))
        if seeds[-1] >= 2**63:
            raise InputError("--seed: the last seed would be 2**63 or more. Start from a smaller one.")
        return {
            "method": self.method,
            "factors": {key: asdict(each) for key, each in factors.items()},
            "samples": self.samples,
            "seeds": seeds,
            "policy": policy,
            "points": points_of(list(factors.values()), self.method, self.samples or 0, first_seed),
        }

    def _check(self) -> None:
        keys, samples = len(self.factors), self.samples or 0
        if keys > MOST_KEYS:
            raise InputError(f"--vary: this sweep varies {keys:,} keys, and the limit is {MOST_KEYS}.")
        if self.method == "sobol" and keys < 2:
            raise InputError("Sobol indices share out variance among two keys or more. Add one, or use --method lhs.")
        if self.method == "sobol" and samples & (samples - 1):
            nearest = f"{2 ** (samples.bit_length() - 1)} or {2 ** samples.bit_length()}"
            raise InputError(f"--samples: a Sobol sequence is balanced only at a power of two. Give {nearest}.")
        in_grid = math.prod(len(each.values) if isinstance(each, Values) else samples for each in self.factors.values())
        points = {"grid": in_grid, "lhs": samples, "sobol": samples * (keys + 2)}[self.method]
        if points * self.seeds > MOST_RUNS:
            advice = "Use fewer values or seeds, or --method lhs." if self.method == "grid" else "Use fewer of either."
            raise InputError(
                f"this sweep would have {points * self.seeds:,} runs (points: {points:,}, seeds: {self.seeds:,}), and "
                f"the limit is {MOST_RUNS:,}. {advice}"
            )


def points_of(factors: list[Factor], method: str, samples: int, seed: int) -> list[list[Any]]:
    """For each point, a value of each factor."""
    if method == "grid":
        return list(map(list, product(*(each.levels(samples) for each in factors))))
    positions = _positions(len(factors), method, samples, seed)
    columns = [each.at(own) for each, own in zip(factors, positions.T, strict=True)]
    return list(map(list, zip(*columns, strict=True)))


def unit_problem(keys: int) -> dict[str, Any]:
    """SALib sees only the unit cube, so that words and whole numbers are factors like any other."""
    return {"num_vars": keys, "names": [f"x{number}" for number in range(keys)], "bounds": [[0, 1]] * keys}


def _positions(keys: int, method: str, samples: int, seed: int) -> np.ndarray:
    if method == "lhs":
        from scipy.stats import qmc

        positions = qmc.LatinHypercube(keys, seed=seed).random(samples)
    else:
        from SALib.sample import sobol

        positions = sobol.sample(unit_problem(keys), samples, calc_second_order=False, seed=seed)
    return np.minimum(positions, np.nextafter(1, 0))


def _count(name: str, given: Any, least: int) -> int:
    is_number = isinstance(given, int | float | np.integer) and not isinstance(given, bool)
    if not is_number or not least <= given <= MOST_RUNS or given % 1:
        raise InputError(f"--{name}: expected a whole number from {least} to {MOST_RUNS:,}, not {given!r}.")
    return int(given)
