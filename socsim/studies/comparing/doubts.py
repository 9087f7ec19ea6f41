"""Reasons to doubt a comparison's declared outcomes, which only its runs can show."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from socsim.analysis.intervals import count_of
from socsim.scenario.outcomes import Outcome
from socsim.studies.comparing.design import Design
from socsim.studies.comparing.layout import Layout

FEWEST_DIFFERING_PAIRS = 5
MOST_NAMED = 3


def doubts_about(
    outcomes: pl.DataFrame, declared: Mapping[str, Outcome], layout: Layout, design: Design
) -> Iterator[str]:
    """For everyone together. A ratio's doubts are those of its two outcomes."""
    plain = [name for name, outcome in declared.items() if outcome.ratio is None]
    overall = outcomes.filter(pl.col("outcome").is_in(plain), stratum="all")
    for name in plain:
        own = overall.filter(outcome=name)
        if gaps := own["value"].null_count():
            yield (
                f"Outcome '{name}' has no value in {gaps:,} of {own.height:,} runs, since '{declared[name].metric}' "
                "was undefined or not measured in its steps. Those runs, and the pairs that they are in, are left out."
            )
        _, values = layout.spread(own, ["outcome"])
        contrasts = ((arm["name"], arm["against"]) for arm in design["arms"] if arm["against"] is not None)
        if rare := [f"'{arm}'" for arm, against in contrasts if _rarely_differ(values[arm] - values[against])]:
            named = ", ".join(rare[:MOST_NAMED]) + " and others" * (len(rare) > MOST_NAMED)
            yield (
                f"The effect of {named} on '{name}' comes from fewer than {FEWEST_DIFFERING_PAIRS} seeds, and is 0 in "
                "the rest. An interval for so rare an event cannot be relied on. Use more people or more seeds."
            )


def _rarely_differ(differences: np.ndarray) -> bool:
    differing, pairs = int(np.count_nonzero(np.abs(differences) > 0)), int(count_of(differences).sum())
    return 0 < differing < min(FEWEST_DIFFERING_PAIRS, pairs / 2)
