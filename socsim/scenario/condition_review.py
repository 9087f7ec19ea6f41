"""Warns of conditions that are valid SQL and are unlikely to mean what their author meant."""

from collections.abc import Iterator

from socsim.engine.expressions import Expression
from socsim.engine.people import People
from socsim.engine.policies import BASELINE
from socsim.engine.simulation import Simulation
from socsim.scenario.following import doubts_about_followed
from socsim.scenario.plan import Plan
from socsim.scenario.schema import Scenario


def review_conditions(plan: Plan, simulation: Simulation) -> list[str]:
    """Misspelt labels anywhere, and minds and events that reach nobody."""
    people, minds = simulation.people, simulation.minds
    warnings = [
        warning for text in _conditions(plan.scenario) if text for warning in Expression(text).stray_labels(people)
    ]
    warnings += _about_missing_values(plan, people)
    for number, choice in enumerate(plan.scenario.minds):
        if choice.kind != "rule" and minds.mind_of is not None and number not in minds.mind_of:
            warnings.append(
                f"Nobody has the {choice.kind} mind in minds.{number}. Each person gets the first that matches."
            )
    for event in plan.schedule(BASELINE).changes:
        is_settled = event.where is None or simulation.changing.isdisjoint(event.where.columns)
        if not event.is_for_everyone and is_settled and not event.reaches(people).any():
            warnings.append(f"The event '{event.name}' matches nobody, so it can change nothing.")
    warnings += doubts_about_followed(plan.scenario, plan.files, plan.courses)
    return list(dict.fromkeys([*plan.data.warnings(plan.scenario.seed), *warnings]))


def _about_missing_values(plan: Plan, people: People) -> Iterator[str]:
    of_metrics = [each.text for metric in plan.own_metrics() for each in metric.expressions]
    for text in dict.fromkeys(filter(None, [*_wheres(plan.scenario), *of_metrics])):
        if skipped := Expression(text).undecided(people):
            yield f"`{text}` skips {skipped:,} people, because a value that it reads is missing for them."
    for name, text in plan.scenario.population.derive.items():
        if filled := Expression(text).filled_in(people):
            yield (
                f"population.derive gives '{name}' a value for {filled:,} people although one that it reads is missing "
                "for them, as an `else` does. To keep them missing, begin with `case when COLUMN is null then null`."
            )


def _conditions(scenario: Scenario) -> Iterator[str | None]:
    yield from scenario.population.derive.values()
    yield scenario.population.households.head if scenario.population.households else None
    yield from _wheres(scenario)


def _wheres(scenario: Scenario) -> Iterator[str | None]:
    yield from (layer.among for layer in (scenario.network.named_layers().values() if scenario.network else ()))
    yield from (choice.where for choice in scenario.minds)
    yield from (event.where for event in scenario.timeline.values())
    yield from (action.where for actions in scenario.policies.values() for action in actions)
