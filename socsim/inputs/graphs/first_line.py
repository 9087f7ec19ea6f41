"""Where ids are words, an edge list's first line could be an edge or the names of its columns. This weighs the two."""

import re
from collections.abc import Callable

import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs.columns import usual_ends
from socsim.inputs.tables import ReadTable

UNNAMED = re.compile(r"column_\d+")
NUMBERED_PAIR = re.compile(r"(.+)(?:1\n(?:\1)2|a\n\1b|i\n\1j)", re.IGNORECASE)
"""Two headers, a line each, such as node1 and node2 or person_a and person_b."""
RARE = 0.02


def with_right_header(table: ReadTable, ends: tuple[str, str], read: Callable[[bool], ReadTable]) -> ReadTable:
    """The table as it was guessed, or read again with or without a header."""
    frame = table.frame
    if is_headerless(table):
        return read(True) if _are_surely_headers([str(cell) for cell in frame.row(0)]) else table
    if _are_surely_headers(frame.columns) or any(map(_is_word_over_figures, frame)):
        return table
    ids = pl.concat([frame[end].cast(pl.String) for end in ends])
    is_edge = ids.is_in(ends).any()
    if not is_edge and (usual_ends(ends) or _are_numbered_names(ends, ids) or _lone_pairs_are_rare(ids)):
        return table
    without = read(False)
    if without.frame.height == frame.height:  # The names came from a comment, or from a format that has them.
        return table
    if is_edge:
        return without
    problem = f"{without.where(0)}: '{ends[0]}' and '{ends[1]}' could be two nodes or the names of the columns."
    raise InputError(f"{problem} Set `read: {{header: false}}` if they are nodes, or true if not.", ("header",))


def is_headerless(table: ReadTable) -> bool:
    """Whether the columns are only called by their numbers."""
    return all(map(UNNAMED.fullmatch, table.headers))


def _are_surely_headers(words: list[str]) -> bool:
    """Source and target are, but u and v may be nodes."""
    return (usual := usual_ends(words)) is not None and len(usual[0]) > 1


def _is_word_over_figures(column: pl.Series) -> bool:
    is_word = re.match(r"[^\W\d]", column.name) and not UNNAMED.fullmatch(column.name)
    numbers = column.head(1_000).cast(pl.String).str.contains(r"^[-+]?\d[\d.,:/ eE+-]*$")
    return bool(is_word and numbers.count() and numbers.all())


def _are_numbered_names(ends: tuple[str, str], ids: pl.Series) -> bool:
    """As user1 and user2 are, unless there is a user3 too."""
    pair = NUMBERED_PAIR.fullmatch("\n".join(ends))
    return pair is not None and not ids.str.starts_with(pair[1]).any()


def _lone_pairs_are_rare(ids: pl.Series) -> bool:
    """If the first line is an edge, then its two nodes have no other. The other edges show how likely that is."""
    is_once, edges = ids.is_unique(), len(ids) // 2
    return ((is_once[:edges] & is_once[edges:]).sum() + 1) / edges <= RARE
