"""Crosses categories into groups, and counts and sums within them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socsim.engine.blocks import LIGHT_BLOCK, in_blocks, kernel
from socsim.engine.instructions import count_bits, equal_bits
from socsim.engine.labelled import Labelled, code_type, require_valid_codes

Optional = np.ndarray | None

MOST_EMPTY_GROUPS = 1 << 14
"""Past this many combinations, those that hold nobody are dropped, which costs a sort."""


@dataclass(frozen=True)
class Groups:
    """Each row's combination of some categories."""

    codes: np.ndarray
    """The group of each row."""
    members: np.ndarray
    """For each group, a line with its code in each of the categories."""

    def __len__(self) -> int:
        return len(self.members)


def cross(categories: Sequence[Labelled], rows: int) -> Groups:
    """Number the combinations of the categories, with the last one changing fastest."""
    combinations = math.prod(len(category.labels) for category in categories)
    codes = np.zeros(rows, code_type(combinations) if combinations <= MOST_EMPTY_GROUPS else np.int64)  # type: ignore[var-annotated]
    members = np.zeros((1, 0), np.int64)
    for category in categories:
        count = len(category.labels)
        require_valid_codes(category)
        in_blocks(_append_digit, rows, codes, category.codes, count)
        if len(members) * count <= MOST_EMPTY_GROUPS:
            kept = np.arange(len(members) * count)
        else:
            kept = np.unique(codes)
            codes = np.searchsorted(kept, codes)
        members = np.column_stack([members[kept // count], kept % count])
    return Groups(codes, members)


def labels_of(categories: Sequence[Labelled], codes: np.ndarray) -> tuple[str, ...]:
    """What one of the `members` of some crossed categories stands for."""
    return tuple(each.labels[code] for each, code in zip(categories, codes, strict=True))


def tally(codes: np.ndarray, count: int, groups: Optional = None, lines: int = 1, among: Optional = None) -> np.ndarray:
    """How many rows have each code: a line for each group and a column for each code."""
    if groups is None and among is None and count <= 8:
        return np.sum(
            in_blocks(_tally_few, len(codes), np.ascontiguousarray(codes), count, block=LIGHT_BLOCK), axis=0
        ).reshape(1, count)
    block = max(len(codes), 1) if lines * count > MOST_EMPTY_GROUPS else None  # Large tables are not made per block.
    return np.sum(in_blocks(_tally, len(codes), codes, count, groups, lines, among, block=block), axis=0)


def totals(values: np.ndarray, groups: Optional, lines: int, among: Optional) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the values, and the number of rows, in each group."""
    if groups is None and values.dtype == bool:
        true, rows = count_true(values), len(values) if among is None else count_true(among)
        return np.array([count_true(values & among) if true and among is not None else true]), np.array([rows])
    if values.dtype == bool:
        counts = tally(values.view(np.uint8), 2, groups, lines, among)
        return counts[:, 1], counts.sum(axis=1)
    zero = 0.0 if values.dtype.kind == "f" else 0
    if groups is None and among is None:
        return np.array([sum(in_blocks(_sum, len(values), values, zero, block=LIGHT_BLOCK))]), np.array([len(values)])
    blocks = in_blocks(_totals, len(values), values, zero, groups, lines, among)
    return np.sum([sums for sums, _ in blocks], axis=0), np.sum([rows for _, rows in blocks], axis=0)


def count_true(mask: np.ndarray) -> int:
    """`np.count_nonzero(mask)`, 64 people at a time."""
    return _count_true(np.ascontiguousarray(mask).view(np.uint8))


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]`, without NumPy's copy of the codes at eight bytes a person."""
    result = np.empty(len(codes), table.dtype)
    in_blocks(_look_up, len(codes), table, codes, result)
    return result


def overwrite(target: np.ndarray, values: np.ndarray, among: np.ndarray) -> None:
    """`target[among] = values[among]`, many times faster."""
    in_blocks(_overwrite, len(target), target, values, among, block=LIGHT_BLOCK)


# The kernels slice their block first: counting from zero lets the compiler work on many rows at once.


@kernel
def _append_digit(start: int, stop: int, codes: np.ndarray, digits: np.ndarray, base: int) -> None:
    codes, digits = codes[start:stop], digits[start:stop]
    for row in range(len(codes)):
        codes[row] = np.int64(codes[row]) * base + np.int64(digits[row])


@kernel
def _tally_few(start: int, stop: int, codes: np.ndarray, count: int) -> np.ndarray:
    counts, whole = np.zeros(count, np.int64), stop - (stop - start) % 64
    for code in np.arange(count).astype(codes.dtype):
        matches = 0
        for position in range(start, whole, 64):
            matches += count_bits(equal_bits(codes, position, code))
        counts[code] = matches + np.sum(codes[whole:stop] == code)
    return counts


@kernel
def _count_true(mask: np.ndarray) -> int:
    whole, false = len(mask) - len(mask) % 64, 0
    for position in range(0, whole, 64):
        false += count_bits(equal_bits(mask, position, np.uint8(0)))
    return whole - false + int(np.count_nonzero(mask[whole:]))


@kernel
def _tally(
    start: int, stop: int, codes: np.ndarray, count: int, groups: Optional, lines: int, among: Optional
) -> np.ndarray:
    # Neighbouring rows often match. With four tables in turn, one addition need not wait for the last.
    tables = 4 if lines * count <= 1024 else 1
    counts = np.zeros((tables, lines, count), np.int64)
    for position in range(start, stop):
        row = np.uint64(position)
        group = np.uint64(0) if groups is None else np.uint64(groups[row])
        table = row & np.uint64(tables - 1)
        counts[table, group, np.uint64(codes[row])] += 1 if among is None else np.int64(among[row])
    for spare in range(1, tables):
        counts[0] += counts[spare]
    return counts[0]


@kernel
def _sum(start: int, stop: int, values: np.ndarray, zero: float) -> float:
    values = values[start:stop]
    total = zero
    for row in range(len(values)):
        total += values[row]
    return total


@kernel
def _totals(
    start: int, stop: int, values: np.ndarray, zero: float, groups: Optional, lines: int, among: Optional
) -> tuple[np.ndarray, np.ndarray]:
    sums, rows = np.full(lines, zero), np.zeros(lines, np.int64)
    for position in range(start, stop):
        row = np.uint64(position)
        group = np.uint64(0) if groups is None else np.uint64(groups[row])
        counted = True if among is None else among[row]
        value = zero + values[row]
        sums[group] += value if counted else zero
        rows[group] += counted
    return sums, rows


@kernel
def _look_up(start: int, stop: int, table: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    codes, out = codes[start:stop], out[start:stop]
    for row in range(len(codes)):
        out[row] = table[codes[row]]


@kernel
def _overwrite(start: int, stop: int, target: np.ndarray, values: np.ndarray, among: np.ndarray) -> None:
    target, values, among = target[start:stop], values[start:stop], among[start:stop]
    for row in range(len(target)):
        old, new = target[row], values[row]
        target[row] = new if among[row] else old
