import json
import shutil
from pathlib import Path

import duckdb
import matplotlib.pyplot as plt
import polars as pl
import pytest
from support.helpers import VILLAGE, run, scripted, survey, village, voiced
from support.studies import compare
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app

SCENARIO = survey(
    steps=3,
    population={"size": 60, "attributes": {"age": {"young": 0.5, "old": 0.5}}},
    network={"kind": "random", "degree": 4},
    minds=[{"kind": "archetype", "by": ["age"]}],
    llm={"model": "scripted/test"},
    policies={"news": [{"at": 3, "set": {"message": "There is news."}}]},
    record={"by": ["age"], "trajectories": True},
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(folder := tmp_path_factory.mktemp("study")))
        scripted(lambda told: 0.9 if "news" in told else 0.2)
        return compare(SCENARIO, seeds=2, out=folder / "study.duckdb")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    vary, out = {"params.reconsider": [0.1, 0.9]}, tmp_path_factory.mktemp("grid") / "grid.duckdb"
    return socsim.sweep(survey(steps=1), vary, agents=20, out=out, workers=1, progress=False)


def tampered(study, sql):
    with duckdb.connect(shutil.copy(study.path, "copy.duckdb")) as connection:
        connection.execute(sql)
    return "copy.duckdb"


def replay_after(study, sql):
    return socsim.replay(tampered(study, sql), progress=False)


def test_a_study_replays_with_no_model_and_no_cache_and_opens_its_file_a_few_times(study, monkeypatch):
    sent, before, opened = scripted(lambda told: 0.5), study.path.read_bytes(), []
    monkeypatch.setattr(duckdb, "connect", lambda real=duckdb.connect, **keys: opened.append(1) or real(**keys))
    found = socsim.replay(study.path, progress=False)
    assert (found["matches"], found["runs"], sent) == (True, {"replayed": 4, "stored": 4}, [])
    assert found["digest"] == found["stored_digest"] and found["hash"] == found["stored_hash"]
    assert "effects" in found["tables"] and found["llm"]["cached"] > 0 and len(opened) < 12
    assert study.runs["shared_steps"].max() == 2
    assert study.path.read_bytes() == before and not Path("answers").exists()


@pytest.mark.parametrize(
    ("tampering", "run_id", "step", "what"),
    [
        ("UPDATE metrics SET value = 77 WHERE run_id = 2 AND step = 1", 2, 1, "is 77.0 in the file"),
        ("UPDATE answers SET log_probabilities = [-1, -1] WHERE run_id = 3", 3, 1, "in the file and"),
        ("DELETE FROM answers WHERE run_id = 4", 4, 1, "holds no answer"),
        ("UPDATE effects SET effect = effect + 1e-6 WHERE rowid = 1", None, None, "row 2 of the table 'effects'"),
        ("DELETE FROM runs WHERE run_id = 4", None, None, "run of news with seed 2, and it is missing"),
    ],
)
def test_tampering_with_a_comparison_is_found_and_named(study, tampering, run_id, step, what):
    found = replay_after(study, tampering)
    first = found["first_difference"]
    assert (found["matches"], first["run_id"], first["step"]) == (False, run_id, step)
    assert what in first["what"]


@pytest.mark.parametrize(
    ("tampering", "what"),
    [
        ("UPDATE runs SET varied = r.varied, arm = r.arm FROM runs r WHERE r.run_id = 3 - runs.run_id", "is labelled"),
        ('UPDATE runs SET scenario = json_merge_patch(scenario, \'{"name": "other"}\')', "not the study's, in `name`"),
        ("UPDATE runs SET status = 'failed' WHERE run_id = 2", "point 2 with seed 1, and it is missing"),
        ("INSERT INTO runs SELECT * REPLACE (3 AS run_id, 'failed' AS status) FROM runs LIMIT 1", "no such run"),
        ("INSERT INTO metrics (run_id, step) VALUES (9, 1)", "not among the complete runs"),
        ("DELETE FROM outcomes WHERE run_id = 1", "rows in the file"),
        ("DROP TABLE outcomes", "'outcomes' is missing"),
        ("UPDATE study SET design = json_merge_patch(design, '{\"seeds\": [2]}')", "have the hash"),
        ("UPDATE subgroups SET people = 21 WHERE run_id = 2", "'subgroups' (all), people is 21 in the file and 20"),
    ],
)
def test_runs_must_be_those_of_the_design(grid, tampering, what):
    assert what in replay_after(grid, tampering)["first_difference"]["what"]


def test_last_digits_of_results_may_differ(grid):
    assert replay_after(grid, "UPDATE outcomes SET value = value * (1 + 1e-13)")["matches"]


def test_an_unfinished_study_is_checked_as_far_as_it_goes(grid):
    found = replay_after(
        grid, "UPDATE study SET status = 'running'; UPDATE runs SET status = 'waiting' WHERE run_id = 2"
    )
    assert (found["matches"], found["runs"]["replayed"], found["tables"]) == (True, 1, [])
    assert "has not ended" in found["warnings"][0]


def test_the_command_names_the_run_and_exits_with_one(grid):
    copy = tampered(grid, "UPDATE metrics SET value = 77 WHERE run_id = 2 AND step = 1")
    done = CliRunner().invoke(app, ["replay", copy])
    assert done.exit_code == 1 and "Run 2, step 1: the value of" in done.stdout


def test_a_study_exports_its_results_and_a_run_of_it_only_its_own_rows(study, grid):
    paths = {path.stem: path for path in study.export("all", format="parquet")}
    assert pl.read_parquet(paths["effects"]).equals(study.effects) and "people" not in paths
    assert pl.read_csv(grid.export("grid", tables="results")[0]).rows() == grid.results.rows()
    own = {path.stem: pl.read_csv(path) for path in study.run(3).export("one")}
    assert {each for frame in own.values() for each in frame["run_id"]} == {3}
    assert own["people"]["choice"].to_list() == study.run(3).state_at(3)["choice"].to_list()
    with pytest.raises(socsim.InputError, match="--run ID"):
        study.export("none", tables="people")


def test_a_run_of_a_study_is_shown_as_the_same_run_alone_is(study):
    scripted(lambda told: 0.9 if "news" in told else 0.2)
    own, alone = study.run(4), run(SCENARIO, policy="news", seed=2)
    assert own.summary()["final"] == alone.summary()["final"] and own.digest[:12] in own._repr_html_()
    assert dict(own.network().nodes(data=True)) == dict(alone.network().nodes(data=True))
    assert list(own.network().edges) == list(alone.network().edges)
    lines = [
        [line.get_ydata().tolist() for line in each.plot("share.yes", by="age").lines[1:]] for each in (own, alone)
    ]
    assert lines[0] == lines[1]
    plt.close("all")


def test_people_of_a_study_can_be_interviewed_and_replay_only_on_code_that_is_named():
    options, _ = voiced()
    study = socsim.sweep(village(size=2), {"steps": [1, 2]}, workers=1, progress=False, **options)
    steps = [socsim.interview(study.run(each), "How are you?", agent=0, progress=False)["step"] for each in (1, 2)]
    assert steps == [1, 2]
    with pytest.raises(socsim.InputError, match="--run ID"):
        socsim.interview(study.path, "How are you?", agent=0)
    with pytest.raises(socsim.InputError, match="never makes socsim run code"):
        socsim.replay(study.path, progress=False)
    assert json.loads(json.dumps(socsim.replay(study.path, world=VILLAGE, progress=False)))["matches"]
