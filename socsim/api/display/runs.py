"""A stored run, or a model as it stands, to be read."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from socsim.api.display.page import Page, Section, number
from socsim.api.display.scenarios import subgroups_section

if TYPE_CHECKING:
    from socsim.api.model import Model
    from socsim.api.results import Run

HEIGHTS = "▁▂▃▄▅▆▇"
MOST_BARS = 16


def run_page(run: "Run") -> Page:
    """As the file stands now, which may be in the middle of the run."""
    facts = run._facts()
    courses = run.sql(
        "SELECT metric, list(value ORDER BY step) FROM metrics WHERE run_id = ? AND stratum = 'all' "
        "GROUP BY metric ORDER BY min(rowid)",
        [run.run_id],
    )
    models = run.sql("SELECT DISTINCT model FROM decisions WHERE run_id = ? AND model NOTNULL ORDER BY 1", [run.run_id])
    digest = f" Digest {facts['digest'][:12]}." if facts["digest"] else ""
    return Page(
        f"Run of {facts['name']}: {facts['policy']}, seed {facts['seed']}",
        [
            f"World {facts['world']}, {facts['agents']:,} people. {_status(facts)}",
            spending(models["model"].to_list(), facts["llm_total"]),
            f"In {run.path.name}.{digest}",
        ],
        [*filter(None, [facts["error"]]), *(facts["warnings"] or ())],
        [_metrics_section(dict(courses.iter_rows())), subgroups_section(run.subgroups.to_dicts())],
    )


def model_title(model: "Model") -> str:
    """Its scenario, policy and seed."""
    return f"Model of {model._plan.scenario.name}: {model._plan.policy}, seed {model._plan.scenario.seed}"


def model_page(model: "Model") -> Page:
    """With the metrics of the steps so far."""
    scenario, collected = model._plan.scenario, model._collector.model_vars
    return Page(
        model_title(model),
        [
            f"World {scenario.world}, {model._simulation.people.size:,} people. "
            f"At step {model._simulation.step:,} of {scenario.steps:,}."
        ],
        model.warnings,
        [_metrics_section({name: collected[name] for name in model.metrics})],
    )


def _status(facts: Mapping[str, Any]) -> str:
    if facts["status"] == "complete":
        return f"Complete: {facts['steps']:,} steps in {facts['seconds']:,.1f} s."
    return f"{facts['status'].capitalize()}, after {facts['steps_done'] or 0:,} of {facts['steps']:,} steps."


def spending(models: Sequence[str], llm: Mapping[str, Any] | None) -> str:
    if models and llm is None:
        return f"{', '.join(models)}: calls are counted for the whole study."
    if not llm or not (llm["calls"] or llm["cached"]):
        return "No language model was asked."
    counts = f"{llm['calls']:,} calls sent, {llm['cached']:,} cached, {llm['failed']:,} failed"
    cost = f", costing {number(llm['cost'])}" if llm["cost"] else ""
    return f"{', '.join(models) or 'Models'}: {counts}, {llm['tokens']:,} tokens{cost}."


def _metrics_section(courses: Mapping[str, Sequence[float | None]]) -> Section:
    rows = []
    for name, values in courses.items():
        known = np.array(values, float)
        known = known[np.isfinite(known)]
        rows.append((name, values[0], values[-1], float(known.max()) if len(known) else None, _sparkline(known)))
    return Section("Metrics", (), ("metric", "first", "last", "highest", "course"), rows, is_always_open=True)


def _sparkline(values: np.ndarray) -> str:
    if len(values) < 2:
        return ""
    means = np.array([part.mean() for part in np.array_split(values, min(len(values), MOST_BARS))])
    levels = (means - values.min()) / (np.ptp(values) or np.inf) * (len(HEIGHTS) - 1)
    return "".join(HEIGHTS[round(level)] for level in levels)
