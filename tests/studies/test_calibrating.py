import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.calibrating import CLINIC, calibrate, clinic, expected_course, observed
from support.helpers import run
from support.studies import compare, everything_in
from typer.testing import CliRunner

import socsim
from socsim.api.rehearsing import StandIns
from socsim.cli.commands import app
from socsim.scenario.plan import make_plan
from socsim.scenario.source import Source
from socsim.studies.calibrating.designing import design_of
from socsim.studies.calibrating.factors import ready_to_fit
from socsim.studies.laboratory import RealLaboratory

SCENARIO = """\
# A clinic's first weeks.
world: code/clinic.py:Clinic
steps: 20
calendar: {start: 2021-01-04}
population: {size: 200_000}
params:
  rate: 0.3 # A guess.
timeline:
  scare: {at: 5, until: 12, set: {fails_above: 0.9}}
policies:
  calm: [{drop: scare}]
calibration:
  fit:
    params.rate: [0.01, 0.4]
    params.reporting: {low: 0.05, high: 1, log: true, at: [1, 2021-01-12]}
  observed:
    ill: {metric: ill, from: course.csv, date: day, value: ill}
    reports: {metric: reports, from: course.csv, date: day, value: reports, every: 2, take: sum, transform: sqrt}
  hold_out: 15
  agents: 20_000
  runs: 70
"""
EARLY, LATE = "timeline.fitted-reporting-1.set.reporting", "timeline.fitted-reporting-2021-01-12.set.reporting"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """Its data are gone by the time that anything is asked of it."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("code", "data"):
        (folder / name).mkdir()
    shutil.copy(CLINIC, folder / "code")
    (folder / "clinic.yaml").write_text(SCENARIO)
    course = expected_course(reporting=lambda day: 0.2 if day < 8 else 0.6, people=200_000)
    course.write_csv(folder / "data" / "course.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(folder / "cache"))
        options = {"data": folder / "data", "out": folder / "runs" / "fit.duckdb", "set": {"params.growth": 0.005}}
        study = calibrate(folder / "clinic.yaml", **options)
    (folder / "data" / "course.csv").rename(folder / "data" / "moved.csv")
    return study


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (data := folder / "downloads").mkdir()
    expected_course().write_csv(data / "course.csv")
    (folder / "small.yaml").write_text(f"# A private note.\n{json.dumps(clinic('course.csv'))}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(folder / "cache"))
        return calibrate(folder / "small.yaml", data=data, agents=5_000, out=folder / "small.duckdb")


def test_constant_and_time_varying_values_are_recovered_on_a_tenth_of_the_people(fitted):
    assert fitted.summary()["best"] == pytest.approx({"params.rate": 0.1, EARLY: 0.2, LATE: 0.6}, rel=0.08)
    assert dict(fitted.sql("SELECT arm = 'confirm', max(agents) FROM runs GROUP BY 1").rows()) == {
        False: 20_000,
        True: 200_000,
    }


def test_an_epidemic_made_with_another_seed_and_more_people_gives_back_its_r0():
    keys = {"extends": "sir", "steps": 40, "policies": None, "params": {"initially_infectious": 0.02}}
    truth = run(keys, seed=99, agents=40_000, set={"params.r0": 1.9, "record.trajectories": False})
    series = {"metric": "infectious", "from": truth.metrics.filter(metric="infectious").select("step", "value")}
    block = {"fit": {"params.r0": [1.1, 5]}, "observed": {"ill": series | {"date": "step", "value": "value"}}}
    block |= {"agents": 10_000, "runs": 40}
    study = calibrate(keys | {"population": {"size": 40_000}, "calibration": block})
    assert study.summary()["best"]["params.r0"] == pytest.approx(1.9, rel=0.06)
    assert study.summary()["hold_out"] == 31


def test_the_ensemble_has_distinct_members_round_the_truth_and_the_first_is_best(small):
    rates = small.fits["value"]
    assert rates.n_unique() == len(rates) > 2
    assert rates.min() < 0.1 < rates.max() < 0.11
    assert small.fits["loss"].is_sorted()


def test_errors_and_persistence_follow_from_the_series(fitted):
    reports = fitted.series.filter(series="reports")
    assert reports["step"].to_list() == list(range(1, 20, 2))
    before, after = reports.filter(held_out=False), reports.filter(held_out=True)
    assert after["persistence"].to_list() == [before["observed"][-1]] * 3
    assert before["persistence"].null_count() == 7
    errors = fitted.errors.filter(series="reports", period="held out")
    for column, row in [
        ("simulated", errors.filter(agents=200_000)),
        ("persistence", errors.filter(forecast="persistence")),
    ]:
        misses = (after[column] - after["observed"]).to_numpy()
        assert row.select("rmse", "mae").row(0) == pytest.approx((np.sqrt(np.mean(misses**2)), np.abs(misses).mean()))
    sql = "SELECT sum(value) / 3 FROM metrics JOIN runs USING (run_id) WHERE arm = 'confirm' AND metric = 'reports'"
    assert after["simulated"][0] == pytest.approx(fitted.sql(f"{sql} AND step IN (15, 16)").item())
    assert [axes.get_title("left") for axes in fitted.plot()] == ["ill", "reports"]


def test_the_written_scenario_keeps_its_comments_runs_from_elsewhere_and_compares(fitted):
    path = fitted.write("deep/down/fitted.yaml")
    assert "# A clinic's first weeks." in path.read_text()
    assert "# A guess." in path.read_text()
    run_id, seed = fitted.sql("SELECT run_id, seed FROM runs WHERE arm = 'confirm' ORDER BY 1").row(0)
    assert run(path, seed=seed, set={"record.trajectories": False}).digest == fitted.run(run_id).digest
    keys = Source.read(path).keys
    assert keys["ensemble"] == fitted.summary()["ensemble"]
    assert keys["calibration"]["result"]["study"] == fitted.summary()["hash"]
    for study in (fitted, compare(path, seeds=1, agents=50)):
        assert any(
            "drops 'scare'" in each and "reporting on 2021-01-12" in each for each in study.summary()["warnings"]
        )
    with pytest.raises(socsim.InputError, match="already exists"):
        fitted.write(path)
    assert fitted.write() != fitted.write()


def test_the_written_scenario_is_a_start_for_another_fit_with_other_moments(fitted):
    path, data = fitted.write("once.yaml"), fitted.path.parents[1] / "data"
    shutil.copy(data / "moved.csv", data / "course.csv")
    fit = {"params.reporting": {"low": 0.05, "high": 1, "at": [1, 8]}}
    plan = make_plan(path, {"set": {"calibration.fit": fit}})
    plan = ready_to_fit(plan, plan.scenario.calibration)
    assert list(plan.scenario.timeline) == ["scare", "fitted-reporting-1", "fitted-reporting-8"]
    best = fitted.summary()["best"]
    assert [each["start"] for each in design_of(plan, 100, StandIns(plan))["factors"]] == [best[EARLY], best[LATE]]
    assert (plan.params.rate, plan.scenario.ensemble) == (best["params.rate"], ())


def test_neither_held_out_data_nor_an_interruption_nor_a_second_worker_bears_on_the_fit(small, monkeypatch):
    changed = expected_course().with_columns(ill=pl.when(pl.int_range(20) < 14).then("ill").otherwise(0.17))
    rounds, work = iter(range(2)), RealLaboratory._work

    def interrupted(laboratory, jobs):
        if next(rounds, None) is None:
            raise KeyboardInterrupt
        work(laboratory, jobs)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RealLaboratory, "_work", interrupted)
        calibrate(clinic(changed), agents=5_000, out="other.duckdb")
    with pytest.raises(socsim.InputError, match="socsim resume"):
        socsim.open("other.duckdb").write()
    other = socsim.resume("other.duckdb", workers=2, progress=False)
    ours, theirs = everything_in(small), everything_in(other)
    assert {table for table in ours if ours[table] != theirs[table]} == {"_inputs", "fit_series", "fit_errors"}
    assert other.series.drop("observed").equals(small.series.drop("observed"))
    assert set(other.runs.filter(pl.col("arm").str.contains("search|luck"))["steps"]) == {14}
    loses = [any("worse than carrying" in each for each in own.summary()["warnings"]) for own in (small, other)]
    assert loses == [False, True]


def test_a_package_checks_every_round_repeats_the_study_and_writes_its_scenario(small, monkeypatch):
    data = small.path.with_name("downloads")
    small.export(package="package", world=CLINIC, without_data=True)
    found = socsim.replay("package", world=CLINIC, data=data, progress=False)
    assert (found["differences"], found["runs"]["replayed"]) == ([], small.runs.height)
    assert "fit_errors" in found["tables"]
    assert "    socsim calibrate scenario.yaml --agents 5000\n" in Path("package/README.md").read_text()

    monkeypatch.setattr("socsim.api.packaging.writing.write_report", lambda *_: None)
    small.export(package="whole", world=CLINIC, data=data)
    done = CliRunner().invoke(app, ["calibrate", "whole/results.duckdb", "--write", "fitted.yaml", "--json"])
    assert json.loads(done.stdout)["scenario"] == str(Path("fitted.yaml").absolute())
    assert make_plan("fitted.yaml", {}).params.rate == small.summary()["best"]["params.rate"]
    text = Path("fitted.yaml").read_text()
    assert "whole/course.csv" in text and "private" not in text and str(CLINIC.parent) not in text


def test_a_scenario_that_cannot_be_written_does_not_hide_the_fit(small, monkeypatch):
    monkeypatch.setattr(socsim, "calibrate", lambda *_, **__: small)
    Path("taken").touch()
    done = CliRunner().invoke(app, ["calibrate", "clinic.yaml", "--write", "taken/fitted.yaml"])
    assert f"calibrate {small.path} --write" in str(done.exception)


def test_doubts_about_bounds_idle_keys_size_and_candidates_that_fail():
    fit = {"params.rate": [0.15, 0.4], "params.unused": [0, 1], "params.opens": [1, 9]}
    series = {"bare": observed("bare", expected_course().with_columns(bare=pl.col("ill") * 5_000), count=False)}
    study = calibrate(clinic(fit=fit, observed=series, runs=56), agents=10_000, set={"params.fails_above": 0.33})
    warnings = " ".join(study.summary()["warnings"])
    assert "params.rate was fitted at 0.15" in warnings
    assert "do not pin down params.opens" in warnings
    assert "pin down params.rate" not in warnings
    assert "unused may not be just under 1" in warnings
    assert "runs failed" in warnings
    assert "is not confirmed on 10,000" in warnings
    assert "scaled up from 10,000 people to the scenario's 20,000" in warnings
    assert {type(member["params.opens"]) for member in study.summary()["ensemble"]} == {int}
