"""Categories held as small whole numbers, and read and written by their labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from socsim.errors import suggest

MISSING = "(missing)"
"""The label of people for whom a table has no value. In a column of numbers, they have NaN."""
UNCERTAIN_TRUTH = ("false", "true", MISSING)
"""The labels of a true-or-false column that is missing for some."""


def code_type(count: int) -> type:
    """The narrowest type that can number `count` things."""
    return np.uint8 if count <= 1 << 8 else np.uint16 if count <= 1 << 16 else np.uint32


class Labelled:
    """One label for each person. `stage == "dead"` is a mask, and `stage[ids] = "dead"` sets it."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, codes: np.ndarray, labels: Sequence[str]) -> None:
        self.codes = codes
        self.labels = tuple(labels)

    def code(self, label: str) -> int:
        """The number that stands for a label."""
        if label not in self.labels:
            raise ValueError(f"'{label}' is not one of the labels. {suggest(label, self.labels)}")
        return self.labels.index(label)

    def is_in(self, labels: Sequence[str]) -> np.ndarray:
        """A mask of the people who have any of the labels."""
        mask = np.zeros(len(self), bool)
        for label in labels:
            mask |= self == label
        return mask

    def __len__(self) -> int:
        return len(self.codes)

    def __eq__(self, label: str) -> np.ndarray:  # type: ignore[override]
        return self.codes == self.code(label)

    def __ne__(self, label: str) -> np.ndarray:  # type: ignore[override]
        return self.codes != self.code(label)

    def __getitem__(self, who: Any) -> "Labelled":
        return Labelled(np.atleast_1d(self.codes[who]), self.labels)

    def __setitem__(self, who: Any, value: "str | np.ndarray | Labelled") -> None:
        if isinstance(value, str):
            self.codes[who] = self.code(value)
        elif isinstance(value, Labelled) and value.labels != self.labels:
            self.codes[who] = np.array([self.code(label) for label in value.labels])[value.codes]
        else:
            require_positions(codes := np.asarray(raw(value)), len(self.labels), "A label's code")
            self.codes[who] = codes

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise TypeError("This column holds labels, not numbers. Compare it with a label, or use its `.codes`.")

    def __repr__(self) -> str:
        shown = [self.labels[code] for code in self.codes[:6]]
        return f"Labelled({shown}{' ...' if len(self) > 6 else ''}, {len(self):,} rows)"


Values = np.ndarray | Labelled


def raw(values: Values) -> np.ndarray:
    """The array that holds a column: its numbers, or its codes."""
    return values.codes if isinstance(values, Labelled) else values


def has_missing(values: Values) -> bool:
    """Whether a column can be missing for someone."""
    if isinstance(values, Labelled):
        return MISSING in values.labels
    return values.dtype.kind == "f" and bool(np.isnan(values).any())


def is_missing(values: Values) -> np.ndarray:
    """A mask of the people who have no value."""
    if not has_missing(values):
        return np.zeros(len(values), bool)
    return values == MISSING if isinstance(values, Labelled) else np.isnan(values)


def text_of(value: Any) -> str:
    """A number or truth value as a person would write it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value:.7g}" if isinstance(value, np.float32) else f"{value:.15g}"
    return str(value)


def require_positions(positions: np.ndarray, count: int, what: str) -> None:
    """Compiled kernels do not check their bounds, so what a world hands them is checked here."""
    if positions.dtype.kind not in "biu":
        raise TypeError(f"{what} must be a whole number, not of type {positions.dtype}.")
    if positions.size and (positions.max() >= count or (positions.dtype.kind == "i" and positions.min() < 0)):
        raise IndexError(
            f"{what} must be from 0 to {count - 1}, and these run from {positions.min()} to {positions.max()}."
        )


def require_valid_codes(values: Values) -> None:
    """A world can write to `.codes` directly."""
    if isinstance(values, Labelled):
        require_positions(values.codes, len(values.labels), "A label's code")


def as_categories(values: Values, usual: np.ndarray | None = None) -> Labelled:
    """Any column as categories: the `usual` values in their order, and then each other distinct one."""
    if isinstance(values, Labelled):
        require_valid_codes(values)
        return values
    if values.dtype == bool and usual is None:
        return Labelled(values.view(np.uint8), ("false", "true"))
    if values.dtype.kind == "f" and (lacking := np.isnan(values)).any():
        known = as_categories(values[~lacking], usual)
        codes: np.ndarray = np.full(len(values), len(known.labels), code_type(len(known.labels) + 1))
        codes[~lacking] = known.codes
        return Labelled(codes, (*known.labels, MISSING))
    distinct = np.unique(values) if usual is None else np.concatenate([usual, np.setdiff1d(values, usual)])
    order: np.ndarray = np.argsort(distinct).astype(code_type(len(distinct)))
    return Labelled(order[np.searchsorted(distinct[order], values)], list(map(text_of, distinct)))


def as_labelled(texts: Sequence[str]) -> Labelled:
    """One text for each row, with equal texts sharing a label."""
    labels: dict[str, int] = {}
    codes = [labels.setdefault(text, len(labels)) for text in texts]
    return Labelled(np.array(codes, code_type(len(labels))), list(labels))


def values_of(labels: Sequence[str]) -> np.ndarray | None:
    """What labels stand for, if they are all plainly written numbers or all true and false."""
    if set(labels) <= {"true", "false"}:
        return np.array([label == "true" for label in labels])
    try:
        numbers = np.array([float(label) for label in labels])
    except ValueError:
        return None
    if not np.isfinite(numbers).all() or list(map(text_of, numbers)) != list(labels):
        return None  # A code such as 01002 would not come back as it was written.
    return numbers.astype(np.int32) if (numbers % 1 == 0).all() and np.abs(numbers).max() < 2**31 else numbers
