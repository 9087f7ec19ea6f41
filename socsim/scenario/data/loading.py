"""Brings a scenario's table and network files together, and settles how many people there are."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from socsim.engine.microdata.sample import Sample
from socsim.engine.microdata.sampling import housable
from socsim.engine.network import Network
from socsim.engine.origin import title_of
from socsim.engine.params import MistakeError
from socsim.engine.people import People
from socsim.engine.population import ONLY_FOR_TABLES_OR_NODES, TOTAL, Population
from socsim.errors import InputError, Place
from socsim.inputs.graphs import Graph
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.data.doubts import doubts_about_households, doubts_about_spelling, doubts_about_totals
from socsim.scenario.data.graphs import read_graphs
from socsim.scenario.data.joining import Joined, likely_id
from socsim.scenario.data.preparing import PLACE, Preparation
from socsim.scenario.data.spelling import Spelling
from socsim.scenario.data.tables import Tables
from socsim.scenario.schema import Scenario

SIZE = (*PLACE, "size")


@dataclass(frozen=True)
class Data:
    """What a scenario takes from the user's tables and networks."""

    size: int | None = None
    sample: Sample | None = None
    joined: Mapping[str, Joined] = field(default_factory=dict)
    selection: Mapping[str, Any] | None = None
    reports: Sequence[Callable[[], dict[str, Any]]] = ()
    notes: Sequence[str] = ()

    def people_and_networks(self, scenario: Scenario) -> tuple[People, dict[str, Network]]:
        """The same for the same seed, whatever the policy."""
        people = scenario.population.build(scenario.seed, self.sample)
        return people, scenario.network.build(people, scenario.seed, self._networks) if scenario.network else {}

    def warnings(self, seed: int) -> list[str]:
        """Doubts about what was read, unmatched ids, and margins that were missed."""
        raking = self.sample.fit(seed).warnings() if self.sample and self.sample.margins else []
        return [*self.notes, *(warning for each in self.joined.values() for warning in each.warnings()), *raking]

    @cached_property
    def _networks(self) -> dict[str, Network]:
        return {name: joined.network() for name, joined in self.joined.items()}


def load_data(scenario: Scenario, keys: Mapping[str, Any], files: OwnFiles) -> Data:
    """With a network file and no table, the nodes are the rows."""
    population, tables = scenario.population, Tables(files, Spelling(keys))
    graphs = read_graphs(scenario.network, tables)
    if population.origin is None and not graphs:
        try:
            population.refuse_keys(ONLY_FOR_TABLES_OR_NODES)
        except MistakeError as mistake:
            raise InputError(str(mistake), (*PLACE, *mistake.place)) from None
        return Data()
    if graphs and population.households:
        advice = "Remove this, or take households from the table with `household`."
        raise InputError(
            f"made-up households renumber people, so no network file fits them. {advice}", (*PLACE, "households")
        )
    return _Loading(scenario, tables, graphs).data()


