"""Direction and weights, in the engine and in the worlds that use a network."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import socsim
from socsim.engine.digest import digest_of
from socsim.engine.draws import Draw
from socsim.engine.hashing import stream_key
from socsim.engine.network import Network

SIZE = 8
PERSON = st.integers(0, SIZE - 1)
EDGES = st.lists(st.tuples(PERSON, PERSON, st.sampled_from([0.0, 0.1, 0.7, 2.0, 1e6])), max_size=40)


def ours(edges, directed, weighted=True, size=SIZE):
    sources, targets, weights = np.array(edges, float).reshape(-1, 3).T
    ends = sources.astype(np.int64), targets.astype(np.int32)
    return Network.from_edges(size, *ends, weights if weighted else None, directed=directed)


def theirs(edges, directed):
    graph = nx.empty_graph(SIZE, nx.DiGraph if directed else nx.Graph)
    for one, other, weight in edges:
        if one != other:
            graph.add_edge(one, other, weight=graph.get_edge_data(one, other, {"weight": 0})["weight"] + weight)
    return graph


def matrix(network):
    return nx.to_numpy_array(network.to_networkx())


@given(EDGES, st.booleans())
def test_a_network_from_edges_matches_networkx_whatever_their_order(edges, directed):
    network, graph = ours(edges, directed), theirs(edges, directed)
    mask, values, who = np.arange(SIZE) % 3 == 0, np.arange(SIZE) - 2.5, np.array([5, 0])
    assert network.to_networkx().is_directed() == directed
    assert network.edges == ours(edges, directed, False).edges == graph.to_undirected().number_of_edges()
    assert network.degree().tolist() == [len(graph[person]) for person in graph]
    assert network.count(mask).tolist() == [mask[list(graph[person])].sum() for person in graph]
    assert matrix(network) == pytest.approx(nx.to_numpy_array(graph))
    assert network.total(values, who) == pytest.approx((nx.to_numpy_array(graph) @ values)[who], abs=1e-6)
    assert np.array_equal(ours(edges, directed, False).total(mask), network.count(mask))
    assert np.array_equal(matrix(network.reversed()), matrix(network).T)
    assert digest_of(b"", {}, {"a": network}) == digest_of(b"", {}, {"a": ours(edges[::-1], directed)})


@given(EDGES, EDGES, st.booleans(), st.booleans())
def test_a_union_adds_weights_and_is_directed_if_any_layer_is(one, other, directed, weighted):
    layers = [ours([*one, (0, 1, 2.0)], directed, weighted), ours(other, False, False)]
    union, added = Network.union(layers), matrix(layers[0]) + matrix(layers[1])
    assert union.directed == directed
    assert matrix(union) == pytest.approx(added if weighted else 1.0 * (added > 0))
    assert union.edges == len({frozenset(edge[:2]) for edge in [*one, *other, (0, 1)] if edge[0] != edge[1]})


def test_weights_keep_to_their_edges_across_several_bands():
    size, rng = 200_000, np.random.default_rng(0)
    (first, second), weights = rng.integers(size, size=(2, 100_000)), rng.random(100_000)
    one_way = sparse.csr_array((weights * (first != second), (first, second)), (size, size))
    values = rng.random(size)
    assert np.allclose(Network.from_edges(size, first, second, weights).total(values), (one_way + one_way.T) @ values)


def test_a_union_of_hubs_counts_each_pair_once():
    leaves = np.arange(1, 300_001)
    hub = np.zeros_like(leaves)
    layers = [Network.from_edges(300_001, hub[part], leaves[part]) for part in (slice(200_000), slice(100_000, None))]
    assert Network.union(layers).degree().tolist() == [300_000] + [1] * 300_000


def test_a_neighbour_is_picked_by_weight():
    network, rows = ours([(0, 1, 1), (0, 2, 0), (0, 3, 3), (4, 5, 0)], True), 40_000
    picked = network.any_neighbour(Draw(stream_key(1), rows, np.zeros(rows, np.int64), np.arange(rows)))
    assert np.bincount(picked) / rows == pytest.approx([0, 0.25, 0, 0.75], abs=0.01)
    assert network.any_neighbour(Draw(stream_key(1), SIZE))[1:].tolist() == list(range(1, SIZE))


def test_weights_change_the_digest_unless_all_are_one():
    plain, ones, twos = (ours([(0, 1, weight)], False, weight > 0) for weight in range(3))
    digests = [digest_of(b"", {}, {"a": each}) for each in (plain, ones, twos)]
    assert digests[0] == digests[1] != digests[2]


def test_an_end_that_is_nobody_is_refused():
    with pytest.raises(IndexError, match="from 0 to 7"):
        ours([(0, SIZE, 1)], False)


@pytest.mark.parametrize("rule", ["voter", "majority", {"threshold": 0.4}])
def test_choosers_follow_those_that_they_point_to_by_weight(rule):
    graph, rng = nx.gnm_random_graph(300, 700, seed=1, directed=True), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: rng.random() / 10 * rng.integers(2) for edge in graph.edges}, "weight")
    params = {"options": ["a", "b", "c"], "rule": rule}
    model = socsim.Model({"world": "choice", "network": {"from": graph}, "params": params})
    before = model.world.choice.codes.copy()
    model.step()
    for person, after in enumerate(model.world.choice.codes):
        seen = Counter()
        for other, edge in graph[person].items():
            seen += {before[other]: edge["weight"]}
        if not seen:
            assert after == before[person]
        elif rule == "voter":
            assert after in seen
        elif rule == "majority":
            assert after == seen.most_common(1)[0][0]
        else:
            assert after == (0 if seen[0] / seen.total() >= 0.4 else before[person])


def outbreak(graph, steps, **params):
    params = {"initially_infectious": 0.5, "latent_days": 0, "decide_every": None} | params
    return {"world": "epidemic", "steps": steps, "network": {"from": graph}, "params": params}


def test_infection_follows_the_arrows_and_a_weight_multiplies_its_hazard():
    couples = 12_000
    weights = np.resize([0.5, 3.0], couples)
    graph = nx.DiGraph((couple, couples + couple, {"weight": weights[couple]}) for couple in range(couples))
    model = socsim.Model(outbreak(graph, 1, beta=0.2))
    before = model.world.infections > 0
    model.step()
    new = (model.world.infections > 0) & ~before
    at_risk = before[:couples] & ~before[couples:]
    assert not new[:couples].any() and not new[couples:][~at_risk].any()
    for weight in (0.5, 3.0):
        assert new[couples:][at_risk & (weights == weight)].mean() == pytest.approx(1 - 0.8**weight, abs=0.035)


@pytest.mark.parametrize("unit", [1e-4, 1e5])
def test_r0_is_met_in_whatever_unit_the_weights_are(unit):
    # Each of the first 3,000 points to four people of their own, so nobody is at risk twice.
    weights = unit * np.array([1, 1, 2, 16])
    graph = nx.DiGraph((end // 4, 3000 + end, {"weight": weights[end % 4]}) for end in range(12_000))
    model = socsim.Model(outbreak(graph, 40, r0=0.3, infectious_days=3))
    before = model.world.infections > 0
    while model.running:
        model.step()
    at_risk = np.repeat(before[:3000], 4) & ~before[3000:]
    assert (model.world.infections[3000:][at_risk] > 0).mean() * 12_000 / 15_000 == pytest.approx(0.3, abs=0.02)
