"""GML, GraphML, GEXF, Pajek, Matrix Market and networkx graphs, against what networkx and SciPy write and read."""

import gzip
from pathlib import Path

import networkx as nx
import pytest
from scipy.io import mmwrite
from support.helpers import SHARED_DATA, needs_shared_data, run

import socsim
from socsim.errors import InputError
from socsim.inputs.graphs import GraphOptions, formats, read_graph

WRITERS = {
    "a.gml": nx.write_gml,
    "a.graphml": nx.write_graphml,
    "a.gexf": nx.write_gexf,
    "old.gexf": lambda graph, path: nx.write_gexf(graph, path, version="1.1draft"),
    "a.net": nx.write_pajek,
    "a.graphml.gz": nx.write_graphml,
    "gml.txt": nx.write_gml,
}
GRAPHML = (
    '<graphml><key id="w" for="edge" attr.name="weight"/>\n<graph><node id="a"/><node id="b"/>\n{}</graph></graphml>'
)
MATRIX = "%%MatrixMarket matrix coordinate real general\n"


def read(name, content=None, **options):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_graph(Path(name), Path(name).name, GraphOptions(**options))


def as_networkx(graph):
    ids, result = graph.nodes["id"].to_list(), nx.DiGraph() if graph.directed else nx.Graph()
    for node in graph.nodes.rows(named=True):
        result.add_node(node.pop("id"), **{name: value for name, value in node.items() if value is not None})
    for edge in graph.edges.rows(named=True):
        result.add_edge(ids[edge.pop("source")], ids[edge.pop("target")], **edge)
    return result


def friends(kind):
    graph = kind()
    graph.add_nodes_from([("Zoë & Co", {"age": 31, "zip": "01002"}), ("Bo", {"age": 2.5}), ("alone", {"zip": "9"})])
    graph.add_weighted_edges_from([("Zoë & Co", "Bo", 0.5), ("Cy", "Bo", 3)])
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("name", WRITERS)
def test_what_networkx_writes_comes_back(name, kind):
    graph = friends(kind)
    as_text = graph.copy()
    nx.set_node_attributes(as_text, {node: str(age) for node, age in graph.nodes(data="age") if age}, "age")
    WRITERS[name](as_text if name == "a.net" else graph, name)  # Its writer for Pajek takes only text.
    ours = as_networkx(read(name))
    for _, attributes in ours.nodes(data=True):
        attributes.pop("number", None)
    assert type(ours) is kind and dict(ours.nodes(data=True)) == dict(graph.nodes(data=True))
    assert nx.to_dict_of_dicts(ours) == nx.to_dict_of_dicts(graph)


def test_one_network_gives_one_run_in_every_format():
    graph = nx.relabel_nodes(nx.Graph(list(nx.karate_club_graph().edges)[::-1]), lambda node: node + 1)
    for name, write in WRITERS.items():
        write(graph, name)
    nx.write_edgelist(graph, "a.edges")
    mmwrite("a.mtx", nx.to_scipy_sparse_array(graph, sorted(graph)), field="pattern", symmetry="symmetric")
    rows = set()
    for source in (graph, *WRITERS, "a.edges", "a.mtx"):
        network = socsim.Model({"world": "choice", "network": {"from": source}}).world.network
        rows.add((network.starts.tobytes(), network.neighbours.tobytes(), network.weights, network.directed))
    assert len(rows) == 1 and network.edges == 78


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_matrix_is_directed_unless_it_is_symmetric(kind, dense):
    graph = nx.convert_node_labels_to_integers(friends(kind), 1)
    mmwrite("a.mtx", nx.to_numpy_array(graph) if dense else nx.to_scipy_sparse_array(graph), symmetry=None)
    ours = as_networkx(read("a.mtx"))
    assert type(ours) is kind and nx.to_dict_of_dicts(ours) == nx.to_dict_of_dicts(graph)
    assert nx.to_dict_of_dicts(as_networkx(read("a.mtx", directed=True))) == nx.to_dict_of_dicts(graph)


