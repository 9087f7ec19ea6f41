"""Holds `compare` to known answers: exact zeros, the coverage of its intervals, and what pairing saves.

python benchmarks/pairing.py [--studies N] [--seeds N] [--agents N] [--workers N]
"""

import argparse
import contextlib
import sys
import tempfile

import numpy as np
import polars as pl

import socsim
from socsim.analysis import intervals

SEEDS_IN_A_SMALL_STUDY = 5
PEOPLE, STEPS, USUAL_CHANCE, RAISED_CHANCE = 400, 4, 0.1, 0.2
SMALL_POLICIES = {"5% less transmission": {"transmissibility": 0.95}, "2% vaccinated": {"vaccination": 0.02}}


def compare(scenario: dict, **options) -> socsim.Study:
    return socsim.compare(scenario, progress=False, set={"record.trajectories": False}, **options)


def adoption(**policies) -> dict:
    """Nobody sees anybody, and those who reconsider adopt for good."""
    return {
        "world": "choice",
        "steps": STEPS,
        "population": {"size": PEOPLE, "attributes": {"age": {"young": 0.5, "old": 0.5}}, "derive": {"badge": "0"}},
        "params": {"start": {"no": 1}, "final": ["yes"], "reconsider": USUAL_CHANCE, "rule": {"yes": 1}},
        "policies": policies,
        "outcomes": {"adopters": {"metric": "count.yes"}},
    }


def largest_effects(seeds: int, workers: int | None) -> dict[str, float]:
    """Over all metrics and steps, and both ends of each interval."""
    policies = {
        "idle": [{"set": {"badge": 1}}],
        "young": [{"at": 2, "where": "age = 'young'", "set": {"choice": "yes"}}],
    }
    steps = compare(adoption(**policies) | {"record": {"by": ["age"]}}, seeds=seeds, workers=workers).step_effects
    parts = {
        "a policy that changes nothing": steps.filter(policy="idle"),
        "outside a policy's group": steps.filter(policy="young", stratum="age=old"),
        "inside it": steps.filter(policy="young", stratum="age=young"),
    }
    return {name: np.abs(rows.select("effect", "low", "high").to_numpy()).max() for name, rows in parts.items()}


def coverage(studies: int, workers: int | None) -> float:
    """One large comparison is cut into small ones that share no seed."""
    scenario = adoption(nudge=[{"set": {"reconsider": RAISED_CHANCE}}])
    outcomes = compare(scenario, seeds=studies * SEEDS_IN_A_SMALL_STUDY, workers=workers).outcomes
    usual, nudged = outcomes["value"].to_numpy().reshape(2, SEEDS_IN_A_SMALL_STUDY, studies)
    found, known = (
        intervals.paired(nudged - usual),
        PEOPLE * ((1 - USUAL_CHANCE) ** STEPS - (1 - RAISED_CHANCE) ** STEPS),
    )
    return float(np.mean((found.low <= known) & (known <= found.high)))


def variance_ratios(changes: dict, agents: int, seeds: int, workers: int | None) -> dict[str, tuple[float, float]]:
    """Unpaired over paired, for the effect on infections so far: when half have happened, and at the end."""
    scenario = {"extends": "sir", "steps": 80, "population": {"size": agents}}
    policies = {
        name: [{"at": 1, "until": 2 if "vaccination" in own else None, "set": own}] for name, own in changes.items()
    }
    study = compare(scenario | {"policies": policies}, policies=list(policies), seeds=seeds, workers=workers)
    infections = study.metrics.filter(pl.col("metric") == "cumulative_infections")["value"].to_numpy()
    usual, *others = infections.reshape(1 + len(policies), seeds, -1)
    moments = [np.argmax(usual.mean(axis=0) >= usual[:, -1].mean() / 2), -1]
    ratios = {}
    for name, changed in zip(policies, others, strict=True):
        without, under = usual[:, moments], changed[:, moments]
        ratios[name] = tuple((without.var(axis=0) + under.var(axis=0)) / (under - without).var(axis=0))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1_000)
    parser.add_argument("--seeds", type=int, default=200, help="of the epidemic")
    parser.add_argument("--agents", type=int, default=20_000, help="of the epidemic")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, largest in largest_effects(10, given.workers).items():
            print(f"Largest effect, {name}: {largest:g}")
        for name, ratios in variance_ratios(SMALL_POLICIES, given.agents, given.seeds, given.workers).items():
            print(f"Variance unpaired over paired, {name}: {ratios[0]:.1f} in mid-epidemic, {ratios[1]:.1f} at the end")
        sys.stdout.flush()
        share = coverage(given.studies, given.workers)
        print(
            f"Coverage of a known effect, in {given.studies:,} studies of {SEEDS_IN_A_SMALL_STUDY} seeds: {share:.1%}"
        )


if __name__ == "__main__":
    main()
