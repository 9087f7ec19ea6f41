import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import duckdb
import pytest
from support.helpers import run, series, survey

import socsim
from socsim.store import writer


def test_no_result_is_overwritten():
    first, second = run(survey()), run(survey())
    assert (first.path.name, second.path.name) == ("scenario-seed1.duckdb", "scenario-seed1-2.duckdb")
    before = first.path.read_bytes()
    with pytest.raises(socsim.InputError, match="already exists"):
        run(survey(), out=first.path)
    assert first.path.read_bytes() == before


def test_a_scenarios_name_cannot_lead_out_of_the_runs_folder():
    assert run(survey(name="../../etc/x")).path.parent == Path("runs").absolute()


def test_a_query_cannot_change_the_file():
    result = run(survey())
    with pytest.raises(socsim.InputError, match="read-only"):
        result.sql("DELETE FROM metrics")
    assert result.sql("SELECT 1 AS a, sum(2) AS a, 1.5 AS b, INTERVAL 1 DAY AS c").rows() == [(1, 2, 1.5, "1 day")]


def test_other_files_are_told_apart():
    Path("notes.duckdb").write_text("hello" * 2000)
    Path("table.csv").write_text("a,b\n1,2\n")
    duckdb.connect("foreign.duckdb").close()
    with duckdb.connect(str(run(survey(), out="newer.duckdb").path)) as connection:
        connection.execute("UPDATE _format SET version = 99")
    reasons = {
        "none.duckdb": "no file",
        "notes.duckdb": "not a socsim file",
        "table.csv": "socsim",
        "foreign.duckdb": "not written by socsim",
        "newer.duckdb": "Upgrade",
    }
    for name, reason in reasons.items():
        with pytest.raises(socsim.InputError, match=reason):
            socsim.open(name)


def test_the_stored_scenario_runs_again_to_the_same_digest():
    for name in ("nyc-covid", "masks", "sir"):
        first = run(name, agents=3000, steps=30, mind="rule")
        assert run(first.scenario).digest == first.digest


def test_rows_are_written_as_the_run_goes_so_memory_stays_bounded(monkeypatch):
    held, pack = [], writer.Writer._pack
    monkeypatch.setattr(writer, "MOST_WAITING_BYTES", 50_000)
    monkeypatch.setattr(writer.Writer, "_pack", lambda self: (held.append(len(self._steps._reports)), pack(self)))
    assert len(series(run("wealth", agents=20_000, steps=40), "gini")) == sum(held) == 41
    assert max(held) < 8


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_run_can_be_read_while_it_goes_and_ctrl_c_leaves_a_whole_file(stop):
    words = [sys.executable, "-m", "socsim", "run", "wealth", "--steps=1e7", "--out=long.duckdb"]
    # A shell makes its background jobs ignore Ctrl-C, and their children would too.
    process = subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    try:
        deadline = time.monotonic() + 120
        while not (Path("long.duckdb").exists() and socsim.open("long.duckdb").summary()["steps_done"]):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.3)
        assert socsim.open("long.duckdb").status == "running"
        process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == 1
    assert "Interrupted" in errors and "Traceback" not in errors
    result = socsim.open("long.duckdb")
    last = result.summary()["steps_done"]
    assert result.status == "interrupted"
    assert len(series(result, "gini")) == last + 1
    assert result.state_at(last)["wealth"].sum() == 100_000


def test_a_connection_in_the_same_process_makes_a_run_and_a_reader_wait():
    path = run(survey()).path
    for work in (lambda: socsim.open(path), lambda: socsim.resume(path, steps=6, progress=False)):
        connection = duckdb.connect(str(path))
        (timer := threading.Timer(0.4, connection.close)).start()
        assert work().status == "complete"
        timer.join()
