"""Workers on a Dask cluster. All that passes between them and the study goes through the scheduler."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import cloudpickle

from socsim.errors import InputError, SocsimError
from socsim.studies.execution.bench import Bench
from socsim.studies.execution.jobs import Done, Job, Materials
from socsim.studies.execution.model_desk import ModelDesk
from socsim.studies.execution.packing import packed
from socsim.studies.execution.remote_models import Asked, Reply
from socsim.studies.execution.workers import Enquiry, Inbox, attend

SECONDS_TO_CONNECT = 15
SECONDS_BETWEEN_SIGNS = 2
SECONDS_UNTIL_ABANDONED = 60
"""A worker that waits for a model gives up once its study has shown no sign of life for this long."""


class Cluster:
    """Dask itself hands a killed worker's job to another."""

    def __init__(self, address: str, desk: ModelDesk, note: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask. Install it with: pip install 'socsim[cluster]'") from None
        self._dask, self._desk, self._address = distributed, desk, address
        try:
            self._client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            advice = "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
            raise InputError(f"no Dask scheduler answers at {address}. {advice}") from None
        if not self._client.nthreads():
            note(f"The scheduler has no workers yet, so the study waits. Start some with `dask worker {address}`.")
        self._name, self._inbox, self._is_closed = f"socsim-{uuid.uuid4().hex}", Inbox(), False
        self._materials: dict[str, Any] = {}
        self._under_way: dict[str, Any] = {}
        self._listener = threading.Thread(target=self._listen, daemon=True, name="socsim-cluster")
        self._listener.start()

    def work(self, jobs: Sequence[Job], materials: Mapping[str, Materials]) -> Iterator[Done]:
        """Materials are a task's result and not scattered, so that the scheduler can make them again."""
        for position, job in enumerate(jobs):
            if job.materials not in self._materials:
                own = materials[job.materials]
                self._materials[job.materials] = self._submit(bytes, packed(own, own.world))
            arguments = packed(job), self._materials[job.materials], self._name, version("socsim")
            future = self._submit(work_on_cluster, *arguments, priority=-position)
            self._under_way[future.key] = future
            future.add_done_callback(partial(self._take, job))
        return attend(self._inbox, self._desk, len(jobs))

    def close(self) -> None:
        """Jobs that have not begun are withdrawn, and the cluster stays up."""
        self._is_closed = True
        self._listener.join(2 * SECONDS_BETWEEN_SIGNS)
        with suppress(Exception):  # The scheduler may have gone.
            self._client.close(timeout=SECONDS_TO_CONNECT)

    def _submit(self, work: Any, *arguments: Any, **options: Any) -> Any:
        return self._client.submit(work, *arguments, key=f"socsim-{uuid.uuid4().hex}", **options)

    def _take(self, job: Job, future: Any) -> None:
        try:
            self._inbox.put(cloudpickle.loads(future.result()))
        except self._dask.KilledWorker:
            self._inbox.put(job.failed("Several workers in turn died while they made this run. Do they lack memory?"))
        except Exception as error:
            self._inbox.put(self._lost(error))
        self._under_way.pop(future.key, None)

    def _listen(self) -> None:
        try:
            questions = self._dask.Queue(self._name, self._client)
            sign, signed = self._dask.Variable(self._name, self._client), 0.0
            while not self._is_closed:
                if time.time() - signed > SECONDS_BETWEEN_SIGNS:
                    sign.set(signed := time.time())
                with suppress(TimeoutError):
                    place, asked = questions.get(timeout=0.5)
                    self._inbox.put(Enquiry(cloudpickle.loads(asked), partial(self._reply, place)))
            sign.set(0.0)
        except Exception as error:
            self._inbox.put(self._lost(error))

    def _reply(self, place: str, reply: Reply) -> None:
        try:
            (replies := self._dask.Queue(place, self._client)).put(packed(reply))
            replies.close()
        except Exception as error:
            raise self._lost(error) from None

    def _lost(self, error: Exception) -> SocsimError:
        return SocsimError(f"The cluster at {self._address} could not go on: {type(error).__name__}: {error}")


def work_on_cluster(job: bytes, materials: bytes, study: str, wanted_version: str) -> bytes:
    """The task that a Dask worker runs."""
    if (own := version("socsim")) != wanted_version:
        raise RuntimeError(f"a worker has socsim {own}, and the study has {wanted_version}. Install the same on both.")
    return packed(Bench(partial(_ask, study)).work(cloudpickle.loads(job), cloudpickle.loads(materials)))


def _ask(study: str, asked: Asked) -> Reply:
    import distributed

    client = distributed.get_client()
    replies = distributed.Queue(place := f"socsim-{uuid.uuid4().hex}", client)
    distributed.Queue(study, client).put((place, packed(asked)))
    sign, last, heard_at = distributed.Variable(study, client), None, time.monotonic()
    try:
        while last != 0.0 and time.monotonic() - heard_at < SECONDS_UNTIL_ABANDONED:
            with suppress(TimeoutError):
                return cloudpickle.loads(replies.get(timeout=SECONDS_BETWEEN_SIGNS))
            if (latest := sign.get(timeout=SECONDS_UNTIL_ABANDONED)) != last:
                last, heard_at = latest, time.monotonic()
    finally:
        replies.close()
    return SocsimError("The study that sent this run no longer answers.")
