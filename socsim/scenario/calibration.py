"""The `calibration` block: what may be fitted, to which observed series, and what came of it."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pydantic

from socsim.engine.calendar import Moment
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.series import Series
from socsim.engine.subgroups import EVERYONE

FEWEST_CANDIDATES = 40
MOST_RUNS = 20_000
MOST_FITTED_VALUES = 100
PERIODS = ("week", "month", "quarter", "year")


def _read_range(given: Any) -> Any:
    if isinstance(given, list | tuple) and len(given) == 2:
        return {"low": given[0], "high": given[1]}
    if isinstance(given, dict | Range):
        return given
    raise ValueError("give the lowest and the highest value to try, as in [0.02, 0.2] or {low: 0.02, high: 0.2}.")


def _read_every(given: Any) -> Any:
    if given is None or given in PERIODS or (type(given) is int and given > 0):
        return given
    raise ValueError(f"expected {', '.join(PERIODS)} or a number of steps, not {given!r}.")


class Range(Settings):
    """The values that a key may take."""

    low: float
    high: float
    log: bool = pydantic.Field(False, description="Search by factors, for bounds that are far apart.")
    at: tuple[Moment, ...] = pydantic.Field((), description="Fit a value from each of these moments on.")

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < self.high - self.low < 1e300:
            raise MistakeError(f"the lower bound, {self.low:g}, must be below the upper one, {self.high:g}.")
        if self.log and self.low <= 0:
            raise MistakeError("with `log`, the lower bound must be above 0.", "low")
        return self


Bounds = Annotated[Range, pydantic.BeforeValidator(_read_range, json_schema_input_type=Range | list[float])]


class Observed(Series):
    """A published series, and the metric that should match it."""

    metric: Label
    stratum: Label = pydantic.Field(EVERYONE, description="A subgroup, such as borough=Bronx.")
    take: Literal["sum", "mean"] | None = pydantic.Field(None, description="How a period's steps make one figure.")
    every: Annotated[
        Literal["week", "month", "quarter", "year"] | int | None, pydantic.BeforeValidator(_read_every)
    ] = pydantic.Field(None, description="Compare longer periods than the file's.")
    count: bool | None = pydantic.Field(None, description="Whether the metric grows with the number of people.")
    transform: Literal["sqrt"] | None = pydantic.Field(None, description="Fit square roots, so that peaks weigh less.")
    weight: float = pydantic.Field(1.0, description="Its part in the loss. At 0 it is only scored.", ge=0, le=1e6)


def is_in_use(scenario: Mapping[str, Any], key: str, fitted: float) -> bool:
    """False where a resolved scenario has another number in place of a fitted one."""
    value: Any = scenario
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return not isinstance(value, int | float) or math.isclose(value, fitted, rel_tol=1e-3)


class FittedValue(Settings):
    """A key's best value, its bounds, its value before, and its range over the ensemble."""

    key: str
    value: float
    low: float
    high: float
    start: float | None = None
    least: float
    most: float


class Score(Settings):
    """A row of `fit_errors`."""

    series: Label
    period: Literal["fitted", "held out"]
    forecast: Literal["model", "persistence"]
    agents: int | None = None
    points: int
    rmse: float | None = None
    mae: float | None = None


class Course(Settings):
    """A series as it was observed and as the best fit made it."""

    step: tuple[int, ...]
    observed: tuple[float, ...]
    simulated: tuple[float | None, ...]

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not len(self.step) == len(self.observed) == len(self.simulated):
            raise MistakeError("these lists must be of one length. Calibrate again, or remove `result`.")
        return self


class Result(Settings):
    """What `socsim calibrate` writes, so that later reports can show the fit."""

    study: Label
    hold_out: int
    agents: int
    deciders: tuple[str, ...] = pydantic.Field((), description="The models that decided, or `rule`.")
    fits: tuple[FittedValue, ...] = ()
    errors: tuple[Score, ...] = ()
    series: dict[Label, Course] = {}
    warnings: tuple[str, ...] = ()


class Calibration(Settings):
    """The `calibration` block."""

    fit: dict[Label, Bounds] = pydantic.Field({}, description="Dotted keys of the scenario, each with its bounds.")
    observed: dict[Label, Observed] = pydantic.Field({}, description="The series to fit, by name.")
    hold_out: Moment | None = pydantic.Field(
        None, description="From here on nothing is fitted. By default the last quarter of the data."
    )
    agents: int | None = pydantic.Field(None, description="Fit on this many people, then confirm at full size.", ge=1)
    runs: int = pydantic.Field(400, description="The most runs that fitting may take.", le=MOST_RUNS)
    seeds: int = pydantic.Field(1, description="Each candidate is judged by the mean of so many runs.", ge=1, le=100)
    result: Result | None = pydantic.Field(None, description="Written by `socsim calibrate`.")

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not self.fit:
            raise MistakeError("name a key to fit, as in params.beta: [0.02, 0.2].", "fit")
        if sum(len(each.at) or 1 for each in self.fit.values()) > MOST_FITTED_VALUES:
            raise MistakeError(f"at most {MOST_FITTED_VALUES} values can be fitted at once. Fit fewer.", "fit")
        for key, bounds in self.fit.items():
            if bounds.at and (not key.startswith("params.") or key.count(".") > 1):
                raise MistakeError("only a parameter, as params.NAME, can change over time.", "fit", key, "at")
        if not any(series.weight for series in self.observed.values()):
            raise MistakeError("give at least one series to fit, with a weight above 0.", "observed")
        if self.runs < (fewest := FEWEST_CANDIDATES * self.seeds):
            raise MistakeError(f"fitting needs at least {fewest:,} runs: {FEWEST_CANDIDATES} for each seed.", "runs")
        return self


def fitted_event(parameter: str, moment: object) -> str:
    """The name of the timeline's event that holds a time-varying parameter's value from a moment on."""
    return f"fitted-{parameter}-{moment}"
