"""The models of a whole study, with one budget and one cache, so that no prompt is paid for twice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from socsim.errors import InputError, ModelError, UnusableAnswerError
from socsim.llm import Asker, Budget, Embedder, Listener, ModelSettings, Recording
from socsim.studies.execution.remote_models import Asked, Reply

MOST_FAILURES_IN_A_ROW = 3
"""After these a model is given up, or each of a thousand runs would wait in turn for a server that is down."""


class ModelDesk:
    """It is used from the main thread alone, where Ctrl-C reaches a model in the middle of a batch."""

    def __init__(self, budget: Budget, listener: Listener) -> None:
        self.budget, self._listener = budget, listener
        self._askers: dict[str, Asker] = {}
        self._embedders: dict[str, Embedder] = {}
        self._recordings: dict[str, Recording] = {}
        self._failures: Counter[str] = Counter()
        self._last_failure: dict[str, Exception] = {}

    def remember(self, model: ModelSettings, recording: Recording) -> None:
        """Take up what a model said before the study was stopped."""
        self._recordings.setdefault(repr(model), recording)

    def answer(self, asked: Asked) -> Reply:
        """A model's failure goes back to the run that met it. A cap stops the whole study."""
        if self._failures[model := repr(asked.model)] >= MOST_FAILURES_IN_A_ROW:
            return self._last_failure[model]
        try:
            answers = self._answers(asked)
        except (UnusableAnswerError, InputError) as error:
            # These lie in a prompt or a setting. To count them would fail other arms, and more so with more workers.
            return error
        except ModelError as error:
            self._failures[model] += 1
            self._last_failure[model] = error
            return error
        self._failures[model] = 0
        return answers

    def answer_together(self, waiting: Sequence[Asked]) -> list[Reply]:
        """What several workers wait for goes to each model as one batch."""
        alike: dict[tuple[str, str], list[int]] = defaultdict(list)
        for position, asked in enumerate(waiting):
            alike[repr(asked.model), asked.manner].append(position)
        replies: dict[int, Reply] = {}
        for positions in alike.values():
            replies.update(zip(positions, self._in_one_batch([waiting[each] for each in positions]), strict=True))
        return [replies[position] for position in range(len(waiting))]

    def close(self) -> None:
        """Release the models' working memory."""
        for asker in self._askers.values():
            asker.close()

    def _in_one_batch(self, alike: Sequence[Asked]) -> list[Reply]:
        reply = self.answer(Asked(alike[0].model, alike[0].manner, [item for each in alike for item in each.items]))
        if not isinstance(reply, Exception):
            answers = iter(reply)
            return [list(islice(answers, len(each.items))) for each in alike]
        # One run's prompt must not bring down the others.
        return [reply] if len(alike) == 1 else [self.answer(each) for each in alike]

    def _answers(self, asked: Asked) -> list[Any]:
        model = repr(asked.model)
        if asked.manner == "embed":
            if model not in self._embedders:
                self._embedders[model] = Embedder(asked.model.model, self._listener, self._recordings.get(model))
            return list(zip(*self._embedders[model].embed(asked.items), strict=True))
        if model not in self._askers:
            self._askers[model] = Asker(asked.model, self._listener, self.budget, self._recordings.get(model))
        try:
            return getattr(self._askers[model], asked.manner)(asked.items)
        finally:
            self._askers[model].forget()
