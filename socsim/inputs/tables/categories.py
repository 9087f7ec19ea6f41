"""Makes categories of text, in an order that does not depend on the order of the rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.column import MOST_CATEGORIES, Column, has_many_values
from socsim.inputs.tables.looks import is_total


def as_categories(texts: pl.Series, column: Column, order: Sequence[str] = ()) -> pl.Series:
    """An Enum of the labels that occur. Text with very many distinct values stays as it is."""
    if not order and has_many_values(texts):
        return texts
    occurring = set(texts.drop_nulls().unique())
    if not order and len(occurring) > MOST_CATEGORIES:
        return texts
    labels = [label for label in dict.fromkeys(order) if label in occurring]
    labels += sorted(occurring.difference(labels), key=_natural_order)
    _note_doubtful(labels, column)
    return texts.cast(pl.Enum(labels))


def _natural_order(label: str) -> tuple[list[str | tuple[int, str]], str]:
    """5-9 comes before 10-14."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if odd % 2 else part for odd, part in enumerate(parts)], label


def _note_doubtful(labels: list[str], column: Column) -> None:
    alike = defaultdict(list)
    for label in labels:
        alike[" ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())].append(label)
    if twins := next((group for group in alike.values() if len(group) > 1), None):
        column.doubt(f"{quoted(twins)} are nearly the same, and count as different values. `recode` can merge them.")
    totals = [label for label in labels if is_total(label) and not column.request.keeps(label)]
    if totals and len(labels) > 1:
        column.note(f"rows with {quoted(totals)} may add up other rows. If so, leave them out with `where`.")
