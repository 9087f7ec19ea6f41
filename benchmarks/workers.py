"""Times one sweep of single-threaded runs with one worker and with two. It needs two cores that are otherwise idle.

python benchmarks/workers.py [--agents N] [--points N] [--repeats N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A study's own process would use every core for one run, and then there would be nothing for a second worker to add.
ONE_THREAD = dict.fromkeys(("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def time_sweep(workers: int, agents: int, points: int) -> tuple[float, list[dict]]:
    """The whole command, with its start and that of its workers."""
    sweep = f"sweep sir --vary params.r0=1.5:3.5 --samples {points} --agents {agents} --json".split()
    with tempfile.TemporaryDirectory() as folder:
        where = ["--workers", str(workers), "--out", str(Path(folder, "sweep.duckdb"))]
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "socsim", *sweep, *where],
            env=os.environ | ONE_THREAD,
            stdout=subprocess.PIPE,
            check=True,
        )
        return time.perf_counter() - began, json.loads(done.stdout)["results"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1_000_000)
    parser.add_argument("--points", type=int, default=160)
    parser.add_argument("--repeats", type=int, default=1)
    given = parser.parse_args()
    time_sweep(1, 2_000, 2)  # Compiles the kernels.
    timed = [[time_sweep(workers, given.agents, given.points) for workers in (1, 2)] for _ in range(given.repeats)]
    if any(results != timed[0][0][1] for pair in timed for _, results in pair):
        sys.exit("The results differ with the number of workers.")
    one, two = (statistics.median(seconds for seconds, _ in own) for own in zip(*timed, strict=True))
    print(f"{given.points} runs of {given.agents:,} people, with equal results")
    print(f"1 worker: {one:.1f} s. 2 workers: {two:.1f} s. That is {one / two:.2f} times as fast.")


if __name__ == "__main__":
    main()
