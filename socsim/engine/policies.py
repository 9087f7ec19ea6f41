"""The timeline and the policies as written, and the list of changes that one arm makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Self

import pydantic
from pydantic import Field

from socsim.engine.calendar import Calendar, Moment, step_at
from socsim.engine.changes import Change, Course, Share
from socsim.engine.expressions import Expression
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.series import Series
from socsim.engine.triggers import Condition, Trigger
from socsim.errors import InputError, Place, suggest

BASELINE = "baseline"
LOTTERY_OF_POLICIES = "policies"
NOT_MOVED = ("where", "share", "lottery", "when", "stop_when", "lasts")


class Event(Settings):
    """An entry of the timeline."""

    at: Moment = Field(1, description="The first step or date in which it acts, or with `when` may act.")
    until: Moment | None = Field(None, description="The first step or date in which it does not.")
    when: Label | None = Field(None, description="It begins in the step after the metrics meet this condition.")
    stop_when: Label | None = Field(None, description="It ends in the step after the metrics meet this condition.")
    lasts: int | None = Field(None, description="Steps that it acts for. With `stop_when`, the fewest.", ge=1)
    where: Label | None = Field(None, description="Only people who meet this condition.")
    share: float | None = Field(None, description="Only this share of them, at random.", ge=0, le=1)
    lottery: Label | None = Field(None, description="Shares of one lottery reach the same people.")
    set: dict[Label, Any] = Field({}, description="New values of parameters and columns.")
    follow: dict[Label, Series] = Field({}, description="For parameters and columns, a dated series of values.")

    @pydantic.model_validator(mode="after")
    def _check_purpose(self) -> Self:
        if not self.set and not self.follow:
            raise MistakeError("say what changes, with `set: {name: value}`.")
        return self

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.lottery is not None and self.share is None:
            raise MistakeError("a lottery draws a `share`. Add one, or remove this.", "lottery")
        if self.lasts is not None and self.when is None and self.stop_when is None:
            raise MistakeError("`lasts` goes with `when` or `stop_when`. For a fixed end, give `until`.", "lasts")
        for name, value in self.set.items():
            if name in self.follow:
                raise MistakeError(f"'{name}' is under both `set` and `follow`. Remove one.", "follow", name)
            if isinstance(value, dict) and isinstance(value.get("from"), str) and "." in value["from"]:
                raise MistakeError("a series from a file goes under `follow`, in place of `set`.", "set", name)
        return self


class Action(Event):
    """An entry of a policy: an event of its own, or the moving or dropping of one from the timeline."""

    move: Label | None = Field(None, description="An event of the timeline, which then begins `at` another time.")
    drop: Label | None = Field(None, description="An event of the timeline, which then does not happen.")

    @pydantic.model_validator(mode="after")
    def _check_purpose(self) -> Self:
        if [bool(self.set or self.follow), self.move is not None, self.drop is not None].count(True) != 1:
            advice = "A policy may list several entries."
            raise MistakeError(f"give exactly one of `set` (or `follow`), `move` and `drop`. {advice}")
        others = [key for key in NOT_MOVED if getattr(self, key) is not None]
        if self.move is not None and others:
            raise MistakeError("`move` changes only the time. Drop the event and set it anew instead.", others[0])
        if self.move is not None and "at" not in self.model_fields_set:
            raise MistakeError("say where to move it, with `at`.")
        if self.drop is not None and (self.at != 1 or self.until is not None or others):
            raise MistakeError("`drop` takes no other keys. Remove them.", "drop")
        return self


@dataclass(frozen=True)
class Timeline:
    """A scenario's events, with what it takes to turn them into changes."""

    events: Mapping[str, Event]
    calendar: Calendar | None
    seed: int
    courses: Mapping[Place, Course]
    """By the place of each series that an event or a policy follows."""

    def changes_under(self, policy: str, actions: Sequence[Action]) -> list[Change]:
        """One arm's changes: the timeline's by their start, and then the policy's."""
        # Events have lotteries of their own, or a policy's share would be the very people whom an event struck.
        events = {name: self._change(name, event, ("timeline", name), name) for name, event in self.events.items()}
        moved, own = [], []
        for number, action in enumerate(actions):
            place = ("policies", policy, number)
            if action.drop is not None:
                del events[_event_named(action.drop, events, (*place, "drop"))]
            elif action.move is not None:
                moved.append(
                    self._moved(events.pop(_event_named(action.move, events, (*place, "move"))), action, place)
                )
            else:
                own.append(self._change(policy, action, place, LOTTERY_OF_POLICIES))
        return sorted([*events.values(), *moved], key=attrgetter("start")) + sorted(own, key=attrgetter("start"))

    def _change(self, name: str, event: Event, place: Place, lottery: str) -> Change:
        where = None if event.where is None else Expression(event.where, (*place, "where"))
        share = None if event.share is None else Share(event.share, event.lottery or lottery, self.seed)
        courses = {own: self.courses[*place, "follow", own] for own in event.follow}
        return Change(name, *self._span(event, place), where, event.set, place, share, _trigger(event, place), courses)

    def _moved(self, change: Change, action: Action, place: Place) -> Change:
        if change.trigger and change.trigger.when:
            problem = f"'{change.name}' begins when `{change.trigger.when.text}`, so it has no time to move."
            raise InputError(f"{problem} Drop it, and set it anew with another `when`.", (*place, "move"))
        start, stop = self._span(action, place)
        if stop is None and change.stop is not None:
            stop = start + change.stop - change.start
        courses = {name: course.moved(start - change.start) for name, course in change.courses.items()}
        return replace(change, start=start, stop=stop, courses=courses)

    def _span(self, event: Event, place: Place) -> tuple[int, int | None]:
        # No metrics come before the starting state.
        start = max(step_at(event.at, self.calendar, (*place, "at")), int(event.when is not None))
        stop = None if event.until is None else step_at(event.until, self.calendar, (*place, "until"))
        if stop is not None and stop <= start:
            problem = f"`until` (step {stop}) must come after `at` (step {start})"
            raise InputError(f"{problem}: it is the first step without the change.", (*place, "until"))
        return start, stop


def _trigger(event: Event, place: Place) -> Trigger | None:
    texts = {"when": event.when, "stop_when": event.stop_when}
    when, stop_when = (None if text is None else Condition(text, (*place, key)) for key, text in texts.items())
    return Trigger(when, stop_when, event.lasts) if when or stop_when else None


def _event_named(name: str, events: Mapping[str, Change], place: Place) -> str:
    if name not in events:
        raise InputError(f"the timeline has no event '{name}' to move or drop. {suggest(name, events)}", place)
    return name
