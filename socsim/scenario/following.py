"""Reads the series that events and policies follow, and says where they do not cover the run."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

import polars as pl

from socsim.engine.calendar import step_at
from socsim.engine.changes import Course
from socsim.engine.origin import title_of
from socsim.engine.policies import Event
from socsim.errors import Place
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.schema import Scenario
from socsim.scenario.series import Series, doubts_about_series, read_series, report_on_series


def read_courses(scenario: Scenario, files: OwnFiles) -> dict[Place, Course]:
    """Those of every policy, so that a stored run holds all that its scenario names."""
    return {
        place: _course(read_series(series, files, scenario.calendar, place), title_of(series.origin))
        for place, _, series in _followed(scenario)
    }


def reports_on_followed(scenario: Scenario, files: OwnFiles) -> list[dict[str, Any]]:
    """For `check`."""
    return [report_on_series(series, files, place) for place, _, series in _followed(scenario)]


def doubts_about_followed(scenario: Scenario, files: OwnFiles, courses: Mapping[Place, Course]) -> Iterator[str]:
    """What may have been read wrongly, and series that begin too late or end too soon."""
    for place, event, series in _followed(scenario):
        yield from doubts_about_series(series, files, place)
        course, subject = courses[place], f"The series of '{place[-1]}' in {title_of(series.origin)}"
        until = scenario.steps + 1 if event.until is None else step_at(event.until, scenario.calendar, place)
        if course.starts[0] > (last := min(until - 1, scenario.steps)):
            yield f"{subject} begins in step {course.starts[0]:,}, which is too late to change anything."
        elif course.stop is not None and course.stop <= last:
            ending = f"ends in step {course.stop - 1:,}" if course.stop > 0 else "ends before the run begins"
            yield f"{subject} {ending}, so its last figure, {course.values[-1]:g}, holds from then on."


def _followed(scenario: Scenario) -> Iterator[tuple[Place, Event, Series]]:
    events: dict[Place, Event] = {("timeline", name): event for name, event in scenario.timeline.items()}
    for policy, actions in scenario.policies.items():
        events |= {("policies", policy, number): action for number, action in enumerate(actions)}
    for place, event in events.items():
        yield from (((*place, "follow", name), event, series) for name, series in event.follow.items())


def _course(figures: pl.DataFrame, title: str) -> Course:
    """A step that holds several figures gets their mean."""
    starts, stops = figures["start"], figures["stop"]
    steps = figures.group_by("start", maintain_order=True).agg(pl.col("date").first(), "value")
    labels = [f"the figure for {date or f'step {start}'} in {title}" for start, date, _ in steps.iter_rows()]
    # A few dates on which a value changes are meant to hold on. A series with no gap at its end has run out.
    has_run_out = stops[-1] <= 0 or (len(starts) > 1 and stops[-2] >= starts[-1])
    values = list(map(fmean, steps["value"].to_list()))
    return Course(steps["start"].to_list(), values, labels, stops[-1] if has_run_out else None)
