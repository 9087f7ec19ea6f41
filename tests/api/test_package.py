import hashlib
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest
from support.helpers import run, scripted, survey
from support.studies import compare
from support.toy_worlds import Auction
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app

CODE = """
from pathlib import Path

import socsim

Path("code-was-run").touch()


class Grants(socsim.World):
    class Params(socsim.Params):
        grant: float = 0.0

    def step(self):
        self.measure(income=socsim.Mean(self.people["income"] * self.draw("luck").uniform() + self.params.grant))
"""
PEOPLE = "income,town\n" + "".join(f"{1000 + 37 * number},Hiddenham{number % 2}\n" for number in range(20))
SCENARIO = """
name: grants
description: <script>alert(1)</script> | [a](b)
world: '{folder}/world.py:Grants'
steps: 2
population: {{from: ../people.csv}}
policies: {{grant: [{{at: 2, set: {{grant: 50}}}}]}}
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """An author's study of their own code and data, with its packages."""
    home = tmp_path_factory.mktemp("author")
    (folder := home / "my secret project").mkdir()
    (folder / "world.py").write_text(CODE)
    (home / "people.csv").write_text(PEOPLE)
    (folder / "grants.yaml").write_text(SCENARIO.format(folder=folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(home / "cache"))
        patch.chdir(home)
        study = compare(folder / "grants.yaml", seeds=2, set={"params.grant": 1})
        study.export(package="whole")
        study.export(package="bare", without_data=True)
    return study, home


@pytest.fixture
def no_report(monkeypatch):
    """It takes most of an export's time."""
    monkeypatch.setattr("socsim.api.packaging.writing.write_report", lambda *_: None)


def received(made, name):
    return Path(shutil.copytree(made[1] / name, "received")).absolute()


def all_text_in(folder):
    """Of its files, and of the tables in the compressed one."""
    database = socsim.open(folder / "results.duckdb")
    tables = database.sql("SELECT table_name FROM duckdb_tables()")["table_name"]
    rows = [repr(database.sql(f"FROM {table}").rows()) for table in tables]
    return "".join([*rows, *(path.read_text("latin-1") for path in folder.rglob("*") if path.is_file())])


def test_the_commands_in_the_readme_check_the_study_and_repeat_it(made, monkeypatch):
    monkeypatch.chdir(received(made, "whole"))
    commands = [
        shlex.split(line) for line in Path("README.md").read_text().splitlines() if line.startswith("    socsim")
    ]
    checked = CliRunner().invoke(app, commands[0][1:])
    assert checked.exit_code == 0 and "The study matches. 4 of 4 runs" in checked.stdout
    assert CliRunner().invoke(app, [*commands[-1][1:], "--out", "again.duckdb"]).exit_code == 0
    study, again = made[0], socsim.open("again.duckdb")
    assert again.summary()["hash"] == study.summary()["hash"] and again.effects.equals(study.effects)


def test_it_holds_what_a_journal_asks_for_and_no_path_of_the_authors(made):
    study, home = made
    folder, text = home / "whole", all_text_in(home / "whole")
    listed = dict(line.split("  ")[::-1] for line in (folder / "manifest.sha256").read_text().splitlines())
    assert listed.keys() > {"README.md", "scenario.yaml", "design.json", "world.py", "data/people.csv", "report.html"}
    assert all(hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest for name, digest in listed.items())
    assert pl.read_csv(folder / "results/effects.csv")["effect"].to_list() == study.effects["effect"].to_list()
    assert f"polars=={pl.__version__}\n" in (folder / "requirements.txt").read_text()
    assert "secret" not in text and str(home) not in text
    assert "\\<script\\>" in (folder / "README.md").read_text()
    assert socsim.open(folder / "results.duckdb").run(4).state_at(2).equals(study.run(4).state_at(2))


def test_its_code_is_not_run_unasked_nor_after_a_file_has_changed(made):
    folder = received(made, "whole")
    with pytest.raises(socsim.InputError, match="--world world"):
        socsim.replay(folder, progress=False)
    (folder / "results/effects.csv").write_text("effect\n1\n")
    (folder / "report.html").unlink()
    with (folder / "manifest.sha256").open("a") as manifest:
        manifest.write(f"{'0' * 64}  ../elsewhere\n")
    found = socsim.replay(folder, world=folder, progress=False)
    assert [each["what"].split()[:3] for each in found["differences"]] == [
        ["report.html", "is", "missing"],
        ["results/effects.csv", "is", "not"],
        ["../elsewhere", "lies", "outside"],
    ]
    assert not found["matches"] and not Path("code-was-run").exists()


def test_data_that_was_left_out_is_nowhere_and_must_be_supplied_unchanged(made):
    folder, digest = received(made, "bare"), hashlib.sha256(PEOPLE.encode()).hexdigest()
    assert "Hiddenham" not in all_text_in(folder) and "Hiddenham" in all_text_in(made[1] / "whole")
    Path("people.csv").write_text(PEOPLE.replace("1037", "1038"))
    with pytest.raises(socsim.InputError, match=rf"data/people.csv, with SHA-256 {digest} \(people.csv has another"):
        socsim.replay(folder, world=folder, data=".", progress=False)
    Path("people.csv").write_text(PEOPLE)
    assert socsim.replay(folder, world=folder, data=".", progress=False)["matches"]


def test_on_another_machine_files_are_taken_only_where_named_and_unchanged(made, capsys, no_report):
    study, home = made
    with pytest.raises(socsim.InputError, match="Name that file with --world"):
        study.export(package="none")
    Path("world.py").write_text(CODE + "# Edited.")
    with pytest.raises(socsim.InputError, match="its hash differs"):
        study.export(package="none", world="world.py")
    assert not Path("none").exists()
    names = [path.name for path in study.export(package="some", world=home / "whole")]
    assert "world.py" in names and "people.csv" not in names
    assert "people.csv was not found unchanged" in capsys.readouterr().err
    with pytest.raises(socsim.InputError, match="never overwritten"):
        study.export(package="some", world=home / "whole")


def test_a_single_run_is_packed_with_its_answers_and_a_scenario_that_runs():
    scripted(lambda told: 0.3)
    labels = {"no": 0.5, "007": 0.25, "1e3": 0.25}
    scenario = survey(population={"size": 50, "attributes": {"code": labels}}, calendar={"start": "2026-01-05"})
    result = run(scenario, mind="archetype", model="scripted/test")
    result.export(package="package")
    assert pl.read_csv("package/answers.csv")["prompt"].to_list() == result.sql("FROM answers")["prompt"].to_list()
    assert run("package/scenario.yaml").scenario == result.scenario
    assert socsim.replay("package", progress=False)["digest"] == result.digest


def test_a_class_that_was_handed_over_is_packed_as_its_file(no_report):
    result = run({"world": Auction, "steps": 1, "population": {"size": 5}})
    with pytest.raises(socsim.InputError, match="in a file of its own"):
        result.export(package="package")
    result.export(package="package", world=Auction)
    assert socsim.replay("package", world="package/toy_worlds.py", progress=False)["matches"]
    assert run("package/scenario.yaml").digest == result.digest


def test_a_key_among_the_fields_of_a_request_stops_the_export():
    result = run(survey(steps=0, llm={"model": "openai/unused", "engine": {"x-api-key": "not-a-real-key"}}))
    with pytest.raises(socsim.InputError, match="holds 'x-api-key'"):
        result.export(package="package")
