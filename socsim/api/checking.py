"""Checks a scenario without running it: builds its people, reviews its policies and rehearses its prompts."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from socsim.api.display.scenarios import CheckedScenario
from socsim.api.forecasting import forecast
from socsim.api.rehearsing import StandIns, rehearse_prompts, review_comparison
from socsim.engine.network import Network
from socsim.engine.policies import BASELINE
from socsim.engine.simulation import Simulation
from socsim.scenario.condition_review import review_conditions
from socsim.scenario.data.reporting import data_report
from socsim.scenario.plan import Options, Plan, make_plan
from socsim.scenario.policy_review import PolicyReview
from socsim.scenario.sizing import bytes_per_person
from socsim.scenario.source import Given
from socsim.scenario.wiring import wire
from socsim.studies.calibrating.designing import calibration_warnings
from socsim.studies.comparing.design import Design, Wanted, design_of, design_warnings, files_read
from socsim.studies.registration import study_hash


def check(
    scenario: Given,
    *,
    policies: str | Sequence[str] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    against: str | None = None,
    seeds: int | None = None,
    precision: str | float | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """What `socsim check --json` prints. It takes the options of `socsim.run`, and never loads a model.

    `hash` is the one that `socsim.compare` stores when it is given the same scenario, design and options.
    """
    plan = make_plan(scenario, options)
    design = design_of(
        plan, Wanted(policies=policies, vary=vary, against=against, seeds=seeds, precision=precision), options
    )
    study = {
        "hash": study_hash(plan, "compare", design, files_read(plan, design)),
        "arms": [arm["name"] for arm in design["arms"]],
        "runs": len(design["arms"]) * len(design["seeds"]),
    }
    with plan.source.locating():
        simulation = wire(plan, StandIns(plan))
        simulation.begin()
        rehearsed, scale = rehearse_prompts(plan, len(simulation.minds.individuals))
        notes = rehearsed.notes
        told = {name: numbers for each in notes.values() for name, numbers in each.numbers.items()}
        reviews = [PolicyReview(plan, name, simulation, told) for name in plan.scenario.arms if name != BASELINE]
        found = {
            "name": plan.scenario.name,
            "world": plan.scenario.world,
            "agents": simulation.people.size,
            "steps": plan.scenario.steps,
            "edges": Network.union(list(simulation.networks.values())).edges if simulation.networks else 0,
            **data_report(plan, simulation),
            "minds": _people_by_mind(simulation),
            "memory_bytes": round(bytes_per_person(plan) * simulation.people.size),
            "policies": {review.policy: {"people": review.people_matched()} for review in reviews},
            "llm": forecast(plan.models, notes, rehearsed.tallies, scale),
        }
        warnings = review_conditions(plan, simulation) + [each for review in reviews for each in review.warnings()]
    return CheckedScenario(found | study | {"warnings": warnings + _review_study(plan, design)})


def _review_study(plan: Plan, design: Design) -> list[str]:
    """Refuse what a comparison would, and return its warnings."""
    return review_comparison(plan, design) + design_warnings(plan, design) + calibration_warnings(plan, StandIns(plan))


def _people_by_mind(simulation: Simulation) -> dict[str, int]:
    minds = simulation.minds
    counts = [simulation.people.size] if minds.mind_of is None else np.bincount(minds.mind_of).tolist()
    people: dict[str, int] = {}
    for mind, count in zip(minds.minds, counts, strict=False):
        if count:
            people[mind.kind] = people.get(mind.kind, 0) + count
    return people
