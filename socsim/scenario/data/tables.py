"""Reads one of a scenario's tables, or takes it from a stored run, and says what was read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from socsim.engine.frames import as_values
from socsim.engine.origin import title_of
from socsim.engine.people import People
from socsim.engine.reading import Reading
from socsim.errors import InputError, Place, suggest
from socsim.inputs.own_files import OwnFiles
from socsim.inputs.tables import ReadTable, read_table
from socsim.scenario.data.spelling import Spelling

FEW_NUMBERS = 20


@dataclass
class Tables:
    """The tables of one scenario."""

    files: OwnFiles
    spelling: Spelling
    reports: list[Callable[[], dict[str, Any]]] = field(default_factory=list)
    """For `check`. Counting takes time that a run has no need to spend."""
    _sources: dict[Place, ReadTable] = field(default_factory=dict)

    def read(
        self,
        place: Place,
        origin: Any,
        reading: Reading,
        columns: Collection[str] | None,
        rename: Mapping[str, str] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
        narrow: Callable[[pl.DataFrame], pl.DataFrame] = lambda frame: frame,
    ) -> pl.DataFrame:
        """Those of the columns that the table has, under the scenario's names. None stands for all."""

        def from_origin() -> list[pl.DataFrame]:
            old_names = {new: old for old, new in (rename or {}).items()}
            wanted = None if columns is None else [*(old_names.get(name, name) for name in columns), *(rename or ())]
            codes = {old_names.get(name, name): own for name, own in (missing or {}).items()}
            source = self.files.data(origin, (*place, "from"))
            try:
                table = read_table(source, title_of(origin), reading.options(), missing=codes, columns=wanted)
            except InputError as error:
                raise InputError(
                    str(error), (*place, "read", *error.place) if error.place else (*place, "from")
                ) from None
            self._sources[place] = table
            self.reports.append(table.report)
            return [narrow(self.renamed(table.frame, rename or {}, place))]

        return self.files.keep(place, from_origin)[0]

    def renamed(self, frame: pl.DataFrame, rename: Mapping[str, str], place: Place) -> pl.DataFrame:
        """A frame with its columns called as the scenario calls them."""
        names, headers = self.spelling.of(frame.columns), {header.lower(): header for header in frame.columns}
        for old, new in rename.items():
            if old.lower() not in headers:
                raise self.no_column(old, frame, place, (*place, "rename", old))
            names[headers[old.lower()]] = new
        taken = [name.lower() for name in names.values()]
        for old, new in rename.items():
            if taken.count(new.lower()) > 1:
                raise InputError(f"the table would have two columns '{new}'. Rename both.", (*place, "rename", old))
        return frame.rename(names)

    def no_column(self, name: str, frame: pl.DataFrame, table: Place, place: Place) -> InputError:
        """The error for a column that a table lacks."""
        known = dict.fromkeys([*frame.columns, *self.headers(table)])
        return InputError(f"{self.title(table)} has no column '{name}'. {suggest(name, known)}", place)

    def headers(self, table: Place) -> Sequence[str]:
        """All that a table's file has, read or not. A stored run has only those that it kept."""
        return self._sources[table].headers if table in self._sources else ()

    def doubts(self) -> list[str]:
        """What may have been read wrongly, which a run should mention as `check` does."""
        return [f"{table.title}: {doubt}" for table in self._sources.values() for doubt in table.doubts]

    def title(self, table: Place) -> str:
        """What a table is called."""
        return self._sources[table].title if table in self._sources else "the table"

    def weights(self, column: pl.Series, rows: np.ndarray, table: Place) -> np.ndarray:
        """The weights of some rows. None may be missing or negative."""
        place, column = (*table, "weight"), column.gather(rows)
        numbers = column if column.dtype.is_numeric() else column.cast(pl.String).cast(pl.Float64, strict=False)
        weights = numbers.cast(pl.Float64).to_numpy()
        for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1].tolist():
            given = "missing" if column[row] is None else f"'{column[row]}'"
            unusable = f'"{column.name}" >= 0' if column.dtype.is_numeric() else f'"{column.name}" is not null'
            advice = f"Correct it, or leave such rows out with `where: '{unusable}'`"
            advice += "." if column.dtype.is_numeric() else " after declaring its words missing."
            problem = f"the weight is {given}, and must be a number from zero up."
            if codes := self._codes_found(table, column.name) if column[row] is None else "":
                advice = f"If {codes} is a real weight, declare `missing` column by column. {advice}"
            raise InputError(f"{self.where(table, int(rows[row]))}: {problem} {advice}", place)
        if not 0 < weights.sum() < np.inf:
            problem = "are all zero" if not weights.any() else "are too large to add up"
            raise InputError(
                f"the weights in '{column.name}' of {self.title(table)} {problem}. Name another column.", place
            )
        return weights

    def _codes_found(self, table: Place, name: str) -> str:
        found = self._sources[table].missing_as if table in self._sources else {}
        codes = [code for header, own in found.items() if header.lower() == name.lower() for code in own]
        return " or ".join(filter(str.isdecimal, codes))

    def where(self, table: Place, row: int) -> str:
        """The place of a row, for a message."""
        return self._sources[table].where(row) if table in self._sources else f"row {row + 1}"


def rows_as_people(frame: pl.DataFrame, place: Place) -> People:
    """So that conditions and groups work on rows as they do on people."""
    rows = People(frame.height)
    for series in frame:
        try:
            rows.add(series.name, as_values(series), place)
        except InputError:
            advice = f"Give it another in `rename`, as in {{{series.name}: own_{series.name}}}, or list `columns`."
            raise InputError(
                f"the table's column '{series.name}' has a name that socsim uses. {advice}", place
            ) from None
        if series.dtype.is_integer() and series.head(10_000).n_unique() <= FEW_NUMBERS >= series.n_unique():
            rows.stated_values[series.name] = series.drop_nulls().unique().sort().to_numpy()
    return rows
