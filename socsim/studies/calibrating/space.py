"""The values that a calibration may try. The search sees each as a position from 0 to 1 between its bounds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

DIGITS = 4


@dataclass(frozen=True)
class Factor:
    """One fitted value."""

    key: str
    low: float
    high: float
    log: bool
    whole: bool
    start: float | None
    """The scenario's own value."""

    def value_at(self, position: float) -> float:
        """Rounded, so that a written scenario holds exactly what was run, in figures that a person can read."""
        low, high = self._ends()
        value = low + position * (high - low)
        value = math.exp(value) if self.log else value
        if self.whole:
            return int(min(max(round(value), self.low), self.high))
        reach = min(value, self.high - self.low) if self.log else self.high - self.low
        return min(max(round(value, DIGITS - 1 - math.floor(math.log10(reach))), self.low), self.high)

    def position_of(self, value: float | None) -> float:
        """The middle, where there is no value."""
        if value is None:
            return 0.5
        (low, high), value = self._ends(), min(max(value, self.low), self.high)
        return ((math.log(value) if self.log else value) - low) / (high - low)

    def _ends(self) -> tuple[float, float]:
        """Half a step beyond whole bounds, so that they are tried as often as the numbers between them."""
        low, high = self.low - 0.5 * self.whole, self.high + 0.5 * self.whole
        return (math.log(low), math.log(high)) if self.log else (low, high)


class Space:
    """All of them."""

    def __init__(self, factors: Sequence[Mapping[str, Any]]) -> None:
        self.factors = [Factor(**factor) for factor in factors]
        self.start = self.position_of({factor.key: factor.start for factor in self.factors})

    def values_at(self, position: np.ndarray) -> dict[str, float]:
        """By dotted key."""
        return {each.key: each.value_at(own) for each, own in zip(self.factors, position.tolist(), strict=True)}

    def position_of(self, values: Mapping[str, float | None]) -> np.ndarray:
        """A point of the unit cube."""
        return np.array([factor.position_of(values[factor.key]) for factor in self.factors])
