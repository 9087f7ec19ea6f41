"""Cases in which a sentence that suits most studies would mislead."""

import polars as pl
from support.reports import Page, grants
from support.studies import compare


def test_a_ratio_says_that_its_divisor_fell_and_an_ended_policy_that_its_column_stays():
    outcomes = {"cost": {"metric": "paid"}, "spenders": {"metric": "spending"}}
    outcomes["price"] = {"ratio": ["cost", "spenders"]}
    policies = {
        "less": [{"until": 3, "set": {"keenness": 0, "mood": "cross", "message": "Save."}}],
        "more": [{"set": {"keenness": 1}}],
    }
    policies["less"].append({"at": 3, "set": {"keenness": 0}})
    main = Page(compare(grants(outcomes=outcomes, policies=policies), seeds=1)).sections["Main points"]
    assert main.count("It is divided by a fall in spenders") == main.count("Its end does not undo") == 1
    assert main.index("undo the change to mood.") < main.index("a fall in") < main.index("more From")
    assert "with shares as fractions of 1" in main


def test_no_effect_is_claimed_for_a_small_group_that_was_passed_over():
    people = pl.DataFrame({"age": ["young"] * 100 + ["adult"] * 100 + ["old"] * 5})
    section = Page(compare(grants(population={"from": people}, steps=1), seeds=1)).sections["Who gains and who loses"]
    assert "exactly zero in each of 2 groups. This leaves out 1 group" in section


def test_arms_with_other_people_get_no_rate_per_head_and_the_period_is_that_of_the_runs():
    ages = [{"young": 0.8, "old": 0.2}, {"young": 0.2, "old": 0.8}]
    vary = {"population.attributes.age": ages, "steps": [1, 2]}
    page = Page(compare(grants(params={"grant": 1}), policies="baseline", vary=vary, seeds=1))
    assert "dollars per" not in page.text
    assert "Step 0 to step 2" in page.text
    assert "over up to 2 steps" in page.text


def test_an_ensembles_intervals_are_called_what_they_are():
    scenario = grants(ensemble=[{"params.keenness": chance} for chance in (0.3, 0.4)], steps=1)
    page = Page(compare(scenario, seeds=2))
    assert "it is a prediction interval" in page.sections["Methods"]
    assert "pin down" not in page.text


def test_an_arm_that_always_fails_has_no_figure():
    page = Page(compare(grants(steps=1), policies="baseline", vary={"params.unlucky_below": [0, 1]}, seeds=2))
    assert "2 of 4 runs failed" in page.sections["Main points"]
    assert "Cost could not be worked out" in page.sections["Main points"]


def test_a_forecast_says_at_once_that_runs_failed():
    study = compare(grants(steps=1, params={"unlucky_below": 0.5}, outcomes={}), policies="baseline", seeds=6)
    assert f"{study.summary()['runs']['failed']} of 6 runs failed. Only" in Page(study).sections["Main points"]