def test_networkx_graphs_may_have_tuples_and_repeated_edges():
    graph = nx.MultiGraph([((0, 1), (0, 2), {"weight": 1}), ((0, 2), (0, 1), {"weight": 2})])
    graph.add_node((0, 0), id=7, keen=True, pos=(1, 2))
    ours = read_graph(graph, "graph", GraphOptions())
    assert ours.nodes.to_dict(as_series=False) == {
        "id": ["(0, 0)", "(0, 1)", "(0, 2)"],
        "own_id": [7, None, None],
        "keen": [True, None, None],
    }
    network = socsim.Model({"world": "choice", "network": {"from": graph}}).world.network
    assert list(network.to_networkx().edges(data="weight")) == [(1, 2, 3)]
    assert read_graph(nx.empty_graph(3), "graph", GraphOptions()).nodes["id"].to_list() == [0, 1, 2]


def test_gml_may_have_comments_drawing_repeats_and_labels_that_are_shared():
    text = """Creator "me" # a comment
    graph
    [ node [ id 5 label "é [1]" graphics [ x 1 ] ] node [ id 2 label "é [1]" ]
      edge [ source 5 target 2 value 3 ] edge [ source 5 target 2 value 1.5e1 ] ]"""
    graph = read("a.gml", text, weight="value", directed=True)
    assert graph.nodes.rows() == [(2, "é [1]"), (5, "é [1]")] and graph.edges.rows() == [(1, 0, 3), (1, 0, 15)]


def test_pajek_may_mix_arcs_edges_lists_and_matrices():
    text = """% a comment
    *Network two words\n*Vertices 4\n1 "Ann Lee" 0.1 0.2 0.5 ic Red\n2 Bo
    *Arcs :1 "likes"\n1 2 2.5 c Blue\n*Edges\n2 3\n*Arcslist\n4 1 2
    *Matrix\n0 0 0 7\n0 0 0 0\n0 0 0 0\n0 0 0 0\n*Partition class.clu\n*Vertices 4\n1\n1\n2\n2\n"""
    graph = as_networkx(read("a.paj", text))
    assert set(graph.edges(data="weight")) == {(1, 2, 2.5), (2, 3, 1), (3, 2, 1), (4, 1, 1), (4, 2, 1), (1, 4, 7)}
    assert graph.nodes[1] == {"label": "Ann Lee", "class": 1} and graph.nodes[4] == {"class": 2}


