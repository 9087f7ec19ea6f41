"""Reads the layers of a scenario's network that come from files, or takes them from a stored run."""

from functools import partial

import polars as pl

from socsim.engine.network_kinds import Layer, Networks
from socsim.engine.origin import title_of
from socsim.errors import InputError, Place
from socsim.inputs.graphs import Graph, read_graph
from socsim.scenario.data.tables import Tables


def read_graphs(network: Networks | None, tables: Tables) -> dict[str, Graph]:
    """By the name of their layer."""
    graphs = {}
    for name, layer in network.named_layers().items() if network else ():
        if network and layer.origin is not None:
            place = network.place_of(name)
            nodes, edges, facts = tables.files.keep(place, partial(_read, layer, tables, place))
            graphs[name] = Graph(nodes, edges, facts["directed"].item())
    return graphs


def _read(layer: Layer, tables: Tables, place: Place) -> list[pl.DataFrame]:
    source = tables.files.data(layer.origin, (*place, "from"))
    try:
        graph = read_graph(source, title_of(layer.origin), layer.graph_options())
    except InputError as error:
        raise InputError(str(error), (*place, *(error.place or ("from",)))) from None
    tables.reports.append(graph.report)
    return [graph.nodes, graph.edges, pl.DataFrame({"directed": [graph.directed]})]
