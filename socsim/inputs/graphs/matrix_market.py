"""Reads a Matrix Market file as a network: an entry is an edge from its row to its column."""

import io
import re

import numpy as np
import polars as pl

from socsim.errors import InputError
from socsim.inputs.graphs.listing import Listing, require_few_enough

BANNER = re.compile(r"\s*%+\s*MatrixMarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+).*", re.IGNORECASE)
COMMENTS = re.compile(r"(?:\s*+%.*+)*+")
FOREIGN = re.compile(r"[^\d\s.eE+-]")


def read_matrix_market(text: str, title: str, directed: bool | None) -> Listing:
    """Nodes are numbered from one, as in the file. A symmetric matrix is undirected."""
    if not (banner := BANNER.match(text)):
        raise InputError(f"{title}, line 1: expected a line such as `%%MatrixMarket matrix coordinate real general`.")
    layout, values, symmetry = (word.lower() for word in banner.groups())
    if values == "complex":
        raise InputError(f"{title}, line 1: complex numbers cannot be weights. Save the matrix as real or pattern.")
    start = COMMENTS.match(text, banner.end()).end()  # type: ignore[union-attr]
    if foreign := FOREIGN.search(text, start):  # SciPy would read 2,5 as 2.
        line = text.count("\n", 0, foreign.start()) + 1
        raise InputError(f"{title}, line {line}: expected plain numbers such as 2.5, and found '{foreign[0]}'.")
    # SciPy insists on the banner's exact form, and would cut a fraction short where that says `integer`.
    heading = f"%%MatrixMarket matrix {layout} {'pattern' if values == 'pattern' else 'real'} {symmetry}"
    size, edges = _entries(heading + "\n%" * text.count("\n", 0, start) + text[start:] + "\n", title)
    is_mirrored = symmetry != "general" and not directed
    edges = edges.filter(pl.col("source") >= pl.col("target")) if is_mirrored else edges
    return Listing(
        edges.drop("weight") if values == "pattern" else edges,
        lambda edge: _where(text, start, edges["source"][edge], edges["target"][edge], title),
        pl.DataFrame({"id": np.arange(1, size + 1)}),
        not is_mirrored,
    )


def _entries(text: str, title: str) -> tuple[int, pl.DataFrame]:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    content = text.encode()
    try:
        rows, columns, entries, *_ = mminfo(io.BytesIO(content))
        require_few_enough(rows, title)
        if rows != columns:
            problem = f"{title} has {rows:,} rows and {columns:,} columns, and a network needs as many of each."
            raise InputError(f"{problem} List the pairs of people in a table instead.")
        if entries > len(content):
            raise InputError(f"{title} promises {entries:,} entries, and has room for fewer. Is it cut short?")
        matrix = coo_array(mmread(io.BytesIO(content)))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{title} is not a valid Matrix Market file. {str(error).rstrip('.')}. Correct it.") from None
    ends = {"source": matrix.row.astype(np.int64) + 1, "target": matrix.col.astype(np.int64) + 1}
    return rows, pl.DataFrame(ends | {"weight": matrix.data})


def _where(text: str, start: int, row: int, column: int, title: str) -> str:
    """SciPy keeps no lines, so the entry is looked for, beneath the line of sizes."""
    sizes = re.compile(r"\s*.*").match(text, start)
    entry = re.compile(rf"^[ \t]*{row}[ \t]+{column}\b", re.MULTILINE).search(text, sizes.end() if sizes else start)
    line = entry and text.count("\n", 0, entry.start()) + 1
    return f"{title}, line {line}" if line else f"{title}, row {row}, column {column}"
