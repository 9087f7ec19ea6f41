"""One column while it is being interpreted, and what is found out about it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables.cells import Cells, quoted
from socsim.inputs.tables.request import Request

MOST_CATEGORIES = 10_000
ROWS_FOR_CATEGORIES = 3 * MOST_CATEGORIES
ROWS_OF_EVIDENCE = 100_000


@dataclass
class Column:
    """Its place in the table, the notes on it, and the count of each value that was taken as missing."""

    name: str
    table: Cells
    request: Request
    missing_as: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @cached_property
    def codes(self) -> list[str]:
        """Those declared missing."""
        return self.request.codes(self.name)

    def missing_words(self, words: Collection[str]) -> list[str]:
        """Those of the words that the user has not asked to keep."""
        return [word for word in words if not self.request.keeps(word)]

    def note(self, sentence: str) -> None:
        """Say how the column was read."""
        self.notes.append(f"Column '{self.name}': {sentence}")

    def doubt(self, sentence: str) -> None:
        """Say that the column may not hold what was meant. A run repeats this, as a warning."""
        self.note(sentence)
        self.doubts.append(self.notes[-1])

    def count_missing(self, found: pl.Series) -> None:
        """Record the values that were taken as missing."""
        for value, count in found.rename("value").drop_nulls().value_counts().iter_rows():
            self.missing_as[str(value).strip()] += count

    def evidence(self, patterns: dict[str, str]) -> str | None:
        """The key of the one pattern that the file's columns show, whether they were asked for or not."""
        if self.table.all_text is None:
            return None
        cells = self.table.all_text.head(ROWS_OF_EVIDENCE).collect()
        shown = [key for key, pattern in patterns.items() if any(each.str.contains(pattern).any() for each in cells)]
        return shown[0] if len(shown) == 1 else None


class Spellings:
    """A column's distinct texts, so that each is cleaned and interpreted once however many rows have it."""

    def __init__(self, column: Column, cells: pl.Series) -> None:
        self.column = column
        self._codes: pl.Series | None = None
        if not has_many_values(cells):
            cells, self._codes = _numbered(cells)
        self.found = cleaned(cells)
        self.texts = self.found
        """Null for those that are missing."""

    def drop(self, is_missing: pl.Series) -> None:
        """Take some spellings as missing."""
        if is_missing.any():
            self.texts = without(self.texts, is_missing)

    def spread(self, values: pl.Series) -> pl.Series:
        """From a value for each spelling to a value for each row."""
        return values if self._codes is None else values.gather(self._codes)

    def first(self, among: pl.Series) -> tuple[str, str]:
        """The place and the text of the first row that has one of some spellings."""
        row = self.spread(among).arg_true()[0]
        return self.column.table.place_of(row), quoted([self.spread(self.found)[row]])

    def error(self, among: pl.Series, problem: str, key: str) -> InputError:
        """About the first row that has one of some spellings. `key` is the one under `read` that settles it."""
        place, text = self.first(among)
        return InputError(f"{self.column.request.title}, {place}: {text} in '{self.column.name}' {problem}", (key,))


def _numbered(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct texts, and each row's position among them. The top of a column usually shows them all."""
    for part in (cells.head(ROWS_FOR_CATEGORIES), cells):
        distinct = part.drop_nulls().unique(maintain_order=True)
        codes = cells.cast(pl.Enum(distinct), strict=False)
        if codes.null_count() == cells.null_count():
            break
    return distinct, codes.to_physical().cast(pl.UInt32)


def has_many_values(cells: pl.Series) -> bool:
    """Whether the top of a column already shows that it is no category."""
    return cells.head(ROWS_FOR_CATEGORIES).n_unique() > MOST_CATEGORIES + 1


def cleaned(texts: pl.Series) -> pl.Series:
    """Without stray spaces, and with one spelling for an accented letter, which macOS saves as two characters."""
    if texts.str.len_bytes().sum() != texts.str.len_chars().sum():
        texts = texts.str.normalize("NFC").str.replace_all(r"[\u00a0\u2007\u2009\u202f]", " ")
        texts = texts.str.strip_chars(" \ufeff\u200b")
    if texts.str.starts_with('="').any():  # How some exports stop a spreadsheet from dropping leading zeros.
        texts = texts.str.replace(r'^="([^"]*)"$', "${1}")
    return texts.str.strip_chars()


def without(values: pl.Series, is_missing: pl.Series) -> pl.Series:
    """With null where the mask is true."""
    return pl.select(pl.when(~is_missing.fill_null(False)).then(values)).to_series()
