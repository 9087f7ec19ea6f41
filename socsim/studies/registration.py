"""The hash of a study, which can be registered before any result is known."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from socsim.scenario.plan import Plan
from socsim.scenario.stored import FREE_TO_CHANGE
from socsim.studies.trials import as_json

# A reply's room to think can change what it says, though a stopped run may raise it.
WITHOUT_BEARING = set(FREE_TO_CHANGE) - {"thinking_tokens"}


def study_hash(plan: Plan, kind: str, design: Mapping[str, Any]) -> str:
    """Of the resolved scenario, the files that it reads and the design. Comments, caps and addresses do not count."""
    scenario = plan.resolved()
    scenario["llm"] = _bearing(scenario["llm"])
    scenario["models"] = {name: _bearing(model) for name, model in scenario["models"].items()}
    whole = json.loads(as_json([kind, design, scenario, sorted(plan.files.hashes.values())]))
    return hashlib.sha256(json.dumps(whole).encode()).hexdigest()


def _bearing(model: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in model.items() if key not in WITHOUT_BEARING}
