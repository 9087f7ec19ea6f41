"""DuckDB is kept ready between reads, which must change nothing that a query can do or see."""

import multiprocessing
import sys
from contextlib import suppress

import duckdb
import pytest
from support.helpers import run, survey

import socsim


def test_no_query_changes_the_file_or_the_next_query():
    result = run(survey(), out="own.duckdb")
    before = result.path.read_bytes()
    for sql in (
        f"COPY (SELECT 1) TO '{result.path}' (USE_TMP_FILE false)",
        f"SELECT 1; COPY (SELECT 1) TO '{result.path}.wal'",
        "CREATE TEMP TABLE metrics AS SELECT 0 AS step",
    ):
        with suppress(socsim.InputError):
            result.sql(sql)
    assert result.path.read_bytes() == before
    assert not result.path.with_suffix(".duckdb.wal").exists()
    assert result.sql("SELECT max(step) FROM metrics").item() == 4


def test_the_file_is_let_go_after_each_query_and_read_afresh_for_the_next():
    result = run(survey(), out="own.duckdb")
    for seed, sql in enumerate(["SELECT 1", "SELECT nonsense"]):
        with suppress(socsim.InputError):
            result.sql(sql)
        with duckdb.connect(result.path) as writer:
            writer.execute("UPDATE runs SET seed = ?", [seed])
        assert result.sql("SELECT seed FROM runs").item() == seed
    result.path.unlink()
    assert run(survey(), out="own.duckdb", seed=9).summary()["seed"] == 9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_ends_though_its_parent_had_read_a_file():
    run(survey()).summary()
    child = multiprocessing.get_context("fork").Process(target=int, daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0
