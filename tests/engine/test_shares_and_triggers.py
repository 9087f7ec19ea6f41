import json
from itertools import count

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support.helpers import finished, run, series, survey
from support.studies import compare, rows_of, savers

import socsim
from socsim.api import driving
from socsim.engine.checkpoint import Checkpoint, capture
from socsim.store.checkpoints import read_checkpoint


class Tide(socsim.World):
    """The level is given for each step, and `shut` shows when the gate's event acts."""

    class Params(socsim.Params):
        levels: tuple[float, ...] = (0, 1, 5, 6, 3, 1, 0, 7, 7, 0, 0)
        shut: int = 0
        depth: int = socsim.Param(1, fixed=True)

    def step(self):
        if self.now >= 4:
            self.measure(survey=self.now)

    def observe(self):
        self.measure(shut=self.params.shut, **{"sea.level": self.params.levels[self.now], "high-water mark": self.now})


def tide(**keys):
    return {"world": Tide, "population": {"size": 2}} | keys


def gate(**keys):
    return {"set": {"shut": 1}} | keys


def shut_in(scenario, **options):
    return np.flatnonzero(series(finished(scenario, **options), "shut")).tolist()


def badged(*entries, seed=1, **keys):
    scenario = savers(policies={"p": list(entries)}, steps=2, **keys)
    return finished(scenario, policy="p", agents=4000, seed=seed).world.people


def badge(value=1, **keys):
    return {"set": {"badge": value}} | keys


def test_a_share_is_the_same_people_in_every_step_and_a_larger_one_contains_it():
    once, always = (badged(badge(share=0.2, until=until))["badge"] == 1 for until in (2, None))
    larger = badged(badge(share=0.5))["badge"] == 1
    assert (once == always).all() and larger[once].all()
    assert min(stats.binomtest(int(each.sum()), 4000, p).pvalue for each, p in ((once, 0.2), (larger, 0.5))) > 0.001
    assert (badged(badge(share=0.2), seed=2)["badge"] != once).any()


def test_a_share_of_a_group_is_counted_by_check():
    entry = badge(share=0.3, where="age = 'old'")
    people = badged(entry)
    assert ((people["badge"] == 1) == (badged(badge(share=0.3))["badge"] == 1) & (people["age"] == "old")).all()
    found = socsim.check(savers(policies={"p": entry, "none": badge(share=0)}), agents=4000)
    assert found["policies"] == {"p": {"people": people["badge"].sum()}, "none": {"people": 0}}
    assert found["warnings"] == ["Policy 'none': its share of 0 reaches nobody, so it can change nothing."]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("policy", {}, True),
        ("policy", {"lottery": "other"}, False),
        ("event", {}, False),
        ("event", {"lottery": "e"}, True),
    ],
)
def test_entries_of_policies_share_a_lottery_and_each_event_has_its_own(first, second, is_same):
    one, other = badge(share=0.5), {"share": 0.5, "set": {"wage": 0}} | second
    people = badged(one, other) if first == "policy" else badged(other, timeline={"e": one})
    table = stats.contingency.crosstab(people["badge"] == 1, people["savings"] == 0).count
    assert np.trace(table) == 4000 if is_same else stats.chi2_contingency(table).pvalue > 0.001


def test_people_outside_a_share_are_exactly_as_without_it():
    people, usual = badged({"share": 0.4, "set": {"badge": 1, "wage": 3}}), badged()
    assert ((people["savings"] == usual["savings"]) == (people["badge"] == 0)).all()


@pytest.mark.parametrize(
    ("keys", "steps"),
    [
        ({"when": "sea.level >= 5"}, [3, 4, 5, 6, 7, 8, 9, 10]),
        ({"when": "sea.level = 0", "at": 0, "until": 3}, [1, 2]),
        ({"when": "sea.level >= 5", "at": 5}, [8, 9, 10]),
        ({"when": "sea.level >= 5", "lasts": 2}, [3, 4]),
        ({"when": "sea.level >= 5", "lasts": 9, "until": 5}, [3, 4]),
        ({"when": "sea.level >= 5", "stop_when": "sea.level < 2"}, [3, 4, 5, 8, 9]),
        ({"when": "sea.level >= 5", "stop_when": "sea.level < 2", "until": 8}, [3, 4, 5]),
        ({"when": "sea.level >= 5", "stop_when": "sea.level < 2", "lasts": 4}, [3, 4, 5, 6, 8, 9, 10]),
        ({"when": '"high-water mark" >= 1', "stop_when": "sea.level < 1"}, [2, 3, 4, 5, 6, 8, 9]),
        ({"at": 2, "stop_when": "sea.level < 2"}, [2, 3, 4, 5]),
        ({"at": 5, "when": "survey > 5 and abs(sea.level) < 1.e1"}, [7, 8, 9, 10]),
    ],
)
def test_a_trigger_acts_from_the_step_after_its_condition_holds(keys, steps):
    assert shut_in(tide(timeline={"gate": gate(**keys)})) == steps


def test_the_change_that_really_began_last_holds():
    timeline = {"gate": gate(when="sea.level >= 5"), "open": {"at": 2, "set": {"shut": 0}}}
    assert shut_in(tide(timeline=timeline, steps=4)) == [3, 4]
    assert shut_in(tide(timeline=timeline, policies={"p": {"drop": "gate"}}), policy="p") == []


def test_a_trigger_can_watch_a_subgroup():
    policy = [
        {"at": 2, "where": "age = 'old'", "set": {"choice": "yes"}},
        {"when": "share.yes[age=old] > 0.9", "set": {"choice": "yes"}},
    ]
    scenario = survey(params={"start": {"no": 1}}, record={"by": ["age"]}, policies={"p": policy})
    assert series(finished(scenario, policy="p", set={"params.reconsider": 0}), "share.yes") == [0, 0, 0.5, 1, 1]


