"""Local workers, failures, and studies that are stopped and carried on."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support.helpers import scripted, survey, village, voiced
from support.studies import STUDY_WORLDS, compare, everything_in, savers
from support.village import Village
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app
from socsim.studies.execution import hiring, model_desk, processes

ADVERT = {"advert": [{"at": 2, "set": {"message": "Everyone is saying yes."}}]}


def voiced_survey(**keys):
    return survey(minds=[{"kind": "archetype"}], llm={"model": "scripted/test"}, policies=ADVERT, steps=2, **keys)


def test_any_number_of_workers_gives_the_same_file_and_asks_nothing_more(monkeypatch, tmp_path):
    class Noisy(Village):  # As in a notebook, it is in no file that a worker could import.
        def observe(self):
            print("A world that talks does not disturb its worker's results.")  # noqa: T201

    options, sent = voiced()
    minds = [{"kind": "generative", "count": 2}, {"kind": "archetype"}]
    scenario = village(size=3, steps=2) | {"world": Noisy, "minds": minds}
    scenario["policies"] = {"hush": [{"at": 2, "set": {"turns": 1}}]}
    alone = compare(scenario, seeds=2, **options)
    prompts, sent[:] = sorted(sent), []
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "empty"))
    together = compare(scenario, seeds=2, workers=2, **options)
    assert everything_in(together) == everything_in(alone)
    assert sorted(sent) == prompts != []
    assert together.summary()["llm"]["calls"] == alone.summary()["llm"]["calls"]


def test_a_killed_worker_costs_a_retry_and_one_that_always_dies_fails_only_its_own_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "MOST_TRIES", 2)
    # One worker at a time, since each takes seconds to start.
    monkeypatch.setattr(hiring, "ThisProcess", lambda desk: processes.LocalProcesses(1, desk, lambda note: None))
    settings = [{}, {"dies": True, "log": str(tmp_path / "died")}, {"dies": True}]
    runs = compare(savers(), seeds=1, vary={"params": settings}).runs
    assert (tmp_path / "died").exists()
    assert runs["status"].to_list() == ["complete"] * 4 + ["failed"] * 2
    assert runs["digest"][:2].equals(runs["digest"][2:4])
    assert "lack of memory" in runs["error"][-1]


def test_a_failed_run_is_reported_and_a_stranger_cannot_try_it_again_without_naming_its_code(monkeypatch, tmp_path):
    policies = {"crash": [{"at": 3, "set": {"fails": True}}], "rise": [{"at": 4, "set": {"wage": 2}}]}
    study = compare(savers(policies=policies), seeds=2)
    assert (summary := study.summary())["status"] == "incomplete"
    assert summary["runs"] == {"complete": 4, "failed": 2, "waiting": 0}
    assert "2 of 6 runs failed" in (warning := summary["warnings"][0])
    assert "study_worlds.py, line" in warning
    assert "the bank has failed" in warning
    assert study.metrics["run_id"].unique().sort().to_list() == [1, 2, 5, 6]
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "elsewhere"))
    with pytest.raises(socsim.InputError, match="--world"):
        socsim.resume(study.path, progress=False)
    assert socsim.resume(study.path, world=STUDY_WORLDS, progress=False).status == "incomplete"


def test_a_warning_that_holds_for_one_arm_names_it_once():
    scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
    (warning,) = compare(voiced_survey(), seeds=2).summary()["warnings"]
    assert "nearly the same answer" in warning
    assert warning.endswith("(In baseline.)")


def test_a_study_whose_runs_all_fail_says_why():
    with pytest.raises(socsim.SocsimError, match=r"(?s)All 4 runs failed.*the bank has failed"):
        compare(savers(params={"fails": True}), seeds=2)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"set": {"policies.rise.0.where": "aeg = 'old'"}}, "Did you mean 'age'"),
        ({"vary": {"params.wage": [1, "much"]}}, "expected a number"),
        ({"workers": 0}, "whole number from 1"),
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "either --workers or --scheduler"),
    ],
)
def test_a_mistake_leaves_no_file(options, said):
    with pytest.raises(socsim.InputError, match=said):
        compare(savers(), seeds=2, **options)
    assert not list(Path().rglob("*.duckdb*"))


def test_a_cap_is_for_the_whole_study_which_resumes_without_its_cache(monkeypatch, tmp_path):
    sent = scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
    vary = {"params.question": ["Do you agree?", "Do you accept?"]}
    whole = compare(voiced_survey(), seeds=2, vary=vary)
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "second"))
    calls, sent[:] = len(sent), []
    with pytest.raises(socsim.CapReachedError) as stop:
        compare(voiced_survey(), seeds=2, vary=vary, set={"llm.max_calls": calls // 2 + 1})
    stopped = socsim.open(stop.value.path)
    assert (stopped.status, stopped.summary()["runs"]["complete"], len(sent)) == ("stopped", 4, calls // 2 + 1)
    with pytest.raises(socsim.InputError, match="cannot change in a study"):
        socsim.resume(stopped.path, steps=9)
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "third"))
    resumed = socsim.resume(stopped.path, set={"llm.max_calls": calls // 2}, workers=1, progress=False)
    assert everything_in(resumed) == everything_in(whole)
    assert resumed.summary()["hash"] == whole.summary()["hash"]


def test_unusable_answers_fail_only_their_own_runs_which_are_tried_again_on_resuming(monkeypatch):
    monkeypatch.setattr(model_desk, "MOST_FAILURES_IN_A_ROW", 1)
    scripted(lambda told: float("nan") if "Everyone" in told else 0.2)
    study = compare(voiced_survey(), seeds=2)
    assert study.runs["status"].to_list() == ["complete"] * 2 + ["failed"] * 2
    assert "gave no usable answer" in study.runs["error"][-1]
    scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
    resumed = socsim.resume(study.path, workers=1, progress=False)
    assert resumed.status == "complete"
    assert everything_in(resumed) == everything_in(compare(voiced_survey(), seeds=2))


def test_a_model_that_cannot_be_reached_is_given_up():
    tries = []

    def unreachable(told):
        tries.append(told)
        raise socsim.ModelError("nobody answers")

    scripted(unreachable)
    with pytest.raises(socsim.SocsimError, match=r"All 10 runs failed. The first: nobody answers"):
        compare(voiced_survey(), seeds=5)
    assert len(tries) == model_desk.MOST_FAILURES_IN_A_ROW


def test_a_killed_study_leaves_no_worker_behind_and_resumes_to_the_same_file():
    Path("savers.yaml").write_text(json.dumps(savers()))
    (hold := Path("hold").absolute()).touch()
    words = ["compare", "savers.yaml", "--seeds=1", "--workers=2", "--out=killed.duckdb"]
    program = [sys.executable, "-m", "socsim", *words, f'--vary=params.waits_for="",{hold}']
    with subprocess.Popen(program, stderr=subprocess.DEVNULL) as study:
        try:
            while not _complete_runs("killed.duckdb"):
                assert study.poll() is None
                time.sleep(1)
            workers = psutil.Process(study.pid).children()
        finally:
            study.kill()
    _, alive = psutil.wait_procs(workers, timeout=2)
    assert len(workers) == 2
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert _complete_runs("killed.duckdb") == 2
    hold.unlink()
    done = CliRunner().invoke(app, ["resume", "killed.duckdb", "--workers=1", "--json"])
    assert json.loads(done.stdout)["runs"] == {"complete": 4, "failed": 0, "waiting": 0}
    whole = compare(savers(), seeds=1, vary={"params.waits_for": ["", str(hold)]})
    assert everything_in(socsim.open("killed.duckdb")) == everything_in(whole)


def _complete_runs(path):
    with suppress(socsim.SocsimError):
        return socsim.Study(path).sql("SELECT count(*) FROM runs WHERE status = 'complete'").item()
    return 0
