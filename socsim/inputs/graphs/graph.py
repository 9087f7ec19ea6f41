"""A network that has been read, and the options for reading one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from socsim.inputs.graphs.ids import doubts_about
from socsim.inputs.tables import TableOptions
from socsim.inputs.tables.table import describe_column

OTHER_NAMES = ("label", "name", "number")


@dataclass(frozen=True)
class GraphOptions:
    """What settles a file that could be read in more than one way."""

    table: TableOptions = field(default_factory=TableOptions)
    directed: bool | None = None
    weight: str | bool | None = None
    """A column's name or number. True is the first column after the ends, and false is none."""
    ends: Sequence[str] = ()
    """The names or numbers of the columns from which and to which an edge leads."""


@dataclass(frozen=True)
class Graph:
    """A network as its file has it, with any loops and repeats."""

    nodes: pl.DataFrame
    """`id` first, distinct, never null and in order, and then the nodes' attributes."""
    edges: pl.DataFrame
    """`source` and `target` as positions in `nodes`, and perhaps `weight`."""
    directed: bool
    title: str = ""
    rows: int = 0
    """The edges that the file lists."""
    notes: Sequence[str] = ()

    def names(self) -> list[pl.Series]:
        """The columns by which a table of people might know the nodes, with the likeliest first."""
        others = (column for column in self.nodes if column.name.lower() in OTHER_NAMES and not column.null_count())
        return [self.nodes["id"], *(column for column in others if column.n_unique() == len(column))]

    def doubts(self) -> list[str]:
        """Sentences on ids that may be slips."""
        return list(doubts_about(self.nodes["id"]))

    def report(self) -> dict[str, Any]:
        """What `check` shows."""
        loops = (self.edges["source"] == self.edges["target"]).sum()
        return {
            "file": self.title,
            "kind": "network",
            "rows": self.rows,
            "nodes": self.nodes.height,
            "directed": self.directed,
            "columns": [describe_column(column, {}) for column in self.nodes.get_columns()[1:]],
            "notes": [*self.notes, *[f"Edges from a node to itself are left out: {loops:,}."] * bool(loops)],
        }