def test_events_show_when_it_acted_and_one_that_never_began_is_a_warning():
    timeline = {"gate": gate(when="sea.level >= 5", stop_when="sea.level < 2"), "ark": gate(when="sea.level > 99")}
    result = run(tide(timeline=timeline))
    events = result.sql("SELECT step, kind, data FROM events ORDER BY step")
    assert events.drop("data").rows() == [(3, "change"), (6, "change ended"), (8, "change"), (10, "change ended")]
    assert json.loads(events["data"][0])["when"] == "sea.level >= 5"
    assert result.summary()["warnings"] == ["The event 'ark' never began: `sea.level > 99` did not hold in time."]


def test_a_trigger_is_no_part_of_the_digest():
    triggered, timed = gate(when="sea.level >= 5", lasts=2), gate(at=3, until=5)
    assert finished(tide(timeline={"e": triggered})).digest == finished(tide(timeline={"e": timed})).digest


ON_AND_OFF = {"a": gate(when="sea.level >= 5", stop_when="sea.level < 4", lasts=3), "b": gate(at=9, when="survey > 99")}


@pytest.mark.parametrize("stopped_at", range(1, 10))
def test_a_trigger_survives_a_checkpoint(stopped_at):
    saved = capture(finished(tide(timeline=ON_AND_OFF), steps=stopped_at)._simulation)
    model = socsim.Model(tide(timeline=ON_AND_OFF))
    assert model._restore(Checkpoint(json.loads(json.dumps(saved.facts)), saved.arrays))
    while model.running:
        model.step()
    assert model.digest == finished(tide(timeline=ON_AND_OFF)).digest


def test_a_run_resumes_and_replays_in_the_middle_of_a_spell(monkeypatch):
    turns = count()
    monkeypatch.setattr(driving.Driver, "_checkpoint_is_due", lambda self: next(turns) == 3)
    path = run(tide(timeline=ON_AND_OFF), steps=5).path
    assert read_checkpoint(path, 1).facts["step"] in (3, 4)
    resumed = socsim.resume(path, set={"steps": 10}, world=Tide, progress=False)
    assert series(resumed, "shut") == [0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1]
    assert resumed.sql("SELECT step FROM events ORDER BY step")["step"].to_list() == [3, 6, 8]
    assert socsim.replay(path, world=Tide, progress=False)["matches"]


def test_arms_part_only_when_a_trigger_fires_and_come_out_as_if_alone():
    wages = pl.DataFrame({"step": [4, 6], "wage": [2.0, 0.5]})
    policies = {
        "at-once": {"when": "savings >= 0", "lasts": 1, "set": {"wage": 2}},
        "early": {"when": "savings > 0.75", "set": {"wage": 2}},
        "also-early": [{"when": "savings > 0.75", "lasts": 2, "share": 0.5, "set": {"wage": 0}}],
        "no-tax": {"drop": "tax"},
        "never": {"when": "savings > 99", "set": {"wage": 2}},
        "index": {"at": 4, "follow": {"wage": {"from": wages}}},
    }
    scenario = savers(timeline={"tax": {"when": "savings > 1.25", "lasts": 2, "set": {"wage": 0}}}, policies=policies)
    study = compare(scenario, seeds=1, seed=7, agents=400)
    for run_id, policy, digest, warnings in study.runs.select("run_id", "policy", "digest", "warnings").iter_rows():
        alone = finished(scenario, policy=policy, seed=7, agents=400)
        assert (digest, warnings) == (alone.digest, alone.warnings), policy
        if policy == "also-early":
            assert rows_of(study.run(run_id)) == rows_of(run(scenario, policy=policy, seed=7, agents=400))
    shared = dict(study.runs.select("policy", "shared_steps").iter_rows())
    assert shared == {"baseline": 0, "at-once": 0, "early": 2, "also-early": 2, "no-tax": 3, "never": 6, "index": 3}


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        (gate(when="sea.levl > 1", at=9), r"p\.0\.when: no metric 'sea.levl' .* by step 1. Did you mean 'sea.level'"),
        (gate(when="survey > 1"), "no metric 'survey' .* give a later `at`"),
        (gate(stop_when="sea.level[age=old] > 1"), "has no subgroup 'age=old'"),
        (gate(when="sea.level"), "is not a condition on metrics"),
        (gate(when="sea.level > 30%"), "is not a condition on metrics"),
        (gate(when=True), "is not a condition on metrics"),
        (gate(lasts=3), "give `until`"),
        (gate(share=20), "at most 1"),
        (gate(share=0.2), "cannot be set with `share`. These can: message, columns"),
        (gate(lottery="a"), "draws a `share`"),
        ({"at": 0, "when": "shut > 0", "set": {"depth": 2}}, "cannot change during a run"),
        ({"at": 0, "stop_when": "shut > 0", "set": {"depth": 2}}, "cannot change during a run"),
        ({"move": "e", "at": 2}, "has no time to move"),
        ({"move": "e", "when": "shut > 0"}, "changes only the time"),
        ({"drop": "e", "share": 0.5}, "takes no other keys"),
    ],
)
def test_a_mistake_in_any_policy_is_found_by_check(entry, problem):
    with pytest.raises(socsim.InputError, match=problem):
        socsim.check(tide(timeline={"e": gate(when="shut > 0")}, policies={"p": [entry]}))


def test_a_misspelt_metric_stops_a_study():
    with pytest.raises(socsim.InputError, match="Did you mean 'savings'"):
        compare(savers(policies={"p": {"when": "saving > 1", "set": {"wage": 2}}}), seeds=2)
