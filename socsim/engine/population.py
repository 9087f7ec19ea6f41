"""Makes the people that a scenario's `population` describes."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import pydantic

from socsim.engine.derived import Bins, Derived
from socsim.engine.distributions import Distribution, Names
from socsim.engine.hashing import stream_key
from socsim.engine.households import Households, house
from socsim.engine.microdata.margins import Margins
from socsim.engine.microdata.sample import Sample
from socsim.engine.numeric import Numeric
from socsim.engine.origin import Origin
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import People
from socsim.engine.persona import Persona
from socsim.engine.reading import Reading

MOST_PEOPLE = 2**31 - 1
TOTAL = 0
"""Stands for `size: total` until the weights have been read."""
ONLY_FOR_TABLES = ("reading", "missing", "weight", "id", "household", "rake", "resample")
ONLY_FOR_TABLES_OR_NODES = ("rename", "columns", "recode", "where")


def _read_size(given: Any, read: pydantic.ValidatorFunctionWrapHandler) -> int:
    return TOTAL if isinstance(given, str) and given.lower() == "total" else read(given)


def _read_attribute(given: Any, _: pydantic.ValidatorFunctionWrapHandler) -> Distribution | Numeric:
    is_numeric = isinstance(given, Mapping) and isinstance(given.get("distribution"), str)
    return (Numeric if is_numeric else Distribution).model_validate(given)


def _for_every_column(given: Any) -> Any:
    codes = given if isinstance(given, Mapping) else {"*": given}
    return {name: own if isinstance(own, list | tuple) else [own] for name, own in codes.items()}


class Population(Settings):
    """The `population` block."""

    size: Annotated[int, pydantic.Field(ge=1), pydantic.WrapValidator(_read_size)] = 1_000
    origin: Origin | None = pydantic.Field(default=None, alias="from")
    reading: Reading = pydantic.Field(default=Reading(), alias="read")
    rename: dict[Label, Label] = {}
    missing: Annotated[dict[Label, tuple[Label, ...]], pydantic.BeforeValidator(_for_every_column)] = {}
    recode: dict[Label, dict[Label, Label | None]] = {}
    where: Label | None = None
    columns: Names | None = None
    weight: Label | None = None
    id: Label | None = None
    household: Label | None = None
    rake: Margins = {}
    resample: bool = False
    attributes: dict[Label, Annotated[Distribution | Numeric, pydantic.WrapValidator(_read_attribute)]] = {}
    households: Households | None = None
    bins: dict[Label, Bins] = {}
    derive: dict[Label, Label] = {}
    persona: Persona = {}

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.origin is None:
            self.refuse_keys(ONLY_FOR_TABLES)
        if self.size == TOTAL and self.weight is None:
            raise MistakeError("`total` is the sum of a table's weights. Name their column in `weight`.", "size")
        if self.household and self.households:
            raise MistakeError("the file has households already. Remove this, or `household`.", "households")
        return self

    def refuse_keys(self, keys: tuple[str, ...]) -> None:
        """Keys that mean nothing without a table."""
        for name in keys:
            field = type(self).model_fields[name]
            if getattr(self, name) != field.default:
                key = field.alias or name
                raise MistakeError(f"`{key}` is for people from a table. Add `from: FILE`, or remove it.", key)

    @property
    def derived(self) -> Derived:
        """The columns that are made from others."""
        return Derived(self.bins, self.derive)

    def build(self, seed: int, sample: Sample | None = None) -> People:
        """The same people for the same seed, whatever the policy."""
        people, derived = sample.people(self.size, seed) if sample else People(self.size), self.derived
        people.advice = " People get only those of a table's columns that population.columns lists." * bool(
            self.columns
        )
        derived.require_new([*self.attributes, *(name for name in people if not sample or name not in sample.rows)])
        for name, distribution in self.attributes.items():
            place, key = ("population", "attributes", name), stream_key(seed, "attribute", name)
            if isinstance(distribution, Numeric):
                people.add(name, distribution.deal(self.size, key), place)
            else:
                derived.add(people, distribution.given)
                people.add_attribute(name, distribution.deal(people, key, place), place)
        if self.households:
            derived.add(people, self.households.columns_read())
            house(people, self.households, seed)
            derived.require_new(["household", *self.households.attributes])
        derived.add(people, derived.names)
        return people

    def describing(self, sample: Sample | None) -> list[str]:
        """The columns of a persona, where a mind names none. Bands stand in for the number that they are made of."""
        banded = {bins.of for bins in self.bins.values()}
        return [
            name for name in (*(sample.persona if sample else ()), *self.attributes, *self.bins) if name not in banded
        ]
