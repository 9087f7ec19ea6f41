"""One SQL aggregate, such as `sum(subsidy) filter (where choice = 'yes')`, worked out for every stratum.

Polars reads each person's value, and the adding up is done here: its own depends on the number of threads.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from socsim.engine.draws import Rows
from socsim.engine.expressions import Expression
from socsim.engine.grouping import look_up, totals
from socsim.engine.people import People
from socsim.engine.subgroups import Subgroups
from socsim.errors import InputError, Place

EXTREMES = {"min": np.fmin, "max": np.fmax}
OF_ALL_VALUES: dict[str, Callable[..., Any]] = {
    "median": np.median,
    "quantile_cont": np.quantile,
    "stddev": lambda values: np.std(values, ddof=1) if len(values) > 1 else np.nan,
    "variance": lambda values: np.var(values, ddof=1) if len(values) > 1 else np.nan,
}
FUNCTIONS = ("count", "sum", "avg", *EXTREMES, *OF_ALL_VALUES)


class _Numbers(Expression):
    """A number for each person, with NaN for null."""

    def of(self, people: People, may_be_text: bool) -> np.ndarray:
        if isinstance(column := people.columns.get(self.text), np.ndarray):
            return column
        results, positions = self._evaluate(people)
        if results.dtype == pl.String and may_be_text:
            results = results.rank("dense")
        if not (results.dtype.is_numeric() or results.dtype in (pl.Boolean, pl.Null)):
            example = f"count(*) filter (where {self.text} = '{results.drop_nulls().first()!s}')"
            raise self._error(f"gives text, where a number is needed. To count people, write {example}")
        numbers = results.cast(pl.Float64).to_numpy()
        return numbers if positions is None else look_up(numbers, positions)


class Aggregate:
    """As in SQL, it skips nulls. Unlike there, a sum over nobody is zero: a grant that nobody takes costs nothing."""

    def __init__(self, function: str, argument: str, condition: str | None, place: Place) -> None:
        self._function, self._place = function, place
        self._summarise = OF_ALL_VALUES.get(function)
        if function == "count" and re.match(r"distinct\b", argument, re.IGNORECASE):
            self._summarise, argument = lambda values: len(np.unique(values)), argument[len("distinct") :]
        if function == "quantile_cont":
            argument, _, share = argument.rpartition(",")
            self._summarise = partial(np.quantile, q=self._share(share))
        self._values = None if (function, argument) == ("count", "*") else _Numbers(argument.strip(), place)
        self._condition = None if condition is None else Expression(condition.strip(), place)

    @property
    def expressions(self) -> list[Expression]:
        """What it reads of each person."""
        return [each for each in (self._values, self._condition) if each is not None]

    def of(self, people: People, subgroups: Subgroups, present: Rows) -> np.ndarray:
        """The value in each stratum, with NaN for undefined."""
        among = _both(present, self._condition.mask(people) if self._condition else None)
        values = self._values.of(people, self._function == "count") if self._values else np.ones(people.size, bool)
        if values.dtype.kind == "f" and (is_null := np.isnan(values)).any():
            among = _both(among, ~is_null)
        if self._summarise:
            return self._of_each_stratum(values, subgroups, among)
        if self._function in EXTREMES:
            return _extremes(EXTREMES[self._function], values, subgroups, among)
        sums, rows = map(subgroups.add_up, totals(values, subgroups.codes, subgroups.count, among))
        if self._function == "avg":
            return np.where(rows > 0, sums / np.maximum(rows, 1), np.nan)
        return rows if self._function == "count" else sums

    def _of_each_stratum(self, values: np.ndarray, subgroups: Subgroups, among: Rows) -> np.ndarray:
        assert self._summarise is not None
        values, groups = _only(values, subgroups.codes, among)
        parts = [values]
        if groups is not None:
            edges = np.cumsum(np.bincount(groups, minlength=subgroups.count))[:-1]
            finest = np.split(values[np.argsort(groups, kind="stable")], edges)
            members = (np.flatnonzero(subgroups.groups_in(each)) for each in range(1, len(subgroups.strata)))
            parts += [np.concatenate([finest[group] for group in own]) for own in members]
        of_nobody = 0 if self._function == "count" else np.nan
        return np.array([self._summarise(part) if len(part) else of_nobody for part in parts], np.float64)

    def _share(self, text: str) -> float:
        try:
            if 0 <= float(text) <= 1:
                return float(text)
        except ValueError:
            pass
        raise InputError("a quantile takes a share from 0 to 1, as in quantile_cont(wealth, 0.9).", self._place)


def _extremes(pick: np.ufunc, values: np.ndarray, subgroups: Subgroups, among: Rows) -> np.ndarray:
    values, groups = _only(values, subgroups.codes, among)
    if groups is None:
        return np.array([pick.reduce(values, initial=np.nan)])
    finest, strata = np.full(subgroups.count, np.nan), np.full(len(subgroups.strata), np.nan)
    with np.errstate(invalid="ignore"):
        pick.at(finest, groups, values)
        for stratum_of_group in subgroups.stratum_of:
            pick.at(strata, stratum_of_group, finest)
    return strata


def _only(values: np.ndarray, groups: Rows, among: Rows) -> tuple[np.ndarray, Rows]:
    rows = slice(None) if among is None else np.flatnonzero(among)
    return values[rows].astype(np.float64, copy=False), None if groups is None else groups[rows]


def _both(one: Rows, other: Rows) -> Rows:
    return other if one is None else one if other is None else one & other
