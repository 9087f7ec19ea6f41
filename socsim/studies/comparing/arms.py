"""The arms of a comparison: each policy under each setting of the varied keys, and what it is compared with."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypedDict

from socsim.engine.policies import BASELINE
from socsim.errors import InputError, suggest
from socsim.scenario.plan import SHORTHANDS, Plan
from socsim.studies.trials import MOST_RUNS, as_json


class Arm(TypedDict):
    """As the design keeps it."""

    name: str
    policy: str
    varied: dict[str, Any]
    against: str | None
    """The arm that its effects are measured from. The first reference has none."""


def policies_among(plan: Plan, named: str | Iterable[str] | None) -> list[str]:
    """The baseline, and those that are named, or else all."""
    known = plan.scenario.arms
    names = list(known) if named is None else [named] if isinstance(named, str) else list(map(str, named))
    for position, name in enumerate(names):
        if name not in known:
            raise InputError(f"--policies: {plan.source.title} has no policy '{name}'. {suggest(name, known)}")
        if name in names[:position]:
            raise InputError(f"--policies: '{name}' is named twice. Name it once.")
    return list(dict.fromkeys([BASELINE, *names]))


def arms_of(policies: Sequence[str], vary: Mapping[str, Any], against: str | None, seeds: int) -> list[Arm]:
    """A policy is measured from the baseline of its own setting, and each such baseline from the first."""
    levels = {key: _levels(key, values) for key, values in vary.items()}
    _require_distinct(levels)
    if (count := len(policies) * math.prod(map(len, levels.values()))) * seeds > MOST_RUNS:
        raise InputError(
            f"this comparison would have {count * seeds:,} runs (arms: {count:,}, seeds: {seeds:,}), and the limit is "
            f"{MOST_RUNS:,}. Use fewer policies, values or seeds."
        )
    arms: list[Arm] = []
    for labels in product(*levels.values()):
        setting = {key: levels[key][label] for key, label in zip(levels, labels, strict=True)}
        parts = [f"{key}={label}" for key, label in zip(levels, labels, strict=True)]
        names = [", ".join([policy] * (len(policies) > 1 or not parts) + parts) for policy in policies]
        references = [arms[0]["name"] if arms else None, *[names[0]] * (len(policies) - 1)]
        for name, policy, reference in zip(names, policies, references, strict=True):
            arms.append(Arm(name=name, policy=policy, varied=setting, against=reference))
    if against is not None:
        chosen = _named(str(against), arms)
        for arm in arms:
            arm["against"] = None if arm["name"] == chosen else chosen
    return arms


def overlap(first: str, second: str) -> bool:
    """Whether two keys, or the flags that stand for them, set the same thing or one sets a part of the other."""
    shorter, longer = sorted((f"{_dotted(key)}." for key in (first, second)), key=len)
    return longer.startswith(shorter)


def _dotted(key: str) -> str:
    return (SHORTHANDS | {"mind": "minds"}).get(key, key)


def _levels(key: str, values: Any) -> dict[str, Any]:
    """A key's values, by how an arm's name writes them."""
    if overlap(key, "seed"):
        raise InputError("--vary: every arm runs on the same seeds. Say how many with --seeds.")
    if overlap(key, "ensemble") or overlap(key, "outcomes"):
        raise InputError(f"--vary {key}: all arms share `ensemble` and `outcomes`. Change those with --set.")
    if isinstance(values, str | Mapping | set) or not isinstance(values, Collection) or len(values) < 2:
        raise InputError(f"--vary {key}: give a list of two values or more. For one value, use --set.")
    levels: dict[str, Any] = {}
    for value in values:
        if not _is_plain(value):
            raise InputError(f"--vary {key}: a value must be one that YAML can hold, and not a {type(value).__name__}.")
        if (label := _label(value)) in levels:
            raise InputError(f"--vary {key}: {label} is given twice. Give each value once.")
        levels[label] = value
    return levels


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    is_spelt_out = (
        any(hasattr(value, mark) for mark in ("isoformat", "__fspath__")) or type(value).__module__ == "numpy"
    )
    return value is None or isinstance(value, str | int | float) or is_spelt_out


def _label(value: Any) -> str:
    text = as_json(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value)
    return text.strip('"') if text.count('"') == 2 and len(text) > 2 and "," not in text else text


def _require_distinct(keys: Collection[str]) -> None:
    """A key within another is allowed, since the later one then changes a part of what the earlier one set."""
    for position, key in enumerate(ordered := list(keys)):
        for earlier in ordered[:position]:
            if overlap(earlier, key) and len(_dotted(key)) <= len(_dotted(earlier)):
                raise InputError(f"--vary {key} would undo --vary {earlier}. Give one of them.")


def _named(wanted: str, arms: Sequence[Arm]) -> str:
    """The first arm that has all the parts which are named, so the baseline and first values can be left out."""
    names = [arm["name"] for arm in arms]
    if wanted in names:
        return wanted
    for arm in arms:
        if _parts(wanted) <= _parts(arm["name"]) | {arm["policy"]}:
            return arm["name"]
    raise InputError(f"--against: this comparison has no arm '{wanted}'. {suggest(wanted, names)}")


def _parts(name: str) -> set[str]:
    return {part.strip() for part in name.split(",")}
