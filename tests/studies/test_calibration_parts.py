import datetime as dt
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.calibrating import calibrate, clinic, expected_course, observed
from support.helpers import SHARED_DATA, needs_shared_data, run, survey

import socsim
from socsim.api.rehearsing import StandIns
from socsim.inputs.yaml_text import read_yaml
from socsim.scenario.plan import make_plan
from socsim.scenario.source import Source
from socsim.studies.calibrating.absorbing import absorption_warnings, absorptions
from socsim.studies.calibrating.designing import calibration_warnings, design_of, read_observed
from socsim.studies.calibrating.doubts import about_ensemble, about_fit
from socsim.studies.calibrating.rewriting import rewritten
from socsim.studies.calibrating.targets import targets_of
from socsim.studies.calibrating.trying import Candidate

COURSE = expected_course().with_columns(bare=1.0, sick=1.0)


def designed(scenario, folder=Path(), **options):
    plan = make_plan(scenario, options)
    read_observed(plan, folder)
    design = design_of(plan, None, StandIns(plan))
    return design, targets_of(plan, plan.scenario.calibration, design["hold_out"], design["series"])


def series_of(metric, **keys):
    return {"observed": {"x": observed(metric, COURSE, **keys)}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fit": {"params.rat": [0, 1]}}, "Did you mean 'rate'"),
        ({"fit": {"params.rate": [0, 2]}}, "does not allow the bound 2. params.rate: expected at most 1"),
        ({"fit": {"params.rate": [1, 0]}}, "must be below"),
        ({"fit": {"params.rate": 0.3}}, "give the lowest and the highest"),
        ({"fit": {"params.rate": {"low": 0, "high": 1, "log": True}}}, "must be above 0"),
        ({"fit": {"steps": [1, 9]}}, "steps cannot be fitted"),
        ({"fit": {"timeline.late.set": [0, 1]}}, "under timeline.late.set.reporting"),
        ({"fit": {"timeline.late.set.reporting": [0, 1]}}, "first acts in step 16"),
        ({"fit": {"params.rate": {"low": 0, "high": 1, "at": [1, 15]}}}, "first acts in step 15"),
        ({"fit": {"params.rate": {"low": 0, "high": 2, "at": [3]}}}, "does not allow the bound 2"),
        ({"fit": {"params.rate": {"low": 0, "high": 1, "at": [5, 3]}}}, "in order"),
        ({"fit": {"params.reporting": {"low": 0, "high": 1, "at": [3]}}}, "the event 'late' sets reporting too"),
        ({"hold_out": 21}, "no whole period is observed from step 21"),
        ({"hold_out": 2}, "has 1 whole periods before"),
        ({"seeds": 2}, "at least 80 runs"),
        (series_of("sick"), "there is no metric 'sick'"),
        (series_of("ill", stratum="age=old"), "has no subgroup 'age=old'"),
        (series_of("bare"), "cannot tell whether 'bare' grows"),
        (series_of("reports", every="week"), "Add `take: sum`"),
        (series_of("ill", every="fortnight"), "or a number of steps"),
        (series_of("ill", weight=0), "a weight above 0"),
        ({"observed": {"x": observed("ill", "absent.csv")}}, "no file absent.csv.*--data"),
    ],
)
def test_a_mistake_is_refused_with_its_place_before_any_run(keys, message):
    scenario = clinic(**keys) | {"timeline": {"late": {"at": 16, "set": {"reporting": 0.9}}}}
    with pytest.raises(socsim.InputError, match=f"scenario, calibration.*{message}"):
        calibrate(scenario)
    assert not Path("runs").exists()


def test_only_calibrate_needs_the_observed_files_and_check_reads_those_that_are_there():
    scenario = clinic("course.csv", fit={"params.rat": [0, 1]})
    assert run(scenario, agents=10).status == "complete"
    plan = make_plan(scenario, {})
    assert calibration_warnings(plan, StandIns(plan)) == []
    COURSE.write_csv("course.csv")
    assert "Did you mean 'rate'" in calibration_warnings(plan, StandIns(plan))[0]


def test_counts_are_told_from_shares():
    metrics = {"n": "count(*) filter (where age = 'old')", "mean": "avg(agent_id)"}
    counts = {"count.yes": True, "share.yes": False, "n": True, "mean": False}
    data = pl.DataFrame({"step": [1, 2, 3, 4], "value": [1.0, 2.0, 3.0, 4.0]})
    series = {name: {"metric": name, "from": data, "date": "step", "value": "value"} for name in counts}
    block = {"fit": {"params.reconsider": [0, 1]}, "observed": series, "agents": 100}
    design, _ = designed(survey(record={"metrics": metrics}, calibration=block))
    assert {name: kind["count"] for name, kind in design["series"].items()} == counts
    with pytest.raises(socsim.InputError, match="cannot tell whether 'n' grows"):
        designed(survey(record={"metrics": metrics | {"n": "sum(agent_id) / count(*)"}}, calibration=block))


def test_weeks_count_from_the_hold_out_skip_gaps_and_leave_out_cut_ends():
    data = expected_course(steps=33).with_columns(reports=pl.int_range(1, 34)).filter(pl.col("reports") != 14)
    series = {"x": observed("reports", data, every="week", take="sum")}
    _, (target,) = designed(clinic(observed=series, hold_out=18), steps=30)
    weeks = [sum(range(4, 11)), sum(range(11, 18)) - 14, sum(range(18, 25))]
    assert (target.steps.tolist(), target.observed.tolist()) == ([4, 11, 18], weeks)
    assert target.simulated(np.arange(31.0)).tolist() == weeks
    assert target.persistence()[-1] == pytest.approx(weeks[1] * 7 / 6)
    assert np.sum(target.misses(np.full(2, np.mean(weeks[:2]))) ** 2) == pytest.approx(1)


