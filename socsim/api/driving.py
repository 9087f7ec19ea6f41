"""Steps a model to its end, into a file, and leaves that file fit to resume whatever happens."""

import dataclasses
import gc
import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from socsim.api.model import Model
from socsim.api.progress import Progress
from socsim.api.results import Run
from socsim.engine.checkpoint import capture, changing_arrays
from socsim.errors import SocsimError, how_to_resume, is_interrupt, status_after
from socsim.inputs.own_code import OwnCodeError
from socsim.store.rows import spending_facts
from socsim.store.writer import Writer

WORK_PER_CHECKPOINT = 40
"""A checkpoint is taken once the run has gone on for this many times as long as one takes."""
GUESSED_BYTES_PER_SECOND = 200e6
GUESSED_LEAST_SECONDS = 0.1
OBJECTS_PER_COLLECTION = 100_000


class Clock:
    """Where a command's time went."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.seconds: Counter[str] = Counter()

    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        """Count a block's time towards a part."""
        began = time.monotonic()
        try:
            yield
        finally:
            self.seconds[part] += time.monotonic() - began  # type: ignore[assignment]

    def parts(self, model_seconds: float) -> dict[str, float]:
        """The parts, which add up to the whole."""
        named = {part: float(self.seconds[part]) for part in ("setup", "recording", "checkpoints")}
        named["model"] = model_seconds
        named["world"] = max(time.monotonic() - self.began - sum(named.values()), 0.0)
        return {part: round(seconds, 3) for part, seconds in named.items()}


@dataclasses.dataclass
class Driver:
    """One command's work on a run."""

    model: Model
    shown: Progress
    clock: Clock
    warnings: Sequence[str]
    spent_before: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        simulation, scenario = self.model._simulation, self.model._plan.scenario
        self.writer = Writer(
            simulation, scenario.record.tracked(simulation.people.size), self.shown.note, self._spending
        )
        self._checkpointed_at = self.clock.began + self.clock.seconds["setup"]
        self._checkpoint_seconds = 0.0

    def drive(self) -> Run:
        """Take the remaining steps."""
        try:
            with (
                closing(self.model._voices),
                self.shown.showing(self.model._plan.scenario.steps),
                _collecting_rarely(bool(self.model._simulation.minds.remembering)),
            ):
                self._step_to_the_end()
            digest, doubts = self.model.digest, self.model.warnings
        except BaseException as error:
            self._stop(error)
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            raise
        self._finish("complete", doubts, digest=digest)
        return Run(self.writer.path)

    def _step_to_the_end(self) -> None:
        if self.writer.steps_done is None:
            self._record()
        while self.model.running:
            self.model.step()
            self._record()
            self.shown.stepped(self.model._report.step, self.model._report.date)

    def _record(self) -> None:
        with self.clock.timing("recording"):
            self.writer.record(self.model._report)
        if self._checkpoint_is_due():
            self._checkpoint()

    def _checkpoint_is_due(self) -> bool:
        # Without a checkpoint, a resumed run works its way back from the recorded answers. So one only saves time.
        state = sum(array.nbytes for array in changing_arrays(self.model._simulation).values())
        cost = max(self._checkpoint_seconds, GUESSED_LEAST_SECONDS + state / GUESSED_BYTES_PER_SECOND)
        return time.monotonic() - self._checkpointed_at >= WORK_PER_CHECKPOINT * cost

    def _checkpoint(self) -> None:
        with self.clock.timing("recording"):
            self.writer.write({})
        began = time.monotonic()
        with self.clock.timing("checkpoints"):
            checkpoint = capture(self.model._simulation)
            checkpoint.facts["heard"] = self.model._voices.heard
            self.writer.write({}, checkpoint)
        self._checkpointed_at = time.monotonic()
        self._checkpoint_seconds = self._checkpointed_at - began

    def _stop(self, error: BaseException) -> None:
        status = status_after(error)
        doubts: list[str] = []
        with suppress(OwnCodeError):
            doubts = self.model.warnings
        with suppress(SocsimError):  # On a full disk this fails too, and the first error is the one to tell.
            self._finish(status, doubts, error=str(error) or type(error).__name__)
        usage, path = self.model._voices.budget.usage, self.writer.path
        advice = how_to_resume(path, error)
        if isinstance(error, OwnCodeError):  # Corrected code makes another run, so this one cannot be resumed with it.
            advice = "Correct the code, and run it again."
        self.shown.note(
            f"{status.capitalize()}, after {usage.calls:,} calls ({usage.failed:,} failed), {usage.cached:,} cache "
            f"hits and {usage.tokens:,} tokens. {path} holds the steps up to {self.writer.steps_written}.\n{advice}"
        )
        if isinstance(error, SocsimError):
            error.path = path

    def _finish(self, status: str, doubts: Sequence[str], **facts: str) -> None:
        self.writer.write({"status": status, "warnings": [*self.warnings, *doubts], **facts})

    def _spending(self) -> dict[str, Any]:
        usage = self.model._voices.budget.usage
        return spending_facts(usage, self.spent_before) | {
            "timing": json.dumps(self.clock.parts(usage.seconds)),
            "seconds": time.monotonic() - self.clock.began,
        }


@contextmanager
def _collecting_rarely(has_individuals: bool) -> Iterator[None]:
    """Individuals make very many small objects, and searching those for cycles would take a tenth of the time."""
    usual = gc.get_threshold()
    if has_individuals and usual[0]:
        gc.set_threshold(max(usual[0], OBJECTS_PER_COLLECTION), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