def test_gexf_has_defaults_and_a_table_may_hold_its_labels():
    text = """<?xml version="1.0" encoding="ISO-8859-2"?><gexf xmlns="http://www.gexf.net/1.3"><graph>
    <attributes class="node"><attribute id="0" title="keen"><default>true</default></attribute></attributes>
    <nodes><node id="0" label="Łukasz"/><node id="1" label="Bo"><attvalues><attvalue for="0" value="false"/></attvalues>
    </node></nodes><edges><edge source="0" target="1" type="directed"/><edge source="1" target="0" weight="2"
    type="directed"/></edges></graph></gexf>"""
    for content in (text.encode("iso-8859-2"), text.encode(), ("\n" + text).encode("utf-16")):
        graph = read("a.xml", content)
        assert graph.nodes.rows() == [(0, "Łukasz", True), (1, "Bo", False)]
        assert graph.edges.rows() == [(0, 1, 1), (1, 0, 2)] and graph.directed
    assert [each.name for each in graph.names()] == ["id", "label"]
    assert not read("a.xml", directed=False).directed
    assert read("a.xml", ends=["target", "source"]).edges.rows() == [(1, 0, 1), (0, 1, 2)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.graphml", '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>', "XML entity"),
        ("a.graphml", GRAPHML.format('<edge source="a" target="c"/>'), "line 3: no node has the id 'c'"),
        ("a.graphml", GRAPHML.format('<edge source="a" target=" "/>'), "line 3: one end"),
        ("a.graphml", GRAPHML.format('<node id="a"/>'), "line 3: an earlier node"),
        (
            "a.graphml",
            GRAPHML.format('<edge source="a" target="b"><data key="w">-1</data></edge>'),
            "line 3: the weight",
        ),
        ("a.graphml", GRAPHML.format("<hyperedge/>"), "line 3: a hyperedge"),
        ("a.graphml", GRAPHML[:70], "line 2: this is not valid XML"),
        ("a.gexf", "<html><body/></html>", "0 <graph> elements"),
        ("a.gml", "graph [\nnode [ id 1 ]\nnode [ id 2", "line 3: `node \\[` is never closed"),
        ("a.gml", 'graph [\nnode [ id 1 label "a ]\n]', "line 2: expected a key"),
        ("a.gml", "graph [ ]", "no nodes"),
        ("a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 1 weight 1 ]\nedge [ source 1 target 1 ] ]", "line 3"),
        ("a.net", "*Vertices 2\n*Arcs\n1 3\n", "line 3: no node has the id '3'"),
        ("a.net", "*Vertices 2\n*Arcs\n1 2 1,5\n", "line 3: the weight is '1,5'"),
        ("a.net", "*Vertices 99999999999\n", "up to 10,000,000"),
        ("a.mtx", MATRIX + "2 3 1\n1 2 1\n", "2 rows and 3 columns"),
        ("a.mtx", MATRIX + "2 2 1\n1 2 1,5\n", "line 3: expected plain numbers"),
        ("a.mtx", MATRIX + "% note\n2 2 2\n1 2 1\n2 1 -1\n", "line 5: the weight is '-1"),
        ("a.mtx", MATRIX + "2 2 2\n1 2 1\n", "not a valid Matrix Market"),
        ("a.mtx", MATRIX + "2 2 1\n1 3 1\n", "Line 3"),
        ("a.mtx", MATRIX + "2 2 99999999999\n1 2 1\n", "cut short"),
        ("a.mtx", MATRIX + "9999999999 9999999999 1\n1 2 1\n", "the limit is"),
        ("a.mtx", "2 2 1\n1 2\n", "line 1: expected a line such as"),
        ("a.gml.gz", gzip.compress(b"graph [ ]" * 99, mtime=0)[:30], "cannot be unpacked"),
    ],
)
def test_a_faulty_file_is_explained(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_file_past_the_limit_is_refused_unread():
    with Path("a.gml").open("wb") as file:
        file.truncate(formats.MOST_BYTES + 1)
    with pytest.raises(InputError, match="128 MiB, the limit for GML"):
        read("a.gml")


def test_a_stored_run_keeps_its_network_with_direction_and_weights():
    nx.write_gexf(friends(nx.DiGraph), "a.gexf")
    layers = {"friends": {"from": "a.gexf", "weight": "weight"}, "chance": {"kind": "small-world", "degree": 2}}
    result = run({"world": "choice", "params": {"rule": "voter"}, "network": {"layers": layers}}, out="a.duckdb")
    Path("a.gexf").unlink()
    assert socsim.replay("a.duckdb", progress=False)["digest"] == result.digest


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "nodes", "rows", "directed", "peer"),
    [
        ("facebook_combined.txt", 4039, 88_234, False, lambda path: nx.read_edgelist(path, nodetype=int)),
        ("email-Eu-core.txt", 1005, 25_571, False, lambda path: nx.read_edgelist(path, nodetype=int)),
        ("quaker-edges.csv", 96, 162, False, lambda path: nx.read_graphml(path.with_name("quakers-network.graphml"))),
        ("quakers-network.graphml", 96, 162, False, nx.read_graphml),
        ("polblogs.gml", 1490, 19_016, True, lambda path: nx.relabel_nodes(nx.read_gml(path), str.strip)),
        ("prison.net", 67, 182, True, lambda path: nx.relabel_nodes(nx.DiGraph(nx.read_pajek(path)), int)),
        ("karate.mtx", 34, 78, False, lambda _: nx.convert_node_labels_to_integers(nx.karate_club_graph(), 1)),
        ("les_miserables.gexf", 77, 254, False, None),
    ],
)
def test_published_networks_load_as_they_are(name, nodes, rows, directed, peer):
    path = SHARED_DATA / "networks" / name
    graph = read(path)
    assert (graph.nodes.height, graph.rows, graph.directed) == (nodes, rows, directed)
    if peer:
        theirs = peer(path)
        assert {node: set(others) for node, others in as_networkx(graph).adj.items()} == {
            node: set(others) for node, others in theirs.adj.items()
        }
    else:
        theirs = nx.les_miserables_graph()
        assert graph.edges["weight"].sum() == theirs.size("weight")
    checked = socsim.check({"world": "choice", "network": {"from": path}})
    assert checked["agents"] == nodes
    assert checked["edges"] == theirs.to_undirected().number_of_edges() - nx.number_of_selfloops(theirs)
