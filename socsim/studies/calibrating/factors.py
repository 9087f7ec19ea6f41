"""Turns `calibration.fit` into values to search, and finds every mistake in it before any run is made."""

from collections.abc import Mapping
from typing import Any

from socsim.engine.calendar import step_at
from socsim.engine.policies import BASELINE
from socsim.engine.simulation import Simulation
from socsim.errors import InputError, Place, suggest
from socsim.scenario.calibration import Calibration, Range, fitted_event
from socsim.scenario.plan import Plan, plan_from, varied_plan
from socsim.studies.calibrating.space import Factor

FIT = ("calibration", "fit")
FITTABLE_BLOCKS = ("params", "timeline", "population", "network", "minds", "llm", "models")


def ready_to_fit(plan: Plan, block: Calibration) -> Plan:
    """The plan without an earlier fit's results, and with an event for each value of a time-varying parameter."""
    source = plan.source.copy()
    source.keys.pop("ensemble", None)
    source.keys["calibration"].pop("result", None)
    for key, bounds in block.fit.items():
        if bounds.at:
            _value_of(plan, key, (*FIT, key))
            name, timeline = key.removeprefix("params."), source.keys.get("timeline") or {}
            kept = {event: own for event, own in timeline.items() if not event.startswith(fitted_event(name, ""))}
            source.keys["timeline"] = kept | _events(plan, name, bounds)
    return plan_from(source, plan.files, plan.policy)


def factors_of(plan: Plan, block: Calibration, hold_out: int, rehearsed: Simulation) -> list[Factor]:
    """Of a plan that is ready to fit."""
    factors: dict[str, Factor] = {}
    for key, bounds in block.fit.items():
        name, place = key.removeprefix("params."), (*FIT, key)
        for own in [f"timeline.{fitted_event(name, moment)}.set.{name}" for moment in bounds.at] or [key]:
            start = _value_of(plan, own, place)
            _require_effect(plan, own, hold_out, place)
            if own in factors:
                raise InputError(f"{own} would be fitted twice. Keep one entry.", place)
            for bound in (bounds.low, bounds.high):
                if problem := problem_with(plan, {own: _plain(bound)}, rehearsed):
                    raise InputError(f"the scenario does not allow the bound {bound:g}. {problem}", place)
            has_whole_bounds = bounds.low.is_integer() and bounds.high.is_integer()
            whole = has_whole_bounds and problem_with(plan, {own: bounds.high - 0.5}, rehearsed) is not None
            factors[own] = Factor(own, bounds.low, bounds.high, bounds.log, whole, start)
    return list(factors.values())


def problem_with(plan: Plan, values: Mapping[str, float], rehearsed: Simulation | None = None) -> str | None:
    """Why the scenario cannot take some values. With a simulation, people's columns are checked too."""
    try:
        schedule = (varied := varied_plan(plan, values)).schedule(BASELINE)
        with varied.source.locating():
            for change in schedule.changes:
                schedule.params_at(change.start)
            if rehearsed is not None:
                schedule.check(rehearsed.people, rehearsed.protected_columns)
    except InputError as error:
        return str(error).removeprefix(f"{plan.source.title}, overridden key ")
    return None


def _events(plan: Plan, name: str, bounds: Range) -> dict[str, Any]:
    """Each starts at the value that the parameter has then."""
    scenario, place = plan.scenario, (*FIT, f"params.{name}", "at")
    steps = [step_at(moment, scenario.calendar, place) for moment in bounds.at]
    if steps != sorted(set(steps)):
        raise InputError("give these moments in order, each in a step of its own.", place)
    if type(plan.params).is_marked(name, "fixed"):
        raise InputError(f"'{name}' shapes the starting state, so it cannot change over time. Remove `at`.", place)
    for event, own in scenario.timeline.items():
        is_later = own.when is not None or step_at(own.at, scenario.calendar, place) >= steps[0]
        if name in (*own.set, *own.follow) and is_later and not event.startswith(fitted_event(name, "")):
            advice = f"Fit that value instead, as timeline.{event}.set.{name}, or take it out of the event."
            raise InputError(f"the event '{event}' sets {name} too, and would undo a fitted value. {advice}", place)
    events = {}
    for moment, step in zip(bounds.at, steps, strict=True):
        value = plan.schedule(BASELINE).params_at(step).model_dump(mode="json")[name]
        at = moment if isinstance(moment, int) else str(moment)
        start = value if isinstance(value, int | float) else _plain(bounds.high)
        events[fitted_event(name, moment)] = {"at": at, "set": {name: start}}
    return events


def _value_of(plan: Plan, key: str, place: Place) -> float | None:
    """What the scenario has at a key, which must be a number or empty."""
    parts = key.split(".")
    found: Any = plan.resolved()
    if parts[0] not in FITTABLE_BLOCKS or key == "population.size":
        advice = "Name a number in `params`, `timeline`, `population` or `network`, as in params.beta."
        raise InputError(f"{key} cannot be fitted. {advice}", place)
    for depth, part in enumerate(parts):
        inside = _entries(found)
        if part not in inside:
            raise InputError(f"{'.'.join(parts[:depth])} has no key '{part}'. {suggest(part, inside)}", place)
        found = inside[part]
    if found is None or type(found) in (int, float):
        return found
    advice = f"Name a number inside it, under {key}.{next(iter(_entries(found)))}." if _entries(found) else ""
    raise InputError(f"only a number can be fitted, and {key} is not one. {advice}".strip(), place)


def _entries(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(number): each for number, each in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _require_effect(plan: Plan, key: str, hold_out: int, place: Place) -> None:
    block, name, *inside = key.split(".")
    if block == "timeline" and inside[0] != "at":
        start = step_at(plan.scenario.timeline[name].at, plan.scenario.calendar, place)
        if start >= hold_out:
            problem = f"this value first acts in step {start}, and nothing is fitted from step {hold_out} on."
            raise InputError(f"{problem} Leave it out, or give a later `hold_out`.", place)


def _plain(bound: float) -> float:
    return int(bound) if bound.is_integer() else bound
