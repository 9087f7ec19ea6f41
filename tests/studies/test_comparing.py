"""Outcomes, effects and ensembles, from a comparison's file."""

import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support.helpers import finished, series
from support.studies import compare, savers
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app
from socsim.store.reader import kept_open

OUTCOMES = {
    "saved": {"metric": "savings"},
    "early": {"metric": "savings", "until": "2026-02-09"},
    "total": {"metric": "savings", "take": "sum", "from": 2, "until": 6},
    "usual": {"metric": "savings", "take": "mean"},
    "most-badges": {"metric": "badges", "take": "peak"},
    "badges-per-saving": {"ratio": ["most-badges", "saved"]},
    "never": {"metric": "savings", "from": 99},
}
POLICIES = {
    "rise": [{"at": 4, "set": {"wage": 2, "badge": 3}}, {"at": 6, "set": {"badge": 0}}],
    "badges": [{"at": 2, "set": {"badge": 1}}],
}
KEYS = {
    "calendar": {"start": "2026-01-05", "step": "week"},
    "record": {"by": ["age"], "metrics": {"badges": "sum(badge)"}},
    "policies": POLICIES,
    "outcomes": OUTCOMES,
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(folder))
        return compare(savers(**KEYS), seeds=4, out=folder / "study.duckdb")


@pytest.fixture(autouse=True)
def _opened_once(study):
    with kept_open(study.path):
        yield


def courses(study, arm, metric="savings", stratum="all"):
    """By seed and step."""
    rows = study.metrics.join(study.runs.filter(arm=arm), "run_id", how="semi", maintain_order="left")
    return rows.filter(metric=metric, stratum=stratum)["value"].to_numpy().reshape(-1, 7)


def effect(study, policy, metric, stratum="all"):
    return study.effects.filter(policy=policy, metric=metric, stratum=stratum).row(0, named=True)


def test_outcomes_summarise_their_steps(study):
    savings, badges = (series(study.run(5), name, "age=old") for name in ("savings", "badges"))
    found = dict(study.outcomes.filter(run_id=5, stratum="age=old").select("outcome", "value").iter_rows())
    expected = [savings[6], savings[4], sum(savings[2:6]), np.mean(savings), badges[5], badges[5] / savings[6]]
    assert badges[6] == 0 < badges[5]
    assert found == pytest.approx(dict(zip(OUTCOMES, expected, strict=False)))


def test_effects_are_paired_by_seed_for_outcomes_and_for_steps(study):
    rise, usual = (courses(study, arm, stratum="age=young") for arm in ("rise", "baseline"))
    row = effect(study, "rise", "saved", "age=young")
    assert (row["against"], row["seeds"], row["unbounded"]) == ("baseline", 4, False)
    assert (row["level"], row["level_against"]) == pytest.approx((rise[:, 6].mean(), usual[:, 6].mean()))
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_rel(rise[:, 6], usual[:, 6]).confidence_interval())
    steps = study.step_effects.filter(policy="rise", metric="savings", stratum="age=young")
    assert steps["low"][4:].to_list() == pytest.approx(
        stats.ttest_rel(rise[:, 4:], usual[:, 4:]).confidence_interval().low
    )
    assert steps.select("effect", "low", "high")[:4].rows() == [(0, 0, 0)] * 4
    assert str(steps["date"][4]) == "2026-02-02"
    levels = study.levels.filter(arm="rise", metric="savings", stratum="age=young")
    assert levels["mean"].to_list() == pytest.approx(rise.mean(axis=0))


def test_a_ratio_is_of_two_effects_and_unbounded_if_it_may_divide_by_zero(study):
    ratio, above, below = (effect(study, "rise", name) for name in ("badges-per-saving", "most-badges", "saved"))
    assert ratio["effect"] == pytest.approx(above["effect"] / below["effect"])
    assert (ratio["low"], ratio["high"]) == pytest.approx((150 / below["high"], 150 / below["low"]))
    idle = effect(study, "badges", "badges-per-saving")
    assert (idle["unbounded"], idle["effect"], idle["low"], idle["high"]) == (True, None, None, None)
    assert "unbounded" in study._page().text()


def test_an_outcome_with_no_value_is_never_silent(study):
    assert (effect(study, "rise", "never")["effect"], effect(study, "rise", "never")["seeds"]) == (None, 0)
    assert any("'never' has no value in 12 of 12 runs" in each for each in study.summary()["warnings"])
    assert any("'never' will have no value" in each for each in socsim.check(savers(**KEYS))["warnings"])
    assert json.loads(json.dumps(study.summary(), allow_nan=False))["effects"] == study.effects.to_dicts()


