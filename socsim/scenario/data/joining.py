"""Finds the person that each node of a network stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from socsim.engine.network import Network
from socsim.errors import InputError, Place
from socsim.inputs.graphs import Graph
from socsim.inputs.tables.looks import NAMELESS

NOBODY = -1
EXAMPLES_SHOWN = 5


@dataclass(frozen=True)
class Joined:
    """A file's network, laid over the people."""

    title: str
    graph: Graph
    ids: pl.Series
    """Each person's."""
    person_of: np.ndarray
    """For each node."""
    table_ids: pl.Series | None = None
    """Those of the whole table, if `where` left some out. Their nodes are not unmatched."""

    @classmethod
    def by_id(cls, title: str, graph: Graph, ids: pl.Series, place: Place) -> "Joined":
        """Refuse a network that has nobody of the population in it."""
        joined = cls(title, graph, ids, _best_match(graph.names(), ids))
        if (joined.person_of == NOBODY).all():
            problem = f"no node of {title} ({_some(graph.nodes['id'])}) is in the column '{ids.name}' ({_some(ids)})."
            raise InputError(f"{problem} Name the column that holds the nodes' ids in population.id.", place)
        return joined

    def network(self) -> Network:
        """Edges that touch an unmatched node are left out."""
        edges, size = self.graph.edges, len(self.ids)
        sources, targets = (self.person_of[edges[end].to_numpy()] for end in ("source", "target"))
        weights = edges["weight"].to_numpy() if "weight" in edges.columns else None
        if (self.person_of == NOBODY).any():
            known = (sources != NOBODY) & (targets != NOBODY)
            sources, targets, weights = sources[known], targets[known], None if weights is None else weights[known]
        return Network.from_edges(size, sources, targets, weights, directed=self.graph.directed)

    def unmatched(self) -> tuple[pl.Series, pl.Series]:
        """The nodes that are nobody, and the people who are no node."""
        is_node = np.zeros(len(self.ids), bool)
        is_node[self.person_of[self.person_of != NOBODY]] = True
        row_of = self.person_of
        if self.table_ids is not None:
            row_of = _best_match(self.graph.names(), self.table_ids.drop_nulls().unique())
        return self.graph.nodes["id"].filter(row_of == NOBODY), self.ids.filter(~is_node)

    def warnings(self) -> list[str]:
        """Names the ids that found no match."""
        strangers, loners = self.unmatched()
        about_nodes = f"{len(strangers):,} of the {len(self.person_of):,} nodes in {self.title} match nobody"
        about_people = f"{len(loners):,} of the {len(self.ids):,} people are not in {self.title}"
        return [
            *(f"{self.title}: {doubt}" for doubt in self.graph.doubts()),
            *[f"{about_nodes}, so their edges are left out: {_some(strangers)}."] * bool(len(strangers)),
            *[f"{about_people}, so they have no neighbours in it: {_some(loners)}."] * bool(len(loners)),
        ]


def _best_match(names: Sequence[pl.Series], ids: pl.Series) -> np.ndarray:
    """Some formats give a node a label as well as an id, and a table may hold either."""
    return max((_people_of(each, ids) for each in names), key=lambda found: np.count_nonzero(found != NOBODY))


def _people_of(nodes: pl.Series, ids: pl.Series) -> np.ndarray:
    """For each node the position of its id among the people's, which are distinct."""
    nodes, ids = _comparable(nodes, ids)
    if nodes.equals(ids):
        return np.arange(len(ids), dtype=np.int32)
    people = pl.DataFrame({"id": ids, "person": np.arange(len(ids), dtype=np.int32)})
    return (
        nodes.to_frame("id")
        .join(people, "id", how="left", maintain_order="left")["person"]
        .fill_null(NOBODY)
        .to_numpy()
    )


def likely_id(frame: pl.DataFrame, graph: Graph) -> str | None:
    """The column called id, or else the only one whose values are distinct and mostly nodes."""
    for name in frame.columns:
        if name.lower() == "id":
            return name
    fitting = [column.name for column in frame if _could_be_ids(column, graph)]
    if len(fitting) > 1 and "column_2" not in frame.columns:  # Beside named columns, one with no name numbers the rows.
        fitting = [name for name in fitting if name not in NAMELESS]
    if len(fitting) > 1:
        problem = f"the network's nodes could be those of the column '{fitting[0]}', or of '{fitting[1]}'."
        raise InputError(f"{problem} Name one in `id`.", ("population", "from"))
    return next(iter(fitting), None)


def _could_be_ids(column: pl.Series, graph: Graph) -> bool:
    if column.null_count() or column.n_unique() < len(column):
        return False
    return bool(2 * np.sum(_best_match(graph.names(), column) != NOBODY) > min(len(column), graph.nodes.height))


def _comparable(*both: pl.Series) -> tuple[pl.Series, ...]:
    """A spreadsheet writes the id 7 as 7.0, and one file may have only numbers where the other has names too."""
    whole = [each.cast(pl.Int64) if each.dtype.is_float() and (each % 1 == 0).all() else each for each in both]
    return tuple(each.cast(pl.Int64 if all(own.dtype.is_integer() for own in whole) else pl.String) for each in whole)


def _some(ids: pl.Series) -> str:
    return ", ".join(map(str, ids.head(EXAMPLES_SHOWN))) + ", ..." * (len(ids) > EXAMPLES_SHOWN)
