"""What a sweep varies: for each key, some values or a range of numbers."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from socsim.errors import InputError
from socsim.scenario.plan import SHORTHANDS, Plan, varied_plan
from socsim.studies.trials import as_json

NUMBER = r"\s*[-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*"
RANGE = re.compile(rf"({NUMBER}):({NUMBER})((?::\w+)*)")
MANNERS = ("log", "whole")
FORMS = "Give two or more values, as KEY=V1,V2, or a range of numbers, as KEY=LOW:HIGH or KEY=LOW:HIGH:log."
LARGEST_END = 2**53
DIGITS = 12
"""Two machines' exponentials may differ in the last digit, and the study's hash must not."""


@dataclass(frozen=True)
class Values:
    """Numbers, words or whole blocks, each as likely as the others."""

    values: list[Any]

    def at(self, positions: np.ndarray) -> list[Any]:
        """The value at each position from 0 up to 1."""
        return [self.values[int(position * len(self.values))] for position in positions]

    def levels(self, count: int) -> list[Any]:
        """A grid takes them all."""
        return self.values


@dataclass(frozen=True)
class Range:
    """Numbers that are spread evenly, or evenly in their logarithm. Both ends belong to it."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    def at(self, positions: np.ndarray) -> list[Any]:
        """The value at each position from 0 up to 1. The ends of a range of whole numbers get a full share too."""
        return self._tidied(np.floor(self._spread(positions, self.high + 1)) if self.whole else self._spread(positions))

    def levels(self, count: int) -> list[Any]:
        """So many for a grid, from end to end, or fewer if there are fewer whole numbers."""
        return list(dict.fromkeys(self._tidied(self._spread(np.linspace(0, 1, count)))))

    def _spread(self, positions: np.ndarray, top: float | None = None) -> np.ndarray:
        top = self.high if top is None else top
        if self.log:
            return np.exp(math.log(self.low) + positions * (math.log(top) - math.log(self.low)))
        return self.low + positions * (top - self.low)

    def _tidied(self, numbers: np.ndarray) -> list[Any]:
        rounded = (round(each) if self.whole else float(f"{each:.{DIGITS}g}") for each in numbers.tolist())
        return [min(max(each, self.low), self.high) for each in rounded]


Factor = Values | Range


def read_factors(vary: Mapping[str, Any]) -> dict[str, Factor]:
    """A list is of values. A range is (low, high), (low, high, "log"), or text as on the command line."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError(f"a sweep needs at least one key in --vary. {FORMS}")
    if "policy" in vary:
        raise InputError("--vary policy: a sweep has one policy, named with --policy. For several, use `compare`.")
    for first, second in combinations(map(str, vary), 2):
        if f"{SHORTHANDS.get(first, first)}.".startswith(f"{SHORTHANDS.get(second, second)}."):
            raise InputError(f"--vary {second}: this would undo {first}, which is varied too. Leave one of them out.")
    return {str(key): _read_factor(str(key), given) for key, given in vary.items()}


def fitted_to(plan: Plan, factors: Mapping[str, Factor]) -> dict[str, Factor]:
    """Refuse an end that its key cannot take, and keep a range whole where its key takes nothing else."""
    corner = {key: each.low if isinstance(each, Range) else each.values[0] for key, each in factors.items()}
    varied_plan(plan, corner)
    fitted = dict(factors)
    for key, each in factors.items():
        if isinstance(each, Range):
            varied_plan(plan, corner | {key: each.high})
            if isinstance(each.low, int) and isinstance(each.high, int) and not each.whole:
                fitted[key] = replace(each, whole=not _is_valid(plan, corner | {key: each.low + 0.5}))
    return fitted


def _is_valid(plan: Plan, changes: Mapping[str, Any]) -> bool:
    try:
        varied_plan(plan, changes)
    except InputError:
        return False
    return True


def _read_factor(key: str, given: Any) -> Factor:
    if isinstance(given, str) and (found := RANGE.fullmatch(given)):
        return _read_range(key, float(found[1]), float(found[2]), found[3].split(":")[1:])
    if isinstance(given, tuple) and _is_range(given):
        return _read_range(key, given[0], given[1], given[2:])
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"--vary {key}: {given!r} is neither a list nor a range. {FORMS}")
    texts = [as_json(value) for value in given]
    if len(texts) < 2:
        raise InputError(f"--vary {key}: there is nothing to vary. {FORMS} For one value, use --set.")
    if len({repr(json.loads(text, parse_float=_as_whole)) for text in texts}) < len(texts):
        raise InputError(f"--vary {key}: a value is repeated. Give each once, and repeat runs with --seeds.")
    return Values([json.loads(text) for text in texts])


def _as_whole(text: str) -> float:
    """1.0 repeats 1."""
    return int(number) if (number := float(text)).is_integer() else number


def _is_range(given: tuple[Any, ...]) -> bool:
    ends = [each for each in given[:2] if isinstance(each, Real) and not isinstance(each, bool)]
    return len(ends) == 2 and all(isinstance(each, str) for each in given[2:])


def _read_range(key: str, low: float, high: float, manners: Iterable[str]) -> Range:
    for manner in manners:
        if manner not in MANNERS:
            raise InputError(f"--vary {key}: a range may end in :log or :whole, and not in :{manner}.")
    if not -LARGEST_END < low < high < LARGEST_END:
        problem = "goes from a lower number to a higher one" if not low < high else f"stays within ±{LARGEST_END:.0e}"
        raise InputError(f"--vary {key}: a range {problem}, and this is from {low:g} to {high:g}.")
    if "log" in manners and low <= 0:
        raise InputError(f"--vary {key}: a log scale needs a low end above 0, not {low:g}.")
    if "whole" in manners and (low % 1 or high % 1):
        raise InputError(f"--vary {key}: a range of whole numbers needs whole ends, not {low:g} and {high:g}.")
    low, high = (float(end) if end % 1 else int(end) for end in (low, high))
    return Range(low, high, "log" in manners, "whole" in manners)