def test_plots_draw_the_tables(study):
    axes = study.plot("saved", stratum="age=old")
    rows = study.step_effects.filter(policy="rise", metric="savings", stratum="age=old")
    assert axes.lines[1].get_ydata().tolist() == rows["effect"].to_list()
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == rows["high"].max()
    assert [text.get_text() for text in study.plot("badges", kind="levels").get_legend().texts] == [
        "baseline",
        *POLICIES,
    ]
    points = study.plot("saved", kind="subgroups").lines[1].get_xdata()
    assert points.tolist() == study.effects.filter(policy="rise", metric="saved")["effect"].to_list()
    with pytest.raises(socsim.InputError, match="Did you mean 'age=old'"):
        study.plot(stratum="age=odl")


def test_one_seed_gives_effects_and_no_interval_and_says_so():
    study = compare(savers(), seeds=1)
    row, alone = effect(study, "rise", "savings"), [finished(savers(), policy=each) for each in ("rise", "baseline")]
    assert row["effect"] == series(alone[0], "savings")[-1] - series(alone[1], "savings")[-1]
    assert (row["low"], row["high"], row["seeds_needed"]) == (None, None, None)
    assert "one seed" in study.summary()["warnings"][0]


def test_a_failed_run_takes_only_its_own_pair_out_and_a_rare_effect_is_doubted():
    fits = [{"policies.rise.0.set.wage": 1} for _ in range(6)]
    fits[1], fits[4] = {"policies.rise.0.set.fails": True}, {"policies.rise.0.set.wage": 5}
    study = compare(savers(ensemble=fits, outcomes={"saved": {"metric": "savings"}}), seeds=6)
    row, kept = effect(study, "rise", "saved"), np.delete(courses(study, "baseline")[:, 6], 1)
    assert (row["seeds"], row["level_against"]) == (5, pytest.approx(kept.mean()))
    assert row["effect"] == pytest.approx((courses(study, "rise")[:, 6] - kept).mean())
    assert any("fewer than 5 seeds" in each for each in study.summary()["warnings"])


def test_a_subgroup_counts_the_seeds_that_have_it_and_a_warning_those_that_gave_it():
    keys = {"record": {"by": ["badge"]}, "outcomes": {"saved": {"metric": "savings"}}}
    scenario = savers(policies={"few": [{"at": 1, "share": 0.5, "set": {"badge": 1}}]}, steps=1, **keys)
    study = compare(scenario, agents=1, seeds=8)
    missed = study.metrics.filter(pl.col("run_id") > 8, step=1, stratum="badge=0").drop_nulls("value").height
    assert 1 < missed == effect(study, "few", "saved", "badge=0")["seeds"] < 8
    text = study._page().text()
    assert f"({missed} of the seeds)" in text and f"can change nothing. (In {missed} of 8 seeds.)" in text


def test_seeds_take_the_fits_in_turn_and_a_forecast_carries_their_spread():
    scenario = savers(ensemble=[{"params.wage": wage} for wage in (1, 2, 4)])
    study = compare(scenario, seeds=6)
    assert study.runs["params.wage"].to_list() == [1, 2, 4] * 4
    by_fit = (courses(study, "rise") - courses(study, "baseline"))[:, 6].reshape(2, 3).mean(axis=0)
    margin = stats.t.ppf(0.975, 2) * by_fit.std(ddof=1) * np.sqrt(1 + 1 / 3)
    assert effect(study, "rise", "savings")["high"] == pytest.approx(by_fit.mean() + margin)
    forecast = compare(scenario, policies="baseline", seeds=3)
    (row,), last = forecast.summary()["forecast"], forecast.levels.row(-1, named=True)
    assert forecast.effects.is_empty() and row["high"] == last["high"] > courses(forecast, "baseline").max()
    assert "95% of runs" in forecast._page().text()


def test_the_command_line_stores_the_hash_that_check_gave_and_a_command_that_repeats_it():
    Path("savers.yaml").write_text(json.dumps(savers(**KEYS)))
    design = {"policies": "rise", "vary": {"record.by": [["age"], []]}, "against": "rise", "seeds": 2, "precision": 0.5}
    words = shlex.split("--policies rise --vary record.by=[age],[] --against rise --seeds 2 --precision 0.5 --steps 5")
    checked = CliRunner().invoke(app, ["check", "savers.yaml", *words])
    study = compare("savers.yaml", steps=5, **design)
    assert f"pre-registration: {study.summary()['hash']}" in checked.stdout and "Runs: 8 " in checked.stdout
    _, *stored = shlex.split(study.sql("SELECT command FROM study").item())
    unwritable = ["--report", "savers.yaml/report.html"]  # The findings are printed all the same.
    again = json.loads(CliRunner().invoke(app, [*stored, "--workers=1", "--json", *unwritable]).stdout)
    assert (again["hash"], again["effects"]) == (study.summary()["hash"], study.effects.to_dicts())
    assert study.effects.filter(pl.col("stratum") == "age=old", policy="rise, record.by=[]")["seeds"].sum() == 0
