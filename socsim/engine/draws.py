"""Keyed draws. A person's luck depends on the stream and on who they are, never on who else drew."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.hashing import bits, fraction, half_width, shuffled
from socsim.engine.labelled import code_type, require_positions

Rows = np.ndarray | None


@dataclass(frozen=True)
class Draw:
    """One random number for each row, which the methods shape into a distribution.

    Every method reads the same number, so two independent draws need two names.
    """

    key: np.uint64
    rows: int
    who: Rows = None
    """The person in each row. None means everyone, in order."""
    subject: Rows = None
    """What each row is about, such as a post, where one person has several rows."""

    def uniform(self) -> np.ndarray:
        """Numbers in [0, 1)."""
        return self._fill(_uniform, np.float64)

    def chance(self, probability: ArrayLike) -> np.ndarray:
        """True with the given probability: one for all, or one for each row."""
        if np.ndim(probability) == 0:
            return self._fill(_below, np.bool_, float(probability))  # type: ignore[arg-type]
        return self._fill(_below_own, np.bool_, self._per_row(probability))

    def integers(self, count: int) -> np.ndarray:
        """Whole numbers from 0 up to, but not including, `count`."""
        return self._fill(_integers, np.int64, count)

    def exponential(self, mean: float | np.ndarray = 1.0) -> np.ndarray:
        """Waiting times, or thresholds, with no memory."""
        values = self.uniform()
        np.log1p(np.negative(values, out=values), out=values)
        values *= -mean
        return values

    def geometric(self, mean: float) -> np.ndarray:
        """Whole numbers of steps, at least one, when each step is the last with chance 1 / mean."""
        scale = -1 / np.log1p(-1 / mean) if mean > 1 else 0.0
        return self.exponential(scale).astype(np.int64) + 1

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> np.ndarray:
        """Numbers on a bell curve."""
        from scipy.special import ndtri

        return mean + deviation * ndtri(np.maximum(self.uniform(), 2.0**-54))

    def pick(self, shares: ArrayLike, cell: Rows = None) -> np.ndarray:
        """The position of one option for each row. `shares` is one line for all, for each row, or for each `cell`."""
        lines = np.asarray(shares, np.float64)
        if cell is None and lines.ndim == 2:
            cell = np.arange(len(lines))
        running = np.cumsum(np.atleast_2d(lines), axis=1)
        if not ((lines >= 0).all() and (running[:, -1] > 0).all()):
            raise ValueError("Shares cannot be negative, and each line needs one above zero.")
        if (cells := None if cell is None else self._per_row(cell)) is not None:
            require_positions(cells, len(running), "A cell")
        return self._fill(_pick, code_type(running.shape[1]), running / running[:, -1:], cells)

    def sample(self, count: int) -> np.ndarray:
        """The ids of exactly `count` of the rows. A larger sample of the same rows contains a smaller one."""
        rows = np.sort(_first_of_shuffle(self.key, min(count, self.rows), self.rows))
        return rows if self.who is None else self.who[rows]

    def _per_row(self, values: ArrayLike) -> np.ndarray:
        if np.shape(values) != (self.rows,):
            raise ValueError(f"This draw has {self.rows} rows, but was given values of shape {np.shape(values)}.")
        return np.asarray(values)

    def _fill(self, work: object, kind: type, *arguments: object) -> np.ndarray:
        result = np.empty(self.rows, kind)  # type: ignore[var-annotated]
        in_blocks(work, self.rows, self.key, self.who, self.subject, result, *arguments)  # type: ignore[arg-type]
        return result


def shuffle(key: np.uint64, size: int) -> np.ndarray:
    """The numbers from 0 up to `size`, in random order."""
    return _first_of_shuffle(key, size, size)


@kernel
def _luck(key: np.uint64, who: Rows, subject: Rows, row: int) -> float:
    # Unsigned positions spare the compiler a test for negative ones, so that it can work on eight rows at once.
    own = bits(key, row) if who is None else bits(key, who[np.uint64(row)])
    return fraction(own) if subject is None else fraction(bits(own, subject[np.uint64(row)]))


@kernel
def _uniform(start: int, stop: int, key: np.uint64, who: Rows, subject: Rows, out: np.ndarray) -> None:
    for row in range(start, stop):
        out[np.uint64(row)] = _luck(key, who, subject, row)


@kernel
def _below(start: int, stop: int, key: np.uint64, who: Rows, subject: Rows, out: np.ndarray, bar: float) -> None:
    for row in range(start, stop):
        out[np.uint64(row)] = _luck(key, who, subject, row) < bar


@kernel
def _below_own(
    start: int, stop: int, key: np.uint64, who: Rows, subject: Rows, out: np.ndarray, bars: np.ndarray
) -> None:
    for row in range(start, stop):
        out[np.uint64(row)] = _luck(key, who, subject, row) < bars[np.uint64(row)]


@kernel
def _integers(start: int, stop: int, key: np.uint64, who: Rows, subject: Rows, out: np.ndarray, count: int) -> None:
    for row in range(start, stop):
        out[np.uint64(row)] = np.int64(_luck(key, who, subject, row) * count)


@kernel
def _pick(
    start: int, stop: int, key: np.uint64, who: Rows, subject: Rows, out: np.ndarray, running: np.ndarray, cell: Rows
) -> None:
    for row in range(start, stop):
        luck = _luck(key, who, subject, row)
        line = 0 if cell is None else np.int64(cell[row])
        option = 0
        for edge in range(running.shape[1] - 1):
            option += luck >= running[line, edge]
        out[row] = option


@kernel
def _first_of_shuffle(key: np.uint64, count: int, size: int) -> np.ndarray:
    width = half_width(size)
    out = np.empty(count, np.int64)
    for position in range(count):
        out[position] = shuffled(key, position, size, width)
    return out