class _Loading:
    def __init__(self, scenario: Scenario, tables: Tables, graphs: Mapping[str, Graph]) -> None:
        self._population: Population = scenario.population
        self._network, self._tables, self._graphs = scenario.network, tables, graphs
        self._preparation = Preparation(self._population, tables)

    def data(self) -> Data:
        population = self._population
        if population.origin is None:
            frame = self._tables.renamed(self._nodes, population.rename, PLACE)
            id_column: str | None = frame.columns[0]
        else:
            frame = self._table()
            id_column = population.id or (self._likely_id(frame) if self._joins_by_id else None)
        names = [each.name for graph in self._graphs.values() for each in graph.names() if population.origin is None]
        sample = self._preparation.sample(frame, [id_column or "id", *names])
        size = self._size(sample)
        notes = list(self._doubts(frame, sample, size))
        joined = self._join(self._ids(frame, id_column, sample, size, notes)) if self._graphs else {}
        if id_column is not None and joined and sample.rows.size < frame.height:
            joined = {name: replace(each, table_ids=frame[id_column]) for name, each in joined.items()}
        return Data(size, sample, joined, self._preparation.selection, self._tables.reports, notes)

    def _doubts(self, frame: pl.DataFrame, sample: Sample, size: int) -> Iterator[str]:
        yield from self._tables.doubts()
        yield from self._preparation.warnings
        yield from doubts_about_totals(sample)
        yield from doubts_about_spelling(frame, self._population)
        if not sample.is_taken_whole(size):
            headers = dict.fromkeys([*frame.columns, *self._tables.headers(PLACE)])
            yield from doubts_about_households(self._population, list(headers))

    @property
    def _joins_by_id(self) -> bool:
        population = self._population
        return bool(self._graphs) and not (population.weight or population.rake or population.resample)

    @cached_property
    def _nodes(self) -> pl.DataFrame:
        """Those of all layers, each attribute from the first layer that gives it."""
        frames = [graph.nodes for graph in self._graphs.values()]
        if len(frames) == 1:
            return frames[0]
        as_text = [each.with_columns(pl.col(pl.Enum).cast(pl.String)) for each in frames]
        together = pl.concat(as_text, how="diagonal_relaxed").group_by("id", maintain_order=True)
        return together.agg(pl.all().drop_nulls().first())

    def _likely_id(self, frame: pl.DataFrame) -> str | None:
        return likely_id(frame, next(iter(self._graphs.values())))

    def _table(self) -> pl.DataFrame:
        population, needed = self._population, self._preparation.columns_needed()
        read = partial(self._tables.read, PLACE, population.origin, population.reading)
        if needed is not None and self._joins_by_id and not population.id:
            return read(None, population.rename, population.missing, partial(self._with_id, needed))
        return read(needed, population.rename, population.missing)

    def _with_id(self, needed: list[str], frame: pl.DataFrame) -> pl.DataFrame:
        """Every column is read, to find the ids, and the run's file gets only those that are used."""
        id_column = self._likely_id(frame)
        return frame.select(name for name in frame.columns if name in needed or name == id_column)

    def _size(self, sample: Sample) -> int:
        population = self._population
        if population.size == TOTAL:
            assert sample.weights is not None
            if (total := round(sample.weights.sum())) < 1:
                raise InputError(f"the weights add up to only {sample.weights.sum():.3g}. Give a number.", SIZE)
            return total if sample.households is None else housable(total, sample.households, sample.weights)
        if "size" in population.model_fields_set:
            return population.size
        if self._graphs and not self._joins_by_id:
            return self._nodes.height
        if population.weight:
            advice = "Add `size`: a number, or `total` for the sum of the weights."
            raise InputError(f"weights scale a table to a number of people. {advice}", (*PLACE, "weight"))
        return sample.rows.size

    def _ids(self, frame: pl.DataFrame, column: str | None, sample: Sample, size: int, notes: list[str]) -> pl.Series:
        """Each person's node. Copies of a row cannot all be its node, so they are seated at random."""
        population, nodes = self._population, self._nodes["id"]
        if column is not None and sample.is_taken_whole(size):
            if population.origin is not None and not population.id and column.lower() != "id":
                notes.append(
                    f"Nodes are joined to people by the column '{column}'. To confirm that, name it in population.id."
                )
            return self._distinct(frame[column], sample.numbers)
        if population.origin is None or population.id:
            advice = f"Remove `size` and --agents, or make it {sample.rows.size:,}; and leave out weights and raking."
            raise InputError(f"each node of the network file is one person, so they cannot be copied. {advice}", SIZE)
        if sample.is_taken_whole(size):
            problem = f"no column of {title_of(population.origin)} holds the ids of the network's nodes."
            advice = "Name it in `id`. To seat people on the nodes at random, give `weight` or `resample: true`."
            raise InputError(f"{problem} {advice}", (*PLACE, "from"))
        if size != len(nodes):
            problem = f"the network has {len(nodes):,} nodes, and there would be {size:,} people."
            raise InputError(f"{problem} Remove `size` and --agents, or use a generated network.", SIZE)
        notes.append(
            "People drawn from the table are seated on the network's nodes at random, so neighbours are no more "
            "alike than strangers."
        )
        return nodes

    def _distinct(self, ids: pl.Series, numbers: np.ndarray) -> pl.Series:
        ids = ids.gather(numbers)
        for row in (ids.is_null() | ~ids.is_first_distinct()).arg_true().head(1):
            problem = "is missing" if ids[row] is None else f"'{ids[row]}' is on an earlier row too"
            where = self._tables.where(PLACE, int(numbers[row]))
            advice = "Each person needs an id of their own: correct it, or name another column in `id`."
            raise InputError(f"{where}: in '{ids.name}', the id {problem}. {advice}", (*PLACE, "id"))
        return ids

    def _join(self, ids: pl.Series) -> dict[str, Joined]:
        assert self._network is not None
        layers = self._network.named_layers()
        places: dict[str, Place] = {name: (*self._network.place_of(name), "from") for name in self._graphs}
        return {
            name: Joined.by_id(title_of(layers[name].origin), graph, ids, places[name])
            for name, graph in self._graphs.items()
        }
