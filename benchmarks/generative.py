"""Generative people under a game master: the engine's own time, and a turn beside Concordia's.

python benchmarks/generative.py overhead [--people 1000] [--turns 1000] [--components identity,recall]
python benchmarks/generative.py concordia [--people 25] [--turns N] [--latency 0.1] [--concurrency 100]

In a turn, everyone acts once, on the rulebook of grounding.yaml. Every run is recorded, and starts with an empty cache.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
import zlib
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

import numpy as np
from peer_environments import HERE, output_of, python_for
from ruamel.yaml import YAML

import socsim
from socsim.llm import Answer, register_backend
from socsim.llm.embedder import EmbeddingBackend, register_embedder
from socsim.llm.in_process import InProcess

DATA = YAML(typ="safe").load(HERE / "grounding.yaml")
ATTEMPTS = [words[2:-1] for words, *_ in DATA["scored"] if words.startswith("I ") and words.endswith(".")]
LIKE_CONCORDIA = ["identity", "observations", "recall", "questions"]
ORDERS = {"simultaneous": 5, "sequential": 1}
"""With the turns that are timed. A sequential turn has a step for each person, so one is enough."""


class InstantModel(InProcess):
    """Options are picked by a hash. A number in each text keeps it new, so that the cache saves little."""

    batch_size = 1024

    def __init__(self, *_) -> None:
        pass

    def precision(self):
        return "exact"

    def local_revision(self):
        return "1"

    def prepare(self, revision):
        return "1"

    def score(self, requests):
        return [Answer((-2.0,) * len(request.continuations)) for request in requests]

    def write(self, requests):
        return [Answer(text=self._text(request), output_tokens=1) for request in requests]

    def _text(self, request):
        if options := request.continuations:
            return options[zlib.crc32(request.lead[-100:].encode()) % len(options)]
        return f"{ATTEMPTS[request.writing.seed % len(ATTEMPTS)]} as in x{request.writing.seed}."

    def close(self):
        pass


class InstantEmbedder(EmbeddingBackend):
    """Vectors as wide as the default embedder's, looked up by a hash."""

    _table = np.random.default_rng(1).normal(size=(4096, 384))

    def local_revision(self):
        return "1"

    def prepare(self, revision):
        return "1"

    def vectors(self, texts):
        return self._table[[zlib.crc32(text.encode()) % len(self._table) for text in texts]]


def play(people: int, turns: int, llm: dict, components: list | None, order: str = "simultaneous") -> tuple:
    """When each turn began and the last one was on disk, the run's summary, and the bytes of its file."""
    register_backend("instant", InstantModel)
    register_embedder("instant", lambda *_: InstantEmbedder())
    scenario = {
        "world": "rulebook",
        "steps": turns,
        "population": {"size": people},
        "params": {"rulebook": DATA["rulebook"] | {"scenes": {"day": {"order": order}}}},
        "minds": [{"kind": "generative", "components": components}],
        "llm": {"embedder": "instant/hash"} | llm,
    }
    marks, step = [], socsim.Model.step

    def marked_step(model):
        marks.append(time.monotonic())
        step(model)

    with tempfile.TemporaryDirectory() as folder, patch.object(socsim.Model, "step", marked_step):
        os.environ["SOCSIM_CACHE"] = folder
        run = socsim.run(scenario, out=Path(folder) / "run.duckdb", progress=False)
        return [*marks, time.monotonic()], run.summary(), run.path.stat().st_size


def overhead(arguments: argparse.Namespace) -> None:
    people, turns, llm = arguments.people or 1000, arguments.turns or 1000, {"model": "instant/model"}
    components = arguments.components and arguments.components.split(",")
    play(20, 3, llm, components)  # This loads the compiled kernels.
    processor_started = time.process_time()
    marks, summary, size = play(people, turns, llm, components)
    each = 1000 / (people * turns)
    # The file is written every so often, so single turns differ more than stretches of them do.
    # The last turn counts only in the total, with the digest and the closing of the file, which happen once.
    edges = [edge for edge in (0, 5, 15, 50, 100, 250, 500, 750, 950) if edge < turns - 1] + [turns - 1]
    print("| turns | ms for each person and turn |\n|---|---|")
    for first, last in pairwise(edges):
        print(f"| {first + 1} to {last} | {1000 * (marks[last] - marks[first]) / (last - first) / people:.2f} |")
    print(f"| all | {(marks[-1] - marks[0]) * each:.2f} |\n")
    print(f"For each person and turn: {(time.process_time() - processor_started) * each:.2f} ms of processor time,")
    print(f"{summary['llm']['calls'] / people / turns:.1f} calls and {size / people / turns:,.0f} bytes of file.")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10:,.0f} MiB. {summary['timing']}")


def serve(latency: float, pipe: Connection) -> None:
    """Run the tests' mock in a process of its own, and then say when each call arrived."""
    sys.path.insert(0, str(HERE.parent / "tests"))
    from support.mock_server import MockServer

    with MockServer(latency=latency) as server:
        pipe.send(server.url)
        pipe.recv()
        pipe.send(server.times)


def time_socsim(order: str, people: int, turns: int, latency: float, concurrency: int) -> dict:
    """One more turn is played first and one afterwards, and they are not timed."""
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(latency, theirs), daemon=True)
    server.start()
    llm = {"model": "openai/mock", "base_url": ours.recv(), "concurrency": concurrency}
    marks, _, _ = play(people, turns + 2, llm, LIKE_CONCORDIA, order)
    ours.send("stop")
    calls = [(arrived, arrived + latency) for arrived in ours.recv() if marks[1] <= arrived < marks[turns + 1]]
    server.join()
    return {"seconds": marks[turns + 1] - marks[1], "calls": calls}


def round_trips(calls: list) -> int:
    """The longest chain of calls in which each began after the one before had ended."""
    count, free_at = 0, -np.inf
    for began, ended in sorted(calls, key=lambda call: call[1]):
        if began >= free_at:
            count, free_at = count + 1, ended
    return count


def concordia(arguments: argparse.Namespace) -> None:
    print("| for each turn | order | calls | round trips in a row | seconds |\n|---|---|---|---|---|")
    for order in [arguments.order] if arguments.order else ORDERS:
        turns = arguments.turns or ORDERS[order]
        scene = arguments.people or 25, turns, arguments.latency, arguments.concurrency
        show("socsim", order, turns, time_socsim(order, *scene))
        for setup in ("lean",) if arguments.lean else ("lean", "stock"):
            timed = output_of(python_for("concordia"), HERE / "peers/concordia_bench.py", order, setup, *scene)
            show(f"Concordia {timed['version']}, {setup}", order, turns, timed)


def show(name: str, order: str, turns: int, timed: dict) -> None:
    figures = len(timed["calls"]) / turns, round_trips(timed["calls"]) / turns, timed["seconds"] / turns
    print("| {} | {} | {:,.0f} | {:,.1f} | {:.2f} |".format(name, order, *figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["overhead", "concordia"])
    parser.add_argument("--people", type=int)
    parser.add_argument("--turns", type=int)
    parser.add_argument("--components", help="for `overhead`; by default, all")
    parser.add_argument("--order", choices=ORDERS, help="for `concordia`; by default, both")
    parser.add_argument("--lean", action="store_true", help="for `concordia`; leave out its slow stock set-up")
    parser.add_argument("--latency", type=float, default=0.1)
    parser.add_argument("--concurrency", type=int, default=100)
    arguments = parser.parse_args()
    {"overhead": overhead, "concordia": concordia}[arguments.part](arguments)


if __name__ == "__main__":
    main()
