"""Gives a table's values new ones: labels for codes, merged categories, or missing."""

from collections.abc import Mapping

import polars as pl

from socsim.engine.labelled import text_of, values_of
from socsim.errors import InputError, Place, suggest


def recode(column: pl.Series, changes: Mapping[str, str | None], place: Place) -> pl.Series:
    """Values that are not listed stay. New labels come in the order written, and are numbers if they all can be."""
    distinct = column.drop_nulls().unique().sort()
    old = [text_of(value) for value in distinct.to_list()]
    if not changes.keys() & set(old):  # A code book lists codes that a small extract lacks, so only none is a mistake.
        first = next(iter(changes), "")
        raise InputError(f"'{column.name}' has no value '{first}'. {suggest(first, old)}", (*place, first))
    if isinstance(column.dtype, pl.Enum):
        _refuse_misspelt(column.name, changes, old, place)
    new = [changes.get(value, value) for value in old]
    labels = [label for label in dict.fromkeys([*changes.values(), *new]) if label is not None and label in set(new)]
    if labels and (numbers := values_of(labels)) is not None:
        as_number = dict(zip(labels, numbers.tolist(), strict=True))
        table = pl.Series([None if label is None else as_number[label] for label in new])
    else:
        table = pl.Series(new, dtype=pl.Enum(labels))
    positions = column.to_physical().replace_strict(distinct.to_physical(), range(len(old)), return_dtype=pl.UInt32)
    return table.gather(positions).alias(column.name)


def _refuse_misspelt(name: str, changes: Mapping[str, str | None], old: list[str], place: Place) -> None:
    """A listed label that nobody has, beside one that differs only by case or spaces and is not listed."""
    unlisted = {"".join(value.lower().split()): value for value in old if value not in changes}
    for given in changes:
        if given not in old and (meant := unlisted.get("".join(given.lower().split()))):
            raise InputError(f"'{name}' has no value '{given}'. Did you mean '{meant}'?", (*place, given))
