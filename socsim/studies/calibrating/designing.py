"""Settles all that a calibration will do before its first run, as the plain values that its file keeps."""

import dataclasses
from pathlib import Path
from typing import Any

from socsim.errors import InputError
from socsim.scenario.calibration import Calibration, Observed
from socsim.scenario.casting import Models
from socsim.scenario.plan import Plan
from socsim.studies.calibrating.factors import factors_of, ready_to_fit
from socsim.studies.calibrating.rehearsing import rehearse
from socsim.studies.calibrating.targets import OBSERVED, hold_out_of, observed_rows, targets_of

EXAMPLE = "calibration: {fit: {params.beta: [0.02, 0.2]}, observed: {NAME: {metric: M, from: FILE, date: D, value: V}}}"


def block_of(plan: Plan) -> Calibration:
    """The scenario's `calibration`."""
    if plan.scenario.calibration is None:
        raise InputError(f"{plan.source.title} does not say what to fit, or to what. Add a block such as\n{EXAMPLE}")
    return plan.scenario.calibration


def read_observed(plan: Plan, folder: Path) -> None:
    """Read the observed files from a folder. The plan keeps their rows, so the study's file will hold them."""
    own_folder, plan.files.folder = plan.files.folder, folder
    try:
        for name, series in block_of(plan).observed.items():
            if absent := absent_file(series, folder):
                problem = f"there is no file {absent}. socsim comes with no observed data."
                raise InputError(f"{problem} Put it there, or name its folder with --data.", (*OBSERVED, name, "from"))
            observed_rows(plan, name, series)
    finally:
        plan.files.folder = own_folder


def absent_file(series: Observed, folder: Path) -> Path | None:
    """The path of a series' file, if there is none."""
    if isinstance(series.origin, str) and not (path := folder / Path(series.origin).expanduser()).is_file():
        return path
    return None


def design_of(plan: Plan, most_agents: int | None, stand_ins: Models) -> dict[str, Any]:
    """For a plan that is ready to fit. With `most_agents`, not even the confirming runs are of full size."""
    block, people = block_of(plan), plan.scenario.population.size
    confirm_agents = most_agents or people
    agents, hold_out = min(block.agents or confirm_agents, confirm_agents), hold_out_of(plan, block)
    if plan.data.joined and agents != people:
        problem = "a network from a file has a place for each person, so this crowd cannot be made smaller."
        raise InputError(f"{problem} Fit at full size.", ("calibration", "agents"))
    rehearsed, counts = rehearse(plan, block, agents, stand_ins)
    is_scaled = people != agents or people != confirm_agents
    kinds = {name: _kind(plan, name, series, counts[name], is_scaled) for name, series in block.observed.items()}
    targets_of(plan, block, hold_out, kinds)
    return {
        "factors": [dataclasses.asdict(factor) for factor in factors_of(plan, block, hold_out, rehearsed)],
        "hold_out": hold_out,
        "agents": agents,
        "confirm_agents": confirm_agents,
        "people": people,
        "series": kinds,
    }


def _kind(plan: Plan, name: str, series: Observed, is_count: bool | None, is_scaled: bool) -> dict[str, Any]:
    """Whatever cannot be known is asked for."""
    place = (*OBSERVED, name)
    if is_count is None and is_scaled:
        problem = f"socsim cannot tell whether '{series.metric}' grows with the number of people."
        raise InputError(f"{problem} Add `count: true` to scale it up to full size, or `count: false`.", place)
    starts, stops, _ = zip(*observed_rows(plan, name, series), strict=True)
    are_steps = len(set(starts)) == len(starts) == sum(stops) - sum(starts) and not series.every
    if series.take is None and not are_steps and is_count is not False:
        problem = "its periods are not the run's steps. Add `take: sum` for what happens in a period, such as new cases"
        raise InputError(f"{problem}, or `take: mean` for a level, such as people in hospital.", place)
    return {"count": bool(is_count), "take": series.take or "mean"}


def calibration_warnings(plan: Plan, stand_ins: Models) -> list[str]:
    """For `check`, where the observed files are at hand. Other commands can use a scenario that cannot be fitted."""
    block = plan.scenario.calibration
    if block is None or any(absent_file(series, plan.source.folder) for series in block.observed.values()):
        return []
    try:
        with plan.source.locating():
            own = dataclasses.replace(plan, files=plan.files.again(keeping=True))
            design_of(ready_to_fit(own, block), None, stand_ins)
    except InputError as error:
        return [f"`socsim calibrate` would refuse this scenario. {error}"]
    return []
