"""Small worlds, scale-free networks, blocks and lattices, against closed forms and networkx."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socsim.engine import blocks, network_shapes
from socsim.engine.hashing import bits, fraction, stream_key
from socsim.engine.labelled import MISSING, Labelled
from socsim.engine.network_kinds import Networks
from socsim.engine.people import People
from socsim.errors import InputError

KINDS = [
    {"kind": "small-world", "degree": 4, "rewire": 0.5},
    {"kind": "scale-free", "degree": 4},
    {"kind": "lattice", "degree": 4},
    {"kind": "blocks", "degree": 4, "by": "group", "homophily": 0.8},
]


def build(size, keys, shares=(0.5, 0.3, 0.2), labels=("a", "b", "c"), seed=1):
    people = People(size)
    codes = np.searchsorted(np.cumsum(shares) * size, np.arange(size), side="right").astype(np.uint8)
    people.add("group", Labelled(codes, labels))
    return Networks.read(keys).build(people, seed)["contacts"], codes


def simple_graph(network):
    graph = network.to_networkx()
    assert graph.number_of_edges() == network.edges and nx.number_of_selfloops(graph) == 0
    return graph


def ends(network):
    return np.repeat(np.arange(network.size), network.degree()), network.neighbours


@given(size=st.integers(2, 40), density=st.floats(0, 1), rewire=st.sampled_from([0, 0.3, 1]))
def test_rings_and_attachment_have_the_edges_of_networkx_with_no_loops_or_repeats(size, density, rewire):
    half = int(density * (size - 1) / 2)
    ring = simple_graph(build(size, {"kind": "small-world", "degree": 2 * half, "rewire": rewire})[0])
    hubs = simple_graph(build(size, {"kind": "scale-free", "degree": 2 * half})[0])
    assert ring.number_of_edges() == size * half
    assert hubs.number_of_edges() == (nx.barabasi_albert_graph(size, half).number_of_edges() if half else 0)


@pytest.mark.parametrize("rewire", [0, 0.1, 0.4])
def test_a_small_world_clusters_as_barrat_and_weigt_found(rewire):
    graph = simple_graph(build(3000, {"kind": "small-world", "degree": 8, "rewire": rewire})[0])
    assert nx.transitivity(graph) == pytest.approx(3 * 6 / (4 * 7) * (1 - rewire) ** 3, abs=0.015)


def test_a_little_rewiring_shortens_paths_as_in_networkx():
    def distance(graph):
        return np.mean([np.mean(list(nx.shortest_path_length(graph, start).values())) for start in range(0, 3000, 150)])

    ours = build(3000, {"kind": "small-world", "degree": 8})[0].to_networkx()
    assert distance(ours) == pytest.approx(distance(nx.watts_strogatz_graph(3000, 8, 0.1, seed=1)), rel=0.05)


def test_preferential_attachment_has_the_tail_of_its_closed_form():
    degrees = build(200_000, {"kind": "scale-free", "degree": 6})[0].degree()
    for least, tolerance in ((4, 0.01), (10, 0.02), (30, 0.06), (100, 0.2)):
        assert (degrees >= least).mean() == pytest.approx(3 * 4 / (least * (least + 1)), rel=tolerance)


def test_the_kernels_match_their_plain_twins():
    key, seats, each = stream_key(3), 30, 2
    rows = [[(seat + step) % seats for step in (1, 2)] for seat in range(seats)]
    for seat, edge in np.ndindex(seats, each):
        if fraction(np.uint64(luck := bits(key, seat * each + edge))) < 0.5:
            tries = (int(fraction(np.uint64(bits(np.uint64(luck), attempt))) * seats) for attempt in range(100))
            rows[seat][edge] = next(new for new in tries if new not in (seat, *rows[seat]) and seat not in rows[new])
    assert network_shapes.small_world(seats, 4, 0.5, key)[1].tolist() == np.ravel(rows).tolist()
    listed, draws = [2, 0, 2, 1], (fraction(np.uint64(bits(key, number))) for number in range(10**4))
    for newcomer in range(3, seats):
        chosen = {}
        while len(chosen) < each:
            chosen[listed[int(next(draws) * len(listed))]] = None
        listed += [end for other in chosen for end in (newcomer, other)]
    assert np.column_stack(network_shapes.scale_free(seats, 4, key)).ravel().tolist() == listed


@pytest.mark.parametrize(("size", "shape"), [(36, (6, 6)), (30, (5, 6))])
def test_a_lattice_is_the_torus_of_networkx(size, shape):
    rings = [nx.cycle_graph(side) for side in shape]
    assert nx.vf2pp_is_isomorphic(simple_graph(build(size, {"kind": "lattice"})[0]), nx.cartesian_product(*rings))
    with_diagonals = simple_graph(build(size, {"kind": "lattice", "degree": 8})[0])
    assert nx.vf2pp_is_isomorphic(with_diagonals, nx.strong_product(*rings))


@given(size=st.integers(9, 150), degree=st.sampled_from([4, 8]))
def test_a_lattice_of_any_size_gives_everyone_the_same_neighbourhood(size, degree):
    graph = simple_graph(build(size, {"kind": "lattice", "degree": degree})[0])
    assert {own for _, own in graph.degree} == {degree} and nx.is_connected(graph)
    if size >= 25:
        assert set(nx.triangles(graph).values()) == {12 if degree == 8 else 0}


@pytest.mark.parametrize("homophily", [0.38, 0.8, 1])
def test_blocks_have_their_share_of_edges_within_groups_and_equal_degrees(homophily):
    network, groups = build(5000, {"kind": "blocks", "degree": 8, "by": "group", "homophily": homophily})
    one, other = ends(network)
    assert network.edges == 20_000
    assert (groups[one] == groups[other]).mean() == pytest.approx(homophily)
    assert [network.degree()[groups == group].mean() for group in range(3)] == pytest.approx([8] * 3, rel=0.02)
    graph = simple_graph(network)
    nx.set_node_attributes(graph, dict(enumerate(groups)), "group")
    chance = 0.5**2 + 0.3**2 + 0.2**2
    expected = (homophily - chance) / (1 - chance)
    assert nx.attribute_assortativity_coefficient(graph, "group") == pytest.approx(expected, abs=0.01)


@given(size=st.integers(4, 30), density=st.floats(0, 1), homophily=st.floats(0, 1), share=st.floats(0, 1))
def test_blocks_of_any_sizes_have_no_loops_or_repeats(size, density, homophily, share):
    keys = {"kind": "blocks", "degree": density * (size - 1), "by": "group", "homophily": homophily}
    network = build(size, keys, (share, 1), ("a", MISSING))[0]
    assert simple_graph(network).number_of_edges() <= round(size * keys["degree"] / 2)


def test_people_with_no_value_form_no_group():
    labels = ("a", "b", MISSING)
    network, groups = build(5000, {"kind": "blocks", "degree": 8, "by": "group", "homophily": 0.9}, labels=labels)
    one, other = (groups[end] for end in ends(network))
    assert (other[one == 2] == 2).mean() == pytest.approx(0.2, abs=0.02)
    assert (one == other)[(one < 2) & (other < 2)].mean() == pytest.approx(0.9, abs=0.01)
    assert (
        build(10, {"kind": "groups", "by": "group"}, labels=labels)[0].degree().tolist() == [4] * 5 + [2] * 3 + [0] * 2
    )


@pytest.mark.parametrize("keys", KINDS, ids=lambda keys: keys["kind"])
def test_only_members_take_part_and_their_ids_say_nothing(keys):
    network = build(6000, keys | {"among": "agent_id >= 1000"})[0]
    one, other = ends(network)
    assert one.min() >= 1000 and network.edges == pytest.approx(10_000, abs=4)
    assert (np.abs(one - other) < 5).mean() < 0.01
    assert abs(np.corrcoef(np.arange(5000), network.degree()[1000:] + np.arange(5000) % 2)[0, 1]) < 0.05


@pytest.mark.parametrize("keys", KINDS, ids=lambda keys: keys["kind"])
def test_a_network_follows_the_seed_and_not_the_threads(keys, monkeypatch):
    usual = build(70_000, keys)[0].neighbours
    monkeypatch.setattr(blocks, "THREADS", 1)
    monkeypatch.setattr(blocks, "BLOCK", 9_999)
    assert np.array_equal(build(70_000, keys)[0].neighbours, usual)
    assert not np.array_equal(build(70_000, keys, seed=2)[0].neighbours, usual)


@pytest.mark.parametrize(
    ("keys", "message", "key"),
    [
        ({"kind": "small-world", "degree": 5}, "even number", "degree"),
        ({"kind": "scale-free", "degree": 4, "rewire": 0.1}, "has no 'rewire'", "rewire"),
        ({"kind": "scale-free", "degree": 4, "among": "agent_id < 3"}, "3 people cannot have 4", "degree"),
        ({"kind": "lattice", "degree": 6}, "4 neighbours, or 8", "degree"),
        ({"kind": "lattice", "among": "agent_id < 8"}, "at least 9 people", "kind"),
        ({"kind": "blocks", "degree": 4, "by": "grup", "homophily": 0.5}, "Did you mean 'group'", "by"),
        ({"degree": 4, "directed": True}, "name a file", "directed"),
        ({"from": "a.txt", "degree": 4}, "from a file has no 'degree'", "degree"),
        ({"from": "a.txt", "ends": ["a"]}, "two different columns", "ends"),
        ({"from": "a.txt", "layers": {"a": {"degree": 2}}}, "not both", "from"),
    ],
)
def test_keys_that_do_not_fit_are_refused(keys, message, key):
    with pytest.raises(InputError, match=message) as refusal:
        build(50, keys)
    assert refusal.value.place[-1] == key
