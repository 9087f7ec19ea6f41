"""Follows people's columns from step to step: a packed snapshot now and then, and the changes in between."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from socsim.engine.labelled import UNCERTAIN_TRUTH, Labelled, Values, raw
from socsim.store.packing import Packed, as_integers, pack
from socsim.store.schema import sql_type

LABEL, TRUTH = "label", "truth"
SNAPSHOT_AFTER = 1 / 32
"""Once this share of the people have changed, a snapshot is cheaper to keep and to read than more changes."""


@dataclass
class Track:
    """One recorded column."""

    name: str
    values: Values
    changing: bool
    previous: np.ndarray | None = None
    changes_since_snapshot: int = 0

    @property
    def labels(self) -> list[str] | None:
        """What the codes stand for, if they are codes."""
        return list(self.values.labels) if isinstance(self.values, Labelled) else None

    @property
    def kind(self) -> str:
        """Labels, truth values that may be missing, or else its type in SQL."""
        if self.labels is None:
            return sql_type(raw(self.values).dtype)
        return TRUTH if tuple(self.labels) == UNCERTAIN_TRUTH else LABEL


class Trajectories:
    """What has happened to the tracked people since the last write."""

    def __init__(self, tracks: list[Track], agents: int, tracked: int) -> None:
        self.tracks = tracks if tracked else []
        # An evenly spaced sample needs no table of ids, and the macros can work it out.
        self._ids = None if tracked in (0, agents) else np.arange(tracked) * agents // tracked
        self._snapshots: list[tuple[int, int, Packed]] = []
        self._changes: list[tuple[int, int, np.ndarray, np.ndarray]] = []
        self.waiting_bytes = 0

    def note(self, step: int) -> None:
        """Look at every column that can have changed."""
        for column_id, track in enumerate(self.tracks):
            if step == 0 or track.changing:
                values = as_integers(raw(track.values))
                self._note_column(column_id, step, track, values if self._ids is None else values[self._ids])

    def frames(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """The waiting rows, by table."""
        for bits in {packed.bits for _, _, packed in self._snapshots}:
            alike = [snapshot for snapshot in self._snapshots if snapshot[2].bits == bits]
            blocks = len(alike[0][2].words)
            facts = np.repeat(
                [(column_id, step, bits, packed.base) for column_id, step, packed in alike], blocks, axis=0
            )
            yield (
                "_snapshots",
                pl.DataFrame(facts, ["column_id", "step", "bits", "base"], orient="row").with_columns(
                    block=np.tile(np.arange(blocks), len(alike)),
                    words=pl.Series(np.concatenate([packed.words for _, _, packed in alike])),
                ),
            )
        if self._changes:
            column_ids, steps, slots, values = zip(*sorted(self._changes, key=lambda change: change[:2]), strict=True)
            counts = [len(each) for each in slots]
            yield (
                "_changes",
                pl.DataFrame(
                    {
                        "column_id": np.repeat(np.array(column_ids, np.int16), counts),
                        "step": np.repeat(np.array(steps, np.int32), counts),
                        "slot": np.concatenate(slots),
                        "value": np.concatenate(values, dtype=np.int64),
                    }
                ),
            )

    def clear(self) -> None:
        """Forget what has been written."""
        self._snapshots, self._changes, self.waiting_bytes = [], [], 0

    def _note_column(self, column_id: int, step: int, track: Track, values: np.ndarray) -> None:
        if track.previous is not None:
            changed = values != track.previous
            if not (count := int(np.count_nonzero(changed))):
                return
            track.changes_since_snapshot += count
            if track.changes_since_snapshot <= SNAPSHOT_AFTER * len(values):
                slots = np.flatnonzero(changed)
                track.previous[slots] = new = values[slots]
                self._changes.append((column_id, step, slots.astype(np.int32), new))
                self.waiting_bytes += 18 * count
                return
        packed = pack(values)
        self._snapshots.append((column_id, step, packed))
        self.waiting_bytes += packed.words.nbytes
        track.previous, track.changes_since_snapshot = values.copy() if track.changing else None, 0
