"""Workers as processes of this machine, each at the end of a pair of pipes.

Python's own pools would run a user's script again in each worker, and lose every job in hand when one is killed.
"""

import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from socsim.engine.blocks import THREADS
from socsim.studies.execution.jobs import Done, Job, Materials
from socsim.studies.execution.model_desk import ModelDesk
from socsim.studies.execution.packing import packed
from socsim.studies.execution.workers import LOST, MOST_TRIES, Enquiry, Inbox, attend

THREAD_LIMITS = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
LENGTH_BYTES = 8


def send(pipe: IO[bytes], message: Any, world: type | None = None) -> None:
    """With its length in front."""
    data = packed(message, world)
    pipe.write(len(data).to_bytes(LENGTH_BYTES, "little"))
    pipe.write(data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Raises EOFError once the other end has gone."""
    length = int.from_bytes(pipe.read(LENGTH_BYTES), "little")
    if not length or len(data := pipe.read(length)) < length:
        raise EOFError
    return data


class WorkerProcess:
    """One process, which is started when it is first needed and again if it has died."""

    def __init__(self, threads: int) -> None:
        paths = os.pathsep.join(each or os.curdir for each in sys.path)
        self._environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads)) | {"PYTHONPATH": paths}
        self._process: subprocess.Popen[bytes] | None = None
        self._has: str | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def work(self, job: Job, materials: Materials, inbox: Inbox) -> Done:
        """Raises EOFError or OSError if the process dies."""
        to_it, from_it = self._pipes()
        send(to_it, (job, None if self._has == materials.name else materials), materials.world)
        self._has = materials.name

        def send_reply(reply: Any) -> None:
            with suppress(OSError, ValueError):  # It has died meanwhile, which reading will show.
                send(to_it, reply)

        while not isinstance(message := cloudpickle.loads(receive(from_it)), Done):
            inbox.put(Enquiry(message, send_reply))
        return message

    def end(self, *, for_good: bool) -> None:
        """End the process, if there is one."""
        with self._lock:
            process, self._process, self._has = self._process, None, None
            self._is_closed |= for_good
        if process is not None:
            process.kill()
            with suppress(OSError, ValueError), process:  # Leaving closes its pipes, and waits for it.
                pass

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        with self._lock:
            if self._is_closed:
                raise EOFError
            # In a session of its own it gets no Ctrl-C, which is the study's to act on.
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", "socsim.studies.execution.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
            assert self._process.stdin and self._process.stdout
            return self._process.stdin, self._process.stdout


class LocalProcesses:
    """They share out the cores, since threads that outnumber those slow each other down."""

    def __init__(self, count: int, desk: ModelDesk, note: Callable[[str], None]) -> None:
        self._desk, self._note = desk, note
        self._processes = [WorkerProcess(max(THREADS // count, 1)) for _ in range(count)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._minders = ThreadPoolExecutor(count, thread_name_prefix="socsim-worker")
        self._is_closed = False

    def work(self, jobs: Sequence[Job], materials: Mapping[str, Materials]) -> Iterator[Done]:
        """Each job goes to the first process that is free."""
        inbox = Inbox()
        for job in jobs:
            self._minders.submit(self._mind, job, materials[job.materials], inbox)
        return attend(inbox, self._desk, len(jobs))

    def close(self) -> None:
        """End the processes."""
        self._is_closed = True
        self._minders.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.end(for_good=True)

    def _mind(self, job: Job, materials: Materials, inbox: Inbox) -> None:
        process = self._idle.get()
        try:
            inbox.put(self._with_retries(process, job, materials, inbox))
        except Exception as error:
            inbox.put(error)
        finally:
            self._idle.put(process)

    def _with_retries(self, process: WorkerProcess, job: Job, materials: Materials, inbox: Inbox) -> Done:
        for tries_left in reversed(range(MOST_TRIES)):
            try:
                return process.work(job, materials, inbox)
            except (EOFError, OSError):
                process.end(for_good=False)
            if tries_left and not self._is_closed:
                self._note(f"A worker died in seed {job.seed}. Another takes over its runs.")
        return job.failed(LOST)
