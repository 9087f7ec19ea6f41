"""How long networks take to generate, beside networkx, and to read, beside polars parsing the same file.

python benchmarks/networks.py [--nodes 10000000] [--peer-nodes 100000] [--edges 10000000] [--processor-time]
"""

import argparse
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

from socsim.engine.network import Network
from socsim.engine.network_kinds import Networks
from socsim.engine.population import Population
from socsim.inputs.graphs import GraphOptions, read_graph
from socsim.scenario.data.joining import Joined

GROUPS = 4
GENERATORS = {
    "random": ({"degree": 10}, lambda size: nx.fast_gnp_random_graph(size, 10 / size, seed=1)),
    "small-world": ({"degree": 10}, lambda size: nx.watts_strogatz_graph(size, 10, 0.1, seed=1)),
    "scale-free": ({"degree": 10}, lambda size: nx.barabasi_albert_graph(size, 5, seed=1)),
    "blocks": (
        {"degree": 10, "by": "group", "homophily": 0.8},
        # Its stochastic block model visits every pair within a block, and this does not.
        lambda size: nx.compose(
            nx.disjoint_union_all(nx.fast_gnp_random_graph(size // GROUPS, 8 * GROUPS / size) for _ in range(GROUPS)),
            nx.fast_gnp_random_graph(size, 2 / size),
        ),
    ),
    "lattice": ({"degree": 4}, lambda size: nx.grid_2d_graph(math.isqrt(size), math.isqrt(size), periodic=True)),
}


def seconds(work: Callable[[], object], clock: Callable[[], float], tries: int = 3) -> float:
    """The best of some tries, so that compiling does not count."""
    spent = []
    for _ in range(tries):
        start = clock()
        work()
        spent.append(clock() - start)
    return min(spent)


def generate(nodes: int, peer_nodes: int, clock: Callable[[], float]) -> None:
    people = Population.read({"size": nodes, "attributes": {"group": dict.fromkeys("abcd", 1 / GROUPS)}}).build(1)
    print(f"| kind | socsim, {nodes:,} nodes | networkx, {peer_nodes:,} nodes |\n|---|---|---|")
    for kind, (keys, peer) in GENERATORS.items():
        ours = seconds(partial(Networks.read({"kind": kind, **keys}).build, people, 1), clock, 2)
        print(f"| `{kind}` | {ours:.2f} s | {seconds(partial(peer, peer_nodes), clock, 1):.2f} s |")


def edge_lists(edges: int) -> dict[str, tuple[pl.DataFrame, GraphOptions]]:
    rng = np.random.default_rng(1)
    plain = pl.DataFrame({end: rng.integers(edges // 10, size=edges) for end in ("source", "target")})
    return {
        "whole numbers": (plain, GraphOptions()),
        "directed": (plain, GraphOptions(directed=True)),
        "weighted": (plain.with_columns(weight=rng.random(edges).round(3)), GraphOptions()),
        "ids with wide gaps": (plain * 1_000_003, GraphOptions()),
        "text ids": (plain.select(("user" + pl.all().cast(pl.String)).name.keep()), GraphOptions()),
    }


def network_of(path: Path, options: GraphOptions) -> Network:
    graph = read_graph(path, path.name, options)
    return Joined.by_id(path.name, graph, graph.nodes["id"], ()).network()


def read(edges: int, clock: Callable[[], float]) -> None:
    print(f"\n| {edges:,} edges | polars parses | socsim reads and builds | times as long |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        for name, (frame, options) in edge_lists(edges).items():
            frame.write_csv(path)
            theirs, ours = (
                seconds(work, clock) for work in (partial(pl.read_csv, path), partial(network_of, path, options))
            )
            print(f"| {name} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000_000, help="0 leaves the generators out")
    parser.add_argument("--peer-nodes", type=int, default=100_000)
    parser.add_argument("--edges", type=int, default=10_000_000, help="0 leaves reading out")
    parser.add_argument("--processor-time", action="store_true", help="count that, and not the time on the clock")
    given = parser.parse_args()
    clock = time.process_time if given.processor_time else time.perf_counter
    if given.nodes:
        generate(given.nodes, given.peer_nodes, clock)
    if given.edges:
        read(given.edges, clock)


if __name__ == "__main__":
    main()
