"""Takes a networkx graph of any of its four classes."""

from collections.abc import Collection, Mapping
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs.listing import Listing, Record, frame_of, nodes_of


def take_networkx(graph: Any, title: str, directed: bool | None) -> Listing:
    """A node that is a tuple gets its text, such as "(0, 1)", for an id."""
    ids = {node: _id_of(node, title) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError(f"{title} has different nodes that read alike, as 1 and '1' do. Give them ids of one type.")
    if directed and not graph.is_directed():  # The ends of its edges have no order, so each points both ways.
        graph = graph.to_directed(as_view=True)
    listed = list(graph.edges(data=True))
    ends = {name: [ids[edge[end]] for edge in listed] for end, name in enumerate(("source", "target"))}
    others = frame_of([_plain(values) for *_, values in listed], title).drop(*ends, strict=False)
    return Listing(
        pl.DataFrame(ends, dict.fromkeys(ends, pl.String)).hstack(others.get_columns()),
        lambda edge: f"{title}, the edge from {ends['source'][edge]} to {ends['target'][edge]}",
        nodes_of(list(ids.values()), [_plain(values) for values in graph.nodes.values()], title),
        graph.is_directed(),
    )


def _id_of(node: Any, title: str) -> str:
    if isinstance(node, tuple):
        return f"({', '.join(_id_of(part, title) for part in node)})"
    if not isinstance(node, str | Number) or not str(node).strip():
        advice = "Give the nodes such ids with networkx.relabel_nodes."
        raise InputError(f"{title} has the node {node!r}, and ids are numbers, text or tuples of those. {advice}")
    return str(node).strip()


def _plain(values: Mapping[Any, Any]) -> Record:
    """Lists and the like, such as positions for drawing, fit in no column."""
    single = {
        name: value for name, value in values.items() if isinstance(value, str) or not isinstance(value, Collection)
    }
    return {str(name): None if _is_missing(value) else str(value) for name, value in single.items()}


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float | np.floating) and np.isnan(value))
