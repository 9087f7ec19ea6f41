"""What a calibration shows in a terminal or a notebook."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from socsim.api.display.page import Section, number
from socsim.engine.calendar import Calendar

KINDS = ("series", "period", "forecast")
SCORES = (("fitted", "model"), ("held out", "model"), ("held out", "persistence"))


def sections_of(
    design: Mapping[str, Any],
    calendar: Calendar | None,
    fits: pl.DataFrame,
    best: pl.DataFrame,
    errors: pl.DataFrame,
    written: Path | None,
    study: Path,
) -> list[Section]:
    """`best` has a row for each key, and `written` is the fitted scenario's file, if there is one."""
    to_write = f"To write it: socsim calibrate {_nearby(study)}, or in Python .write()."
    scenario = f"{_nearby(written)} holds these values. `socsim compare` and `socsim run` take it." if written else None
    return [_values(design, fits, best), _errors(design, calendar, errors), Section("Scenario", [scenario or to_write])]


def _values(design: Mapping[str, Any], fits: pl.DataFrame, best: pl.DataFrame) -> Section:
    rows = [
        [key, start, value, f"{number(least)} to {number(most)}", f"{number(low)} to {number(high)}"]
        for key, value, low, high, start, least, most in best.iter_rows()
    ]
    sentences = [
        f"Fitted on {design['agents']:,} people, with a loss of {fits['loss'][0]:.3g}. A flat line would have 1.",
    ]
    if (members := fits["fit"].n_unique()) > 1:
        sentences.append(f"The ensemble has {members} good fits, chosen to be far apart. Their range is no interval.")
    return Section(
        "Fitted values", sentences, ["key", "before", "best", "ensemble", "bounds"], rows, is_always_open=True
    )


def _errors(design: Mapping[str, Any], calendar: Calendar | None, errors: pl.DataFrame) -> Section:
    agents, step = design["confirm_agents"], design["hold_out"]
    shown = errors.filter(pl.col("agents").fill_null(agents) == agents)
    rmse = {(name, period, forecast): own for name, period, forecast, own in shown.select(*KINDS, "rmse").iter_rows()}
    rows = [
        [name, *(rmse.get((name, *kind)) for kind in SCORES)] for name in shown["series"].unique(maintain_order=True)
    ]
    sentences = [
        f"Of the best fit on {agents:,} people and fresh seeds. Nothing was fitted from "
        f"{calendar.date_of(step) if calendar else f'step {step}'} on.",
        "Persistence carries the last fitted figure on.",
    ]
    return Section("Root mean squared errors", sentences, ["series", "fitted", "held out", "persistence"], rows)


def _nearby(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
