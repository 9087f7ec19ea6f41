"""Turns the ids at the ends of edges into positions among the nodes, which are in order of id."""

from collections.abc import Callable

import numpy as np
import polars as pl

from socsim.errors import InputError

Ends = tuple[pl.Series, pl.Series]
Where = Callable[[int], str]

PLAIN_WHOLE_NUMBER = r"^(0|-?[1-9]\d{0,17})(\.0+)?$"
"""With no leading zero. Spreadsheets and pandas write the id 7 as 7.0."""
SPARSEST = 16
"""Whole numbers that span up to this many for each edge are looked up in an array, which is quicker than hashing."""


def nodes_of_edges(ends: Ends) -> tuple[pl.DataFrame, Ends]:
    """For a file that lists only edges."""
    if all(end.dtype == pl.Int64 for end in ends):
        ids, positions = _number_whole_numbers(ends)
        return ids.to_frame("id"), positions
    texts = _as_text(ends[0]), _as_text(ends[1])
    written = pl.concat(texts).unique()
    return in_order(written.to_frame("id"), _positions(texts, written))


def positions_among(nodes: pl.Series, ends: Ends, where: Where) -> Ends:
    """For a file that lists its nodes too."""
    positions = _positions((_as_text(ends[0]), _as_text(ends[1])), nodes.cast(pl.String))
    for end, found in zip(ends, positions, strict=True):
        for edge in found.is_null().arg_true().head(1):
            raise InputError(f"{where(edge)}: no node has the id '{end[edge]}'. Add the node, or remove the edge.")
    return positions


def in_order(nodes: pl.DataFrame, positions: Ends) -> tuple[pl.DataFrame, Ends]:
    """So that one network gives one run, whatever its format and the order of its lines."""
    nodes = nodes.with_columns(numbers_if_plain(nodes["id"]))
    text = pl.col("id")  # So that n2 comes before n10.
    by = (
        [text.str.strip_chars_end("0123456789"), text.str.len_bytes(), text] if nodes["id"].dtype == pl.String else text
    )
    order = nodes.select(pl.arg_sort_by(by)).to_series()
    place = pl.zeros(len(order), pl.UInt32, eager=True).scatter(order, pl.arange(len(order), eager=True))
    return nodes[order], (place.gather(positions[0]), place.gather(positions[1]))


def numbers_if_plain(ids: pl.Series) -> pl.Series:
    """Whole numbers, if that loses nothing: 007 stays text."""
    if ids.dtype != pl.String or not ids.str.contains(PLAIN_WHOLE_NUMBER).all():
        return ids
    numbers = ids.str.replace(r"\.0+$", "").cast(pl.Int64)
    return numbers if numbers.n_unique() == len(ids) else ids


def require_present(end: pl.Series, where: Where) -> pl.Series:
    """The ids at one end of every edge, as whole numbers or text."""
    if end.dtype.is_float():
        end = end.fill_nan(None)
    if end.dtype.is_integer() or (end.dtype.is_float() and ((end % 1 == 0) & (end.abs() < 2**53)).all()):
        end = end.cast(pl.Int64 if end.dtype != pl.UInt64 else pl.String)
    else:
        end = end.cast(pl.String)
    is_missing = end.is_null() | (end == "") if end.dtype == pl.String else end.is_null()
    for edge in is_missing.arg_true().head(1):
        advice = "Add it, or remove the edge. If a word such as NA is an id here, set `read: {keep: [NA]}`."
        raise InputError(f"{where(edge)}: one end of this edge is missing. {advice}")
    return end


def _as_text(end: pl.Series) -> pl.Series:
    return end.cast(pl.String)


def _positions(ends: Ends, ids: pl.Series) -> Ends:
    """Null where an id is unknown."""
    places = ids.to_frame("id").with_row_index("place")
    source, target = (end.to_frame("id").join(places, "id", how="left", maintain_order="left")["place"] for end in ends)
    return source, target


def _number_whole_numbers(ends: Ends) -> tuple[pl.Series, Ends]:
    both = pl.concat(ends)
    least, most = both.min(), both.max()
    assert isinstance(least, int) and isinstance(most, int)
    if most - least > SPARSEST * len(ends[0]):
        ids = both.unique().sort()
        return ids, _positions(ends, ids)
    source, target = ((end - least if least else end).to_numpy() for end in ends)
    is_node = np.zeros(most - least + 1, bool)
    is_node[source] = is_node[target] = True
    if not is_node.all():
        place = np.cumsum(is_node, dtype=np.uint32) - np.uint32(1)
        source, target = place.take(source), place.take(target)
    return pl.Series(np.flatnonzero(is_node) + least), (_unsigned(source), _unsigned(target))


def _unsigned(positions: np.ndarray) -> pl.Series:
    return pl.Series(positions.astype(np.uint32, copy=False))
