"""Reads users' networks."""

from dataclasses import dataclass
from typing import Any

import polars as pl


@dataclass(frozen=True)
class Graph:
    """A network as its file has it."""

    nodes: pl.DataFrame
    """`id` first, distinct and never null, and then the nodes' attributes."""
    edges: pl.DataFrame
    """`source` and `target` as positions in `nodes`, and perhaps `weight`."""
    directed: bool

    def report(self) -> dict[str, Any]:
        """What `check` shows."""
        return {"file": "", "kind": "network", "rows": self.edges.height, "columns": [], "notes": []}


def read_graph(source: Any, title: str, options: Any) -> Graph:
    """Read an edge list."""
    pairs = pl.read_csv(source, separator=" ", comment_prefix="#", has_header=False, new_columns=["source", "target"])
    ids = pl.concat([pairs["source"], pairs["target"]]).unique().sort().alias("id")
    return Graph(ids.to_frame(), pl.DataFrame([ids.search_sorted(end).alias(end.name) for end in pairs]), False)
