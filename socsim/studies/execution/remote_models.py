"""A worker's stand-ins for models. They pass every question to the one process that has the models and the cache."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from socsim.llm import Budget, Call, ModelSettings
from socsim.llm.providers import Silence
from socsim.minds.archetype import RealModels

Manner = Literal["ask", "pick", "compose", "embed"]


@dataclass(frozen=True)
class Asked:
    """Some questions to one model."""

    model: ModelSettings
    manner: Manner
    items: Sequence[Any]


Reply = list[Any] | Exception
"""An answer for each item, or why there are none."""
Line = Callable[[Asked], Reply]


class RemoteModel:
    """In place of an `Asker` or an `Embedder`."""

    def __init__(self, settings: ModelSettings, line: Line) -> None:
        self.settings, self.name, self._line = settings, settings.name, line

    def ask(self, questions: Sequence[Any]) -> list[Any]:
        """The probability of each option."""
        return self._pass_on("ask", questions)

    def pick(self, questions: Sequence[Any]) -> list[Any]:
        """The likeliest option."""
        return self._pass_on("pick", questions)

    def compose(self, tasks: Sequence[Any]) -> list[Any]:
        """A line of text."""
        return self._pass_on("compose", tasks)

    def embed(self, texts: Sequence[str]) -> tuple[np.ndarray, list[Call]]:
        """A row for each text, and the call that gave it."""
        pairs = self._pass_on("embed", texts)
        rows = np.stack([row for row, _ in pairs]) if pairs else np.empty((0, 0), np.int8)
        return rows, [call for _, call in pairs]

    def forget(self) -> None:
        """Nothing is held here."""

    def _pass_on(self, manner: Manner, items: Sequence[Any]) -> list[Any]:
        reply = self._line(Asked(self.settings, manner, list(items))) if len(items) else []
        if isinstance(reply, Exception):
            raise reply
        return reply


class RemoteModels(RealModels):
    """The models of one run of a study."""

    def __init__(self, line: Line) -> None:
        super().__init__(Budget(), Silence())
        self._line = line

    def embedder(self, name: str) -> Any:
        """The model of meaning."""
        return RemoteModel(ModelSettings(name, name), self._line)

    def _asker(self, settings: ModelSettings) -> Any:
        return RemoteModel(settings, self._line)
