import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from socsim.analysis.layout import layout


def places_of(graph):
    return layout(nx.to_scipy_sparse_array(graph, weight=None, dtype=float))


def test_a_mesh_is_laid_out_flat():
    mesh = nx.grid_2d_graph(12, 12)
    assert np.corrcoef(pdist(places_of(mesh)), pdist(list(mesh)))[0, 1] > 0.95


def test_a_loner_does_not_squeeze_the_rest():
    club = nx.karate_club_graph()
    club.add_node("loner")
    places = places_of(club)
    assert pdist(places[:-1]).max() > 0.5 * pdist(places).max()


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(9), nx.path_graph(2), nx.star_graph(40)])
def test_everyone_has_a_place_of_their_own(graph):
    places = places_of(graph)
    assert places.shape == (len(graph), 2) and np.isfinite(places).all() and (pdist(places) > 0.01).all()
