"""Sums up the warnings of a study's runs, saying of each how far it holds."""

import re
from collections import defaultdict
from pathlib import Path

from socsim.store.reader import query

MOST_WARNINGS = 12
MOST_ARMS_NAMED = 3
FIGURE = re.compile(r"(?<= )\d[\d,.]*(?=[ .,])")

Warned = tuple[str, int, str]
"""A run's arm, its seed and its warning."""


def warnings_of_runs(path: Path) -> list[str]:
    """Those that differ only in their figures are given once, in the words of the first."""
    runs = query(path, "SELECT arm, seed, warnings FROM runs WHERE status = 'complete' ORDER BY run_id")
    alike: dict[str, list[Warned]] = defaultdict(list)
    seeds_of: dict[str, set[int]] = defaultdict(set)
    for arm, seed, warnings in runs.iter_rows():
        seeds_of[arm].add(seed)
        for warning in warnings or ():
            alike[FIGURE.sub("", warning)].append((arm, seed, warning))
    summed = [_with_reach(warned, seeds_of) for warned in alike.values()]
    if len(summed) > MOST_WARNINGS:
        summed[MOST_WARNINGS:] = [f"{len(summed) - MOST_WARNINGS:,} more are in runs.warnings."]
    return summed


def _with_reach(warned: list[Warned], seeds_of: dict[str, set[int]]) -> str:
    """What one arm or one seed found is not true of the study."""
    text, arms = warned[0][2], list(dict.fromkeys(arm for arm, _, _ in warned))
    seeds, among = {seed for _, seed, _ in warned}, set().union(*(seeds_of[arm] for arm in arms))
    reach = []
    if len(arms) < len(seeds_of) and not (len(arms) == 1 and f"'{arms[0]}'" in text):
        reach.append("; ".join(arms) if len(arms) <= MOST_ARMS_NAMED else f"{len(arms):,} of {len(seeds_of):,} arms")
    if len(seeds) < len(among):
        reach.append(f"{len(seeds):,} of {len(among):,} seeds")
    return f"{text} (In {', in '.join(reach)}.)" if reach else text
