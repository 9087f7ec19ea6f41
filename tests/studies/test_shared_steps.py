"""Arms share the steps before they differ, and come out as if each had been run alone."""

from collections import Counter
from pathlib import Path

import pytest
from support.helpers import VILLAGE, finished, run, scripted, village, voiced
from support.studies import compare, rows_of, savers

import socsim

LATE_AND_LATER = {
    "rise": [{"at": 4, "set": {"wage": 2}}],
    "badges": [{"at": 3, "where": "age = 'old'", "set": {"badge": 1}}],
    "no-bonus": [{"drop": "bonus"}],
    "late-bonus": [{"move": "bonus", "at": 5}],
    "after-the-end": [{"at": 99, "set": {"wage": 2}}],
    "from-the-start": [{"at": 0, "set": {"badge": 2}}],
}
BONUS = {"bonus": {"at": 2, "set": {"wage": 3}}}


def assert_as_if_alone(scenario, **options):
    study = compare(scenario, seeds=1, seed=7, **options)
    for run_id, policy in study.runs.select("run_id", "policy").iter_rows():
        assert rows_of(study.run(run_id)) == rows_of(run(scenario, policy=policy, seed=7, **options)), policy
    return dict(study.runs.select("policy", "shared_steps").iter_rows())


def test_every_arm_has_the_rows_of_a_run_by_itself():
    shared = assert_as_if_alone(savers(timeline=BONUS, policies=LATE_AND_LATER, record={"by": ["age"]}))
    assert shared == {
        "baseline": 0, "rise": 3, "badges": 2, "no-bonus": 1, "late-bonus": 4, "after-the-end": 6, "from-the-start": 0,
    }  # fmt: skip


def test_shared_steps_are_computed_once(tmp_path):
    log = tmp_path / "log"
    compare(savers(timeline=BONUS, policies=LATE_AND_LATER, params={"log": str(log)}), seeds=1)
    times = Counter(map(int, Path(log).read_text().split()))
    # One arm differs from the start. The rest are one line in step 1, and part in steps 2, 3, 4 and 5.
    assert [times[step] for step in range(1, 7)] == [2, 3, 4, 5, 6, 6]


def test_an_epidemic_with_archetypes_branches_exactly():
    scripted(lambda told: 0.7 if "ordered" in told else 0.2, option="stay")
    policies = {"earlier-order": [{"move": "stay-home-order", "at": 12}]}
    keys = {"policies": policies, "outcomes": {}, "ensemble": []}
    options = {"agents": 1000, "steps": 14, "model": "scripted/test", "set": keys}
    assert assert_as_if_alone("nyc-covid", **options)["earlier-order"] == 11


def test_people_who_remember_branch_exactly():
    options, _ = voiced()
    scenario = village(size=3, steps=3) | {"policies": {"hush": [{"at": 3, "set": {"turns": 1}}]}}
    assert assert_as_if_alone(scenario, **options)["hush"] == 2


class Hoard(socsim.World):
    class Params(socsim.Params):
        rate: int = 1

    def start(self):
        self._stock = 0

    def step(self):
        self._stock += self.params.rate
        self.measure(stock=self._stock)


def test_a_world_with_undeclared_state_shares_no_steps_that_it_would_have_to_hand_on():
    policies = {"double": [{"at": 4, "set": {"rate": 2}}]}
    study = compare({"world": Hoard, "steps": 6, "population": {"size": 1}, "policies": policies}, seeds=1)
    assert study.effects["effect"].to_list() == [3]


@pytest.mark.parametrize("has_own_component", [True, False])
def test_an_arm_starts_afresh_with_a_users_component_or_a_state_that_is_not_restored(has_own_component, monkeypatch):
    if not has_own_component:
        monkeypatch.setattr("socsim.engine.mesa_model.restore", lambda *_: False)
    options, _ = voiced()
    scenario = village(size=1, steps=2, components=[f"{VILLAGE}:Mood" if has_own_component else "identity"])
    scenario["policies"] = {"hush": [{"at": 2, "set": {"turns": 1}}]}
    hushed = compare(scenario, seeds=1, **options).runs.row(1, named=True)
    assert (hushed["shared_steps"], hushed["digest"]) == (0, finished(scenario, policy="hush", **options).digest)


def test_varied_scenarios_keep_their_own_people_and_columns():
    attributes = [{"age": {"young": 0.5, "old": 0.5}}, {"town": {"Ely": 1}, "age": {"old": 1}}]
    study = compare(savers(), seeds=1, vary={"population.attributes": attributes})
    first, last = study.run(1).state_at(6), study.run(4).state_at(6)
    assert (set(first["age"]), set(first["town"])) == ({"young", "old"}, {None})
    assert (set(last["age"]), set(last["town"])) == ({"old"}, {"Ely"})
    alone = run(savers(), policy="rise", set={"population.attributes": attributes[1]})
    assert last["savings"].equals(alone.state_at(6)["savings"])
