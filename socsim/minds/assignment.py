"""Hands out the minds that a scenario lists."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pydantic

from socsim.engine.distributions import Names
from socsim.engine.draws import Draw
from socsim.engine.expressions import Expression
from socsim.engine.hashing import stream_key
from socsim.engine.labelled import code_type
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.people import People
from socsim.errors import InputError

MOST_INDIVIDUALS = 10_000
KINDS_WITH = {
    **dict.fromkeys(("by", "model"), ("archetype", "generative")),
    **dict.fromkeys(("goal", "components", "prompt_tokens"), ("generative",)),
}


class MindChoice(Settings):
    """An entry of the `minds` block."""

    kind: Literal["rule", "archetype", "generative"]
    by: Names | None = None
    model: Label | None = None
    where: Label | None = None
    count: int | None = pydantic.Field(None, ge=0)
    goal: str | None = None
    components: tuple[Any, ...] | None = None
    prompt_tokens: int | None = pydantic.Field(None, ge=20, le=1_000_000)

    @pydantic.model_validator(mode="after")
    def _check_keys_of_kind(self) -> Self:
        for key, kinds in KINDS_WITH.items():
            if getattr(self, key) is not None and self.kind not in kinds:
                raise MistakeError(f"the {self.kind} mind has no `{key}`. Remove it, or use kind: {kinds[0]}.", key)
        return self


def require_few_individuals(count: int) -> None:
    """Each costs several calls a step."""
    if count > MOST_INDIVIDUALS:
        raise InputError(
            f"{count:,} people would be generative, and the limit is {MOST_INDIVIDUALS:,}. Give that mind a `count`, "
            "as in {kind: generative, count: 20}, and leave the rest to archetypes or rules.",
            ("minds",),
        )


def assign_minds(choices: Sequence[MindChoice], people: People, seed: int) -> np.ndarray | None:
    """The position of each person's choice: the first that matches, or else one past the last, which is the rule.

    None means that the first choice is everyone's.
    """
    for number, choice in enumerate(choices):
        for position, name in enumerate(choice.by or ()):
            look_up = people.require if choice.kind == "generative" else people.categories
            look_up(name, ("minds", number, "by", position))
    if not choices or (len(choices) == 1 and choices[0].where is None and choices[0].count is None):
        return None
    mind_of = np.full(people.size, len(choices), code_type(len(choices) + 1))  # type: ignore[var-annotated]
    for number, choice in enumerate(choices):
        matches = mind_of == len(choices)
        if choice.where is not None:
            matches &= Expression(choice.where, ("minds", number, "where")).mask(people)
        if choice.count is None:
            mind_of[matches] = number
        else:
            candidates = np.flatnonzero(matches)
            mind_of[Draw(stream_key(seed, "mind", number), len(candidates), candidates).sample(choice.count)] = number
    # All who follow the rule share one mind, so that they make one cell.
    for number, choice in enumerate(choices):
        if choice.kind == "rule":
            mind_of[mind_of == number] = len(choices)
    return mind_of
