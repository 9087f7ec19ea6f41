"""The `outcomes` of a scenario: the few numbers for each run that a study leads with."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pydantic

from socsim.engine.calendar import Calendar, Moment, step_at
from socsim.engine.params import Label, MistakeError, Settings
from socsim.errors import InputError, Place, suggest


def _read_pair(given: Any) -> Any:
    if given is not None and not (isinstance(given, list | tuple) and len(given) == 2):
        raise ValueError("a ratio names two other outcomes, such as [cost, adopters].")
    return given


class Outcome(Settings):
    """A summary of one metric over some steps, or the ratio of two such outcomes."""

    metric: Label | None = pydantic.Field(None, description="One of the world's metrics, or of `record.metrics`.")
    take: Literal["last", "sum", "mean", "peak"] = pydantic.Field("last", description="How its steps are summarised.")
    start: Moment | None = pydantic.Field(None, alias="from", description="The first step or date. By default step 0.")
    until: Moment | None = pydantic.Field(None, description="The first step or date that is left out.")
    ratio: Annotated[tuple[Label, ...] | None, pydantic.BeforeValidator(_read_pair)] = pydantic.Field(
        None, description="Two other outcomes. A comparison divides the effect on the first by that on the second."
    )
    unit: Label = pydantic.Field("", description="Such as people or dollars, for the report's sentences.")
    description: Label = pydantic.Field("", description="What it is, in a few words, for the report's sentences.")

    @pydantic.model_validator(mode="after")
    def _check_purpose(self) -> Self:
        if (self.metric is None) == (self.ratio is None):
            raise MistakeError("give exactly one of `metric` and `ratio`, as in {metric: count.yes, take: last}.")
        if self.ratio and (self.take != "last" or self.start is not None or self.until is not None):
            raise MistakeError("a ratio has no `take`, `from` or `until`. Give them to its two outcomes.", "ratio")
        return self

    def span(self, calendar: Calendar | None, place: Place = ()) -> tuple[int, int | None]:
        """Its first step, and the first that is left out, if any is."""
        start = 0 if self.start is None else step_at(self.start, calendar, (*place, "from"))
        stop = None if self.until is None else step_at(self.until, calendar, (*place, "until"))
        if stop is not None and stop <= start:
            problem = f"`until` (step {stop}) must come after `from` (step {start}): it is the first step left out."
            raise InputError(problem, (*place, "until"))
        return start, stop


def check_outcomes(outcomes: Mapping[str, Outcome], calendar: Calendar | None) -> None:
    """All but the metrics' names, which only a rehearsal can tell."""
    plain = [name for name, outcome in outcomes.items() if outcome.ratio is None]
    for name, outcome in outcomes.items():
        if not name.strip() or not name.isprintable():
            raise InputError("an outcome's name must be visible text.", ("outcomes", name))
        outcome.span(calendar, ("outcomes", name))
        for part in outcome.ratio or ():
            if part not in plain:
                problem = f"'{part}' is itself a ratio." if part in outcomes else f"there is no outcome '{part}'."
                advice = f"A ratio is of two outcomes that each have a `metric`. {suggest(part, plain)}"
                raise InputError(f"{problem} {advice}", ("outcomes", name, "ratio"))
