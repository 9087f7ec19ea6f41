"""What a world measures. It says how to summarise, and the engine does so for everyone and for each subgroup."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from socsim.analysis.inequality import gini, gini_of_counts
from socsim.engine.draws import Rows
from socsim.engine.grouping import look_up, tally, totals
from socsim.engine.labelled import as_categories
from socsim.engine.subgroups import Subgroups


@dataclass(frozen=True)
class Measure:
    """A summary of one value for each person, or for each of the ids in `who`. The mask `among` narrows it."""

    values: Any
    _: KW_ONLY
    who: Rows = None
    among: Rows = None

    def metrics(self, name: str, subgroups: Subgroups, among: Rows) -> Mapping[str, np.ndarray]:
        """For each metric that this makes, its value in each stratum. NaN stands for undefined."""
        raise NotImplementedError

    def _totals(self, subgroups: Subgroups, among: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Sums and head counts by stratum. Missing values are looked for only if they have spoilt a sum."""
        values, groups = np.asarray(self.values), subgroups.of(self.who)
        sums, rows = totals(values, groups, subgroups.count, among)
        if np.isnan(sums).any():
            sums, rows = totals(values, groups, subgroups.count, _with_a_value(values, among))
        return subgroups.add_up(sums), subgroups.add_up(rows)


class Sum(Measure):
    """The total. Of a mask, that is a head count."""

    def metrics(self, name: str, subgroups: Subgroups, among: Rows) -> Mapping[str, np.ndarray]:
        return {name: self._totals(subgroups, among)[0]}


class Mean(Measure):
    """The average. Of a mask, that is a share."""

    def metrics(self, name: str, subgroups: Subgroups, among: Rows) -> Mapping[str, np.ndarray]:
        return {name: _ratio(*self._totals(subgroups, among))}


def Count(who: np.ndarray) -> Sum:
    """How many people something happened to, from their ids or a mask."""
    return Sum(who) if who.dtype == bool else Sum(np.ones(len(who), bool), who=who)


@dataclass(frozen=True)
class Tally(Measure):
    """A head count for each label of a column, and their shares if wanted. `{}` in a name stands for the label."""

    _: KW_ONLY
    counts: str = "{}"
    shares: str | None = None

    def metrics(self, name: str, subgroups: Subgroups, among: Rows) -> Mapping[str, np.ndarray]:
        column = as_categories(self.values)
        table = tally(column.codes, len(column.labels), subgroups.of(self.who), subgroups.count, among)
        counts = dict(zip(column.labels, map(subgroups.add_up, table.T), strict=True))
        metrics = {}
        if self.shares is not None:
            everyone = subgroups.add_up(table.sum(axis=1))
            metrics = {self.shares.replace("{}", label): _ratio(count, everyone) for label, count in counts.items()}
        return metrics | {self.counts.replace("{}", label): count for label, count in counts.items()}


class Gini(Measure):
    """Inequality, from 0 when all have the same towards 1 when one person has everything."""

    def metrics(self, name: str, subgroups: Subgroups, among: Rows) -> Mapping[str, np.ndarray]:
        values, groups = np.asarray(self.values), subgroups.of(self.who)
        strata = [subgroups.groups_in(stratum) for stratum in range(len(subgroups.strata))]
        if values.dtype.kind in "iu" and len(values) and values.min() >= 0:
            amounts = int(values.max()) + 1
            if amounts * subgroups.count <= 1 << 22:  # Counting who has each amount is far cheaper than sorting.
                table = tally(values, amounts, groups, subgroups.count, among)
                return {name: np.array([gini_of_counts(table[stratum].sum(axis=0)) for stratum in strata])}
        if (among := _with_a_value(values, among)) is not None:
            values, groups = values[among], None if groups is None else groups[among]
        return {name: np.array([gini(values if groups is None else values[look_up(own, groups)]) for own in strata])}


def _with_a_value(values: np.ndarray, among: Rows) -> Rows:
    if values.dtype.kind != "f":
        return among
    return ~np.isnan(values) if among is None else among & ~np.isnan(values)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.divide(numerator, denominator, out=np.full(len(numerator), np.nan), where=denominator > 0)
