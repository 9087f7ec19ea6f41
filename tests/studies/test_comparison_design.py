"""What is settled, or refused, before a comparison's first run."""

from pathlib import Path

import pytest
from support.helpers import survey
from support.studies import STUDY_WORLDS, compare, savers

import socsim
from socsim.api.commands import typed as as_typed
from socsim.api.rehearsing import require_outcomes
from socsim.cli.varying import varied_in
from socsim.llm import DEFAULT_MODEL
from socsim.scenario.plan import make_plan, varied_plan
from socsim.studies.comparing.design import design_of, design_warnings, trials_of

WAGES = {"params.wage": [1, 2.5]}


def references(**wanted):
    return {arm["name"]: arm["against"] for arm in design_of(make_plan(savers(), {}), wanted, {})["arms"]}


def test_a_policy_is_against_its_own_settings_baseline_and_that_against_the_first():
    assert references(vary=WAGES) == {
        "baseline, params.wage=1": None,
        "rise, params.wage=1": "baseline, params.wage=1",
        "baseline, params.wage=2.5": "baseline, params.wage=1",
        "rise, params.wage=2.5": "baseline, params.wage=2.5",
    }
    assert references(vary=WAGES, policies=["baseline"]) == {"params.wage=1": None, "params.wage=2.5": "params.wage=1"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("params.wage=2.5,rise", "rise, params.wage=2.5"),
        ("params.wage=2.5", "baseline, params.wage=2.5"),
        ("rise", "rise, params.wage=1"),
    ],
)
def test_one_arm_can_be_named_for_all_by_its_parts(typed, meant):
    found = references(vary=WAGES, against=typed)
    assert found.pop(meant) is None and set(found.values()) == {meant}


def test_vary_splits_only_at_commas_outside_brackets_and_quotations():
    texts = ['a=[x, y],{k: 1, l: "]"},2', """b="Well, yes",It's ${n},'No, it''s not', hf/Org/m-1.7B"""]
    assert varied_in(texts) == {
        "a": [["x", "y"], {"k": 1, "l": "]"}, 2],
        "b": ["Well, yes", "It's ${n}", "No, it's not", "hf/Org/m-1.7B"],
    }
    assert varied_in([f"a={as_typed('Save [now')},No"]) == {"a": ["Save [now", "No"]}
    for texts, said in [(["a=1,,2"], "empty"), (["a=1,2,"], "empty"), (["a"], "KEY=V1"), (["a=1,2", "a=3"], "twice")]:
        with pytest.raises(socsim.InputError, match=said):
            varied_in(texts)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"policies": ["rize"]}, "Did you mean 'rise'"),
        ({"policies": ["rise", "rise"]}, "named twice"),
        ({"against": "rize"}, "no arm 'rize'. Did you mean 'rise'"),
        ({"vary": {"params.wage": [1, 1.0]}}, "given twice"),
        ({"vary": {"params.wage": [1]}}, "use --set"),
        ({"vary": {"params.wage": [1, object()]}}, "YAML can hold"),
        ({"vary": {"params.wag": [1, 2]}}, "Did you mean 'wage'"),
        ({"vary": {"policies.rise.0.where": ["age = 'old'", "aeg = 'old'"]}}, "Did you mean 'age'"),
        ({"vary": {"seed": [1, 2]}}, "--seeds"),
        ({"vary": {"agents": [5, 6], "population.size": [7, 8]}}, "would undo"),
        ({"vary": {"params.wage": range(1_000), "agents": range(1, 1_001)}}, "20,000,000 runs"),
        ({"seeds": 0}, "whole number from 1"),
        ({"precision": "-5%"}, "such as 10%"),
        ({"set": {"ensemble": [{"params.wage": 1}, {"params.wag": 2}]}}, "ensemble.1: params.wag: .*mean 'wage'"),
        ({"set": {"outcomes.a": {"metric": "saving"}}}, "outcomes.a.metric: .*Did you mean 'savings'"),
        ({"set": {"outcomes.a": {"metric": "joy"}}}, "Choose from: savings"),
        ({"set": {"outcomes.a": {"take": "sum"}}}, "one of `metric` and `ratio`"),
        ({"set": {"outcomes.a": {"metric": "savings", "from": 3, "until": 3}}}, "must come after"),
        ({"set": {"outcomes.a": {"metric": "savings", "from": "2026-01-01"}}}, "needs a calendar"),
        ({"set": {"outcomes.a": {"ratio": ["a", "b"]}}}, "itself a ratio"),
    ],
)
def test_check_and_compare_refuse_a_mistake_before_any_run(options, said):
    for verb in (socsim.check, compare):
        with pytest.raises(socsim.InputError, match=said):
            verb(savers(), **options)
    assert not list(Path().rglob("*.duckdb*"))


def test_a_scenario_with_nothing_to_compare_says_what_to_do():
    with pytest.raises(socsim.InputError, match=r"--vary.*--policies baseline"):
        compare(survey())


