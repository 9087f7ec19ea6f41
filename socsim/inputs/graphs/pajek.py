"""Reads Pajek's files. The reader in networkx knows no lists of neighbours, and loses edges that follow arcs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from socsim.errors import InputError
from socsim.inputs.graphs.listing import Collector, Listing, Record

WORD = re.compile(r'"((?:[^"\\]|\\"(?!\s|$)|\\)*+)"|(\S+)')
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}
NODE_DRAWING = {
    "s_size",
    "x_fact",
    "y_fact",
    "phi",
    "r",
    "q",
    "ic",
    "bc",
    "bw",
    "lc",
    "la",
    "lr",
    "lphi",
    "fos",
    "font",
}
EDGE_DRAWING = {
    "w",
    "c",
    "p",
    "s",
    "a",
    "ap",
    "l",
    "lp",
    "lr",
    "lphi",
    "lc",
    "la",
    "fos",
    "font",
    "a1",
    "a2",
    "k1",
    "k2",
}
MOST_VERTICES = 10_000_000

Line = tuple[int, list[str]]


@dataclass
class Section:
    """A line such as `*Arcs`, and the lines beneath it."""

    name: str
    line: int
    words: list[str]
    body: list[Line] = field(default_factory=list)


def read_pajek(text: str, title: str) -> Listing:
    """A network, with the partitions and vectors that follow it in a project file as attributes."""
    found, sections = Collector(title), _sections(text)
    for section in sections:
        if section.name == "vertices":
            _vertices(section, found)
        elif section.name in ("partition", "vector"):
            _attribute(section, next(sections, section), found)
        elif section.name in ("arcs", "edges", "arcslist", "edgeslist", "matrix"):
            _edges(section, found)
        elif section.name != "network":
            raise found.mistake(section.line, f"a section *{section.name} cannot be read. Save only the network.")
    if not found.nodes:
        raise InputError(f"{title} has no line such as `*Vertices 34`, with which a Pajek file starts.")
    return found.listing(False, known_by_label=True, usual_weight="1")


def _sections(text: str) -> Iterator[Section]:
    section = Section("network", 1, [])
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted.replace('\\"', '"') or bare for quoted, bare in WORD.findall(line)]
        if words and words[0].startswith("*"):
            yield section
            section = Section(words[0][1:].lower(), number, words[1:])
        elif words and not words[0].startswith(("%", "#")):
            section.body.append((number, words))
    yield section


def _vertices(section: Section, found: Collector) -> None:
    if found.nodes:
        raise found.mistake(section.line, "a second network starts here. Save each in a file of its own.")
    count = "".join(section.words[:1])
    if not count.isdecimal() or len(count) > 9 or int(count) > MOST_VERTICES:
        raise found.mistake(section.line, f"expected the number of vertices, up to {MOST_VERTICES:,}, not '{count}'.")
    for line, (number, *rest) in section.body:
        label: Record = {"label": rest[0]} if rest else {}
        found.node(line, _vertex(number), label | _attributes(rest[1:], NODE_DRAWING))
    first = 0 if "0" in found.nodes else 1  # Some programs count from zero.
    for position in range(first, first + int(count)):
        found.nodes.setdefault(str(position), {})
    if len(found.nodes) > int(count):
        problem = f"this promises vertices from 1 to {count}, and the lines beneath it have other numbers. Correct it."
        raise found.mistake(section.line, problem)


def _edges(section: Section, found: Collector) -> None:
    directed = not section.name.startswith("edges")
    if section.name == "matrix":
        return _matrix(section, found)
    for line, (source, *rest) in section.body:
        if section.name.endswith("list"):
            for target in rest:
                found.edge(line, _vertex(source), _vertex(target), directed, {})
        else:
            weight: Record = {"weight": rest[1]} if rest[1:] and NUMBER.fullmatch(rest[1]) else {}
            others = _attributes(rest[1:], EDGE_DRAWING)
            found.edge(line, _vertex(source), _vertex(rest[0]) if rest else None, directed, others | weight)


def _matrix(section: Section, found: Collector) -> None:
    cells, size = [(line, word) for line, words in section.body for word in words], len(found.nodes)
    if len(cells) != size * size:
        problem = f"the matrix has {len(cells):,} numbers, and {size:,} vertices need {size * size:,}. Correct it."
        raise found.mistake(section.line, problem)
    for cell, (line, word) in enumerate(cells):
        if word.strip("0."):
            found.edge(line, str(cell // size + 1), str(cell % size + 1), True, {"weight": word})


def _attribute(heading: Section, values: Section, found: Collector) -> None:
    if values.name != "vertices" or len(values.body) != len(found.nodes):
        raise found.mistake(heading.line, f"this {heading.name} needs one value for each of the network's vertices.")
    name = re.sub(r"\.(clu|vec)$", "", " ".join(heading.words)) or heading.name
    for vertex, (_, words) in zip(sorted(found.nodes, key=int), values.body, strict=True):
        found.nodes[vertex][name] = words[0]


def _attributes(words: list[str], drawing: set[str]) -> Record:
    """The names and values that follow a line's numbers and shape."""
    start = 0
    while start < len(words) and (NUMBER.fullmatch(words[start]) or words[start] in SHAPES or words[start][:1] == "["):
        start += 1
    pairs = zip(words[start::2], words[start + 1 :: 2], strict=False)
    return {name: value for name, value in pairs if name.lower() not in drawing}


def _vertex(word: str) -> str:
    return word.lstrip("0") or "0"
