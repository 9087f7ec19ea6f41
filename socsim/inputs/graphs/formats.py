"""Finds which format a network is in. A file's first lines say so more often than its extension."""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from socsim.errors import InputError
from socsim.inputs.graphs.edge_lists import read_edge_list, read_networkx_edge_list
from socsim.inputs.graphs.from_networkx import take_networkx
from socsim.inputs.graphs.gml import read_gml
from socsim.inputs.graphs.graph import GraphOptions
from socsim.inputs.graphs.listing import Listing
from socsim.inputs.graphs.markup import read_markup
from socsim.inputs.graphs.matrix_market import read_matrix_market
from socsim.inputs.graphs.pajek import read_pajek
from socsim.inputs.tables.files import GZIP, content_of
from socsim.inputs.text import as_utf8

MOST_BYTES = 128 << 20
"""For the formats that are read an element at a time."""
BYTES_LOOKED_AT = 1 << 14
OPENINGS = {
    "XML": rb"\A\s*<(\?xml|!|graphml|gexf)",
    "Matrix Market": rb"\A\s*%+ ?MatrixMarket",
    "Pajek": rb"^[ \t]*\*(vertices|network)\b",
    "GML": rb"^[ \t]*graph\s*\[",
    "Graphviz": rb"^[ \t]*(strict )?(di)?graph\b[^\n{,]*\{",
    "UCINET": rb"\A\s*dl\s+n\s*=",
    "networkx": rb"\A(#.*\n)*\S+ \S+ \{('.*)?\}\s*$",
}
SUFFIXES = {".graphml": "XML", ".gexf": "XML", ".gml": "GML", ".mtx": "Matrix Market"}


def listing_of(source: Any, title: str, options: GraphOptions) -> Listing:
    """Whatever is in no format for networks is a table of edges."""
    if not isinstance(source, Path) and hasattr(source, "is_multigraph"):
        return take_networkx(source, title, options.directed)
    kind = _format_of(source) if isinstance(source, Path) else None
    if kind in ("Graphviz", "UCINET"):
        raise InputError(f"{title} is in {kind}'s format. Save it as an edge list, GraphML, GML, GEXF or Pajek.")
    try:
        if kind is None:
            return read_edge_list(source, title, options)
        return _read(kind, source, title, options)
    except InputError as error:  # The readers of tables and of text name a key of `read`.
        is_under_read = error.place and error.place[0] not in ("ends", "weight", "read")
        raise InputError(str(error), ("read", *error.place) if is_under_read else error.place) from None


def _read(kind: str, path: Path, title: str, options: GraphOptions) -> Listing:
    _require_small(kind, path.stat().st_size, title)
    content = content_of(path, title)
    _require_small(kind, len(content), title)
    if kind == "XML":
        return read_markup(content, options.table.encoding, title)
    text = as_utf8(content, title, options.table.encoding)[0].decode()
    if kind == "Matrix Market":
        return read_matrix_market(text, title, options.directed)
    return {"GML": read_gml, "Pajek": read_pajek, "networkx": read_networkx_edge_list}[kind](text, title)


def _require_small(kind: str, size: int, title: str) -> None:
    if size > MOST_BYTES and kind in ("XML", "GML", "Pajek"):
        problem = f"{title} holds more than {MOST_BYTES >> 20} MiB, the limit for {kind}."
        raise InputError(f"{problem} Save its edges as a CSV or Parquet file.")


def _format_of(path: Path) -> str | None:
    opening = b""
    with suppress(OSError, EOFError, zlib.error), path.open("rb") as file:  # Reading it in earnest says what is wrong.
        opening = (gzip.open(file) if file.peek(2).startswith(GZIP) else file).read(BYTES_LOOKED_AT)  # noqa: SIM115
    # Without its zero bytes and its byte order mark, UTF-16 reads as ASCII.
    opening = opening.replace(b"\0", b"").replace(b"\r", b"\n").lstrip(b"\xef\xbb\xbf\xfe\xff")
    by_opening = (kind for kind, sign in OPENINGS.items() if re.search(sign, opening, re.IGNORECASE | re.MULTILINE))
    return next(by_opening, SUFFIXES.get(Path(re.sub(r"\.(gz|zip)$", "", path.name.lower())).suffix))
