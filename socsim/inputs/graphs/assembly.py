"""Makes a graph from any format's listing, and notes each choice that it made."""

from collections.abc import Iterator

import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs import ids
from socsim.inputs.graphs.columns import ends_in, weight_in, weights_from
from socsim.inputs.graphs.graph import Graph, GraphOptions
from socsim.inputs.graphs.listing import Listing
from socsim.inputs.tables import TableOptions, read_table

ENDS = ("source", "target")


def assemble(listing: Listing, title: str, options: GraphOptions) -> Graph:
    """Choose the ends, weight and direction, and put the nodes in order."""
    listed, notes = listing.edges, list(listing.notes)
    if listing.nodes.is_empty() if listing.nodes is not None else listed.is_empty():
        raise InputError(f"{title} holds no nodes and no edges. Is it the right file?")
    ends = ends_in(listed.columns, options.ends, title)
    weight = weight_in(listed.columns, ends, options.weight, title)
    nodes, positions = _nodes(listing, ends, title, notes)
    edges = pl.DataFrame(dict(zip(ENDS, positions, strict=True)))
    if weight is not None:
        edges = edges.with_columns(weights_from(listed[weight], listing.where, title))
    arrows = listing.arrows
    stated = bool(arrows.any()) if isinstance(arrows, pl.Series) else arrows
    directed = bool(stated if options.directed is None else options.directed)
    if directed and stated and isinstance(arrows, pl.Series) and not arrows.all():
        edges = pl.concat([edges, _turned(edges.filter(~arrows))])
        notes.append("Some edges have a direction and some none. Those with none point both ways.")
    elif not directed and weight is not None and _lists_both_ways(edges):
        edges = edges.filter(pl.col("source") <= pl.col("target"))
        notes.append("Every pair is listed both ways with one weight, which is taken once.")
    notes += _choices(listing, ends, weight, options)
    return Graph(nodes, edges, directed, title, listed.height, notes)


def _nodes(listing: Listing, ends: tuple[str, str], title: str, notes: list[str]) -> tuple[pl.DataFrame, ids.Ends]:
    source, target = (ids.require_present(listing.edges[end], listing.where) for end in ends)
    if (nodes := listing.nodes) is None:
        return ids.nodes_of_edges((source, target))
    positions = ids.positions_among(nodes["id"], (source, target), listing.where)
    if "label" in nodes.columns:
        nodes = _with_labels(nodes, listing.known_by_label, notes)
    nodes, positions = ids.in_order(nodes, positions)
    if attributes := [_typed(column) for column in nodes.drop("id") if column.count()]:
        return nodes.select("id").hstack(read_table(pl.DataFrame(attributes), title, TableOptions()).frame), positions
    return nodes.select("id"), positions


def _typed(texts: pl.Series) -> pl.Series:
    """Numbers or truth values, where all of an attribute's texts are. A code such as 007 is no number."""
    texts = texts.str.strip_chars().replace("", None)
    if texts.str.to_lowercase().is_in(["true", "false"]).all():
        return texts.str.to_lowercase() == "true"
    if texts.str.contains(r"^0\d|^\+|\d{16}$").any() and not texts.str.contains(r"\.").any():
        return texts
    numbers = texts.cast(pl.Float64, strict=False)
    return numbers if numbers.count() == texts.count() and not numbers.is_infinite().any() else texts


def _with_labels(nodes: pl.DataFrame, known_by_label: bool, notes: list[str]) -> pl.DataFrame:
    labels = nodes["label"].str.strip_chars().replace("", None)
    if (labels == nodes["id"]).all(ignore_nulls=False):
        return nodes.drop("label")
    if not known_by_label:
        return nodes
    if labels.null_count() or labels.n_unique() < len(labels):
        notes.append("Nodes are known by their numbers, since some have no label of their own.")
        return nodes
    if "number" not in map(str.lower, nodes.columns):
        nodes = nodes.with_columns(number="id")
    notes.append("Nodes are known by their labels.")
    return nodes.with_columns(id=labels).drop("label")


def _turned(edges: pl.DataFrame) -> pl.DataFrame:
    return edges.with_columns(source="target", target="source")


def _lists_both_ways(edges: pl.DataFrame) -> bool:
    """As a symmetric matrix does. Adding up the two would double every weight."""
    up, down = edges["source"] < edges["target"], edges["source"] > edges["target"]
    if not 0 < up.sum() == down.sum():
        return False
    return edges.filter(up).sort(edges.columns).equals(_turned(edges.filter(down)).sort(edges.columns))


def _choices(listing: Listing, ends: tuple[str, str], weight: str | None, options: GraphOptions) -> Iterator[str]:
    if listing.nodes is None:
        yield f"An edge leads from '{ends[0]}' to '{ends[1]}'."
    if listing.arrows is None and options.directed is None:
        yield "Edges are taken as mutual. If they have a direction, add `directed: true`."
    if weight is not None:
        yield f"Weights are from '{weight}', and those of a repeated pair are added up."
    used = (*ends, weight, listing.arrows.name if isinstance(listing.arrows, pl.Series) else None)
    if unused := [name for name in listing.edges.columns if name not in used]:
        advice = " If one holds weights, name it in `weight`." if weight is None and options.weight is None else ""
        yield f"Of the edges' columns, these are not used: {', '.join(unused[:10])}.{advice}"
