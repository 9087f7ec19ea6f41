import shutil
from contextlib import nullcontext
from pathlib import Path

import duckdb
import pytest
from support.helpers import TOY_WORLDS, everything_in, run, scripted, survey

import socsim
from socsim.api import driving

SCENARIOS = {
    "epidemic": ("nyc-covid", {"agents": 3000, "steps": 40, "policy": "earlier-order"}),
    "choice": ("masks", {"agents": 500, "policy": "advice-to-elderly"}),
    "wealth": ("wealth", {"agents": 500, "steps": 12}),
    "auction": ({"world": f"{TOY_WORLDS}:Auction", "steps": 6, "population": {"size": 12}}, {}),
}


def resume(path, **options):
    return socsim.resume(path, progress=False, **options)


def varied(told):
    return (len(told) % 7 + 1) / 8


@pytest.fixture(params=["with checkpoints", "without"])
def checkpoints(request, monkeypatch):
    """A checkpoint in about every third step, or none at all."""
    turns = iter(range(10**6))
    wanted = request.param == "with checkpoints"
    monkeypatch.setattr(driving.Driver, "_checkpoint_is_due", lambda self: wanted and next(turns) % 3 == 1)
    return wanted


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_run_that_stops_at_its_cap_resumes_to_the_same_rows_and_pays_for_nothing_twice(
    name, checkpoints, monkeypatch
):
    scenario, options = SCENARIOS[name]
    options = options | {"mind": "archetype", "model": "scripted/test"}
    sent = scripted(varied, option=("stay", "wear", "give", "ten"))
    unbroken = run(scenario, **options)
    needed = len(sent)
    monkeypatch.setenv("SOCSIM_CACHE", "another cache")
    sent.clear()
    with pytest.raises(socsim.CapReachedError) as stop:
        run(scenario, set={"llm.max_calls": needed - 1}, **options)
    assert (socsim.open(stop.value.path).status, len(sent)) == ("stopped", needed - 1)
    resumed = resume(stop.value.path, set={"llm.max_calls": 1})
    assert everything_in(resumed) == everything_in(unbroken)
    assert len(sent) == len(set(sent)) == resumed.summary()["llm_total"]["calls"] == needed
    assert resumed.summary()["warnings"] == unbroken.summary()["warnings"]


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_finished_run_can_be_extended(name, checkpoints):
    scenario, options = SCENARIOS[name]
    short, long = (run(scenario, **options | {"steps": steps, "mind": "rule"}) for steps in (5, 11))
    assert bool(short.sql("FROM _checkpoints").height) == checkpoints
    assert everything_in(resume(short.path, steps=11)) == everything_in(long)
    assert short.scenario == long.scenario


def test_a_checkpoint_spares_the_steps_before_it(monkeypatch):
    monkeypatch.setattr(driving.Driver, "_checkpoint_is_due", lambda self: self.model.steps == 8)
    result, taken, step = run("wealth", agents=100, steps=9), [], socsim.Model.step
    monkeypatch.setattr(socsim.Model, "step", lambda self: (step(self), taken.append(self._report.step)))
    resume(result.path, steps=10)
    assert taken == [9, 10]


def test_the_file_alone_has_the_answers_that_were_paid_for(monkeypatch):
    sent = scripted(varied)
    result = run(survey(), mind="archetype", model="scripted/test")
    monkeypatch.setenv("SOCSIM_CACHE", "an empty cache")
    assert resume(result.path, steps=8).summary()["llm"]["calls"] == 0
    assert len(sent) == 8


def test_a_finished_run_is_left_as_it_is_and_its_past_cannot_be_changed():
    result = run(survey())
    before = result.path.read_bytes()
    assert resume(result.path).digest == result.digest
    for options, message in [
        ({"steps": 2}, "give 4 or more"),
        ({"set": {"seed": 2}}, "seed cannot change"),
    ]:
        with pytest.raises(socsim.InputError, match=message):
            resume(result.path, **options)
    assert result.path.read_bytes() == before


