"""Edge lists as people save them."""

import gzip
from pathlib import Path

import networkx as nx
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socsim.errors import InputError
from socsim.inputs.graphs import GraphOptions, read_graph
from socsim.inputs.tables import TableOptions

NUMBERS = [(1, 2), (2, 30), (30, 1), (4, 30)]
NAMES = [("Ann Lee", "Bo"), ("Bo", "Zoë"), ("Zoë", "Ann Lee"), ("None", "Bo")]
CHAIN = "".join(f"p{number},p{number + 1}\n" for number in range(300))


def read(content, header=None, name="edges.txt", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_graph(Path(name), name, GraphOptions(TableOptions(header=header), **options))


def listed(graph):
    ids = graph.nodes["id"]
    return [(ids[source], ids[target], *weight) for source, target, *weight in graph.edges.rows()]


def lines(edges, separator, end="\n"):
    return "".join(separator.join(map(str, edge)) + end for edge in edges)


@pytest.mark.parametrize(
    "content",
    [
        *(lines(NUMBERS, separator) for separator in (" ", "\t", ",", ";", "|", "   ", ", ", " -> ", " -- ")),
        lines(NUMBERS, " ", "\r\n").strip(),
        lines(NUMBERS, " ", " {}\n"),
        "# Undirected graph: a.txt\n# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n" + lines(NUMBERS, "\t"),
        "% sym unweighted\n% 4 4 4\n" + lines(NUMBERS, " "),
        "1 2\n2 30\n\n# the rest of them\n30 1\n4 30\n\n",
        "von;nach\n" + lines(NUMBERS, ";"),
        "Target,Id,Source\n" + lines([(other, 9, one) for one, other in NUMBERS], ","),
        "a,b\n" + lines([(float(one), other) for one, other in NUMBERS], ","),
        lines([(f"{one:.18e}", f"{other:.18e}") for one, other in NUMBERS], " "),
        "1 2\n2 3e+01\n30 1\n4 30\n",
        gzip.compress(lines(NUMBERS, " ").encode(), mtime=0),
        lines(NUMBERS, "\t").encode("utf-16"),
    ],
)
def test_whole_numbers_read_alike_however_they_are_written(content):
    graph = read(content)
    assert listed(graph) == NUMBERS and graph.nodes["id"].to_list() == [1, 2, 4, 30] and not graph.directed


@pytest.mark.parametrize(
    "content",
    [
        *(lines(NAMES, separator) for separator in ("\t", ",", ";", ";->;")),
        *(f"{header}\n" + lines(NAMES, ",") for header in ("Source,Target", "ego_id,alter_id", "person_a,person_b")),
        lines([(f'"{one}"', f'"{other}"') for one, other in NAMES], " "),
        "# Friends, 2020\n" + lines(NAMES, ","),
        lines(NAMES, ",").encode("cp1252"),
    ],
)
def test_names_read_alike_however_they_are_written(content):
    assert listed(read(content)) == NAMES


@pytest.mark.parametrize(
    "edges",
    [
        [("007", "7"), ("7", "12"), ("12", "007")],
        [("010", "20"), ("20", "30")],
        [("1.1", "1.10"), ("1.10", "2.5")],
        [("true", "false"), ("false", "true")],
        [(-5, 10**15), (10**15, 0)],
        [("12345678901234567890", "12345678901234567891"), ("12345678901234567891", "3")],
    ],
)
def test_ids_stay_as_they_were_written(edges):
    assert listed(read("from,to\n" + lines(edges, ","))) == edges


def test_a_file_called_csv_may_have_spaces():
    assert listed(read("10 20\n10 30\n", name="edges.csv")) == [(10, 20), (10, 30)]


@pytest.mark.parametrize(
    ("edge", "doubt"),
    [("P7,p1", "'P7', 'p7' are nearly the same"), ("p1,NA", "not as missing: 'NA'")],
)
def test_ids_that_may_be_slips_are_pointed_out(edge, doubt):
    assert any(doubt in note for note in read(CHAIN + edge).doubts())
    assert not read(CHAIN).doubts()


def test_a_stray_among_numbers_is_pointed_out():
    assert "some are not ('1.403')" in read("3 703\n703 1.403\n").doubts()[0]


def test_a_first_line_of_words_is_an_edge_if_its_nodes_come_up_anywhere():
    assert listed(read("x,p299\n" + CHAIN))[0] == ("x", "p299")
    assert len(listed(read("author,coauthor\n" + CHAIN))) == 300
    assert len(listed(read("source,target\nsource,a\na,target\n"))) == 2


@pytest.mark.parametrize("content", ["Ann,Bo\nCy,Di\nDi,Ed\n", "user1,user2\nuser3,user4\n"])
def test_a_first_line_that_could_be_either_is_asked_about(content):
    with pytest.raises(InputError, match=r"line 1: .* could be two nodes") as refusal:
        read(content)
    assert refusal.value.place == ("read", "header")
    assert read(content, header=False).rows == read(content, header=True).rows + 1 == content.count("\n")


def test_a_third_column_is_a_weight_only_if_something_says_so():
    timed = read("1 2 1600000000\n2 3 -1\n")
    assert listed(timed) == [(1, 2), (2, 3)]
    assert any("not used: column_3" in note for note in timed.report()["notes"])
    weighted = [(1, 2, 0.5), (2, 3, 4)]
    assert listed(read("a;b;year;Weight\n1;2;2020;0,5\n2;3;2021;4\n")) == weighted
    assert listed(read("1 2 {'a': 1, 'weight': 0.5}\n2 3 {'weight': np.float64(4.0)}\n")) == weighted
    assert all(listed(read(lines(weighted, " "), weight=named)) == weighted for named in ("3", True))
    assert listed(read("a,b,weight\n1,2,-1\n", weight=False)) == [(1, 2)]


def test_a_pair_listed_both_ways_is_not_doubled():
    assert listed(read("a,b,weight\n1,2,3\n2,1,3\n")) == [(1, 2, 3)]
    assert len(listed(read("a,b,weight\n1,2,3\n2,1,5\n"))) == 2


def test_ends_and_direction_can_be_named():
    graph = read("day,who,whom\n5,a,b\n6,b,c\n", ends=["Whom", "2"], directed=True)
    assert listed(graph) == [("b", "a"), ("c", "b")] and graph.directed
    mixed = read("Source,Target,Type\n1,2,Directed\n2,3,Undirected\n")
    assert listed(mixed) == [(1, 2), (2, 3), (3, 2)] and mixed.directed


def test_frames_and_their_files_are_edge_lists_too():
    frame = pl.DataFrame([(*edge, 2.5) for edge in NAMES], ["u", "v", "weight"], orient="row")
    frame.write_parquet("edges.parquet")
    frame.write_excel("edges.xlsx")
    for source in (frame, pd.DataFrame(frame.to_dict(as_series=False)), Path("edges.parquet"), Path("edges.xlsx")):
        assert listed(read_graph(source, "edges", GraphOptions())) == frame.rows()


@given(st.lists(st.tuples(*[st.integers(-3, 20)] * 2), min_size=1), st.sampled_from([1, 10**9, "n"]))
def test_nodes_are_in_order_of_id_whatever_the_order_of_edges(pairs, style):
    edges = [tuple(f"n{end + 3}" if style == "n" else end * style for end in pair) for pair in pairs]
    graph = read_graph(pl.DataFrame(edges, ["a", "b"], orient="row"), "edges", GraphOptions())
    assert listed(graph) == edges
    assert graph.nodes["id"].to_list() == sorted(nx.Graph(edges), key=lambda name: int(str(name).lstrip("n")))


@pytest.mark.parametrize(
    ("content", "options", "message", "place"),
    [
        ("a,b,weight\n1,2,1\n\n2,3,-2\n", {}, "line 4: the weight is '-2'", ()),
        ("a,b,weight\n1,2,1\n2,3,\n", {}, "line 3: the weight is missing", ()),
        ("a,b,weight\n1,2,1\n2,3,strong\n3,4,1\n", {}, "line 3: the weight is 'strong'", ()),
        ("a,b,weight\n1,2,0\n2,3,0\n", {}, "all zero", ()),
        ("# ties\nfrom,to\n1,2\n,3\n3,4\n", {}, "line 4: one end", ()),
        ("from,to\n1,2\n2,NA\n2,3\n", {}, "line 3: 'NA' is no id like the others", ()),
        ("Target,Weight\nAnn,2\n", {}, "not two for the ends", ()),
        ("1 2 {}\nAnn Lee 2 {}\n", {}, "line 2: expected two ids", ()),
        ("1 2\n2 3\n3\n4 5\n", {}, "line 3", ()),
        ("1 2\n2 3\n#more ties\n4 5\n", {}, "line 3", ()),
        ("1\n2\n3\n", {}, "one column", ("read", "separator")),
        ("Ann Lee Bo Chen\nBo Chen Cy Diaz\n", {}, "where the first id ends", ()),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", {}, "looks like a matrix", ()),
        ("0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n", {}, "looks like a matrix", ()),
        ("digraph G {\n a -> b\n}\n", {}, "Graphviz", ()),
        ("", {}, "empty", ()),
        ("from,to\n1,2\n", {"ends": ["form", "to"]}, "Did you mean 'from'", ("ends",)),
        ("1 2\n2 3\n", {"weight": "3"}, "from 1 to 2", ("weight",)),
    ],
)
def test_what_cannot_be_read_is_explained(content, options, message, place):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, **options)
    assert refusal.value.place == place
