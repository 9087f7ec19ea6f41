"""Runs every point of a sweep on the same seeds, and works out its outcomes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from socsim.studies.laboratory import Laboratory
from socsim.studies.outcomes import outcome_values
from socsim.studies.sweeping.sensitivity import sensitivity
from socsim.studies.trials import Trial


def conduct(laboratory: Laboratory) -> None:
    """A point is an arm."""
    design = laboratory.design
    keys, seeds = list(design["factors"]), design["seeds"]
    # Seed by seed, since a worker keeps its people for as long as the seed stays the same.
    trials = [
        Trial(f"point {number}", seed, design["policy"], dict(zip(keys, point, strict=True)))
        for seed in seeds
        for number, point in enumerate(design["points"], 1)
    ]
    run_ids = laboratory.run(trials)
    laboratory.save("outcomes", outcomes := outcome_values(laboratory.path, run_ids))
    if design["method"] == "sobol":
        indices, warnings = sensitivity(_by_point_and_seed(outcomes, run_ids, len(seeds)), keys, seeds[0])
        laboratory.save("sensitivity", indices)
        for warning in warnings:
            laboratory.warn(warning)


def _by_point_and_seed(outcomes: pl.DataFrame, run_ids: Sequence[int], seeds: int) -> dict[str, np.ndarray]:
    runs = pl.DataFrame({"run_id": run_ids}, {"run_id": outcomes["run_id"].dtype})
    overall = outcomes.filter(stratum="all").partition_by("outcome", as_dict=True, maintain_order=True)
    return {
        str(name): runs.join(own, "run_id", how="left", maintain_order="left")["value"].to_numpy().reshape(seeds, -1).T
        for (name,), own in overall.items()
    }
