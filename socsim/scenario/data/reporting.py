"""Says what was made of a scenario's data."""

from typing import Any

import numpy as np
import polars as pl

from socsim.engine.grouping import tally
from socsim.engine.labelled import MISSING, Labelled, is_missing
from socsim.engine.microdata.precision import subgroup_sizes
from socsim.engine.people import MOST_CATEGORIES, People
from socsim.engine.simulation import Simulation
from socsim.scenario.following import reports_on_followed
from socsim.scenario.plan import Plan


def sizes_of_subgroups(plan: Plan, simulation: Simulation) -> pl.DataFrame:
    """At the start. People who were made up from shares have no source rows."""
    return subgroup_sizes(simulation.people, simulation.subgroups(), plan.data.sample is not None)


def data_report(plan: Plan, simulation: Simulation) -> dict[str, Any]:
    """The part of `check` that is about people and where they came from."""
    people, data, sample = simulation.people, plan.data, plan.data.sample
    missing = {name: int(np.count_nonzero(is_missing(people[name]))) for name in simulation.attributes}
    return {
        "attributes": {
            name: _head_counts(people, name) for name in simulation.attributes if _is_category(people, name)
        },
        "missing": {name: count for name, count in missing.items() if count},
        "inputs": [*(report() for report in data.reports), *reports_on_followed(plan.scenario, plan.files)],
        "where": data.selection,
        "raking": sample.fit(plan.scenario.seed).report() if sample and sample.margins else None,
        "subgroups": sizes_of_subgroups(plan, simulation).to_dicts(),
        "unmatched": {
            name: dict(zip(("nodes", "people"), map(len, joined.unmatched()), strict=True))
            for name, joined in data.joined.items()
        },
    }


def _is_category(people: People, name: str) -> bool:
    column = people[name]
    if isinstance(column, Labelled):
        return len(column.labels) <= MOST_CATEGORIES
    return name in people.stated_values or column.dtype == bool


def _head_counts(people: People, name: str) -> dict[str, int]:
    column = people.categories(name)
    counts = dict(zip(column.labels, tally(column.codes, len(column.labels))[0].tolist(), strict=True))
    return {label: count for label, count in counts.items() if label != MISSING}
