"""What every format hands over: named columns whose values have not been interpreted yet."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

MOST_SHOWN = 5
LONGEST_SHOWN = 60


@dataclass
class Cells:
    """The wanted columns of a table, as its file has them."""

    headers: list[str]
    columns: dict[str, pl.Series]
    height: int
    notes: list[str]
    place_of: Callable[[int], str] = lambda row: f"row {row + 1}"
    has_types: bool = True
    """Whether the format tells text from numbers, so that text is meant as text."""
    separator: str | None = None
    """Of a text file."""
    all_text: pl.LazyFrame | None = None
    """Every column of a text file, wanted or not, as evidence of how it writes numbers and dates."""
    value_labels: Mapping[str, Mapping[float | str, str]] = field(default_factory=dict)
    marked_missing: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """Counts of the values that the file itself declares missing, which are null already."""


def clean_headers(given: Sequence[str | None], notes: list[str]) -> list[str]:
    """Names without stray spaces that differ by more than case. A column with no name is called by its position."""
    names = [" ".join(unicodedata.normalize("NFC", name or "").replace("\ufeff", "").split()) for name in given]
    reserved = {name.lower() for name in names}
    headers: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        header = stem = name or f"column_{position}"
        copies = 1
        while header.lower() in headers or (header != name and header.lower() in reserved):
            copies += 1
            header = f"{stem}_{copies}"
        if name and header != name:
            notes.append(f"Column {position} is also headed '{name}', so it is called '{header}'.")
        headers[header.lower()] = header
    return list(headers.values())


def quoted(values: Iterable[object]) -> str:
    """The first few values, each on one line and cut short, for a message."""
    texts = [re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(value)) for value in values]
    shown = [f"'{text[:LONGEST_SHOWN]}{'...' * (len(text) > LONGEST_SHOWN)}'" for text in texts[:MOST_SHOWN]]
    return ", ".join(shown) + ", ..." * (len(texts) > MOST_SHOWN)
