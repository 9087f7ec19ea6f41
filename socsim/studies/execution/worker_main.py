"""The program of a local worker: it takes jobs from standard input until that closes."""

import os
import queue
import sys
import threading
from typing import IO, Any

import cloudpickle

from socsim.studies.execution.bench import Bench
from socsim.studies.execution.processes import receive, send
from socsim.studies.execution.remote_models import Asked, Reply


def main() -> None:
    """What a world prints goes to standard error, since standard output carries the results."""
    from_study, to_study = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout, sys.stdin = sys.stderr, open(os.devnull)  # noqa: PTH123, SIM115
    arrived: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(from_study, arrived), daemon=True).start()

    def ask(asked: Asked) -> Reply:
        send(to_study, asked)
        return cloudpickle.loads(arrived.get())

    bench = Bench(ask)
    materials: Any = None
    while True:
        job, new = cloudpickle.loads(arrived.get())
        materials = new or materials
        send(to_study, bench.work(job, materials))


def _listen(pipe: IO[bytes], arrived: queue.SimpleQueue[bytes]) -> None:
    """On a thread of its own, so that a worker ends as soon as its study is killed, and not hours later."""
    try:
        while True:
            arrived.put(receive(pipe))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
