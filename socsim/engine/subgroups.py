"""The strata for which every metric is reported: everyone, and the groups in `record.by`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from socsim.engine.grouping import cross
from socsim.engine.people import People
from socsim.errors import InputError

EVERYONE = "all"
MOST_STRATA = 10_000


class Metric(NamedTuple):
    """One metric in one step. Everyone's value comes first, and NaN stands for undefined."""

    strata: Sequence[str]
    values: np.ndarray


class Subgroups:
    """One pass over the crowd totals the finest groups, and every stratum is a sum of those."""

    def __init__(self, people: People, by: Sequence[Sequence[str]]) -> None:
        categories = {
            name: people.categories(name, ("record", "by", number)) for number, names in enumerate(by) for name in names
        }
        groups = cross(list(categories.values()), people.size) if categories else None
        self.codes = None if groups is None else groups.codes
        self.count = 1 if groups is None else len(groups)
        self.strata = [EVERYONE]
        self.stratum_of: list[np.ndarray] = [np.zeros(self.count, np.int64)]
        """For everyone, and for each entry of `by`, the stratum that each of the finest groups is in."""
        for names in dict.fromkeys(map(tuple, by)):
            assert groups is not None
            own = groups.members[:, [list(categories).index(name) for name in names]]
            combinations, positions = np.unique(own, axis=0, return_inverse=True)
            self.stratum_of.append(positions.ravel() + len(self.strata))
            self.strata += [
                ",".join(f"{name}={categories[name].labels[code]}" for name, code in zip(names, codes, strict=True))
                for codes in combinations
            ]
        if len(self.strata) > MOST_STRATA:
            problem = f"this makes {len(self.strata):,} subgroups, and the limit is {MOST_STRATA:,}."
            raise InputError(f"{problem} Cross fewer columns.", ("record", "by"))
        self._all_strata = np.concatenate(self.stratum_of)

    def of(self, who: np.ndarray | None) -> np.ndarray | None:
        """The finest group of each row, or None where there are no subgroups."""
        return self.codes if who is None or self.codes is None else self.codes[who]

    def add_up(self, totals: np.ndarray) -> np.ndarray:
        """From a total for each finest group to one for each stratum."""
        if self.codes is None:
            return totals.astype(np.float64)
        return np.bincount(self._all_strata, np.tile(totals, len(self.stratum_of)), len(self.strata))

    def groups_in(self, stratum: int) -> np.ndarray:
        """A mask of the finest groups that make up a stratum."""
        return np.any([positions == stratum for positions in self.stratum_of], axis=0)
