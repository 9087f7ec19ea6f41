"""The parts of a page, as plain values. The templates know each by its class's name, and escape all text."""

from collections.abc import Sequence
from dataclasses import dataclass

from socsim.report.axes import Axis
from socsim.report.charts import Chart


class Strong(str):
    """What a reader in a hurry should see."""

    tag = "strong"


class Name(str):
    """What the scenario or the world calls something."""

    tag = "i"


class Code(str):
    """A key, an expression or a hash."""

    tag = "code"


class Aside(str):
    """Small print, on a line of its own."""

    tag = "small"


class Verbatim(str):
    """Shown exactly as it is, however long."""


class Marked(Verbatim):
    """A sentence in which one prompt differs from another."""

    tag = "mark"


Words = str | Sequence[str]


@dataclass(frozen=True)
class Text:
    """A paragraph. Its look may be `note` or `warning`."""

    words: Words
    look: str = ""


@dataclass(frozen=True)
class Heading:
    """Within a section."""

    words: Words


@dataclass(frozen=True)
class Points:
    """A bulleted list."""

    points: Sequence[Words]


@dataclass(frozen=True)
class Facts:
    """Terms, each with what is said of it."""

    entries: Sequence[tuple[Words, Words]]


@dataclass(frozen=True)
class Card:
    """Some blocks that belong together, and stay on one page."""

    title: Words
    blocks: Sequence["Block"]
    colour: str = "ink"


@dataclass(frozen=True)
class Quotation:
    """A prompt or a command."""

    words: Words


@dataclass(frozen=True)
class Pair:
    """Cards side by side."""

    cards: Sequence[Card]


@dataclass(frozen=True)
class Dot:
    """An estimate with its interval, drawn in a cell of a table."""

    axis: Axis
    value: float | None
    low: float | None = None
    high: float | None = None
    colour: str = "blue"
    caption: Words = ""
    is_bar: bool = False


@dataclass(frozen=True)
class Part:
    """Some rows of a table. `axis` is the scale of the dots in their last column."""

    rows: Sequence[Sequence[Words | Dot]]
    heading: Words = ""
    axis: Axis | None = None


@dataclass(frozen=True)
class Table:
    """`layout` has a letter for each column: text, wide text, numbers, dots, or dots with captions (t, w, n, d, c)."""

    title: Words
    columns: Sequence[str]
    layout: str
    parts: Sequence[Part]
    subtitle: Words = ""
    note: Words = ""


@dataclass(frozen=True)
class Figure:
    """Charts that share a legend, whose entries are a label, a colour and a shape."""

    title: Words
    charts: Sequence[Chart]
    legend: Sequence[tuple[str, str, str]] = ()
    subtitle: Words = ""
    note: Words = ""


Block = Text | Heading | Points | Facts | Card | Quotation | Pair | Table | Figure


@dataclass(frozen=True)
class Section:
    """A numbered part of the report."""

    title: str
    blocks: Sequence[Block]
    is_exploratory: bool = False


@dataclass(frozen=True)
class Report:
    """The whole page."""

    kind: str
    title: str
    summary: str
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
