"""Reads a table with one edge in each row, and checks what the table reader cannot know: that its cells are nodes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs.columns import ends_in, usual_ends
from socsim.inputs.graphs.graph import GraphOptions
from socsim.inputs.graphs.listing import Listing
from socsim.inputs.tables import ReadTable, read_table

UNNAMED = re.compile(r"column_\d+")
NUMBERED_PAIR = re.compile(r"(.+)(?:1\n\1[2]|a\n\1b|i\n\1j)", re.IGNORECASE)
"""Two headers, a line each, such as node1 and node2 or person_a and person_b."""
ADVICE_FOR_POPULATIONS = re.compile(r"\. [^.]*`(missing|recode|where)`[^.]*\.$")
ARROWS = ("->", "--", "-", "=>", "\u2192")
RARE = 0.02
SMALLEST_MATRIX = 4
ROWS_LOOKED_AT = 1_000


def read_edge_list(source: Any, title: str, options: GraphOptions) -> Listing:
    """From a file of any format that holds a table, or from a frame."""
    table = read_table(source, title, options.table)
    if not options.ends:
        _refuse_matrix(table)
    if isinstance(source, Path) and options.table.header is None:
        table, options = _with_right_header(source, table, options)
    ends = ends_in(_without_arrows(table.frame, options).columns, options.ends, title)
    if isinstance(source, Path) and any(table.frame[end].dtype not in (pl.Int64, pl.String, pl.Enum) for end in ends):
        # The ids 1.1 and 1.10 are two nodes, and 3-4-12 is no date.
        table = read_table(source, title, replace(options.table, text=[*options.table.text, *ends]))
    _refuse_comments(table, ends[0])
    if not options.ends:
        _refuse_split_names(table)
    edges, arrows = _take_types(_without_arrows(table.frame, options))
    notes = [ADVICE_FOR_POPULATIONS.sub(".", note) for note in table.notes]
    return Listing(edges, table.where, arrows=arrows, notes=notes)


def read_networkx_edge_list(text: str, title: str) -> Listing:
    """What `networkx.write_edgelist` makes: two ids and then a dictionary, of which only the weight is taken."""
    lines = pl.DataFrame({"text": text.split("\n")}).with_row_index("line", 1)
    lines = lines.filter(~pl.col("text").str.contains(r"^\s*(#|$)"))
    edges = lines["text"].str.extract_groups(r"^(?<source>\S+) (?<target>\S+) \{.*\}\s*$").struct.unnest()
    weights = lines["text"].str.extract(r"'weight': (?:np\.\w+\()?([^,})]*)").alias("weight")
    return Listing(
        edges.with_columns(weights) if weights.count() else edges, lambda edge: f"{title}, line {lines['line'][edge]}"
    )


def _with_right_header(path: Path, table: ReadTable, options: GraphOptions) -> tuple[ReadTable, GraphOptions]:
    """Where ids are words, the first line could be an edge or the names of the columns."""

    def again(header: bool) -> tuple[ReadTable, GraphOptions]:
        settled = replace(options, table=replace(options.table, header=header))
        return read_table(path, table.title, settled.table), settled

    headers, frame = table.headers, table.frame
    if all(map(UNNAMED.fullmatch, headers)):
        usual = usual_ends([str(cell) for cell in frame.row(0)])
        return again(True) if usual and len(usual[0]) > 1 else (table, options)
    usual, is_named = usual_ends(headers), any(not name.isdecimal() for name in options.ends)
    if is_named or len(headers) < 2 or (usual and len(usual[0]) > 1):
        return table, options
    ends = ends_in(_without_arrows(frame, options).columns, options.ends, table.title)
    if any(column.dtype not in (pl.String, pl.Enum) and column.count() and _is_word(column.name) for column in frame):
        return table, options
    ids = pl.concat([frame[end].cast(pl.String) for end in ends])
    is_edge = ids.is_in(ends).any() or any(header in ARROWS for header in headers)
    if not is_edge and (usual or _are_numbered_names(ends, ids) or _lone_pairs_are_rare(ids)):
        return table, options
    without = again(False)
    if without[0].frame.height == frame.height:  # The names came from a comment, or from a format that has them.
        return table, options
    if is_edge:
        return without
    problem = f"{without[0].where(0)}: '{ends[0]}' and '{ends[1]}' could be two nodes or the names of the columns."
    raise InputError(f"{problem} Set `read: {{header: false}}` if they are nodes, or true if not.", ("header",))


def _is_word(header: str) -> bool:
    return bool(re.match(r"[^\W\d]", header)) and not UNNAMED.fullmatch(header)


def _are_numbered_names(ends: tuple[str, str], ids: pl.Series) -> bool:
    """As user1 and user2 are, unless there is a user3 too."""
    pair = NUMBERED_PAIR.fullmatch("\n".join(ends))
    return pair is not None and not ids.str.starts_with(pair[1]).any()


def _lone_pairs_are_rare(ids: pl.Series) -> bool:
    """If the first line is an edge, then its two nodes have no other. Other edges show how likely that is."""
    is_once, edges = ids.is_unique(), len(ids) // 2
    return ((is_once[:edges] & is_once[edges:]).sum() + 1) / edges <= RARE


def _without_arrows(frame: pl.DataFrame, options: GraphOptions) -> pl.DataFrame:
    """In `Ann -> Bob` the second field is no node."""
    if (
        options.ends
        or frame.width < 3
        or not frame.to_series(1).head(ROWS_LOOKED_AT).cast(pl.String).fill_null("-").is_in(ARROWS).all()
    ):
        return frame
    return frame.drop(frame.columns[1])


def _take_types(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series | None]:
    """Gephi's tables say of each edge whether it is directed."""
    for column in frame:
        if column.name.lower() == "type" and column.dtype == pl.Enum and not column.null_count():
            words = column.cast(pl.String).str.to_lowercase()
            if words.is_in(["directed", "undirected"]).all():
                return frame.drop(column.name), words == "directed"
    return frame, None


def _refuse_matrix(table: ReadTable) -> None:
    frame = table.frame
    is_square = frame.width >= SMALLEST_MATRIX and 0 <= frame.width - frame.height <= 1
    if not is_square or usual_ends(table.headers) or not all(kind.is_numeric() for kind in frame.dtypes[1:]):
        return
    problem = f"{table.title} looks like a matrix with a row and a column for each node."
    raise InputError(f"{problem} List one pair on each line instead. If it does, name their columns in `ends`.")


def _refuse_comments(table: ReadTable, source: str) -> None:
    """A comment of two words has as many fields as an edge."""
    if table.frame[source].dtype == pl.Int64:
        return
    ids = table.frame[source].cast(pl.String)
    if ids.head(ROWS_LOOKED_AT).str.contains(r"^\d+$").sum() * 2 >= min(len(ids), ROWS_LOOKED_AT):
        for edge in ids.str.contains("^[#%]").arg_true().head(1):
            raise InputError(f"{table.where(edge)}: '{ids[edge]}' is no id like the others. Remove the line.")


def _refuse_split_names(table: ReadTable) -> None:
    kinds = table.frame.dtypes[:4]
    is_spaced = any("separated by spaces" in note for note in table.notes)
    if (
        is_spaced
        and len(kinds) == 4
        and UNNAMED.fullmatch(table.headers[0])
        and all(kind in (pl.String, pl.Enum) for kind in kinds)
    ):
        problem = f"{table.where(0)}: with spaces between all these words, it is not clear where the first id ends."
        raise InputError(f"{problem} Put commas or tabs between the ids, or give their columns, as in `ends: [1, 2]`.")