@pytest.fixture
def own_world():
    shutil.copy(TOY_WORLDS, "mine.py")
    Path("sale.yaml").write_text("world: mine.py:Auction\nsteps: 3\npopulation: {size: 12}\n")
    return run("sale.yaml")


def test_changed_input_files_are_noticed_by_their_hash(own_world):
    Path("sale.yaml").write_text("world: choice\n")
    assert "sale.yaml has changed" in resume(own_world.path, steps=4).summary()["warnings"][0]
    Path("mine.py").write_text(TOY_WORLDS.read_text().replace("start=100", "start=101"))
    with pytest.raises(socsim.InputError, match=r"mine\.py has changed"):
        resume(own_world.path, steps=5)
    found = socsim.replay(own_world.path, world="mine.py", progress=False)
    assert "mine.py has changed" in found["warnings"][0]
    assert found["first_difference"] == {
        "step": 0,
        "what": "the value of money, all is 1100.0 in the file and 1111.0 now",
    }


def test_someone_elses_file_runs_no_code_that_was_not_named(own_world, monkeypatch):
    with pytest.raises(socsim.InputError, match=r"--world mine\.py"):
        socsim.replay(own_world.path)
    monkeypatch.setenv("SOCSIM_CACHE", "another user's cache")
    with pytest.raises(socsim.InputError, match=r"--world mine\.py"):
        resume(own_world.path, steps=4)
    assert resume(own_world.path, steps=4, world="mine.py").status == "complete"
    assert socsim.replay(own_world.path, world="mine.py:Auction")["matches"]


def test_someone_elses_file_loads_no_model_folder_that_was_not_named(monkeypatch):
    result = run(survey(), mind="archetype", model="hf//some/folder", steps=0)
    monkeypatch.setenv("SOCSIM_CACHE", "another user's cache")
    with pytest.raises(socsim.InputError, match="To allow that"):
        resume(result.path, steps=1)
    with pytest.raises(socsim.InputError, match="no model in the folder"):
        resume(result.path, steps=1, set={"llm.model": "hf//some/folder"})


def test_a_view_in_someone_elses_file_reads_no_other_file():
    result = run(survey())
    Path("private.csv").write_text("a\n1\n")
    with duckdb.connect(str(result.path)) as connection:
        connection.execute("DROP TABLE metrics; CREATE VIEW metrics AS SELECT 1 AS run_id, * FROM 'private.csv'")
    for attempt in (socsim.replay, lambda path: socsim.open(path).sql("FROM metrics")):
        with pytest.raises(socsim.InputError, match="reads only this file"):
            attempt(result.path)


def test_a_run_that_would_not_come_out_as_it_did_is_not_carried_on(checkpoints):
    result = run(survey())
    with duckdb.connect(str(result.path)) as connection:
        connection.execute("UPDATE runs SET scenario = json_merge_patch(scenario, '{\"seed\": 2}')")
    with pytest.raises(socsim.SocsimError, match="does not come out as it did"):
        resume(result.path, steps=9)
    assert result.summary()["steps_done"] == 4


@pytest.mark.parametrize("locks_work", [True, False])
def test_two_processes_cannot_both_carry_on_one_run(locks_work, monkeypatch):
    result, drive = run(survey()), driving.Driver.drive
    if not locks_work:
        monkeypatch.setattr("socsim.api.repeating.claimed", nullcontext)

    def overtaken(self):
        monkeypatch.setattr(driving.Driver, "drive", drive)
        with pytest.raises(socsim.SocsimError, match="still running") if locks_work else nullcontext():
            resume(result.path, steps=6)
        return drive(self)

    monkeypatch.setattr(driving.Driver, "drive", overtaken)
    with nullcontext() if locks_work else pytest.raises(socsim.SocsimError, match="Another socsim"):
        resume(result.path, steps=6)
    assert list(result.path.parent.iterdir()) == [result.path]
    assert everything_in(result) == everything_in(run(survey(), steps=6))
