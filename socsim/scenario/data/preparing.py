"""Makes a table's rows ready to be people: recodes, filters and weighs them, and lays the census margins over them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from socsim.engine.expressions import Expression
from socsim.engine.grouping import cross, labels_of
from socsim.engine.labelled import MISSING
from socsim.engine.microdata.margins import CountTable
from socsim.engine.microdata.raking import Margin, Targets
from socsim.engine.microdata.recoding import recode
from socsim.engine.microdata.sample import HOUSEHOLD, Sample, mean_by_household
from socsim.engine.people import People
from socsim.engine.population import Population
from socsim.errors import InputError, Place
from socsim.scenario.data.tables import Tables, rows_as_people

PLACE = ("population",)


class Preparation:
    """The work on one population's table."""

    def __init__(self, population: Population, tables: Tables) -> None:
        self._population, self._tables, self._derived = population, tables, population.derived
        self._where = Expression(population.where, (*PLACE, "where")) if population.where else None
        self.selection: dict[str, Any] | None = None
        """How many rows `where` kept and skipped."""
        self.warnings: list[str] = []

    def columns_needed(self) -> list[str] | None:
        """All that the block mentions, unless it takes every column."""
        if self._population.columns is None:
            return None
        return [*(name for name, _ in self._must_exist()), *self._inputs(), *self._for_weighing()]

    def sample(self, frame: pl.DataFrame, identifiers: Iterable[str]) -> Sample:
        """The rows that people are copied from. What only identifies a person is no part of their persona."""
        population = self._population
        for name, place in self._must_exist():
            if name not in frame.columns:
                raise self._tables.no_column(name, frame, PLACE, place)
        frame = self._recoded(frame)
        kept, weighing = self._kept(frame), self._for_weighing()
        self._derived.require_new(kept)
        used = dict.fromkeys(
            [*kept, *(name for name in weighing if name in frame.columns and name not in self._derived.names)]
        )
        rows = rows_as_people(frame.select(*used), (*PLACE, "columns")) if used else People(frame.height)
        self._derived.add(rows, weighing)
        numbers = self._selected(rows, frame)
        if len(numbers) < rows.size:
            (rows := rows.select(numbers)).drop_unused_labels()
        weights = self._tables.weights(frame[population.weight], numbers, PLACE) if population.weight else None
        households = self._households(frame[population.household], numbers) if population.household else None
        if weights is not None and households is not None:
            weights = mean_by_household(weights, households)[households]
        margins = [
            self._margin(name, rows, np.ones(rows.size) if weights is None else weights) for name in population.rake
        ]
        rows.columns = {name: own for name, own in rows.columns.items() if name in (*kept, *self._derived.names)}
        untold = {name.lower() for name in (*identifiers, population.weight or "")}
        persona = [name for name in population.columns or kept if name in kept and name.lower() not in untold]
        return Sample(rows, numbers, weights, households, margins, population.resample, persona)

    def _recoded(self, frame: pl.DataFrame) -> pl.DataFrame:
        changes = self._population.recode.items()
        return frame.with_columns(recode(frame[name], own, (*PLACE, "recode", name)) for name, own in changes)

    def _must_exist(self) -> Iterator[tuple[str, Place]]:
        population = self._population
        yield from ((name, (*PLACE, "columns", number)) for number, name in enumerate(population.columns or ()))
        yield from (
            (name, (*PLACE, key)) for key in ("weight", "id", "household") if (name := getattr(population, key))
        )
        for key in ("recode", "missing"):
            yield from ((name, (*PLACE, key, name)) for name in getattr(population, key) if name != "*")

    def _inputs(self) -> list[str]:
        return [name for made in self._derived.names for name in self._derived.inputs(made)]

    def _kept(self, frame: pl.DataFrame) -> list[str]:
        """People get the listed columns, and those that others are made from. Their household is numbered anew."""
        population = self._population
        listed = [name for name in frame.columns if name not in (population.weight, population.household)]
        if population.columns is not None:
            listed = [*population.columns, *filter(None, [population.id])]
        made = {*self._derived.names, *population.attributes}
        inputs = [name for name in self._inputs() if name in frame.columns and name not in made]
        renumbered = HOUSEHOLD if population.household else None
        return [name for name in dict.fromkeys([*listed, *inputs]) if name != renumbered]

    def _for_weighing(self) -> list[str]:
        """The columns that `where` and `rake` read."""
        margins = [list(self._columns_of(name)) for name in self._population.rake]
        return [*(self._where.columns if self._where else ()), *(name for own in margins for name in own)]

    def _selected(self, rows: People, frame: pl.DataFrame) -> np.ndarray:
        if self._where is None:
            return np.arange(rows.size)
        for name in self._where.columns:
            if name not in rows:
                raise self._tables.no_column(name, frame, PLACE, self._where.place)
        numbers = self._meeting(self._where, rows, PLACE)
        self.warnings += self._where.stray_labels(rows)
        self.selection = {"rows": rows.size, "kept": len(numbers), "skipped_as_missing": self._where.undecided(rows)}
        return numbers

    def _meeting(self, where: Expression, rows: People, table: Place) -> np.ndarray:
        """The rows that meet a condition, of which there must be some."""
        if not len(numbers := np.flatnonzero(where.mask(rows))):
            advice = " ".join(where.stray_labels(rows)) or "Widen it."
            raise InputError(f"no row of {self._tables.title(table)} meets this condition. {advice}", where.place)
        return numbers

    def _households(self, ids: pl.Series, numbers: np.ndarray) -> np.ndarray:
        ids = ids.gather(numbers)
        for row in ids.is_null().arg_true().head(1):
            advice = f"""Fill it in, or leave such rows out with `where: '"{ids.name}" is not null'`."""
            where = self._tables.where(PLACE, int(numbers[row]))
            raise InputError(f"{where}: the household is missing. {advice}", (*PLACE, "household"))
        return ids.rank("dense").to_numpy().astype(np.int64) - 1

    def _columns_of(self, margin: str) -> dict[str, str]:
        given = self._population.rake[margin]
        return given.columns if isinstance(given, CountTable) and given.columns else {margin: margin}

    def _margin(self, name: str, rows: People, weights: np.ndarray) -> Margin:
        given, place, columns = self._population.rake[name], (*PLACE, "rake", name), self._columns_of(name)
        if isinstance(given, CountTable):
            targets = self._counted(given, list(columns.values()), place)
        else:
            targets = {(label,): share for label, share in given.items()}
        return Margin.over(rows, weights, list(columns), targets, place)

    def _counted(self, table: CountTable, columns: list[str], place: Place) -> Targets:
        where = Expression(table.where or "true", (*place, "where"))
        needed = list(dict.fromkeys([*columns, *where.columns, table.weight]))
        frame = self._tables.read(place, table.origin, table.reading, needed)
        for name in needed:
            if name not in frame.columns:
                raise self._tables.no_column(name, frame, place, place)
        rows = rows_as_people(frame.select(needed), place)
        numbers = self._meeting(where, rows, place)
        categories = [rows.categories(name, place, numbers) for name in columns]
        groups = cross(categories, len(numbers))
        totals = np.bincount(groups.codes, self._tables.weights(frame[table.weight], numbers, place))
        targets = {
            labels_of(categories, groups.members[group]): float(totals[group]) for group in np.unique(groups.codes)
        }
        if any(MISSING in key for key in targets):
            problem = f"some rows of {self._tables.title(place)} have a count and no group, as a total would."
            raise InputError(f"{problem} Leave them out with `where`.", place)
        return targets
