"""What the executor asks of workers, and the simplest of them: this process itself."""

import queue
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from socsim.studies.execution.bench import Bench
from socsim.studies.execution.jobs import Done, Job, Materials
from socsim.studies.execution.model_desk import ModelDesk
from socsim.studies.execution.remote_models import Asked, Reply

SECONDS_BETWEEN_LOOKS = 0.5
MOST_TRIES = 3
LOST = (
    f"{MOST_TRIES} workers in turn died while they made this run. That is usually for lack of memory: use fewer "
    "workers, or fewer people."
)


class Workers(Protocol):
    """They stay up for a whole study, which may hand them several lists of jobs."""

    def work(self, jobs: Sequence[Job], materials: Mapping[str, Materials]) -> Iterator[Done]:
        """Each job's result as it comes, and now and then an empty one while none does."""

    def close(self) -> None:
        """Stop, even in the middle of a job."""


class ThisProcess:
    """One worker, with every core."""

    def __init__(self, desk: ModelDesk) -> None:
        self._bench = Bench(desk.answer)

    def work(self, jobs: Sequence[Job], materials: Mapping[str, Materials]) -> Iterator[Done]:
        """One after another."""
        return (self._bench.work(job, materials[job.materials]) for job in jobs)

    def close(self) -> None:
        """There is nothing to stop."""


@dataclass(frozen=True)
class Enquiry:
    """A worker waits for a model."""

    asked: Asked
    send: Callable[[Reply], None]


Inbox = queue.SimpleQueue[Enquiry | Done | Exception]


def attend(inbox: Inbox, desk: ModelDesk, jobs: int) -> Iterator[Done]:
    """Answer the workers' questions until so many jobs are done."""
    while jobs:
        arrived = _all_that_has_come(inbox)
        for done in [each for each in arrived if isinstance(each, Done)] or [Done([])]:
            jobs -= bool(done.runs)
            yield done
        for error in (each for each in arrived if isinstance(each, Exception)):
            raise error
        enquiries = [each for each in arrived if isinstance(each, Enquiry)]
        for enquiry, reply in zip(enquiries, desk.answer_together([each.asked for each in enquiries]), strict=True):
            enquiry.send(reply)


def _all_that_has_come(inbox: Inbox) -> list[Enquiry | Done | Exception]:
    arrived = []
    try:
        arrived.append(inbox.get(timeout=SECONDS_BETWEEN_LOOKS))
        while True:
            arrived.append(inbox.get_nowait())
    except queue.Empty:
        return arrived
