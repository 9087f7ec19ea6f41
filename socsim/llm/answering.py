"""The one way to a back end: asks only what was never asked, tries again, and records before it answers."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from math import isfinite

from socsim.errors import UnusableAnswerError
from socsim.llm.backend import Answer, Backend, Listener, Pause, Request
from socsim.llm.in_process import InProcess
from socsim.llm.ledger import Ledger, request_key
from socsim.llm.meter import Budget, Meter
from socsim.llm.questions import Call
from socsim.llm.recording import Recording
from socsim.llm.settings import ModelSettings

MORE_TRIES = 2
MORE_TRIES_FOR_SPEECH = 5
"""A small model now and then closes its quote at once, and a long run has many thousands of quotes."""
MOST_FAILURES_WAITING = 5
"""After this many unusable answers, they are asked again before any more is paid for."""

Answers = dict[Request, Answer]
Judge = Callable[[Request, Answer], str | None]


class Answering:
    """One model for one run. It looks in the run's own recording, then in the cache, and only then asks."""

    def __init__(
        self, settings: ModelSettings, backend: Backend, listener: Listener, budget: Budget, recording: Recording
    ) -> None:
        self.settings, self.usage, self._meter = settings, budget.usage, Meter(budget, settings.price)
        self._backend, self._listener, self._recording = backend, listener, recording
        self._ledger = Ledger()
        self._revision: str | None = None
        self._prepared = self._has_answered = False
        self._calls: dict[Request, Call] = {}
        self._keys: dict[tuple[str, str], dict[Request, str]] = {}
        """For each revision and precision, the keys of the batch in hand, so that each is worked out once."""

    def answer(self, requests: Sequence[Request], judge: Judge) -> list[Call]:
        """A call for each request, with an answer in which `judge` finds no fault."""
        started = time.perf_counter()
        try:
            missing = self._unanswered(requests)
            missing = self._keep(self._recording.find(self.settings, missing, judge), missing)
            missing = self._keep(self._look_up(missing), missing)
            if missing and not self._prepared:
                self._prepare()
                # The revision may be known only now, and another process may have answered while the model loaded.
                missing = self._keep(self._look_up(missing), missing)
            if missing:
                self._send(missing, judge)
        finally:
            self._keys.clear()
            self.usage.seconds += time.perf_counter() - started
        return [self._calls[request] for request in requests]

    def uncached(self, requests: Iterable[Request]) -> int:
        """How many calls `answer` would send."""
        missing = self._unanswered(requests)
        return len(missing) - len(self._look_up(missing))

    def forget(self) -> None:
        """Drop the answers held in memory."""
        self._calls.clear()

    def close(self) -> None:
        """Release the back end's working memory."""
        self._backend.close()
        self._prepared = False

    def _prepare(self) -> None:
        self._revision = self._backend.prepare(self._revision)
        self._ledger.remember_revision(self.settings.model, self._revision)
        self._prepared = True

    def _unanswered(self, requests: Iterable[Request]) -> list[Request]:
        return [request for request in dict.fromkeys(requests) if request not in self._calls]

    def _keep(self, found: dict[Request, Call], wanted: list[Request]) -> list[Request]:
        """Take in what was found, and return what is still wanted."""
        self._calls.update(found)
        self.usage.cached += len(found)
        return [request for request in wanted if request not in found] if found else wanted

    def _look_up(self, requests: list[Request]) -> dict[Request, Call]:
        if not requests:
            return {}
        model = self.settings.model
        if self._revision is None:
            self._revision = self._backend.local_revision() or self._ledger.last_revision(model)
        versions = [*self._recording.versions.get(self.settings.name, ())]
        versions += [(self._revision, self._backend.precision())] if self._revision else []
        found: dict[Request, Call] = {}
        for version in dict.fromkeys(versions):
            keys = self._keys[version] = {request: request_key(model, *version, request) for request in requests}
            by_key = {key: request for request, key in keys.items()}
            for key, answer in self._ledger.find(list(by_key)).items():
                found.setdefault(by_key[key], Call(key, model, *version, by_key[key], answer))
        return found

    def _send(self, requests: list[Request], judge: Judge) -> None:
        # Alphabetical order puts prompts that start alike in the same batch, where they share work.
        requests = sorted(requests, key=lambda request: request.prompt)
        # One prompt goes first and alone, so that a server that only refuses is not paid for a whole step.
        alone = 0 if isinstance(self._backend, InProcess) or self._has_answered else 1
        failures: Answers = {}

        def after_each(failed: Answers) -> None:
            failures.update(failed)
            if isinstance(self._backend, InProcess):  # Between its batches it is free, so a failure can stop it early.
                self._try_again(failures, judge)
            self._listener.asked(len(self._calls) - known + len(failures), len(requests))
            if len(failures) >= MOST_FAILURES_WAITING:
                raise Pause

        known = len(self._calls)
        self._listener.asked(0, len(requests))
        for part in (requests[:alone], requests[alone:]):
            while remaining := self._unanswered(part):
                with suppress(Pause):
                    self._receive(remaining, judge, 0, after_each)
                self._try_again(failures, judge)

    def _receive(
        self, requests: list[Request], judge: Judge, attempt: int, after_each: Callable[[Answers], None]
    ) -> None:
        """Record usable answers as they come, and hand on those that are not."""

        def keep_usable(arrived: dict[int, Answer]) -> Answers:
            answers = {requests[position]: answer for position, answer in arrived.items()}
            failures = {request: answer for request, answer in answers.items() if judge(request, answer)}
            self._store({each: answers[each] for each in answers if each not in failures} if failures else answers)
            return failures

        arrived: dict[int, Answer] = {}
        with closing(self._backend.answers([_reseeded(each, attempt) for each in requests], self._meter)) as stream:
            try:
                for arrived in stream:
                    self._meter.count_unusable(len(failures := keep_usable(arrived)))
                    after_each(failures)
            except (KeyboardInterrupt, Pause) as reason:
                # Ctrl-C may have come in the middle of saving. Then the back end hands over what it still has.
                keep_usable(arrived)
                for late in chain([stream.throw(reason)], stream):
                    self._meter.count_unusable(len(keep_usable(late)))
                raise

    def _store(self, answers: Answers) -> None:
        assert self._revision is not None
        version = self._revision, self._backend.precision()
        model, keys = self.settings.model, self._keys[version]
        calls = [Call(keys[request], model, *version, request, answer) for request, answer in answers.items()]
        self._calls.update({call.request: call for call in self._ledger.store(calls)})
        self._has_answered |= bool(answers)

    def _try_again(self, failures: Answers, judge: Judge) -> None:
        """Empty `failures`, or stop the run."""
        while failures:
            request, answer = failures.popitem()
            for attempt in range(1, self._more_tries(request, answer) + 1):
                failed: Answers = {}
                self._receive([request], judge, attempt, failed.update)
                if not failed:
                    break
                answer = failed[request]
            else:
                raise UnusableAnswerError(self._explain(request, answer, judge))

    def _more_tries(self, request: Request, answer: Answer) -> int:
        if request.writing and request.writing.stop:
            return MORE_TRIES_FOR_SPEECH
        if request.writing or not isinstance(self._backend, InProcess):
            return MORE_TRIES
        # An overflow can depend on the rest of the batch. Low mass is the model's view, and would only be repeated.
        return 0 if all(map(isfinite, answer.log_probabilities)) else 1

    def _explain(self, request: Request, answer: Answer, judge: Judge) -> str:
        options = f"The options were: {', '.join(map(repr, request.continuations))}\n" * bool(request.continuations)
        if request.writing:
            said = f"The model said: {(answer.text or '')[:1000]!r}"
        else:
            said = f"The model would rather have said: {self._backend.reply(request) or answer.text!r}"
        problem = f"{self.settings.model} gave no usable answer: {judge(request, answer)}."
        return f"{problem}\nThe prompt was:\n\n{request.prompt}\n\n{options}{said}"


def _reseeded(request: Request, attempt: int) -> Request:
    """The same seed would bring the same unusable reply. The answer is still kept under the first request."""
    if not attempt or request.writing is None:
        return request
    return replace(request, writing=replace(request.writing, seed=(request.writing.seed + attempt) % 2**31))
