"""Finds a key's row in the answer cache.

Keys are hashes, so an index on disk would have a different page rewritten for every answer, and saving would slow as
the cache grew. This one is held in memory, at 16 bytes an answer. The file keeps it in packs, to be read quickly.
"""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ENTRY = np.dtype([("mark", "<u8"), ("row", "<i8")])
"""A key's first eight bytes, and its row."""
ROWS_PER_PACK = 4096
GROWTH = 4
"""Adding to a sorted list takes time in proportion to its length, so each list is this much longer than the next."""


class KeyIndex:
    """What one process knows of the rows. Rows are only ever added, so catching up is cheap."""

    def __init__(self) -> None:
        self.last_row = 0
        self._lists: list[_SortedMarks] = []

    def catch_up(self, database: sqlite3.Connection) -> None:
        """Learn of the rows that were added since the last time, by anyone."""
        packs = database.execute("select entries from packs where last_row > ? order by last_row", (self.last_row,))
        self._add(np.frombuffer(b"".join(entries for (entries,) in packs), ENTRY))
        self._add(_entries_after(database, self.last_row))

    def rows_of(self, keys: Sequence[str]) -> list[int]:
        """The rows that may hold these keys."""
        marks = np.sort(_marks(keys))
        return [row for each in self._lists for row in each.rows_of(marks)]

    def _add(self, entries: np.ndarray) -> None:
        if not len(entries):
            return
        order, lists = np.argsort(entries["mark"]), list(self._lists)
        newest = _SortedMarks(entries["mark"][order], entries["row"][order])
        while lists and len(lists[-1].marks) < max(GROWTH * len(newest.marks), ROWS_PER_PACK):
            newest = lists.pop().merged(newest)
        self._lists = [*lists, newest]
        self.last_row = int(entries["row"][-1])


def pack_new_rows(database: sqlite3.Connection, last_row: int) -> None:
    """Save the entries of the newest rows as one pack, once there are enough of them."""
    (packed,) = database.execute("select coalesce(max(last_row), 0) from packs").fetchone()
    if last_row - packed >= ROWS_PER_PACK:
        database.execute("insert into packs values (?, ?)", (last_row, _entries_after(database, packed).tobytes()))


class _SortedMarks(NamedTuple):
    marks: np.ndarray
    rows: np.ndarray

    def merged(self, other: "_SortedMarks") -> "_SortedMarks":
        places = np.searchsorted(self.marks, other.marks)
        return _SortedMarks(np.insert(self.marks, places, other.marks), np.insert(self.rows, places, other.rows))

    def rows_of(self, marks: np.ndarray) -> list[int]:
        starts = np.searchsorted(self.marks, marks)
        is_here = self.marks.take(starts, mode="clip") == marks
        found = zip(
            starts[is_here].tolist(), np.searchsorted(self.marks, marks[is_here], "right").tolist(), strict=True
        )
        return [row for start, end in found for row in self.rows[start:end].tolist()]


def _entries_after(database: sqlite3.Connection, row: int) -> np.ndarray:
    found = database.execute("select rowid, key from answers where rowid > ? order by rowid", (row,)).fetchall()
    entries = np.empty(len(found), ENTRY)
    entries["row"], entries["mark"] = [row for row, _ in found], _marks([key for _, key in found])
    return entries


def _marks(keys: Sequence[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(keys)), "<u8")[::2]
