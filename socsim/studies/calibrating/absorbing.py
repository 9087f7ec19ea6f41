"""A fitted value that changes while an event holds can stand in for it, and stays put when a policy moves it."""

from collections.abc import Iterable, Iterator

from socsim.engine.calendar import step_at
from socsim.engine.policies import Event
from socsim.scenario.calibration import fitted_event
from socsim.scenario.plan import Plan
from socsim.scenario.schema import Scenario

MOST_NAMED = 3


def absorption_warnings(plan: Plan, policies: Iterable[str]) -> list[str]:
    """For a scenario that has been fitted. One that only says what to fit has soaked up nothing yet."""
    block = plan.scenario.calibration
    return absorptions(plan, policies) if block and (block.result or plan.scenario.ensemble) else []


def absorptions(plan: Plan, policies: Iterable[str]) -> list[str]:
    """One for each event that a policy moves or drops, and whose effect a fit may give to something else."""
    scenario, warnings = plan.scenario, []
    for policy in dict.fromkeys(policies):
        shifts = _shifts(scenario, policy)
        for event, shift in shifts.items():
            start, stop = _reach(scenario, event)
            changes = [
                f"{name} {_when(scenario, step)}"
                for owner, name, step in _fitted_changes(scenario)
                # What the policy moves or drops along with the event is no cause for doubt.
                if shifts.get(owner, 0) != shift and start + min(shift or 0, 0) <= step < stop
            ]
            if changes:
                named = ", ".join(changes[:MOST_NAMED]) + " and others" * (len(changes) > MOST_NAMED)
                warnings.append(
                    f"Policy '{policy}' {'drops' if shift is None else 'moves'} '{event}', but fitted values change "
                    f"while that event holds, and stay where they are: {named}. They may have soaked up part of its "
                    f"effect, which would bias the policy's. Fit values inside the event, or move those changes too."
                )
    return warnings


def _shifts(scenario: Scenario, policy: str) -> dict[str, int | None]:
    """By how many steps the policy moves each event. None is for one that it drops."""
    shifts: dict[str, int | None] = {}
    for action in scenario.arms.get(policy, ()):
        if action.drop is not None:
            shifts[action.drop] = None
        elif action.move is not None:
            shifts[action.move] = _start(scenario, action) - _start(scenario, scenario.timeline[action.move])
    return shifts


def _reach(scenario: Scenario, name: str) -> tuple[int, int]:
    """From an event's start until it ends, or until just after later events have replaced all that it set."""
    event, end = scenario.timeline[name], scenario.steps + 1
    start = _start(scenario, event)
    later = [each for each in scenario.timeline.values() if _start(scenario, each) > start]
    lasting = [each for each in later if {each.until, each.when, each.stop_when, each.where, each.share} == {None}]
    names = [*event.set, *event.follow]
    replaced = [min((_start(scenario, each) for each in lasting if own in each.set), default=end) for own in names]
    return start, min(max(replaced) + 1, _stop(scenario, event) or end, end)


def _fitted_changes(scenario: Scenario) -> Iterator[tuple[str, str, int]]:
    """The event, the name and the step, wherever a fitted value begins or ends after the run's first step."""
    for key, bounds in scenario.calibration.fit.items() if scenario.calibration else ():
        block, *parts = key.split(".")
        owners = [(fitted_event(parts[0], moment), parts[0]) for moment in bounds.at]
        if block == "timeline" and len(parts) > 2 and parts[1] in ("set", "follow"):
            owners = [(parts[0], parts[2])]
        for owner, name in owners:
            if event := scenario.timeline.get(owner):
                steps = _start(scenario, event), _stop(scenario, event) or 0
                yield from ((owner, name, step) for step in steps if step > 1)


def _start(scenario: Scenario, event: Event) -> int:
    return step_at(event.at, scenario.calendar, ())


def _stop(scenario: Scenario, event: Event) -> int | None:
    return None if event.until is None else step_at(event.until, scenario.calendar, ())


def _when(scenario: Scenario, step: int) -> str:
    return f"on {scenario.calendar.date_of(step)}" if scenario.calendar else f"at step {step}"
