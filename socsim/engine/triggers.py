"""Events that begin and end with the course of the run, when its metrics meet a condition."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

import polars as pl

from socsim.engine.expressions import QUOTED, Expression
from socsim.engine.subgroups import EVERYONE, Metric
from socsim.errors import InputError, Place, suggest

Metrics = Mapping[str, Metric]

METRIC = re.compile(rf"""{QUOTED}|(?:"([^"]+)"|(?<![\w.])([^\W\d]\w*(?:\.\w+)*))(\[[^\]"]*\])?""")
IN_SUBGROUP = re.compile(r"(.+?)\[(.*)\]")
EXAMPLES = 'Examples: share.yes > 0.3, deaths[age=old] >= 10, "share.not sure" < 0.1'
FIRST_FULL_STEP = 1
"""Much is measured only in a world's `step`, so the starting state does not show all the metrics."""
LIKENESS_OF_A_SLIP = 0.8


class UnknownMetricError(InputError):
    """A mistake in the scenario that cannot show until a step has been taken."""


class Condition(Expression):
    """SQL over one step's metrics. What the step did not measure is null, which counts as false."""

    def __init__(self, text: str, place: Place) -> None:
        try:
            super().__init__(METRIC.sub(_as_one_name, text), place)
            is_condition = bool(self.columns) and self._of(dict.fromkeys(self.columns, 1.0)).dtype == pl.Boolean
        except (InputError, pl.exceptions.PolarsError):
            is_condition = False
        if not is_condition:
            raise InputError(f"`{text}` is not a condition on metrics. {EXAMPLES}.", place)
        self.text = text

    def holds(self, metrics: Metrics) -> bool:
        """Whether a step's metrics meet it."""
        values = {name: _value_of(name, metrics) for name in self.columns}
        try:
            return bool(self._of({name: math.nan if each is None else each for name, each in values.items()})[0])
        except pl.exceptions.PolarsError as error:
            raise self._error(f"cannot be worked out: {str(error).strip().splitlines()[0].rstrip('.')}") from None

    def _of(self, values: Mapping[str, float]) -> pl.Series:
        row = pl.DataFrame({name: [value] for name, value in values.items()})
        return row.select(pl.all().fill_nan(None)).select(self._parsed).to_series()


@dataclass(frozen=True)
class Trigger:
    """When a change acts, between its `at` and its `until`."""

    when: Condition | None
    stop_when: Condition | None
    lasts: int | None


@dataclass
class Watch:
    """One trigger in one run."""

    trigger: Trigger
    earliest: int
    latest_stop: int | None
    spells: list[tuple[int, int | None]] = field(default_factory=list)
    """The first step of each time that it acted, and the first after it, once that is known."""
    seen: list[str] = field(default_factory=list)
    """Those of its metrics that some step has measured."""

    def __post_init__(self) -> None:
        if self.trigger.when is None:
            self.spells = [(self.earliest, self.latest_stop)]

    def look(self, step: int, metrics: Metrics) -> None:
        """Settle from a step's metrics whether it acts in the next."""
        self._require_known(step, metrics)
        coming = step + 1
        if coming < self.earliest or (self.latest_stop is not None and coming >= self.latest_stop):
            return
        start, stop = self.spells[-1] if self.spells else (coming, step)
        if stop is None or stop > step:
            if coming - start >= (self.trigger.lasts or 1) and self._is_over(metrics):
                self.spells[-1] = start, coming
        elif self._is_due(metrics):
            self.spells.append((coming, self.latest_stop))

    def _is_due(self, metrics: Metrics) -> bool:
        when, stop_when = self.trigger.when, self.trigger.stop_when
        if when is None or not when.holds(metrics):
            return False
        # `stop_when` has the last word, or a `when` that stays true would switch it on and off in turn.
        return not self.spells if stop_when is None else not stop_when.holds(metrics)

    def _is_over(self, metrics: Metrics) -> bool:
        stop_when = self.trigger.stop_when
        return self.trigger.lasts is not None if stop_when is None else stop_when.holds(metrics)

    def _require_known(self, step: int, metrics: Metrics) -> None:
        """A world may first measure something late. So only a likely slip is refused before the metric is needed."""
        for condition in filter(None, (self.trigger.when, self.trigger.stop_when)):
            for name in (each for each in condition.columns if each not in self.seen):
                if _value_of(name, metrics) is not None:
                    self.seen.append(name)
                elif step >= max(self.earliest - 1, FIRST_FULL_STEP) or (
                    step == FIRST_FULL_STEP and _is_slip(name, metrics)
                ):
                    raise UnknownMetricError(_unknown(name, step, metrics), condition.place)


def _as_one_name(found: re.Match[str]) -> str:
    """SQL would take a dot for the end of a table's name, and square brackets for an index."""
    quoted, bare, subgroup = found.groups()
    return f'"{quoted or bare}{subgroup or ""}"' if subgroup or "." in (bare or "") else found[0]


def _parts(name: str, metrics: Metrics) -> tuple[str, str]:
    found = None if name in metrics else IN_SUBGROUP.fullmatch(name)
    return (found[1], found[2]) if found else (name, EVERYONE)


def _value_of(name: str, metrics: Metrics) -> float | None:
    metric, stratum = _parts(name, metrics)
    if metric not in metrics or stratum not in metrics[metric].strata:
        return None
    return float(metrics[metric].values[metrics[metric].strata.index(stratum)])


def _is_slip(name: str, metrics: Metrics) -> bool:
    metric, _ = _parts(name, metrics)
    return bool(get_close_matches(metric.lower(), [each.lower() for each in metrics], 1, LIKENESS_OF_A_SLIP))


def _unknown(name: str, step: int, metrics: Metrics) -> str:
    metric, stratum = _parts(name, metrics)
    if metric in metrics:
        advice = "A metric has the subgroups of `record.by`, written as in deaths[age=old]."
        return f"'{metric}' has no subgroup '{stratum}'. {suggest(stratum, metrics[metric].strata)} {advice}"
    advice = "A name with spaces or dashes goes in double quotes. If the world measures it later, give a later `at`."
    return f"no metric '{metric}' has been measured by step {step}. {suggest(metric, metrics)} {advice}"