def test_days_are_added_up_to_weekly_steps_unless_some_are_missing():
    data = expected_course(steps=40).with_columns(reports=pl.int_range(1, 41)).filter(pl.col("reports") != 15)
    scenario = clinic(observed={"x": observed("reports", data, take="sum")}, hold_out=4)
    _, (target,) = designed(scenario, set={"calendar.step": "week"})
    assert target.observed.tolist() == [sum(range(7 * week, 7 * week + 7)) for week in (1, 3, 4)]


@pytest.mark.parametrize(
    ("positions", "doubt"),
    [
        ([0.5], "no ensemble"),
        ([0.1, 0.5, 0.9], "only 3 members"),
        (np.linspace(0.5, 0.505, 10), "less than 1%"),
        (np.linspace(0.5, 0.55, 10), None),
    ],
)
def test_an_ensemble_of_few_or_nearly_equal_members_is_doubted(positions, doubt):
    members = [Candidate({}, np.array([0.3, each]), np.zeros(1), 0.0) for each in positions]
    assert [doubt in warning for warning in about_ensemble(members)] == [True] * bool(doubt)


def test_data_in_percent_beside_a_share_are_doubted():
    _, targets = designed(clinic(COURSE.with_columns(pl.col("ill") * 100)))
    (warning,) = about_fit(targets, [COURSE["ill"].to_numpy()])
    assert "The data average 13.75 and the model 0.1375" in warning
    assert not list(about_fit(targets, [COURSE["ill"].to_numpy() * 101]))


@needs_shared_data
def test_new_yorks_own_files_are_read():
    deaths = {"metric": "new_deaths", "from": "covid_data_by_day.csv", "date": "date_of_interest"}
    deaths |= {"value": "DEATH_COUNT", "take": "sum", "every": "week"}
    jobless = {"metric": "unemployment_rate", "stratum": "borough=Bronx", "from": "unemployment_by_borough_monthly.csv"}
    jobless |= {"date": "month", "value": "unemployment_rate_pct", "where": "borough = 'Bronx'", "scale": 0.01}
    block = {"fit": {"params.beta": [0.02, 0.2]}, "observed": {"deaths": deaths, "jobless": jobless}}
    block |= {"hold_out": "2020-11-15", "agents": 2_000}
    design, targets = designed("nyc-covid", SHARED_DATA / "nyc", mind="rule", set={"calibration": block})
    assert design["series"] == {"deaths": {"count": True, "take": "sum"}, "jobless": {"count": False, "take": "mean"}}
    daily = pl.read_csv(SHARED_DATA / "nyc" / deaths["from"], columns=["date_of_interest", "DEATH_COUNT"])
    week = daily.filter(pl.col("date_of_interest").is_in([f"04/{day:02}/2020" for day in range(5, 12)]))
    assert targets[0].observed[5] == week["DEATH_COUNT"].sum()
    months = [(dt.date(2020, 3, 1) + dt.timedelta(step)).month for step in targets[1].steps.tolist()]
    assert months == [3, 4, 5, 6, 7, 8, 9, 10, 12, 1, 2]  # November lies across the hold-out.


@pytest.mark.parametrize(
    ("fit", "policy", "named"),
    [
        ("timeline.rumour.set.reporting", [{"move": "scare", "at": 3}], "reporting on 2021-01-12"),
        ("timeline.rumour.set.reporting", [{"drop": "scare"}], "reporting on 2021-01-12"),
        ("timeline.rumour.set.reporting", [{"move": "scare", "at": 3}, {"move": "rumour", "at": 6}], None),
        ("timeline.rumour.set.reporting", [{"drop": "opening"}], None),
        ("timeline.scare.set.rate", [{"move": "scare", "at": 3}], None),
        ("params.rate", [{"drop": "scare"}], None),
    ],
)
def test_a_fitted_change_during_an_event_is_named_if_a_policy_leaves_it_behind(fit, policy, named):
    timeline = {
        "opening": {"at": 2, "set": {"rate": 0.1}},
        "scare": {"at": 5, "until": 12, "set": {"rate": 0.2}},
        "rumour": {"at": 8, "set": {"reporting": 0.9}},
        "closing": {"at": 4, "set": {"rate": 0.0}},
    }
    plan = make_plan(clinic(fit={fit: [0, 1]}) | {"timeline": timeline, "policies": {"other": policy}}, {})
    assert absorption_warnings(plan, ["other"]) == []  # Nothing has been fitted yet.
    warnings = absorptions(plan, ["baseline", "other"])
    assert [named in warning for warning in warnings] == [True] * bool(named)


def test_a_value_that_shares_an_anchor_changes_alone():
    text = "world: epidemic\ntimeline:\n  a: &both {at: 2, set: {beta: 0.1}}\n  b: *both\n"
    keys = read_yaml(text, "").value
    keys["timeline"]["a"]["set"]["beta"] = 0.2
    assert read_yaml(rewritten(text, keys), "").value == keys


def test_a_bundled_scenario_is_extended_by_just_what_differs():
    source = Source.read("nyc-covid")
    source.override("timeline.stay-home-order.set.precautions", 0.4321)
    source.override("params.beta", 1e-05)
    del source.keys["timeline"]["vaccination"]
    Path("own.yaml").write_text(text := rewritten("extends: nyc-covid\n", source.keys))
    assert Source.read("own.yaml").keys == source.keys
    assert list(read_yaml(text, "").value["timeline"]) == ["stay-home-order", "vaccination"]
    assert "population" not in text
