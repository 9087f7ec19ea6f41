"""Typed settings: the base of every block of a scenario, and of a world's parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar, get_args

import numpy as np
import pydantic
from pydantic_core import ErrorDetails

from socsim.engine.grouping import look_up
from socsim.engine.labelled import text_of
from socsim.engine.people import People
from socsim.errors import InputError, Place, suggest

Default = TypeVar("Default")

Label = Annotated[
    str, pydantic.BeforeValidator(lambda value: text_of(value) if isinstance(value, int | float) else value)
]
"""Text, which may have been typed as a bare number or as true or false."""


class MistakeError(ValueError):
    """Raised inside a validator to point at a key beneath the one being checked."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


class Settings(pydantic.BaseModel):
    """A frozen block of keys that refuses unknown ones."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, serialize_by_alias=True
    )

    @classmethod
    def read(cls, given: Any, place: Place = ()) -> Self:
        """Validate what a user wrote at `place`, and explain the first mistake."""
        try:
            return cls.model_validate(given)
        except pydantic.ValidationError as error:
            raise _explain(error.errors()[0], place) from None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key, value in given.items():
            if key not in fields:
                raise MistakeError(f"unknown key '{key}'. {suggest(key, fields)}", key)
            kind = fields[key].annotation
            if isinstance(value, bool) and {kind, *get_args(kind)} & {int, float} and bool not in get_args(kind):
                raise MistakeError(f"expected a number, not {text_of(value)}.", key)
        # A key with nothing after it, as when its entries were commented out, reads as a block left out.
        blocks = {key for key, field in fields.items() if isinstance(field.default, dict | list | tuple | Settings)}
        return {key: value for key, value in given.items() if value is not None or key not in blocks}


class Params(Settings):
    """A world's parameters. Declare each with a type and a default, or with `Param`."""

    @classmethod
    def is_marked(cls, name: str, mark: str) -> bool:
        """Whether `Param` declared the parameter `per_person`, `fixed` or `words`."""
        marks = cls.model_fields[name].json_schema_extra
        return isinstance(marks, dict) and bool(marks.get(mark))


def Param(
    default: Default,
    description: str = "",
    *,
    unit: str = "",
    source: str = "",
    least: float | None = None,
    most: float | None = None,
    per_person: bool = False,
    fixed: bool = False,
    words: bool = False,
) -> Any:
    """Declare a parameter with its meaning and range.

    `per_person` lets a policy set it for some people only. `fixed` means that it shapes the starting state, so that
    nothing may change it during a run. `words` means that it acts only by being told to model-driven people.
    """
    marks: dict[str, Any] = {"unit": unit, "source": source, "per_person": per_person, "fixed": fixed, "words": words}
    return pydantic.Field(default, description=description, ge=least, le=most, json_schema_extra=marks)


@dataclass(frozen=True)
class GroupValues:
    """A number for everyone, or one for each label of an attribute."""

    attribute: str | None
    values: Mapping[str, float]

    def check(self, people: People, place: Place) -> None:
        """Refuse labels that nobody has, and labels left without a number."""
        if self.attribute is None:
            return
        place = (*place, self.attribute)
        labels = people.categories(self.attribute, place).labels
        for label in self.values:
            if label not in labels:
                raise InputError(
                    f"'{self.attribute}' has no value '{label}'. {suggest(label, labels)}", (*place, label)
                )
        if missing := [label for label in labels if label not in self.values]:
            raise InputError(f"give a number for every {self.attribute}. Missing: {', '.join(missing)}.", place)

    def of(self, people: People, who: np.ndarray | None = None) -> float | np.ndarray:
        """The number for the people in `who`, or for everyone."""
        if self.attribute is None:
            return self.values[""]
        groups = people.categories(self.attribute, who=who)
        return look_up(np.array([self.values[label] for label in groups.labels]), groups.codes)

    def __bool__(self) -> bool:
        return any(self.values.values())


def by_group(most: float) -> pydantic.GetPydanticSchema:
    """The annotation for a `GroupValues` parameter from 0 to `most`, written `0.1` or `{age: {young: 0.1, ...}}`."""

    def number(value: Any, *place: str) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
            raise MistakeError(f"expected a number from 0 to {most:g}, not {_describe(value)}.", *place)
        return float(value)

    def read(given: Any) -> GroupValues:
        if isinstance(given, GroupValues):
            return given
        if not isinstance(given, Mapping):
            return GroupValues(None, {"": number(given)})
        if len(given) != 1 or not isinstance(next(iter(given.values())), Mapping):
            raise MistakeError("give one number, or one for each value of an attribute: {age: {young: 0.1, old: 0.2}}.")
        ((attribute, values),) = given.items()
        return GroupValues(attribute, {label: number(value, attribute, label) for label, value in values.items()})

    def write(read: GroupValues) -> Any:
        return read.values[""] if read.attribute is None else {read.attribute: dict(read.values)}

    plain = Annotated[Any, pydantic.PlainValidator(read), pydantic.PlainSerializer(write)]
    return pydantic.GetPydanticSchema(lambda _, handler: handler.generate_schema(plain))


EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": "keys with values, such as {a: 1}",
    "model": "keys with values, such as {a: 1}",
    "date": "a date written as year-month-day, such as 2026-01-05",
}
BOUNDS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}


def _explain(details: ErrorDetails, place: Place) -> InputError:
    place = (*place, *(key for key in details["loc"] if key != "[key]"))
    context, given = details.get("ctx", {}), _describe(details["input"])
    if isinstance(cause := context.get("error"), Exception):
        return InputError(str(cause), (*place, *getattr(cause, "place", ())))
    if details["type"] == "missing":
        return InputError(f"the key '{place[-1]}' is needed, and is missing. Add it.", place)
    if details["type"] == "literal_error":
        return InputError(f"expected {context['expected']}, not {given}.", place)
    for bound, wording in BOUNDS.items():
        if bound in context:
            return InputError(f"expected {wording} {context[bound]:,}, not {given}.", place)
    if expected := EXPECTED.get(details["type"].partition("_")[0]):
        return InputError(f"expected {expected}, not {given}.", place)
    return InputError(f"{details['msg'].rstrip('.')} (given {given}).", place)


def _describe(value: Any) -> str:
    if isinstance(value, Mapping):
        return "keys with values (text that holds a colon or starts with a brace needs quotes)"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None:
        return "an empty value"
    return repr(value[:60]) if isinstance(value, str) else text_of(value)
