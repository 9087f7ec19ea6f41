"""What a caller asks of the reader."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

EVERY = "*"

DecimalMark = Literal[".", ","]
DateOrder = Literal["day_first", "month_first"]


@dataclass(frozen=True)
class TableOptions:
    """What settles a file that could be read in more than one way. What is left out is found from the file."""

    sheet: str | int | None = None
    """A name, or a number from 1."""
    header: bool | int | None = None
    """The line of the columns' names, or only whether there is one."""
    separator: str | None = None
    """A space stands for any run of spaces and tabs."""
    decimal: DecimalMark | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
    text: Collection[str] = ()
    """Columns that stay text whatever they look like. "*" stands for all."""
    keep: Collection[str] = ()
    """Words to take at face value, such as NA or Total. "*" stands for all."""


@dataclass(frozen=True)
class Request:
    """One reading of one table. Columns are matched whatever their case."""

    title: str
    options: TableOptions
    missing: Mapping[str, Sequence[str]]
    columns: Collection[str] | None

    @cached_property
    def _names(self) -> set[str]:
        return {name.lower() for name in self.columns or ()}

    def names(self, column: str) -> bool:
        """Whether the column was asked for by name."""
        return column.lower() in self._names

    def wants(self, column: str) -> bool:
        """Whether the column is to be read."""
        return self.columns is None or self.names(column)

    def as_text(self, column: str) -> bool:
        """Whether the column stays text."""
        return any(name.lower() in (EVERY, column.lower()) for name in self.options.text)

    def keeps(self, word: str) -> bool:
        """Whether a word is to be taken at face value."""
        return any(kept.lower() in (EVERY, word.lower()) for kept in self.options.keep)

    def codes(self, column: str) -> list[str]:
        """The column's declared missing codes, in lower case."""
        lists = (codes for name, codes in self.missing.items() if name.lower() in (EVERY, column.lower()))
        return [str(code).strip().lower() for codes in lists for code in codes]
