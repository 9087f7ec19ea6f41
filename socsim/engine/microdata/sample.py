"""The rows that a population is made from, ready to be scaled to any size for any seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from socsim.engine.microdata.raking import Fit, Margin, rake
from socsim.engine.microdata.sampling import sample_households, sample_rows, times_resampled
from socsim.engine.people import People
from socsim.errors import InputError

SOURCE_ROW, HOUSEHOLD = "source_row", "household"


@dataclass(frozen=True)
class Sample:
    """The rows of a table that passed `where`."""

    rows: People
    """With the columns that people get."""
    numbers: np.ndarray
    """Each row's position in the table."""
    weights: np.ndarray | None
    """Equal within a household."""
    households: np.ndarray | None
    """Each row's household, numbered from zero."""
    margins: Sequence[Margin]
    resample: bool
    persona: Sequence[str]
    """The columns that describe a person, and so are not ids or weights."""
    _fits: dict[int | None, Fit] = field(default_factory=dict)

    def is_taken_whole(self, size: int) -> bool:
        """Whether each row is one person, in order."""
        return size == self.rows.size and self.weights is None and not self.margins and not self.resample

    def fit(self, seed: int) -> Fit:
        """The weights after resampling and raking, in that order, as a survey's own replicate weights are made."""
        key = seed if self.resample else None
        if key not in self._fits:
            weights = np.ones(self.rows.size) if self.weights is None else self.weights
            self._fits.clear()
            self._fits[key] = rake(self._resampled(weights, seed), self.margins, self.households)
        return self._fits[key]

    def people(self, size: int, seed: int) -> People:
        """Copies of whole rows, so every relation among the columns is kept."""
        if self.is_taken_whole(size):
            people, households = self.rows.select(np.arange(size)), self.households
        else:
            drawn, households = self._draw(self.fit(seed).weights, size, seed)
            people = self.rows.select(drawn)
            people.add(SOURCE_ROW, (self.numbers + 1).astype(np.int32)[drawn], ("population", "columns"))
        if households is not None:
            people.add(HOUSEHOLD, households.astype(np.int32), ("population", HOUSEHOLD))
        return people

    def _draw(self, weights: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, np.ndarray | None]:
        if self.households is None:
            return sample_rows(weights, size, seed), None
        return sample_households(mean_by_household(weights, self.households), self.households, size, seed)

    def _resampled(self, weights: np.ndarray, seed: int) -> np.ndarray:
        if not self.resample:
            return weights
        units = np.arange(self.rows.size) if self.households is None else self.households
        if not (weights := weights * times_resampled(int(units.max()) + 1, seed)[units]).any():
            problem = f"with seed {seed}, only rows that weigh nothing were drawn."
            raise InputError(f"{problem} This table has too few rows to resample.", ("population", "resample"))
        return weights


def mean_by_household(weights: np.ndarray, households: np.ndarray) -> np.ndarray:
    """A household's weight. The mean keeps the sum over people as it was."""
    return np.bincount(households, weights) / np.bincount(households)
