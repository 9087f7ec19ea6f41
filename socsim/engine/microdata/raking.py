"""Adjusts weights until a sample has the shares of a census (Deming and Stephan 1940)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socsim.engine.grouping import cross, labels_of
from socsim.engine.labelled import MISSING
from socsim.engine.people import People
from socsim.errors import InputError, Place, suggest

MOST_ROUNDS = 1_000
CLOSE_ENOUGH = 1e-7
POOR_FIT = 1e-3

Targets = Mapping[tuple[str, ...], float]
"""A share or a head count for each combination of some columns' values."""


@dataclass(frozen=True)
class Margin:
    """One table of the census, laid over the sample's rows."""

    name: str
    labels: list[str]
    shares: np.ndarray
    codes: np.ndarray
    """Each row's position in the labels, or one past the last where a value is missing."""

    @classmethod
    def over(
        cls, rows: People, weights: np.ndarray, columns: Sequence[str], targets: Targets, place: Place
    ) -> "Margin":
        """Refuse a group that only one side has, since no weights could make them agree."""
        categories = [rows.categories(name, place) for name in columns]
        groups, positions = cross(categories, rows.size), {key: number for number, key in enumerate(targets)}
        codes = np.full(len(groups), len(targets))
        for group in np.flatnonzero(np.bincount(groups.codes, weights)):
            key = labels_of(categories, groups.members[group])
            if key in positions:
                codes[group] = positions[key]
            elif MISSING not in key:
                near = suggest(", ".join(key), map(", ".join, targets))
                advice = "Add it, recode it, or leave those rows out with population.where."
                raise InputError(f"the sample has '{', '.join(key)}', and this margin does not. {near} {advice}", place)
        for key, number in positions.items():
            if targets[key] and number not in codes:
                problem = f"no row of the sample has '{', '.join(key)}', so no weights can give it its share."
                raise InputError(f"{problem} Merge it with another group, or leave it out.", place)
        shares = np.array(list(targets.values()), float)
        return cls(str(place[-1]), list(map(", ".join, targets)), shares / shares.sum(), codes[groups.codes])

    def shares_under(self, weights: np.ndarray) -> np.ndarray:
        """Among the rows that have a value."""
        totals = np.bincount(self.codes, weights, len(self.labels) + 1)[:-1]
        return totals / (totals.sum() or 1)


@dataclass(frozen=True)
class Fit:
    """The weights that raking came to."""

    margins: Sequence[Margin]
    before: np.ndarray
    weights: np.ndarray
    rounds: int

    def report(self) -> dict[str, Any]:
        """Each group's share in the census, and in the sample before and after. Also how far weights were moved."""
        groups = [
            {"margin": margin.name, "group": label, "target": target, "before": before, "after": after}
            for margin in self.margins
            for label, target, before, after in zip(
                margin.labels,
                margin.shares.tolist(),
                margin.shares_under(self.before).tolist(),
                margin.shares_under(self.weights).tolist(),
                strict=True,
            )
        ]
        factors = (self.weights / self.weights.sum() * self.before.sum())[self.before > 0] / self.before[
            self.before > 0
        ]
        gap = _largest_gap(self.margins, self.weights)
        return {"groups": groups, "rounds": self.rounds, "largest_gap": gap} | {
            "least_factor": float(factors.min()),
            "most_factor": float(factors.max()),
        }

    def warnings(self) -> list[str]:
        """Says so where the margins were not reached."""
        if _largest_gap(self.margins, self.weights) <= POOR_FIT:
            return []
        worst = max(self.report()["groups"], key=lambda group: abs(group["after"] - group["target"]))
        return [
            f"Raking missed its margins: '{worst['group']}' in {worst['margin']} is {worst['after']:.1%}, and should "
            f"be {worst['target']:.1%}. The margins contradict each other, or the sample is too thin. Merge groups."
        ]


def rake(weights: np.ndarray, margins: Sequence[Margin], households: np.ndarray | None) -> Fit:
    """Scale each margin's groups to their shares in turn, again and again.

    A household keeps one weight, which moves by the geometric mean of its members' factors. Rows with no value for
    a margin are left alone by it.
    """
    raked, rounds = weights.copy(), 0
    while rounds < MOST_ROUNDS and _largest_gap(margins, raked) > CLOSE_ENOUGH:
        for margin in margins:
            shares = margin.shares_under(raked)
            factors = np.append(np.divide(margin.shares, shares, out=np.ones(len(shares)), where=shares > 0), 1)
            raked *= factors[margin.codes] if households is None else _shared(factors, margin.codes, households)
        if not raked.any():
            raise InputError("every row is in a group whose share is zero. Check the margins.", ("population", "rake"))
        rounds += 1
    return Fit(margins, weights, raked, rounds)


def _shared(factors: np.ndarray, codes: np.ndarray, households: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.exp(np.bincount(households, np.log(factors)[codes]) / np.bincount(households))[households]


def _largest_gap(margins: Sequence[Margin], weights: np.ndarray) -> float:
    return max((float(np.abs(each.shares_under(weights) - each.shares).max()) for each in margins), default=0.0)
