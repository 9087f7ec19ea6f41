"""What a world says of itself. A run's file keeps it, so that a report never has to run the world's code."""

import inspect
from typing import Any

from socsim.scenario.plan import Plan


def describe(plan: Plan) -> dict[str, Any]:
    """As plain data."""
    return {"purpose": inspect.cleandoc(plan.world.__doc__ or "")}
