"""How a scenario states a census margin: as numbers, or as a table of counts."""

from collections.abc import Mapping
from typing import Annotated, Any

import pydantic

from socsim.engine.distributions import weights_in
from socsim.engine.origin import Origin
from socsim.engine.params import Label, Settings
from socsim.engine.reading import Reading


def _under_their_own_names(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given
    return {name: name for name in map(str, names)} if isinstance(names, list | tuple) else given


class CountTable(Settings):
    """A file with a row for each group. Rows of one group are added up."""

    origin: Origin = pydantic.Field(alias="from")
    reading: Reading = pydantic.Field(default=Reading(), alias="read")
    weight: Label
    columns: Annotated[dict[Label, Label], pydantic.BeforeValidator(_under_their_own_names)] = {}
    """The population's columns, each with its name in this file. By default, the one that the margin is named for."""
    where: Label | None = None


def _read(given: Any, _: pydantic.ValidatorFunctionWrapHandler) -> CountTable | dict[str, float]:
    if isinstance(given, Mapping) and not isinstance(given.get("from", 0), int | float):
        return CountTable.model_validate(given)
    are_shares = max(weights_in(given, (), False, ()).values()) < 1
    return weights_in(given, (), are_shares, ())


Margins = dict[Label, Annotated[CountTable | dict[Label, float], pydantic.WrapValidator(_read)]]
