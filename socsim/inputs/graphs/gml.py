"""Reads GML. The reader in networkx refuses repeated edges and accents, both of which published files have."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from socsim.errors import InputError
from socsim.inputs.graphs.listing import Collector, Listing, Record

PIECE = re.compile(
    r'\s*+(?:#[^\n]*+|(?P<close>\])|(?P<key>[^\s\[\]"]++)\s*+(?P<value>\[|"[^"]*+"|[^\s\[\]"]++)|(?P<stray>\S))'
)
ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass
class Block:
    """A key with its plain values, as in `node [ id 1 ]`."""

    key: str
    line: int
    values: Record = field(default_factory=dict)


def read_gml(text: str, title: str) -> Listing:
    """Blocks within a node or an edge, such as `graphics`, are left out."""
    found = Collector(title)
    blocks = list(_blocks(text, found))
    graphs = [block for block in blocks if block.key == "graph"]
    if len(graphs) != 1:
        raise InputError(f"{title} holds {len(graphs)} blocks of `graph [ ... ]`. A GML file needs exactly one.")
    directed = _is_on(graphs[0].values.get("directed"))
    for block in blocks:
        values = block.values
        if block.key == "node":
            found.node(block.line, values.pop("id", None), values)
        elif block.key == "edge":
            is_arrow = _is_on(values.pop("directed")) if "directed" in values else directed
            found.edge(block.line, values.get("source"), values.get("target"), is_arrow, values)
    return found.listing(directed, known_by_label=True)


def _blocks(text: str, found: Collector) -> Iterator[Block]:
    """The graph and the blocks directly within it, each as it closes."""
    opened, line, counted = [Block("", 1)], 1, 0
    for piece in PIECE.finditer(text.rstrip()):
        if piece["value"] == "[" or piece["stray"] or (piece["close"] and len(opened) == 1):
            reached = piece.start("key") if piece["key"] else piece.end()
            line, counted = line + text.count("\n", counted, reached), reached
            if not piece["key"]:
                raise found.mistake(line, "expected a key and its value. Is a quote or a bracket missing before this?")
            opened.append(Block(piece["key"].lower(), line))
        elif piece["close"]:
            block = opened.pop()
            if len(opened) == 1 or (len(opened) == 2 and opened[1].key == "graph"):
                yield block
        elif piece["key"]:
            opened[-1].values[piece["key"]] = _plain(piece["value"])
    if len(opened) > 1:
        raise found.mistake(opened[-1].line, f"`{opened[-1].key} [` is never closed. Is the file cut short?")


def _plain(value: str) -> str:
    # Only whole entities, since `html` would also read the `&copy` in an address such as ?a=1&copy=2.
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), value[1:-1]) if value[0] == '"' else value


def _is_on(flag: str | None) -> bool:
    return (flag or "").lower() in ("1", "true")
