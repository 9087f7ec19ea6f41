"""Applies an arm's changes: the parameters of each step, and the columns that are set in it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from socsim.engine.change_checks import ChangeChecks, as_value_of
from socsim.engine.changes import Change
from socsim.engine.draws import Rows
from socsim.engine.grouping import cross
from socsim.engine.labelled import Labelled, code_type
from socsim.engine.params import Params
from socsim.engine.people import People
from socsim.engine.telling import MESSAGE, with_message
from socsim.engine.triggers import Metrics, Watch
from socsim.engine.wording import fill, placeholders
from socsim.errors import InputError, Place
from socsim.inputs.own_files import key_of

MOST_PARAMS_KEPT = 256
"""A series brings new ones in every step."""


class Schedule:
    """Only when its triggers have fired carries over between steps. All else is worked out afresh in each."""

    def __init__(self, base: Params, changes: Sequence[Change], steps: int) -> None:
        self.adds_message = MESSAGE not in type(base).model_fields and any(MESSAGE in each.names for each in changes)
        self.base, self.changes, self._steps = with_message(base) if self.adds_message else base, changes, steps
        self._parameters = type(self.base).model_fields
        self._params_under: dict[tuple[Any, ...], Params] = {}
        self._watches = {each.place: Watch(each.trigger, each.start, each.stop) for each in changes if each.trigger}
        self._step: int | None = None
        self._holding: list[Change] = []
        self._matched: dict[Place, Rows] = {}

    def timed(self) -> list[Change]:
        """The changes, each overriding those before it. One with a trigger has its latest spell's steps, if any."""
        timed = []
        for change in self.changes:
            if change.trigger is None:
                timed.append(change)
            elif spells := self._watches[change.place].spells:
                timed.append(replace(change, start=spells[-1][0], stop=spells[-1][1]))
        return sorted(timed, key=lambda change: (change.is_of_policy, change.start))

    def params_at(self, step: int) -> Params:
        """The parameters in force for everyone."""
        return self._with([change for change in self._holding_at(step) if change.is_for_everyone])

    def in_force(self, step: int) -> list[Any]:
        """All that the schedule does in a step. Two arms of one seed run alike for as long as this is equal."""
        return [(change.described(), change.start) for change in self._holding_at(step)]

    def watch(self, step: int, metrics: Metrics) -> None:
        """Let a step's metrics begin and end changes for the next."""
        for watch in self._watches.values():
            watch.look(step, metrics)

    def never_begun(self, step: int) -> list[Change]:
        """Those whose trigger could have fired by a step, and has not."""
        waiting = [change for change in self.changes if change.trigger and change.start <= step]
        return [change for change in waiting if all(start > step for start, _ in self._watches[change.place].spells)]

    def triggers(self) -> dict[str, Any]:
        """What `watch` has found so far, as plain values for a checkpoint."""
        return {key_of(place): [list(each.spells), list(each.seen)] for place, each in self._watches.items()}

    def recall(self, triggers: Mapping[str, Any]) -> None:
        """Go on from a checkpoint."""
        for place, watch in self._watches.items():
            watch.spells, watch.seen = map(list, triggers[key_of(place)])

    def personal(self, name: str, people: People, who: Rows) -> Any:
        """A parameter's value for each row, or its one value where it is the same for all."""
        options = [getattr(self.base, name)]
        codes: Rows = None
        for change in self._holding:
            if change.place in self._matched and name in change.values:
                value = getattr(self._with([change]), name)
                if change.is_for_everyone:
                    options, codes = [value], None
                    continue
                codes = np.zeros(people.size, code_type(len(self.changes) + 1)) if codes is None else codes
                codes[self._matched[change.place]] = len(options)
                options.append(value)
        if codes is not None and who is not None:
            codes = codes[who]
        if type(self.base).is_marked(name, "words"):
            return _filled_in(options, codes, people, who)
        if codes is None:
            return options[0]
        return Labelled(codes, options) if isinstance(options[0], str) else np.array(options)[codes]

    def apply(self, step: int, people: People, not_ready: Collection[str] = ()) -> None:
        """Find whom each change in force matches, and only then set columns, so that no change hides its own people.

        A change whose `where` reads a column that is `not_ready` waits for the next call in the same step.
        """
        if step != self._step:
            self._step, self._holding, self._matched = step, self._holding_at(step), {}
        for change in self._holding:
            waits = change.where is not None and any(name in not_ready for name in change.where.columns)
            if change.place not in self._matched and not waits:
                self._matched[change.place] = None if change.is_for_everyone else change.reaches(people)
        for change in (each for each in self._holding if each.place in self._matched):
            who = slice(None) if change.is_for_everyone else self._matched[change.place]
            for name, value in change.values.items():
                if name not in self._parameters:
                    people[name][who] = as_value_of(people[name], value, change.place_of(name))

    def columns_set_by(self, change: Change) -> list[str]:
        """The names in a change that are not parameters."""
        return [name for name in change.names if name not in self._parameters]

    def check(self, people: People, protected: Collection[str]) -> None:
        """Find now every mistake that a later step would meet."""
        checks = ChangeChecks(self.base, people, protected, self._with)
        checks.check_base()
        for change in self.changes:
            checks.check(change, self._steps)
        for step in sorted({step for change in self.changes for step in (change.start, change.stop or 0)}):
            # Values that fit one by one may not fit together.
            self._with([each for each in self.timed() if each.is_for_everyone and each.holds_at(step)])

    def _holding_at(self, step: int) -> list[Change]:
        return [change.in_step(step) for change in self.timed() if change.holds_at(step)]

    def _with(self, changes: Sequence[Change]) -> Params:
        """Worlds work things out anew when they are handed another object, so equal values give the same one."""
        setters = {name: change for change in changes for name in change.values if name in self._parameters}
        if not setters:
            return self.base
        key = tuple((name, each.values[name] if name in each.courses else each.place) for name, each in setters.items())
        if key not in self._params_under:
            if len(self._params_under) >= MOST_PARAMS_KEPT:
                self._params_under.clear()
            self._params_under[key] = self._read(setters)
        return self._params_under[key]

    def _read(self, setters: Mapping[str, Change]) -> Params:
        values = self.base.model_dump(exclude_unset=True) | {name: each.values[name] for name, each in setters.items()}
        try:
            return self.base.read(values)
        except InputError as error:
            name = next((each for each in setters if error.place[:1] == (each,)), None)
            block = setters[name].place_of(name) if name else [*setters.values()][-1].place_of([*setters][-1])
            raise InputError(str(error), (*block[:-1], *error.place)) from None


def _filled_in(texts: Sequence[str], codes: Rows, people: People, who: Rows) -> str | Labelled:
    """Each row's text, with their own columns in its placeholders."""
    names = list(dict.fromkeys(name for text in texts for name in placeholders(text)))
    if codes is None and not names:
        return fill(texts[0], {})
    rows = people.size if who is None else len(who)
    columns = [people.categories(name, who=who) for name in names]
    groups = cross([Labelled(np.zeros(rows, np.uint8) if codes is None else codes, texts), *columns], rows)
    filled = [
        fill(texts[text], {name: column.labels[code] for name, column, code in zip(names, columns, own, strict=True)})
        for text, *own in groups.members
    ]
    return Labelled(groups.codes, filled)
