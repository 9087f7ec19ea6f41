"""The columns that a run's file has for its people."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from socsim.engine.people import MOST_CATEGORIES
from socsim.errors import InputError, suggest
from socsim.store.connection import quoted

if TYPE_CHECKING:
    from socsim.api.results import Run


class RecordedPeople:
    """The tracked people at the end of a step, which by default is the last."""

    def __init__(self, run: "Run", step: int | None) -> None:
        self._run, facts = run, run._facts()
        self.step = run._require_step(facts["steps_done"] if step is None else step)
        self._absent = 0
        self.tracked, self.agents = facts["tracked"], facts["agents"]
        if not self.tracked:
            raise InputError(f"{run.path} kept no trajectories. Run it again with record.trajectories: true.")

    @cached_property
    def labels(self) -> dict[str, list[str] | None]:
        """For each column its labels, in their order. Numbers and names have none."""
        sql = "SELECT name, if(len(labels) <= ?, list_filter(labels, lambda each: each NOTNULL), NULL) FROM _columns"
        found = self._run.sql(f"{sql} WHERE run_id = ? ORDER BY column_id", [MOST_CATEGORIES, self._run.run_id])
        return dict(found.iter_rows())

    def changing(self) -> list[str]:
        """The columns that the run may have changed."""
        sql = "SELECT name FROM _columns WHERE run_id = ? AND changing ORDER BY column_id"
        return self._run.sql(sql, [self._run.run_id])["name"].to_list()

    def read(self, columns: Sequence[str], who: Sequence[int] | None = None) -> pl.DataFrame:
        """`agent_id` and some columns, in order of id. Labels come as enums, which keep their order."""
        for name in columns:
            if not isinstance(name, str):
                raise InputError(f"expected the name of one column, not {name!r}.")
            if name not in self.labels:
                raise InputError(f"this run's people have no column '{name}'. {suggest(name, self.labels)}")
        columns = list(dict.fromkeys(columns))
        sql = f"SELECT {', '.join(['agent_id', *map(quoted, columns)])} FROM state_at(?, ?)"
        if who is None:
            found = self._run.sql(sql, [self._run.run_id, self.step])
        else:
            found = self._run.sql(f"{sql} WHERE agent_id IN (SELECT unnest(?))", [self._run.run_id, self.step, who])
        texts = (each.name for each in found if each.dtype == pl.String)
        return found.cast({name: pl.Enum(labels) for name in texts if (labels := self.labels[name])}).sort("agent_id")

    def present(self, columns: Sequence[str], who: Sequence[int] | None = None) -> pl.DataFrame:
        """As `read`, without those who have left the world or not yet come, whom no metric counts either."""
        if "present" not in self.changing():
            return self.read(columns, who)
        frame = self.read([*columns, "present"], who)
        self._absent = frame.height - int(frame["present"].sum())
        if self._absent == frame.height and who is None:
            raise InputError(f"nobody is present at step {self.step}. Choose another step.")
        return frame.filter("present")

    def notes(self) -> list[str]:
        """For a caption."""
        kept = f"From the {self.tracked:,} of {self.agents:,} people whose trajectories were kept."
        absent = f"{self._absent:,} people who are not present are left out."
        return [kept] * (self.tracked < self.agents) + [absent] * bool(self._absent)
