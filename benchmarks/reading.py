"""How long a large file takes to become people or a network, beside the time polars alone needs to parse it.

python benchmarks/reading.py [--rows 3000000] [--edges 10000000] [--processor-time]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from networks import seconds

from socsim.inputs.tables import TableOptions, read_table
from socsim.scenario.plan import make_plan

EDGES_PER_NODE = 10


def write_people(path: Path, rows: int) -> None:
    luck = np.random.default_rng(1)

    def answers(*labels: str | None) -> pl.Series:
        return pl.Series(labels).gather(luck.integers(len(labels), size=rows))

    columns = {
        "person": np.arange(1, rows + 1),
        "sex": answers("female", "male"),
        "region": answers("North East", "North West", "Midlands", "South", "Wales", "Scotland"),
        "degree": answers("none", "school", "college", "graduate, or higher", None),
        "age": luck.integers(18, 90, rows),
        "income": luck.lognormal(10, 1, rows).round(2),
        "weight": luck.uniform(0.2, 5, rows).round(4),
    }
    pl.DataFrame(columns).write_csv(path)


def write_edges(path: Path, edges: int) -> None:
    ends = np.random.default_rng(2).integers(edges // EDGES_PER_NODE, size=(2, edges))
    with path.open("wb") as file:
        file.write(b"# Undirected graph\n# FromNodeId\tToNodeId\n")
        pl.DataFrame(list(ends)).write_csv(file, separator="\t", include_header=False)


def build(keys: dict) -> None:
    plan = make_plan({"world": "choice", **keys}, {})
    plan.data.people_and_networks(plan.scenario)


def compare(title: str, clock: Callable[[], float], **works: Callable[[], object]) -> None:
    polars, reader, whole = (seconds(works[name], clock) for name in ("polars", "reader", "whole"))
    print(f"{title}: polars parses it in {polars:.2f} s")
    print(f"  socsim in all {whole:.2f} s ({whole / polars:.1f} times as long)")
    print(f"  the table reader {reader:.2f} s ({reader / polars:.1f} times as long, {reader / whole:.0%} of the whole)")


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--processor-time", action="store_true", help="for a machine that is busy with other work")
    asked = parser.parse_args()
    clock = time.process_time if asked.processor_time else time.perf_counter
    people, edges = folder / "people.csv", folder / "edges.txt"
    write_people(people, asked.rows)
    compare(
        f"{asked.rows:,} rows, to as many people drawn by weight",
        clock,
        polars=partial(pl.read_csv, people),
        reader=partial(read_table, people, people.name, TableOptions()),
        whole=partial(build, {"population": {"from": str(people), "weight": "weight", "size": asked.rows}}),
    )
    write_edges(edges, asked.edges)
    compare(
        f"{asked.edges:,} edges, to a built network",
        clock,
        polars=partial(pl.read_csv, edges, separator="\t", has_header=False, comment_prefix="#"),
        reader=partial(read_table, edges, edges.name, TableOptions(), ids=lambda headers: headers),
        whole=partial(build, {"network": {"from": str(edges)}}),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SOCSIM_CACHE"]:
        main(Path(os.environ["SOCSIM_CACHE"]))
