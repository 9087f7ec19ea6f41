"""Copies a stored file into a package. It is made anew, since DuckDB keeps the bytes of what is merely deleted."""

import json
import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from socsim.api.packaging.named_files import renamed
from socsim.errors import InputError
from socsim.store import layout
from socsim.store.connection import connect, insert, quoted
from socsim.store.facts import tables_in
from socsim.store.reader import PATIENCE_SECONDS
from socsim.studies.calibrating import drafts

ROWS_AT_ONCE = 1 << 15
OF_PEOPLE = ("_inputs", "_columns", "_snapshots", "_changes", "_checkpoints")
"""People are rows of the data, so their trajectories would give it away."""
FOLDERS = re.compile(r"""(?<![^\s"'=(,])(/([^\s/"',]+/)+|[A-Za-z]:\\([^\s\\"',]+\\)+)(?=[^\s/])""")


@dataclass(frozen=True)
class Discretion:
    """What the copy leaves out."""

    names: Mapping[str, str]
    """New names for files in its scenarios."""
    folders: Sequence[Path]
    """The author's, which are known even if they have spaces."""
    without_data: bool

    def text(self, text: str) -> str:
        """A message or a command, in which files have no folders."""
        for name in sorted(self.names, key=len, reverse=True):
            text = text.replace(name, self.names[name])
        for folder in sorted({str(each) for each in self.folders if each.name}, key=len, reverse=True):
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}[/\\]", "", text)
        return FOLDERS.sub("", text)

    def rows(self, table: str, frame: pl.DataFrame) -> pl.DataFrame:
        """Some rows as the copy has them."""
        if table == "_inputs":  # A calibration keeps the author's own file, with its comments and folders.
            return frame.filter(pl.col("name") != drafts.NAME)
        if table not in ("runs", "study"):
            return frame
        changes: dict[str, Callable[[Any], Any]] = {
            "command": self.text,
            "error": self.text,
            "warnings": lambda warnings: list(map(self.text, warnings)),
            "world": lambda world: renamed(world, self.names),
        }
        changes |= dict.fromkeys(("scenario", "description") if self.names else (), self._json)
        changed = [
            pl.Series(own.name, [each and changes[own.name](each) for each in own.to_list()], own.dtype)
            for own in frame
            if own.name in changes
        ]
        return frame.with_columns(*changed, *[pl.lit(0).alias("tracked")] * (self.without_data and table == "runs"))

    def _json(self, text: str) -> str:
        return json.dumps(renamed(json.loads(text), self.names), ensure_ascii=False)


def copy_file(source: Path, target: Path, discretion: Discretion) -> None:
    """Its tables, with their rows in order, and the macros that read them."""
    tables, file_id = tables_in(source), uuid.uuid4().hex
    columns = "SELECT name, kind, bool_or(changing) AS changing FROM _columns GROUP BY column_id, name, kind"
    try:
        with (
            connect(source, read_only=True, patience=PATIENCE_SECONDS) as old,
            connect(target, read_only=False, patience=0) as new,
        ):
            for table in tables:
                rows = old.sql(f"FROM {quoted(table)}")
                kinds = ", ".join(f"{quoted(name)} {kind}" for name, kind in zip(rows.columns, rows.types, strict=True))
                new.execute(f"CREATE TABLE {quoted(table)} ({kinds})")
                if not (discretion.without_data and table in OF_PEOPLE):
                    for batch in rows.to_arrow_reader(ROWS_AT_ONCE):
                        insert(new, table, discretion.rows(table, pl.DataFrame(batch)))
            new.execute("UPDATE _format SET file_id = ?", [file_id])
            layout.create_macros(new, pl.DataFrame(new.sql(f"{columns} ORDER BY column_id")), file_id)
    except duckdb.Error as error:
        raise InputError(f"{source} could not be copied: {str(error).strip()}") from None
