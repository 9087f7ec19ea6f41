"""Decides which columns of the edges hold their ends and their weight."""

import re
from collections.abc import Sequence

import polars as pl

from socsim.errors import InputError, Place, suggest
from socsim.inputs.graphs.ids import Where

USUAL_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "recipient"),
    ("sender", "receiver"),
    ("ego", "alter"),
    ("follower", "followee"),
    ("follower", "followed"),
    ("nominator", "nominee"),
    ("tail", "head"),
    ("i", "j"),
    ("u", "v"),
)
USUAL_WEIGHTS = ("weight", "weights", "edgeweight", "wt")


def usual_ends(headers: Sequence[str]) -> tuple[str, str] | None:
    """Two headers such as Source and Target, or FromNodeId and to_id."""
    by_stem = {re.sub(r"(?<=.)(node)?(id|name)?$", "", _letters(header), count=1): header for header in headers[::-1]}
    return next(((by_stem[one], by_stem[other]) for one, other in USUAL_ENDS if {one, other} <= by_stem.keys()), None)


def is_weight(header: str) -> bool:
    """Whether a header says that its column is a weight."""
    return _letters(header) in USUAL_WEIGHTS


def ends_in(headers: Sequence[str], named: Sequence[str], title: str) -> tuple[str, str]:
    """Those that the scenario names, or those with usual headers, or the first two."""
    if len(headers) < 2:
        problem = f"{title} has one column, and an edge needs two ends."
        raise InputError(f"{problem} Say what stands between them in `separator`.", ("read", "separator"))
    if not named:
        return usual_ends(headers) or (headers[0], headers[1])
    source, target = (_column(name, headers, title, ("ends",)) for name in named)
    if source == target:
        raise InputError(f"both ends are the column '{source}'. Name two different ones.", ("ends",))
    return source, target


def weight_in(headers: Sequence[str], ends: Sequence[str], named: str | bool | None, title: str) -> str | None:
    """A third column is often a time or a sign, so only its header or the scenario makes it a weight."""
    others = [header for header in headers if header not in ends]
    if isinstance(named, str):
        if (column := _column(named, headers, title, ("weight",))) in ends:
            raise InputError(f"'{column}' is one end of the edges. Name the column of their weights.", ("weight",))
        return column
    if named and not others:
        raise InputError(f"the edges of {title} have nothing but their ends. Remove `weight`.", ("weight",))
    return None if named is False else next(filter(is_weight, others), others[0] if named else None)


def weights_from(column: pl.Series, where: Where, title: str) -> pl.Series:
    """Numbers from zero up, and not all zero."""
    numbers = column if column.dtype.is_numeric() else column.cast(pl.String).str.strip_chars()
    weights = numbers.cast(pl.Float64, strict=False).alias("weight")
    ignore = "or ignore the weights with `weight: false`."
    for edge in (weights.is_null() | ~weights.is_finite() | (weights < 0)).arg_true().head(1):
        given = "missing" if column[edge] is None else f"'{column[edge]}'"
        problem = f"{where(edge)}: the weight is {given}, and must be a number from zero up."
        raise InputError(f"{problem} Correct it, {ignore}")
    if len(weights) and not 0 < weights.sum() < 1e300:
        problem = "are too large to add up" if weights.sum() else "are all zero"
        raise InputError(f"the weights in '{column.name}' of {title} {problem}. Correct them, {ignore}")
    return weights


def _column(name: str, headers: Sequence[str], title: str, place: Place) -> str:
    for header in headers:
        if header.lower() == name.strip().lower():
            return header
    if name.isdecimal() and 1 <= int(name) <= len(headers):
        return headers[int(name) - 1]
    advice = f"Columns are numbered from 1 to {len(headers)}." if name.isdecimal() else suggest(name, headers)
    raise InputError(f"the edges of {title} have no column '{name}'. {advice}", place)


def _letters(header: str) -> str:
    return re.sub(r"[\W_]", "", header.lower())
