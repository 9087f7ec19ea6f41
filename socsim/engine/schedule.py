"""Applies an arm's changes: the parameters of each step, and the columns that are set in it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from socsim.engine.decision import require_placeholders
from socsim.engine.draws import Rows
from socsim.engine.grouping import cross
from socsim.engine.labelled import UNCERTAIN_TRUTH, Labelled, Values, code_type, text_of
from socsim.engine.params import GroupValues, Params
from socsim.engine.people import People
from socsim.engine.policies import Change
from socsim.engine.wording import fill, placeholders
from socsim.errors import InputError, Place, suggest


class Schedule:
    """Everything here is worked out afresh at the start of each step, so nothing carries over between steps."""

    def __init__(self, base: Params, changes: Sequence[Change]) -> None:
        self.base, self.changes = base, changes
        self._parameters = type(base).model_fields
        self._params_under: dict[tuple[Place, ...], Params] = {(): base}
        self._step: int | None = None
        self._matched: dict[Place, Rows] = {}

    def params_at(self, step: int) -> Params:
        """The parameters in force for everyone."""
        return self._with([change for change in self.changes if change.holds_at(step) and change.where is None])

    def in_force(self, step: int) -> list[Any]:
        """All that the schedule does in a step. Two arms of one seed run alike for as long as this is equal."""
        return [
            (change.name, change.where and change.where.text, change.values, change.start)
            for change in self.changes
            if change.holds_at(step)
        ]

    def personal(self, name: str, people: People, who: Rows) -> Any:
        """A parameter's value for each row, or its one value where it is the same for all."""
        options = [getattr(self.base, name)]
        codes: Rows = None
        for change in self.changes:
            if change.place in self._matched and name in change.values:
                value = getattr(self._with([change]), name)
                if change.where is None:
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
            self._step, self._matched = step, {}
        for change in self.changes:
            waits = change.where is not None and any(name in not_ready for name in change.where.columns)
            if change.holds_at(step) and change.place not in self._matched and not waits:
                self._matched[change.place] = None if change.where is None else change.where.mask(people)
        for change in self.changes:
            if change.place in self._matched and (names := self.columns_set_by(change)):
                who = slice(None) if change.where is None else self._matched[change.place]
                for name in names:
                    people[name][who] = _as_value_of(people[name], change.values[name], (*change.place, "set", name))

    def columns_set_by(self, change: Change) -> list[str]:
        """The names in a change that are not parameters."""
        return [name for name in change.values if name not in self._parameters]

    def check(self, people: People, protected: Collection[str]) -> None:
        """Find now every mistake that a later step would meet."""
        _check_against(people, dict(self.base), type(self.base), ("params",))
        for change in self.changes:
            if change.where is not None:
                change.where.mask(people.select(np.arange(min(people.size, 1_000))))
            for name, value in change.values.items():
                place = (*change.place, "set", name)
                if name in self._parameters:
                    self._check_parameter(name, change, people, place)
                elif name not in people:
                    known = [*self._parameters, *(column for column in people if column not in protected)]
                    raise InputError(f"there is no parameter or column '{name}'. {suggest(name, known)}", place)
                elif name in protected:
                    raise InputError(f"only the world's own rules may change '{name}'. Set a parameter instead.", place)
                else:
                    _as_value_of(people[name], value, place)
            for step in (change.start, change.stop or 0):
                self.params_at(step)

    def _check_parameter(self, name: str, change: Change, people: People, place: Place) -> None:
        kind = type(self.base)
        if name in people:
            raise InputError(f"'{name}' is both a parameter and a column. Rename the column.", place)
        if kind.is_marked(name, "fixed") and change.start > 0:
            raise InputError(f"'{name}' shapes the starting state, so it cannot change during a run.", place)
        if kind.is_marked(name, "fixed") and change.stop is not None:
            raise InputError(f"'{name}' holds for a whole run. Remove `until`.", place)
        if change.where is not None and not kind.is_marked(name, "per_person"):
            personal = [*(other for other in self._parameters if kind.is_marked(other, "per_person")), "columns"]
            problem = f"'{name}' is the same for everyone, so it cannot be set with `where`."
            raise InputError(f"{problem} These can: {', '.join(personal)}.", place)
        _check_against(people, {name: getattr(self._with([change]), name)}, kind, (*change.place, "set"))

    def _with(self, changes: Sequence[Change]) -> Params:
        key = tuple(change.place for change in changes)
        if key not in self._params_under:
            values = self.base.model_dump(exclude_unset=True)
            for change in changes:
                values |= {name: value for name, value in change.values.items() if name in self._parameters}
            self._params_under[key] = self.base.read(values, (*changes[-1].place, "set"))
        return self._params_under[key]


def _check_against(people: People, values: Mapping[str, Any], kind: type[Params], place: Place) -> None:
    for name, value in values.items():
        if isinstance(value, GroupValues):
            value.check(people, (*place, name))
        elif kind.is_marked(name, "words") and kind.is_marked(name, "per_person"):
            require_placeholders(value, list(people), (*place, name))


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


def _as_value_of(column: Values, value: Any, place: Place) -> Any:
    """The value as the column would hold it. Nothing is rounded or wrapped in silence."""
    if isinstance(column, Labelled) and column.labels == UNCERTAIN_TRUTH:
        return text_of(_as_value_of(np.zeros(0, bool), value, place))
    if isinstance(column, Labelled):
        if (label := text_of(value)) not in column.labels:
            raise InputError(f"the column has no label '{label}'. {suggest(label, column.labels)}", place)
        return label
    if column.dtype == bool:
        truth = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        if (word := text_of(value).lower()) not in truth:
            raise InputError(f"expected true or false, not {value!r}.", place)
        return truth[word]
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e38:
        raise InputError(f"expected a number, not {value!r}.", place)
    if column.dtype.kind != "f":
        limits = np.iinfo(column.dtype)
        if value != int(value) or not limits.min <= value <= limits.max:
            problem = f"the column holds whole numbers from {limits.min:,} to {limits.max:,}, so it cannot be {value}."
            raise InputError(f"{problem} A derived column holds fractions if it starts as 0.0.", place)
    return value
