"""Studies on a real Dask scheduler and real workers, which are processes on this machine's loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.helpers import scripted, survey
from support.studies import STUDY_WORLDS, compare, everything_in, savers

import socsim

pytest.importorskip("distributed", reason="the extra `cluster` is not installed")

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextmanager
def dask(*words, folder):
    """In a folder and with a cache of its own, as on another machine."""
    environment = os.environ | {"SOCSIM_CACHE": str(folder / "cache"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    program = [sys.executable, "-m", "dask", *words, *LOOPBACK]
    with subprocess.Popen(program, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_workers_need_no_shared_disk_nor_model_and_a_killed_one_costs_a_retry(tmp_path):
    (far := tmp_path / "far").mkdir()
    (own := tmp_path / "own").mkdir()
    shutil.copy(STUDY_WORLDS, own / "savers.py")
    (own / "people.csv").write_text("age\n" + "young\nold\n" * 20)
    (own / "savers.yaml").write_text(json.dumps(savers(world="savers.py:Savers", population={"from": "people.csv"})))
    alone = compare(own / "savers.yaml", seeds=2)
    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        listening = ["--port", "0", "--scheduler-file", "address.json"]
        scheduler = stack.enter_context(dask("scheduler", *listening, folder=far))
        wait_for(far / "address.json")
        cluster = {"workers": None, "scheduler": json.loads((far / "address.json").read_text())["address"]}
        dying = {"params.dies": True, "params.log": str(tmp_path / "died")}
        study = thread.submit(compare, own / "savers.yaml", seeds=2, set=dying, out="far.duckdb", **cluster)
        wait_for(Path("far.duckdb"))
        shutil.rmtree(own)
        worker = ["worker", cluster["scheduler"], "--nthreads", "1", "--no-nanny"]
        workers = [stack.enter_context(dask(*worker, folder=far)) for _ in range(2)]
        assert everything_in(study.result(timeout=120)) == everything_in(alone)
        assert 1 in [each.poll() for each in workers]

        sent = scripted(lambda told: 0.9 if "Everyone" in told else 0.2)
        advert = {"advert": [{"at": 2, "set": {"message": "Everyone is saying yes."}}]}
        voiced = survey(minds=[{"kind": "archetype"}], llm={"model": "scripted/test"}, policies=advert)
        on_cluster = compare(voiced, seeds=2, **cluster)

        (hold := tmp_path / "hold").touch()
        waiting = {"params.waits_for": str(hold), "params.log": str(tmp_path / "begun")}
        study = thread.submit(compare, savers(), seeds=2, set=waiting, **cluster)
        wait_for(tmp_path / "begun")
        scheduler.kill()
        with pytest.raises(socsim.SocsimError, match=r"The cluster at .* could not go on") as stop:
            study.result(timeout=120)
    hold.unlink()
    assert socsim.resume(stop.value.path, workers=1, progress=False).status == "complete"
    assert len(sent) == len(set(sent)) == on_cluster.summary()["llm"]["calls"] == 16
    assert everything_in(on_cluster) == everything_in(compare(voiced, seeds=2))
    assert not (far / "cache").exists()


def test_an_address_with_no_scheduler_is_a_short_error_and_leaves_no_file(monkeypatch):
    monkeypatch.setattr("socsim.studies.execution.cluster.SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as held:  # Bound and not listening, so nothing else can be there.
        held.bind(("127.0.0.1", 0))
        with pytest.raises(socsim.InputError, match="no Dask scheduler answers at"):
            compare(savers(), seeds=2, workers=None, scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")
    assert not list(Path().rglob("*.duckdb*"))
