"""A summary as headings, tables and quotations, which can be shown as HTML or as plain text."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MOST_ROWS = 30
MOST_OPEN_LINES = 14
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

# Text takes the notebook's own colour, and these are see-through, so they suit a light theme and a dark one.
RULE = "1px solid rgba(128,128,128,.35)"
TABLE = "border-collapse:collapse;table-layout:auto;margin:.3em 0;color:inherit;font-size:inherit"
QUOTATION = "white-space:pre-wrap;margin:.3em 0;padding:.5em .8em;color:inherit;background:rgba(128,128,128,.12)"
WARNING = "margin:.4em 0;padding:.3em .8em;border-left:4px solid #E69F00;background:rgba(230,159,0,.12)"

Cell = str | int | float | None


def as_html(text: str) -> str:
    """Text that stays text. A notebook takes two dollar signs for a formula, unless each is in its own element."""
    return html.escape(visible(text)).replace("$", "<span>$</span>")


def number(value: float | None) -> str:
    """As a reader wants it, and nothing where there is none."""
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 or value % 1 == 0 else f"{value:.4g}"


@dataclass
class Section:
    """A heading with some sentences, a table, and words that are shown as they are."""

    heading: str
    sentences: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    quotation: str = ""
    is_always_open: bool = False

    def html(self) -> str:
        """A long one starts folded."""
        parts = [f'<div style="margin:.2em 0">{as_html(sentence)}</div>' for sentence in self.sentences]
        if self.rows:
            lines = "".join(self._html_row(row, "td" if place else "th") for place, row in enumerate(self._cells()))
            parts.append(f'<table style="{TABLE}">{lines}</table>')
        if self.quotation:
            parts.append(f'<pre style="{QUOTATION}">{as_html(self.quotation)}</pre>')
        is_open = self.is_always_open or len(self.rows) + self.quotation.count("\n") <= MOST_OPEN_LINES
        heading = f'<summary style="cursor:pointer;display:list-item"><b>{as_html(self.heading)}</b></summary>'
        return f'<details{" open" * is_open} style="margin:.6em 0">{heading}{"".join(parts)}</details>'

    def lines(self) -> list[str]:
        """The same as plain text."""
        cells = self._cells() if self.rows else []
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        sides = [str.rjust if is_number else str.ljust for is_number in self._are_numbers()]
        table = [
            "  ".join(side(cell, width) for side, cell, width in zip(sides, row, widths, strict=True)).rstrip()
            for row in cells
        ]
        quoted = [f"| {line}".rstrip() for line in self.quotation.splitlines()]
        return ["", self.heading, *(f"  {line}" for line in (*self.sentences, *table, *quoted))]

    def _cells(self) -> list[list[str]]:
        rows = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in self.rows[:MOST_ROWS]]
        if len(self.rows) > MOST_ROWS:
            rows.append([f"and {len(self.rows) - MOST_ROWS:,} more", *[""] * (len(self.columns) - 1)])
        return [list(self.columns), *rows]

    def _are_numbers(self) -> list[bool]:
        return [
            not any(isinstance(cell, str) for cell in column) for column in zip(*self.rows[:MOST_ROWS], strict=True)
        ]

    def _html_row(self, cells: Iterable[str], tag: str) -> str:
        style = f"padding:.2em .8em;vertical-align:top;color:inherit;border-bottom:{RULE}"
        sides = ["right" if is_number else "left" for is_number in self._are_numbers()]
        shown = (
            f'<{tag} style="{style};text-align:{side}">{as_html(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f'<tr style="background:none">{"".join(shown)}</tr>'


@dataclass
class Page:
    """Every text in it is escaped here, and nowhere else."""

    title: str
    facts: Sequence[str]
    warnings: Sequence[str]
    sections: Sequence[Section]

    def html(self) -> str:
        """With no script and no style sheet, which a notebook may strip."""
        parts = [
            f'<div style="font-size:1.2em"><b>{as_html(self.title)}</b></div>',
            *(f"<div>{as_html(fact)}</div>" for fact in self.facts),
            *(f'<div style="{WARNING}"><b>Warning:</b> {as_html(warning)}</div>' for warning in self.warnings),
            *(section.html() for section in self._filled()),
        ]
        style = "line-height:1.45;overflow-wrap:break-word"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'

    def text(self) -> str:
        """For a terminal."""
        lines = [self.title, *self.facts, *(f"Warning: {warning}" for warning in self.warnings)]
        return visible("\n".join([*lines, *(line for section in self._filled() for line in section.lines())]))

    def _filled(self) -> list[Section]:
        return [section for section in self.sections if section.sentences or section.rows or section.quotation]


def visible(text: str) -> str:
    """With control characters spelt out, so that a user's or a model's text cannot steer a terminal."""
    return CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)