class Late(socsim.World):
    class Params(socsim.Params):
        begins: int = 7

    def step(self):
        if self.now >= self.params.begins:
            self.measure(harvest=1)


def test_a_metric_that_comes_late_or_in_one_arm_only_is_accepted():
    scenario = {"world": Late, "population": {"size": 1}, "outcomes": {"crop": {"metric": "harvest"}}}
    assert socsim.check(scenario)["warnings"] == []
    assert socsim.check(scenario, steps=5, vary={"params.begins": [9, 3]})["warnings"] == []
    assert socsim.check(scenario, steps=5, set={"policies.early": {"set": {"begins": 2}}})["warnings"] == []
    assert "first steps do not" in socsim.check(scenario, steps=2_000, set={"params.begins": 1_500})["warnings"][0]
    with pytest.raises(socsim.InputError, match="measured no 'harvest'"):
        socsim.check(scenario, steps=5)


@pytest.mark.parametrize("name", [name for name in socsim.catalogue()["scenarios"] if not name.startswith("nyc-")])
def test_bundled_scenarios_declare_outcomes_that_they_measure(name):
    plan = make_plan(name, {"mind": "rule"})
    assert plan.scenario.outcomes and require_outcomes(plan) == []


def test_a_key_that_is_set_or_varied_wins_over_the_fits_and_is_named():
    scenario = savers(ensemble=[{"params.wage": 3, "params.pause": pause} for pause in (0, 0.001)])
    for wanted, options, first in [
        ({"vary": WAGES}, {}, {"params.pause": 0, "params.wage": 1}),
        ({}, {"set": {"params.wage": 9}}, {"params.pause": 0}),
        ({}, {"set": {"params": {}}}, {}),
    ]:
        design = design_of(plan := make_plan(scenario, options), wanted, options)
        assert (trials_of(plan, design)[0].varied, design["ensemble"]) == (first, 2 if first else 0)
        assert "values of params.wage" in design_warnings(plan, design)[0]
    off = {"set": {"ensemble": []}}
    assert design_of(make_plan(scenario, off), {}, off)["ensemble"] == 0


def test_the_hash_follows_the_design_and_the_scenario():
    changes = [{}, {"seeds": 11}, {"against": "rise"}, {"vary": WAGES}, {"precision": "5%"}, {"seed": 2}, {"steps": 5}]
    hashes = [socsim.check(savers(), **change)["hash"] for change in changes]
    assert len(set(hashes)) == len(changes)
    assert socsim.check(savers(), policies=["rise"], against="baseline", seeds=10)["hash"] == hashes[0]


def test_the_hash_covers_files_that_only_a_varied_key_names():
    def write(**ages):
        for name, age in ages.items():
            Path(f"{name}.csv").write_text(f"age\n{age}\n{age}\n")
        return socsim.check(scenario, **design)["hash"]

    scenario = savers(population={"from": "own.csv"}, steps=1)
    design = {"vary": {"population.from": ["a.csv", "b.csv"]}, "seeds": 1, "policies": "baseline"}
    hashes = [write(own="old", a="young", b="mid"), write(a="mid", b="young"), write(b="teen")]
    study = compare(scenario, **design)
    assert len(set(hashes)) == 3 and study.summary()["hash"] == hashes[-1]
    assert socsim.replay(study.path, world=STUDY_WORLDS, progress=False)["matches"]


def test_a_table_is_not_read_again_for_another_number_of_people():
    Path("people.csv").write_text("age\nyoung\nold\n")
    plan = make_plan(savers(population={"from": "people.csv"}), {})
    Path("people.csv").unlink()
    assert [varied_plan(plan, {key: 7}).scenario.population.size for key in ("agents", "population.size")] == [7, 7]


def test_a_fitted_value_that_is_edited_is_run_and_not_replaced_by_the_ensembles():
    plan = make_plan({"extends": "nyc-covid", "params": {"beta": 0.05}}, {})
    design = design_of(plan, {}, {})
    assert (design["held"], design["ensemble"]) == (["params.beta"], 10)
    assert not any("params.beta" in trial.varied for trial in trials_of(plan, design))
    assert design_of(make_plan("nyc-covid", {}), {}, {})["held"] == []


def test_a_best_fit_that_is_set_with_its_ensemble_keeps_the_ensemble():
    options = {"set": {"params.wage": 3, "ensemble": [{"params.wage": 3}, {"params.wage": 4}]}}
    plan = make_plan(savers(), options)
    trials = trials_of(plan, design_of(plan, {"seeds": 2, "policies": "baseline"}, options))
    assert [trial.varied for trial in trials] == [{"params.wage": 3}, {"params.wage": 4}]


@pytest.mark.parametrize(("options", "is_warned"), [({}, False), ({"mind": "rule"}, True)])
def test_a_fit_holds_only_for_those_who_decided_in_it(options, is_warned):
    plan = make_plan("nyc-covid", {"model": DEFAULT_MODEL} | options)
    assert ("Calibrate again" in " ".join(design_warnings(plan, design_of(plan, {}, options)))) == is_warned
