"""Signs that a table does not hold what its scenario takes it to hold."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

import numpy as np
import polars as pl

from socsim.engine.labelled import Labelled
from socsim.engine.microdata.sample import Sample
from socsim.engine.people import MOST_CATEGORIES
from socsim.engine.population import Population
from socsim.inputs.tables.looks import is_total

HOUSEHOLD_ID = re.compile(r"(household|hh|hhold|hshld)[_ .]?(id|no|nr|number)|household|serialno", re.IGNORECASE)
FEWEST_PARTS = 3
VERY_ALIKE = 0.8


def doubts_about_totals(sample: Sample) -> Iterator[str]:
    """A count table's totals would be counted on top of their parts."""
    if sample.weights is None:
        return
    advice = "and its people would be counted twice. If so, leave it out with population.where."
    for name, column in sample.rows.columns.items():
        labels = column.labels if isinstance(column, Labelled) and len(column.labels) <= MOST_CATEGORIES else ()
        for label in filter(is_total, labels):
            yield f"'{label}' in the column '{name}' looks like a total of other rows, {advice}"
            return
    heaviest = int(sample.weights.argmax())
    if len(sample.weights) > FEWEST_PARTS and np.isclose(2 * sample.weights[heaviest], sample.weights.sum(), 1e-9):
        yield f"Row {sample.numbers[heaviest] + 1:,} weighs as much as all the others, as a total would, {advice}"


def doubts_about_households(population: Population, headers: Sequence[str]) -> Iterator[str]:
    """Where rows are copied one by one."""
    for name in filter(HOUSEHOLD_ID.fullmatch, () if population.household else headers):
        yield (
            f"The table has a column '{name}', and its rows are copied one by one. If it is a household's id, add "
            f"`household: {name}` to the population, so that households stay whole and their copies apart."
        )


def doubts_about_spelling(frame: pl.DataFrame, population: Population) -> Iterator[str]:
    """A code book lists labels that a small extract lacks, so only one that is nearly right is likely to be a slip."""
    blocks: Mapping[str, Mapping] = {"recode": population.recode, "missing": population.missing}
    for key, block in blocks.items():
        for name, listed in block.items():
            if isinstance(kind := frame.schema.get(name), pl.Enum):
                others = {label.lower(): label for label in kind.categories if label not in listed}
                for given in (each for each in listed if each not in kind.categories and not re.search(r"\d", each)):
                    for near in get_close_matches(given.lower(), others, 1, VERY_ALIKE):
                        yield f"population.{key} names '{given}', which '{name}' lacks. Did you mean '{others[near]}'?"
