"""Local workers, failures, and studies that are stopped and carried on."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support.helpers import command, scripted, survey, village, voiced
from support.studies import STUDY_WORLDS, compare, everything_in, savers

import socsim

ADVERT = {"advert": [{"at": 2, "set": {"message": "Everyone is saying yes."}}]}


def voiced_survey(**keys):
    return survey(minds=[{"kind": "archetype"}], llm={"model": "scripted/test"}, policies=ADVERT, **keys)


def test_any_number_of_workers_gives_the_same_file_and_asks_each_prompt_once(monkeypatch, tmp_path):
    class Coins(socsim.World):  # As in a notebook, it is in no file that a worker could import.
        class Params(socsim.Params):
            message: str = ""

        bet = socsim.Decision("Do you bet?", {"yes": True, "no": False}, situation="{message}", rule=lambda seen: False)

        def step(self):
            print("A world that talks does not disturb its worker's results.")  # noqa: T201
            self.measure(bets=socsim.Mean(self.decide(self.bet, message=self.params.message)))

    sent = scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
    alone = compare(voiced_survey(world=Coins), seeds=4)
    prompts, sent[:] = sorted(sent), []
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "empty"))
    together = compare(voiced_survey(world=Coins), seeds=4, workers=2)
    assert everything_in(together) == everything_in(alone)
    assert sorted(sent) == prompts == sorted(set(prompts))
    assert together.summary()["llm"]["calls"] == len(prompts) == 16


def test_a_killed_worker_costs_a_retry_and_one_that_always_dies_fails_only_its_own_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("socsim.studies.execution.processes.MOST_TRIES", 2)
    settings = [{}, {"dies": True, "log": str(tmp_path / "died")}, {"dies": True}]
    study = compare(savers(), seeds=1, workers=2, vary={"params": settings})
    assert (tmp_path / "died").exists()
    assert study.runs["status"].to_list() == ["complete"] * 4 + ["failed"] * 2
    assert study.runs["digest"][:2].equals(study.runs["digest"][2:4])
    assert "lack of memory" in study.runs["error"][-1]


def test_a_failed_run_is_reported_and_the_others_are_kept():
    policies = {"crash": [{"at": 3, "set": {"fails": True}}], "rise": [{"at": 4, "set": {"wage": 2}}]}
    study = compare(savers(policies=policies), seeds=2)
    assert study.status == "incomplete"
    assert study.summary()["runs"] == {"complete": 4, "failed": 2, "waiting": 0}
    assert "2 of 6 runs failed" in (warning := study.summary()["warnings"][0])
    assert "study_worlds.py, line" in warning
    assert "the bank has failed" in warning
    assert study.metrics["run_id"].unique().sort().to_list() == [1, 2, 5, 6]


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


def test_failed_runs_are_tried_again_on_resuming():
    scripted(lambda told: float("nan") if "Everyone" in told else 0.2)
    study = compare(voiced_survey(), seeds=2)
    assert study.summary()["runs"] == {"complete": 2, "failed": 2, "waiting": 0}
    assert "gave no usable answer" in study.runs["error"][-1]
    scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
    resumed = socsim.resume(study.path, progress=False)
    assert resumed.status == "complete"
    assert everything_in(resumed) == everything_in(compare(voiced_survey(), seeds=2))


def test_people_who_remember_are_voiced_through_the_one_process_too():
    options, _ = voiced()
    scenario = village() | {"policies": {"hush": [{"at": 2, "set": {"turns": 1}}]}}
    together = compare(scenario, seeds=2, workers=2, **options)
    assert everything_in(together) == everything_in(compare(scenario, seeds=2, **options))


def test_a_killed_study_leaves_no_worker_behind_and_resumes_to_the_same_file():
    Path("savers.yaml").write_text(json.dumps(savers(params={"pause": 0.06})))
    words = ["compare", "savers.yaml", "--seeds=14", "--workers=2", "--out=killed.duckdb"]
    with subprocess.Popen([sys.executable, "-m", "socsim", *words], stderr=subprocess.DEVNULL) as study:
        while not _complete_runs("killed.duckdb"):
            assert study.poll() is None
            time.sleep(0.05)
        workers = psutil.Process(study.pid).children()
        study.send_signal(signal.SIGKILL)
    _, alive = psutil.wait_procs(workers, timeout=2)
    assert len(workers) == 2
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert 0 < _complete_runs("killed.duckdb") < 28
    done = command("resume", "killed.duckdb", "--workers=2", "--json")
    assert json.loads(done.stdout)["runs"] == {"complete": 28, "failed": 0, "waiting": 0}
    assert everything_in(socsim.open("killed.duckdb")) == everything_in(compare(savers(), seeds=14))


def test_a_strangers_study_runs_no_code_until_it_is_named(monkeypatch, tmp_path):
    study = compare(savers(policies={"crash": [{"at": 3, "set": {"fails": True}}]}), seeds=1)
    monkeypatch.setenv("SOCSIM_CACHE", str(tmp_path / "elsewhere"))
    with pytest.raises(socsim.InputError, match="--world"):
        socsim.resume(study.path, progress=False)
    assert socsim.resume(study.path, world=STUDY_WORLDS, progress=False).status == "incomplete"


def _complete_runs(path):
    with suppress(socsim.SocsimError):
        return socsim.open(path).summary()["runs"]["complete"]
    return 0
