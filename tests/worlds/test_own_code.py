"""Worlds from a file, a notebook's cell and another package, and what is said when their code fails."""

import json
import runpy
import sys
from importlib import import_module
from pathlib import Path

import duckdb
import pytest
from support.helpers import command, run, scripted, village, voiced

import socsim

WORLD = """\
import numpy as np
import socsim

class Saving(socsim.World):
    '''People put coins by.'''
    class Params(socsim.Params):
        coins: int = 1
    saved = socsim.Column(np.int32)
    save = socsim.Decision("Do you save?", {"yes": True, "no": False}, rule=lambda seen: seen.draw.chance(0.5))
    def start(self):
        self.saved = 0
    def step(self):
        self.saved += self.params.coins * self.decide(self.save)
        self.measure(total=socsim.Sum(self.saved))
"""
KEYS = {"steps": 3, "population": {"size": 50}, "policies": {"more": [{"at": 2, "set": {"coins": 5}}]}}


def resume(path, **options):
    return socsim.resume(path, progress=False, **options)


def saved_as(file, text=WORLD):
    Path(file).write_text(text)
    return f"{file}:Saving"


def class_from(text=WORLD, cell="cell1.py"):
    Path(cell).write_text(text)
    return runpy.run_path(cell, run_name="cells")["Saving"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip would."""
    (site := tmp_path / "site").mkdir()

    def install(package, world, text=WORLD, version="1.2"):
        (about := site / f"{package}-0.dist-info").mkdir(exist_ok=True)
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        (about / "entry_points.txt").write_text(f"[socsim.worlds]\n{world} = {package}:Saving\n")
        (site / f"{package}.py").write_text(text)
        monkeypatch.syspath_prepend(site)
        return world

    yield install
    for module in site.glob("*.py"):
        sys.modules.pop(module.stem, None)


def test_each_way_of_giving_a_world_gets_minds_policies_resume_and_replay(install):
    scripted(lambda told: 0.8)
    options = {"mind": "archetype", "model": "scripted/test", "policy": "more"}
    file, given = saved_as("mine.py"), class_from()
    unbroken = run(KEYS | {"world": file}, steps=5, **options)
    assert unbroken.summary()["final"]["total"] == pytest.approx(0.8 * 50 * 21, rel=0.15)
    for world, named in [(file, Path("mine.py")), (given, given), (install("thrift", "saving"), None)]:
        result = resume(run(KEYS | {"world": world}, **options).path, steps=5, world=named)
        assert result.digest == unbroken.digest
        assert socsim.replay(result.path, world=named, progress=False)["matches"]


def test_a_class_that_is_defined_again_makes_another_run_and_cannot_carry_on_the_first():
    first = run(KEYS | {"world": class_from()})
    changed = class_from(WORLD.replace("+= self", "+= 2 * self"), "cell2.py")
    assert run(KEYS | {"world": changed}).summary()["final"]["total"] == 2 * first.summary()["final"]["total"]
    with pytest.raises(socsim.InputError, match="the class Saving has changed"):
        resume(first.path, steps=4, world=changed)
    assert "has changed" in socsim.replay(first.path, world=changed, progress=False)["warnings"][0]
    with pytest.raises(socsim.InputError, match="pass world=Saving"):
        resume(first.path, steps=4)
    assert resume(first.path, steps=4, world=class_from(cell="cell3.py")).status == "complete"
    assert resume(first.path, steps=5, world=saved_as("moved.py")).status == "complete"
    with pytest.raises(socsim.InputError, match=r"dict is not a socsim\.World"):
        run({"world": dict})


def test_an_imported_class_stands_in_for_its_file(install):
    result = run(KEYS | {"world": saved_as("mine.py")})
    install("thrift", "saving")
    assert socsim.replay(result.path, world=import_module("thrift").Saving, progress=False)["warnings"] == []
    with pytest.raises(socsim.InputError, match="the file of the class Saving has changed"):
        resume(result.path, steps=4, world=class_from(WORLD + "# Another text."))


def test_a_file_that_is_edited_at_once_is_read_afresh():
    totals = [
        run(KEYS | {"world": saved_as("mine.py", WORLD.replace("int = 1", f"int = {coins}"))}).summary()["final"]
        for coins in (1, 2)
    ]
    assert totals[1]["total"] == 2 * totals[0]["total"]


@pytest.mark.parametrize("world", ["marker:Saving", "marker.py:Saving", "(class Saving)", "marker"])
def test_a_stored_file_imports_nothing_on_its_own_word(world, monkeypatch):
    saved_as("marker.py", f"open('was run', 'w').close()\n{WORLD}")
    monkeypatch.syspath_prepend(Path.cwd())
    result = run("wealth", agents=10, steps=1)
    with duckdb.connect(str(result.path)) as connection:
        connection.execute("UPDATE runs SET scenario = json_merge_patch(scenario, ?)", [json.dumps({"world": world})])
    for attempt in (socsim.replay, lambda path: resume(path, steps=2)):
        with pytest.raises(socsim.InputError):
            attempt(result.path)
    assert not Path("was run").exists()


def test_installed_worlds_are_listed_with_their_versions_and_a_broken_one_breaks_nothing(install):
    install("thrift", "saving")
    install("shaky", "broken", "import absent_library\n")
    install("quitter", "leaving", "raise SystemExit(3)\n")
    install("usurper", "wealth", "raise RuntimeError\n")
    worlds = socsim.catalogue()["worlds"]
    assert worlds["saving"] == "People put coins by. (from thrift 1.2)"
    assert "absent_library" in worlds["broken"] and "Unusable" in worlds["leaving"] and "coins" in worlds["wealth"]
    with pytest.raises(socsim.InputError, match=r"shaky\.py, line 1: ModuleNotFoundError") as failure:
        run({"world": "broken"})
    assert isinstance(failure.value.__cause__, ModuleNotFoundError)
    with pytest.raises(socsim.InputError, match="Did you mean 'saving'"):
        run({"world": "savng"})
    result = run(KEYS | {"world": "saving"})
    install("thrift", "saving", version="1.3")
    assert "thrift 1.2 (now 1.3)" in resume(result.path, steps=4).summary()["warnings"][0]
    install("rival", "saving")
    with pytest.raises(socsim.InputError, match="rival and thrift each offer"):
        run({"world": "saving"})


@pytest.mark.parametrize(
    ("right", "wrong", "message", "cause"),
    [
        ("def start(self):", "def start(self)", "line 10: SyntaxError: expected ':'\n    def start(self)", SyntaxError),
        ("import numpy", "import nunpy", "line 1: ModuleNotFoundError: No module named 'nunpy'", ModuleNotFoundError),
        ("import socsim", "import socsim, helper", "but not files beside it", ModuleNotFoundError),
        ("self.saved = 0", "self.saved = 1 // 0", "line 11, in start: ZeroDivisionError", ZeroDivisionError),
        (
            "self.saved = 0",
            "self.savde = 0",
            "line 11, in start: AttributeError: 'savde' is not declared",
            AttributeError,
        ),
        ("self.saved = 0", "self.people['agee']", "line 11, in start: there is no column 'agee'", socsim.InputError),
        ("seen.draw.chance(0.5)", "seen.luck", "called from mine.py, line 13, in step", AttributeError),
        ("seen.draw.chance(0.5)", "7", "line 13, in step: ValueError: The rule of 'save' gave 7", ValueError),
        ("Sum(self.saved)", "Sum(self.saved[1:])", "line 14, in step: ValueError: 'total' needs one value", ValueError),
        ("Sum(self.saved)", "Sum(np.stack([1, [2]]))", "line 14, in step: ValueError", ValueError),
        ("Params(socsim.Params)", "Params", "line 4: TypeError: Write the parameters", TypeError),
        ("def step(self)", "def step(self, now)", "line 4: TypeError: Write `def step(self):`", TypeError),
        ("def start(self)", "def __init__(self)", "line 4: TypeError: socsim makes each Saving itself", TypeError),
        ("saved = socsim", "size = socsim", "line 4: TypeError: Saving declares 'size'", TypeError),
        ("def step(", "def stpe(", "Add `def step(self):`", type(None)),
        ("import socsim", "\0", "cannot be read as Python", (SyntaxError, ValueError)),
    ],
)
def test_a_failure_points_at_the_users_line(right, wrong, message, cause):
    Path("helper.py").touch()
    world = saved_as("mine.py", WORLD.replace(right, wrong))
    for attempt in (socsim.check, run):
        with pytest.raises(socsim.InputError) as failure:
            attempt(KEYS | {"world": world})
        assert message in str(failure.value)
        assert isinstance(failure.value.__cause__, cause)


def test_a_class_and_an_installed_world_are_pointed_at_too(install):
    failing = WORLD.replace("self.saved = 0", "[][0]")
    for world, file in [(class_from(failing), "cell1.py"), (install("thrift", "saving", failing), "thrift.py")]:
        with pytest.raises(socsim.InputError, match=rf"{file}, line 11, in start: IndexError: .*\n    \[\]\[0\]$"):
            socsim.Model({"world": world})


def test_the_command_shows_no_traceback_and_marks_the_run_failed():
    world = saved_as("mine.py", WORLD.replace("self.params.coins", "(1 // (2 - self.now))"))
    Path("study.yaml").write_text(f"world: {world}\n")
    done = command("run", "study.yaml", "--out=out.duckdb")
    assert done.returncode == 2 and "Traceback" not in done.stderr and "socsim resume" not in done.stderr
    assert done.stderr.endswith(
        "Error: mine.py, line 13, in step: ZeroDivisionError: integer division or modulo by zero\n"
        "    self.saved += (1 // (2 - self.now)) * self.decide(self.save)\n"
    )
    status, steps, error = socsim.open("out.duckdb").sql("SELECT status, steps_done, error FROM runs").row(0)
    assert (status, steps) == ("failed", 1) and error.startswith("mine.py, line 13")


def test_a_failure_that_passes_can_be_resumed_from():
    world = saved_as("mine.py", WORLD + "    def doubts(self):\n        return open('doubts.txt').readlines()\n")
    with pytest.raises(socsim.InputError, match="line 16, in doubts: FileNotFoundError") as failure:
        run(KEYS | {"world": world})
    assert socsim.open(failure.value.path).status == "failed"
    Path("doubts.txt").touch()
    assert resume(failure.value.path).digest == run(KEYS | {"world": world}).digest


def test_a_components_failure_is_pointed_at():
    Path("mood.py").write_text(
        "import socsim\nclass Mood(socsim.Component):\n    def think(self, *_):\n        1 / 0\n"
    )
    with pytest.raises(socsim.InputError, match=r"^mood\.py, line 4, in think: ZeroDivisionError"):
        run(village(2, components=["mood.py:Mood"]), **voiced()[0])


def test_socsims_own_failures_keep_their_tracebacks(monkeypatch):
    scripted(lambda told: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(KEYS | {"world": saved_as("mine.py")}, mind="archetype", model="scripted/test")
    monkeypatch.setattr("socsim.engine.crowd.Crowd.transfer", lambda *_: {}[0])
    with pytest.raises(KeyError):
        run("wealth", agents=10)


def test_a_class_counts_as_changed_by_its_indentation_and_its_arrays_and_not_by_its_comments():
    inside = WORLD + "        if self.now > 9:\n            pass\n            self.saved += self.BONUS[0]\n"
    inside += "    BONUS = np.array([1])\n"
    path = run({"world": class_from(inside)} | KEYS).path
    for number, change in enumerate(
        [("            self.saved += self.B", "        self.saved += self.B"), ("[1]", "[2]")]
    ):
        with pytest.raises(socsim.InputError, match="has changed since"):
            resume(path, steps=4, world=class_from(inside.replace(*change), f"changed{number}.py"))
    assert (
        resume(path, steps=4, world=class_from(inside.replace("pass", "pass  # Later."), "same.py")).status
        == "complete"
    )


@pytest.mark.parametrize(
    ("line", "message"), [("raise SystemExit", "line 15, in step: SystemExit"), ("yield", "has `yield`")]
)
def test_a_step_that_exits_or_yields_does_not_pass_for_one_that_ran(line, message):
    with pytest.raises(socsim.InputError, match=message):
        socsim.check({"world": saved_as("saving.py", f"{WORLD}        {line}\n")})


def test_a_worlds_measures_leave_out_missing_values():
    measures = (
        "pay = self.people['pay']; self.measure(all=socsim.Sum(pay), each=socsim.Mean(pay), gap=socsim.Gini(pay))"
    )
    Path("people.csv").write_text("id,pay\n1,10\n2,\n3,30\n")
    world = class_from(f"{WORLD}        {measures}\n")
    final = run({"world": world, "steps": 1, "population": {"from": "people.csv"}}).summary()["final"]
    assert (final["all"], final["each"], final["gap"]) == (40, 20, 0.25)
