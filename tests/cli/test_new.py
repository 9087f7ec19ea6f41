import json
import os
import runpy
import shlex
from pathlib import Path

import jsonschema
import pytest
from support.helpers import command, run, scripted
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app
from socsim.inputs.yaml_text import read_yaml


def test_what_it_prints_can_be_pasted():
    done = command("new", "--", "-my study's")
    suggested = [shlex.split(line) for line in done.stdout.splitlines() if line.startswith("  ") and "#" not in line]
    assert [Path(words[-1]).is_file() for words in suggested] == [True, False, False, True]
    assert [CliRunner().invoke(app, words[3:]).exit_code for words in suggested[1:3]] == [0, 0]
    assert list(Path("runs").glob("*.png"))


@pytest.mark.parametrize("name", ["socsim", "2026", "null", 'a: "b" #c $name', "étude 🙂", "deep/er.py:X"])
def test_a_folder_of_any_name_runs(name):
    if os.name == "nt" and ":" in name:
        pytest.skip("Windows has no such folders")
    found = socsim.check(socsim.new(name) / "scenario.yaml", agents=200)
    assert (found["name"], found["warnings"]) == (Path(name).name, [])


def test_its_test_passes_its_schema_fits_and_a_model_can_voice_it():
    folder = socsim.new("study")
    runpy.run_path(str(folder / "test_world.py"), run_name="__main__")
    text = (folder / "scenario.yaml").read_text("utf-8")
    schema = json.loads((folder / text.splitlines()[0].partition("$schema=")[2]).read_text("utf-8"))
    (folder / "scenario.yaml").write_text(text := text.replace("# minds:", "minds:"))
    jsonschema.validate(read_yaml(text, "scenario.yaml").value, schema)
    sent = scripted(lambda told: 0.5, option="tell")
    result = run(folder / "scenario.yaml", agents=300, steps=20, policy="warn-the-young", model="scripted/test")
    assert result.summary()["final"]["heard"] > 0.5
    assert {"You are young." in prompt for prompt in sent if "Experts say" in prompt} == {True}


def test_nothing_is_overwritten():
    Path("empty").mkdir()
    (socsim.new("empty") / "world.py").write_text("mine")
    for name, message in [
        ("empty", "already exists"),
        ("empty/world.py", "already exists"),
        ("empty/world.py/inside", "cannot be made"),
        ("x" * 300, "cannot be made"),
        (" ", "cannot be a folder's name"),
    ]:
        with pytest.raises(socsim.InputError, match=message):
            socsim.new(name)
    assert Path("empty/world.py").read_text() == "mine"
    with pytest.raises(socsim.InputError, match=r"is a folder. Did you mean 'empty.scenario.yaml'"):
        socsim.check("empty")
