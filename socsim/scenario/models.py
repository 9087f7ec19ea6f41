"""The `llm` and `models` blocks."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic

from socsim.engine.distributions import Names
from socsim.engine.params import Label, MistakeError, Settings
from socsim.errors import InputError, Place, suggest
from socsim.llm import DEFAULT_EMBEDDER, DEFAULT_MODEL, PRECISIONS, Caps, ModelSettings, Price, check_settings
from socsim.llm.settings import Elicitation, Style

SERVER_KEYS = ("base_url", "api_key_env", "revision")
KEYS_OF_ONE_PROVIDER = (*SERVER_KEYS, "engine", "price")


class Prices(Settings):
    """Money for a million tokens."""

    input: float = pydantic.Field(ge=0)
    output: float = pydantic.Field(ge=0)


class ModelChoice(Settings):
    """An entry of `models`."""

    model: Label
    style: Style | None = None
    precision: str = "auto"
    elicit: Elicitation = "logprobs"
    samples: int = pydantic.Field(default=10, ge=1, le=1_000)
    temperature: float | None = pydantic.Field(default=None, ge=0, le=2)
    thinking_tokens: int = pydantic.Field(default=0, ge=0, le=1_000_000)
    price: Prices | None = None
    engine: dict[str, Any] = {}
    base_url: Names = ()
    api_key_env: str | None = None
    revision: Label | None = None
    concurrency: int = pydantic.Field(default=16, ge=1, le=1_024)
    timeout: float = pydantic.Field(default=120.0, gt=0, le=86_400)
    retries: int = pydantic.Field(default=8, ge=0, le=100)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_keys_in_files(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and "api_key" in given:
            raise MistakeError(
                "a key never goes in a scenario. Put it in a variable, and name that in api_key_env.", "api_key"
            )
        return given

    @pydantic.model_validator(mode="after")
    def _check_precision(self) -> Self:
        if self.precision not in PRECISIONS:
            raise MistakeError(f"there is no such precision. {suggest(self.precision, PRECISIONS)}", "precision")
        return self

    def settings(self, name: str) -> ModelSettings:
        """What the model layer needs."""
        own = {key: getattr(self, key) for key in ModelChoice.model_fields if key != "price"}
        return ModelSettings(name=name, price=Price(self.price.input, self.price.output) if self.price else None, **own)


class Llm(ModelChoice):
    """The `llm` block: the default model, and caps for the whole command."""

    model: Label = DEFAULT_MODEL
    embedder: Label = DEFAULT_EMBEDDER
    max_calls: int | None = pydantic.Field(default=None, ge=0)
    max_tokens: int | None = pydantic.Field(default=None, ge=0)
    max_cost: float | None = pydantic.Field(default=None, ge=0)

    def caps(self) -> Caps:
        """The most that one command may spend."""
        return Caps(self.max_calls, self.max_tokens, self.max_cost)


def settings_for(wanted: str | None, llm: Llm, models: Mapping[str, ModelChoice], place: Place) -> ModelSettings:
    """The model that a mind names at `place`, checked."""
    name, place = (llm.model, ("llm", "model")) if wanted is None else (wanted, place)
    if name in models:
        return _checked(unchecked_settings(name, llm, models), ("models", name), ("models", name, "model"))
    if "/" not in name and models:
        raise InputError(f"there is no model '{name}' in `models`. {suggest(name, models)}", place)
    return _checked(unchecked_settings(name, llm, models), ("llm",), place)


def unchecked_settings(name: str, llm: Llm, models: Mapping[str, ModelChoice]) -> ModelSettings:
    """One of `models`, or a full name with the settings of `llm`."""
    if name in models:
        # Where `llm` only points at a named model, whatever else it sets applies on top.
        changed = {key: getattr(llm, key) for key in llm.model_fields_set - {"model"}}
        return (models[name].model_copy(update=changed) if name == llm.model else models[name]).settings(name)
    # Another model has its own price, and another provider its own address and arguments.
    same_provider = name.partition("/")[0] == llm.model.partition("/")[0]
    dropped = () if name == llm.model else ("price",) if same_provider else KEYS_OF_ONE_PROVIDER
    return llm.model_copy(update={key: getattr(Llm(), key) for key in dropped} | {"model": name}).settings(name)


def _checked(settings: ModelSettings, block: Place, place_of_name: Place) -> ModelSettings:
    try:
        check_settings(settings)
    except InputError as error:
        raise InputError(str(error), (*block, *error.place) if error.place else place_of_name) from None
    for key in SERVER_KEYS:
        if getattr(settings, key) and not settings.model.startswith("openai/"):
            problem = f"{settings.model} is not on a server. Name the model as openai/NAME, or remove this key."
            raise InputError(problem, (*block, key))
    return settings
