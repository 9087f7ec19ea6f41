"""The hash of a study, which can be registered before any result is known."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from socsim.scenario.plan import Plan
from socsim.scenario.stored import FREE_TO_CHANGE
from socsim.studies.trials import as_json

# A reply's room to think can change what it says, though a stopped run may raise it.
WITHOUT_BEARING = set(FREE_TO_CHANGE) - {"thinking_tokens"}


def study_hash(plan: Plan, kind: str, design: Mapping[str, Any]) -> str:
    """Of the resolved scenario, the files that it reads and the design. Comments, caps and addresses do not count."""
    return hash_of(kind, design, plan.resolved(), plan.files.hashes)


def hash_of(kind: str, design: Mapping[str, Any], scenario: Mapping[str, Any], file_hashes: Mapping[str, str]) -> str:
    """The same, from what a study's file holds."""
    keys = _without_folders(json.loads(as_json(scenario)))
    keys["llm"] = _bearing(keys["llm"])
    keys["models"] = {name: _bearing(model) for name, model in keys["models"].items()}
    whole = json.loads(as_json([kind, design, keys, sorted(file_hashes.values())]))
    return hashlib.sha256(json.dumps(whole).encode()).hexdigest()


def _without_folders(value: Any, key: str = "") -> Any:
    """What a file holds counts, and where it lies does not."""
    if isinstance(value, dict):
        return {_without_folders(own): _without_folders(inner, own) for own, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_folders, value))
    is_path = isinstance(value, str) and (key == "from" or re.fullmatch(r".+\.py:\w+", value))
    return re.split(r"[/\\]", value)[-1] if is_path else value


def _bearing(model: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in model.items() if key not in WITHOUT_BEARING}
