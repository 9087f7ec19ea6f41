"""Checks a scenario without running it: builds its people, reviews its policies and rehearses its prompts."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from socsim.api.display.scenarios import CheckedScenario
from socsim.api.forecasting import forecast, spending_by_case
from socsim.engine.network import Network
from socsim.engine.persona import Sentences
from socsim.engine.policies import BASELINE
from socsim.engine.simulation import Simulation
from socsim.llm import ModelSettings
from socsim.minds.rehearsal import Notes, RehearsalMind
from socsim.minds.stand_ins import StandInEmbedder, StandInModel, Tallies
from socsim.scenario.condition_review import review_conditions
from socsim.scenario.data.reporting import data_report
from socsim.scenario.plan import Options, Plan, make_plan
from socsim.scenario.policy_review import PolicyReview
from socsim.scenario.sizing import bytes_per_person
from socsim.scenario.source import Given
from socsim.scenario.wiring import wire

REHEARSAL_PEOPLE = 100_000
REHEARSAL_STEPS = 1_000
REHEARSAL_TURNS = 10_000
"""Individuals times steps."""
STEPS_TO_TRY_RULES = 2


def check(scenario: Given, **options: Unpack[Options]) -> dict[str, Any]:
    """What `socsim check --json` prints. It takes the options of `socsim.run`, and never loads a model."""
    plan = make_plan(scenario, options)
    with plan.source.locating():
        simulation = wire(plan, StandIns(plan))
        simulation.begin()
        rehearsed, scale = _rehearse(plan, len(simulation.minds.individuals))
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
            "warnings": review_conditions(plan, simulation)
            + [warning for review in reviews for warning in review.warnings()],
        }
        return CheckedScenario(found)


class StandIns:
    """In place of each model, something that notes what it would be asked."""

    def __init__(self, plan: Plan) -> None:
        self.notes = {name: Notes() for name in plan.models}
        self.tallies = {name: Tallies() for name in plan.models}

    def archetype(self, model: ModelSettings, by: Sequence[str], sentences: Sentences) -> RehearsalMind:
        return RehearsalMind(self.notes[model.name], by, sentences)

    def for_individuals(self, model: ModelSettings) -> StandInModel:
        return StandInModel(model, self.tallies[model.name], spending_by_case)

    def embedder(self, name: str) -> StandInEmbedder:
        return StandInEmbedder()


def _rehearse(plan: Plan, individuals: int) -> tuple[StandIns, float]:
    """Step a small crowd with no model, to see what comes up. The number scales individuals' calls to the whole run."""
    scenario, stand_ins = plan.scenario, StandIns(plan)
    # A network from a file has a place for each person, so that crowd cannot be made smaller.
    size = None if plan.data.joined else min(scenario.population.size, REHEARSAL_PEOPLE)
    small = dataclasses.replace(plan, scenario=scenario.with_size(size))
    simulation = wire(small, stand_ins)
    simulation.begin()
    voiced, present = any(choice.kind != "rule" for choice in scenario.minds), len(simulation.minds.individuals)
    affordable = max(REHEARSAL_TURNS // max(present, 1), STEPS_TO_TRY_RULES)
    while simulation.step < min(scenario.steps, affordable, REHEARSAL_STEPS if voiced else STEPS_TO_TRY_RULES):
        simulation.advance()
    return stand_ins, individuals * max(scenario.steps, 1) / max(present * simulation.step, present, 1)


def _people_by_mind(simulation: Simulation) -> dict[str, int]:
    minds = simulation.minds
    counts = [simulation.people.size] if minds.mind_of is None else np.bincount(minds.mind_of).tolist()
    people: dict[str, int] = {}
    for mind, count in zip(minds.minds, counts, strict=False):
        if count:
            people[mind.kind] = people.get(mind.kind, 0) + count
    return people
