"""Reads users' networks: edge lists, GML, GraphML, GEXF, Pajek, Matrix Market and networkx graphs."""

from typing import Any

from socsim.inputs.graphs.assembly import assemble
from socsim.inputs.graphs.formats import listing_of
from socsim.inputs.graphs.graph import Graph, GraphOptions

__all__ = ["Graph", "GraphOptions", "read_graph"]


def read_graph(source: Any, title: str, options: GraphOptions) -> Graph:
    """Read a file, or take a networkx graph or a frame of edges."""
    return assemble(listing_of(source, title, options), title, options)
