from pathlib import Path

import networkx as nx
import pandas as pd
from support.helpers import SHARED_DATA, needs_shared_data, series
from support.tutorial import follow

import socsim


@needs_shared_data
def test_the_tutorial_can_be_followed_word_for_word():
    printed = follow(SHARED_DATA, "--agents", "20000", "--mind", "rule", "--set", "params.rule={yes: 0.5, no: 0.5}")
    assert "2,348 rows" in printed[0] and "`poor` skips" in printed[0]
    paid = socsim.open("grant.duckdb").state_at(12).filter(poor=True, choice="yes").height * 3000
    assert series(socsim.open("grant.duckdb"), "paid")[-1] == paid > 0
    assert socsim.open("policies.duckdb").outcomes.filter(run_id=6, outcome="cost", stratum="all")["value"][0] == paid
    assert "unbounded" in printed[4] and Path("heat-pumps.html").is_file()  # The rule pays no heed to a grant.
    assert Path("heat-pumps.png").is_file() and Path("friends.png").is_file()

    friends = nx.read_edgelist("facebook_combined.txt", nodetype=int)
    adopters = set(socsim.open("friends.duckdb").state_at(0).filter(choice="yes")["id"])
    for _ in range(20):
        adopters |= {one for one in friends if len(adopters.intersection(friends[one])) / len(friends[one]) >= 0.2}
    assert set(pd.read_csv("friends/people.csv").query("choice == 'yes'")["id"]) == adopters
