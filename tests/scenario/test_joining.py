"""How the nodes of a network file find their people."""

from pathlib import Path

import networkx as nx
import pytest
from support.helpers import SHARED_DATA, needs_shared_data, run

import socsim


@pytest.fixture(autouse=True)
def files(own_folder):
    Path("people.csv").write_text("age,name,wt\n30,Cy,1\n40,Ann,1\n50,Di,2\n60,Bob,4\n")
    Path("edges.csv").write_text("source,target\nAnn,Bob\nBob,Cy\nBob,Eve\n")


def scenario(population=None, origin="edges.csv"):
    return {"world": "choice", "steps": 2, "population": population, "network": {"from": origin}}


def pairs(given, column):
    world = socsim.Model(given).world
    values = world.people[column]
    names = [values.labels[code] for code in values.codes] if hasattr(values, "labels") else values.tolist()
    return {frozenset((names[one], names[other])) for one, other in world.network.to_networkx().edges}


@pytest.mark.parametrize("keys", [{"id": "name"}, {}, {"columns": ["age"]}])
def test_nodes_join_by_id_and_those_left_over_are_reported(keys):
    given = scenario({"from": "people.csv"} | keys)
    assert pairs(given, "age") == {frozenset((40, 60)), frozenset((60, 30))}
    found = socsim.check(given)
    assert found["unmatched"] == {"contacts": {"nodes": 1, "people": 1}}
    assert "edges are left out: Eve." in found["warnings"][-2] and "no neighbours in it: Di." in found["warnings"][-1]
    assert ("joined to people by the column 'name'" in found["warnings"][0]) == ("id" not in keys)


def test_ids_join_whether_written_as_whole_numbers_or_with_a_point():
    Path("people.csv").write_text("ID,age\n20.0,1\n10.0,2\n30.0,3\n")
    Path("edges.csv").write_text("10 20\n10 30\n")
    assert pairs(scenario({"from": "people.csv"}), "age") == {frozenset((2, 1)), frozenset((2, 3))}


def test_without_a_table_the_nodes_are_the_people_and_the_run_needs_the_graph_no_more():
    club = nx.karate_club_graph()
    result = run(scenario({"attributes": {"keen": {"yes": 0.5, "no": 0.5}}}, club) | {"record": {"by": ["club"]}})
    assert dict(result.state_at(0).select("id", "club").rows()) == dict(club.nodes(data="club"))
    assert socsim.replay(result.path, progress=False)["matches"]


def test_where_takes_a_part_of_the_network_without_calling_the_rest_unmatched():
    club = nx.karate_club_graph()
    found = socsim.check(scenario({"where": "club = 'Officer'"}, club))
    part = club.subgraph(node for node, side in club.nodes(data="club") if side == "Officer")
    assert (found["agents"], found["edges"], found["warnings"]) == (len(part), part.number_of_edges(), [])


def test_weighted_respondents_are_seated_on_the_nodes_and_the_run_says_so():
    found = socsim.check(scenario({"from": "people.csv", "weight": "wt"}, nx.path_graph(80)))
    assert found["attributes"]["name"] == {"Ann": 10, "Bob": 40, "Cy": 10, "Di": 20}
    assert found["edges"] == 79 and "seated on the network's nodes at random" in found["warnings"][-1]


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ({"size": 100}, "each node of the network file is one person.*make it 4"),
        ({"from": "people.csv", "id": "age"}, r"no node of edges.csv \(Ann, Bob, Cy, Eve\) is in the column 'age'"),
        ({"from": "people.csv", "id": "wt"}, r"people.csv, line 3: in 'wt', the id '1' is on an earlier row too"),
        ({"from": "people.csv", "weight": "wt", "size": 9}, "has 4 nodes, and there would be 9 people"),
        ({"from": "people.csv", "id": "name", "resample": True}, "cannot be copied"),
        ({"from": "people.csv", "recode": {"name": {"Ann": "A", "Bob": "A"}}, "id": "nme"}, "Did you mean 'name'"),
        ({"households": {"sizes": {2: 1}}}, "made-up households renumber people"),
    ],
)
def test_mistakes_in_joining(population, message):
    with pytest.raises(socsim.InputError, match=message):
        socsim.Model(scenario(population))


@needs_shared_data
@pytest.mark.parametrize(
    ("table", "edges", "people"),
    [("quaker-nodes.csv", "quaker-edges.csv", 96), ("email-Eu-core-department-labels.txt", "email-Eu-core.txt", 1005)],
)
def test_real_tables_join_their_networks_with_no_options(table, edges, people):
    found = socsim.check(scenario({"from": SHARED_DATA / "networks" / table}, SHARED_DATA / "networks" / edges))
    assert found["agents"] == people and found["unmatched"] == {"contacts": {"nodes": 0, "people": 0}}


def test_what_only_names_a_node_is_no_part_of_its_persona():
    blogs = nx.path_graph(1200)
    nx.set_node_attributes(blogs, {node: {"label": f"blog {node}", "side": node % 2} for node in blogs})
    assert socsim.check(scenario(None, blogs), mind="archetype")["llm"]["cells"] == 2


def test_a_run_warns_of_ids_that_look_like_slips_and_of_rows_that_were_skipped():
    Path("edges.csv").write_text("source,target\nAnn,Bob\nBOB,Cy\n")
    Path("people.csv").write_text("name,age\nAnn,30\nBob,40\nCy,50\nTotal,120\n")
    warnings = " ".join(run(scenario({"from": "people.csv"})).summary()["warnings"])
    assert "people.csv: Skipped line 5, a total" in warnings and "nearly the same" in warnings


@pytest.mark.parametrize("text", ['"","V1","V2"\n"1",7,8\n"2",7,9\n', ",student,friend\n0,7,8\n1,7,9\n"])
def test_the_row_numbers_that_r_and_pandas_write_are_no_nodes(text):
    Path("edges.csv").write_text(text)
    assert pairs(scenario(), "id") == {frozenset((7, 8)), frozenset((7, 9))}


def test_row_numbers_are_not_taken_for_ids_and_a_real_choice_is_left_to_the_user():
    Path("edges.csv").write_text("1 2\n1 3\n")
    Path("people.csv").write_text('"","student","age"\n"1",3,30\n"2",1,40\n"3",2,50\n')
    assert pairs(scenario({"from": "people.csv"}), "age") == {frozenset((40, 50)), frozenset((40, 30))}
    Path("people.csv").write_text("desk,student,age\n1,3,30\n2,1,40\n3,2,50\n")
    with pytest.raises(socsim.InputError, match=r"'desk', or of 'student'. Name one in `id`"):
        socsim.Model(scenario({"from": "people.csv"}))


def test_nodes_get_their_attributes_from_whichever_layer_has_them():
    club = nx.karate_club_graph()
    layers = {"bare": {"from": nx.path_graph(34)}, "rich": {"from": club}}
    assert socsim.check({"world": "choice", "network": {"layers": layers}})["attributes"]["club"] == {
        "Mr. Hi": 17,
        "Officer": 17,
    }
