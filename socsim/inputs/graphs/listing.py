"""What every format's reader hands on: the nodes and edges as the file lists them, before any choice is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl

from socsim.errors import InputError

Record = dict[str, str | None]

MOST_NODES = 100_000_000
"""For the formats in which one short line can declare any number."""
MOST_ATTRIBUTES = 1_000


@dataclass(frozen=True)
class Listing:
    """A network in its file's own terms."""

    edges: pl.DataFrame
    """The two ends first, unless the headers say otherwise."""
    where: Callable[[int], str]
    """The place of an edge, for a message."""
    nodes: pl.DataFrame | None = None
    """`id` first. None where the file lists only edges."""
    arrows: pl.Series | bool | None = None
    """Whether each edge, or every edge, is directed. None where the file does not say."""
    known_by_label: bool = False
    """Whether `id` only numbers the nodes within the file, so that a table of people would hold their labels."""
    notes: Sequence[str] = ()


@dataclass
class Collector:
    """Gathers a file's nodes and edges one at a time, with all values as text."""

    title: str
    notes: list[str] = field(default_factory=list)
    nodes: dict[str, Record] = field(default_factory=dict)
    _edges: list[Record] = field(default_factory=list)
    _lines: list[int] = field(default_factory=list)
    _arrows: list[bool] = field(default_factory=list)

    def mistake(self, line: int, problem: str) -> InputError:
        """An error at a line of the file."""
        return InputError(f"{self.title}, line {line}: {problem}")

    def node(self, line: int, name: str | None, attributes: Record) -> None:
        """Add a node, whose id must be its own."""
        if not (name := (name or "").strip()):
            raise self.mistake(line, "this node has no id. Give it one.")
        if name in self.nodes:
            raise self.mistake(line, f"an earlier node has the id '{name}' too. Give each its own.")
        self.nodes[name] = attributes

    def edge(self, line: int, source: str | None, target: str | None, directed: bool, attributes: Record) -> None:
        """Add an edge."""
        others = {name: value for name, value in attributes.items() if name not in ("source", "target")}
        self._edges.append({"source": source and source.strip(), "target": target and target.strip(), **others})
        self._lines.append(line)
        self._arrows.append(directed)

    def listing(self, directed: bool, known_by_label: bool = False, usual_weight: str | None = None) -> Listing:
        """`directed` stands where there is no edge to say so, and `usual_weight` where only some edges have one."""
        edges = frame_of(self._edges, self.title, "source", "target")
        if usual_weight and "weight" in edges.columns and edges["weight"].count():
            edges = edges.with_columns(pl.col("weight").fill_null(usual_weight))
        return Listing(
            edges.select(each for each in edges if each.count() or each.name in ("source", "target")),
            lambda edge: f"{self.title}, line {self._lines[edge]}",
            nodes_of(list(self.nodes), list(self.nodes.values()), self.title) if self.nodes else None,
            pl.Series(self._arrows) if self._arrows else directed,
            known_by_label,
            self.notes,
        )


def frame_of(records: Sequence[Record], title: str, *first: str) -> pl.DataFrame:
    """A column of text for each name that any record has."""
    names = dict.fromkeys([*first, *(name for record in records for name in record)])
    if len(names) > MOST_ATTRIBUTES:
        problem = f"{title} has {len(names):,} different attributes, and the limit is {MOST_ATTRIBUTES:,}."
        raise InputError(f"{problem} Save it with fewer.")
    return pl.DataFrame({name: pl.Series([record.get(name) for record in records], dtype=pl.String) for name in names})


def nodes_of(ids: Sequence[str], attributes: Sequence[Record], title: str) -> pl.DataFrame:
    """An attribute whose name is taken, whatever its case, gets `own_` in front."""
    columns = {"id": pl.Series(ids, dtype=pl.String)}
    for column in frame_of(attributes, title):
        name = column.name.strip() or "unnamed"
        while name.lower() in map(str.lower, columns):
            name = f"own_{name}"
        columns[name] = column
    return pl.DataFrame(columns)


def require_few_enough(nodes: int, title: str) -> None:
    """Refuse before anything of that size is made."""
    if nodes > MOST_NODES:
        raise InputError(f"{title} declares {nodes:,} nodes, and the limit is {MOST_NODES:,}. Is it the right file?")
