"""Reads a table with one edge in each row, and checks what the table reader cannot know: that its cells are nodes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs.columns import ends_in, is_weight, usual_ends
from socsim.inputs.graphs.first_line import is_headerless, with_right_header
from socsim.inputs.graphs.graph import GraphOptions
from socsim.inputs.graphs.listing import Listing
from socsim.inputs.tables import ReadTable, read_table
from socsim.inputs.tables.looks import NAMELESS
from socsim.inputs.tables.missing import USUAL

ADVICE_FOR_POPULATIONS = re.compile(r"\. [^.]*`(missing|recode|where)`[^.]*\.$")
ARROWS = ("->", "--", "-", "=>", "\u2192")
SMALLEST_MATRIX = 4
ROWS_LOOKED_AT = 1_000


def read_edge_list(source: Any, title: str, options: GraphOptions) -> Listing:
    """From a file of any format that holds a table, or from a frame."""
    table = _table(source, title, options)
    if not options.ends:
        if _has_arrows(table):
            return _without_column(source, title, options, 1, ("1", "3"))
        if _has_row_numbers(table):
            return _without_column(source, title, options, 0, ("2", "3"))
        _refuse_matrix(table)
        _refuse_split_names(table)
    ends = ends_in(table.headers, options.ends, title)
    if not options.ends and any(map(is_weight, ends)):
        raise InputError(f"{title} has a column of weights, but not two for the ends. Add the one that it lacks.")
    for end in ends:
        _refuse_strays(table, table.frame[end], options)
    notes = [ADVICE_FOR_POPULATIONS.sub(".", note) for note in table.notes]
    return Listing(table.frame, table.where, arrows=_stated_directions(table.frame), notes=notes)


def read_networkx_edge_list(text: str, title: str) -> Listing:
    """What `networkx.write_edgelist` makes: two ids and then a dictionary, of which only the weight is taken."""
    lines = pl.DataFrame({"text": text.split("\n")}).with_row_index("line", 1)
    lines = lines.filter(~pl.col("text").str.contains(r"^\s*(#|$)"))
    edges = lines["text"].str.extract_groups(r"^(?<source>\S+) (?<target>\S+) \{.*\}\s*$").struct.unnest()
    for edge in edges["source"].is_null().arg_true().head(1):
        problem = f"{title}, line {lines['line'][edge]}: expected two ids with no spaces in them, and then braces."
        raise InputError(f"{problem} Save the network as GraphML, or as a CSV file of pairs.")
    if (weights := lines["text"].str.extract(r"'weight': (?:np\.\w+\()?([^,})]*)")).count():
        edges = edges.with_columns(weight=weights)
    return Listing(edges, lambda edge: f"{title}, line {lines['line'][edge]}")


def _table(source: Any, title: str, options: GraphOptions) -> ReadTable:
    def read(header: bool | int | None) -> ReadTable:
        settled = replace(options.table, header=header)
        return read_table(source, title, settled, ids=lambda headers: ends_in(headers, options.ends, title))

    table = read(options.table.header)
    is_named = any(not name.isdecimal() for name in options.ends)
    if is_named or options.table.header is not None or not isinstance(source, Path):
        return table
    if not options.ends and (_has_arrows(table) or _has_row_numbers(table)):
        return table
    return with_right_header(table, ends_in(table.headers, options.ends, title), read)


def _has_arrows(table: ReadTable) -> bool:
    """In `Ann -> Bob` the second field is no node."""
    second = table.frame.to_series(1).head(ROWS_LOOKED_AT).cast(pl.String)
    return table.frame.width > 2 and bool(second.is_in(ARROWS).all(ignore_nulls=False))


def _has_row_numbers(table: ReadTable) -> bool:
    """R and pandas write them by default, in a first column with no name."""
    first, *others = table.headers
    if len(others) < 2 or is_headerless(table) or usual_ends(table.headers) or table.frame[first].dtype != pl.Int64:
        return False
    return first in NAMELESS or (first.lower() in ("x", "index") and bool((table.frame[first].diff() == 1).all()))


def _without_column(source: Any, title: str, options: GraphOptions, column: int, ends: tuple[str, str]) -> Listing:
    listing = read_edge_list(source, title, replace(options, ends=ends))
    return replace(listing, edges=listing.edges.drop(listing.edges.columns[column]))


def _stated_directions(frame: pl.DataFrame) -> pl.Series | None:
    """Gephi's tables say of each edge whether it is directed."""
    for column in frame:
        if column.name.lower() == "type" and column.dtype == pl.Enum and not column.null_count():
            words = column.cast(pl.String).str.to_lowercase()
            if words.is_in(["directed", "undirected"]).all():
                return words == "directed"
    return None


def _refuse_matrix(table: ReadTable) -> None:
    frame = table.frame
    is_square = frame.width >= SMALLEST_MATRIX and 0 <= frame.width - frame.height <= 1
    if is_square and not usual_ends(table.headers) and all(kind.is_numeric() for kind in frame.dtypes[2:]):
        problem = f"{table.title} looks like a matrix with a row and a column for each node."
        raise InputError(f"{problem} List one pair on each line instead. If it does, name their columns in `ends`.")


def _refuse_split_names(table: ReadTable) -> None:
    are_words = [kind in (pl.String, pl.Enum) for kind in table.frame.dtypes[:4]] == [True] * 4
    if are_words and is_headerless(table) and any("separated by spaces" in note for note in table.notes):
        problem = f"{table.where(0)}: with spaces between all these words, it is not clear where the first id ends."
        raise InputError(f"{problem} Put commas or tabs between the ids, or give their columns, as in `ends: [1, 2]`.")


def _refuse_strays(table: ReadTable, ids: pl.Series, options: GraphOptions) -> None:
    """Among numbers, NA is a missing id, and `#more ties` is a comment with as many fields as an edge."""
    if ids.dtype != pl.String or (top := ids.head(ROWS_LOOKED_AT)).str.contains(r"^\d").sum() * 2 < len(top):
        return
    is_stray = (ids.is_in(list(USUAL)) | ids.str.contains("^[#%]")) & ~ids.is_in(list(options.table.keep))
    for edge in is_stray.arg_true().head(1):
        advice = f"Correct or remove the line. If it is one, set `read: {{keep: ['{ids[edge]}']}}`."
        raise InputError(f"{table.where(edge)}: '{ids[edge]}' is no id like the others. {advice}")
