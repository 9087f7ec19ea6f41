"""What tests of the executor need."""

from pathlib import Path

import socsim
from socsim.store.reader import kept_open

STUDY_WORLDS = Path(__file__).with_name("study_worlds.py")
TIMED = ("runs", "study")


def savers(**keys):
    """A small scenario in which a rise in pay can begin at several steps."""
    population = {"size": 50, "attributes": {"age": {"young": 0.5, "old": 0.5}}, "derive": {"badge": "0"}}
    policies = {"rise": [{"at": 4, "set": {"wage": 2}}]}
    return {"world": f"{STUDY_WORLDS}:Savers", "steps": 6, "population": population, "policies": policies} | keys


def compare(scenario, **options):
    return socsim.compare(scenario, **{"workers": 1, "progress": False} | options)


def rows_of(run):
    """A run's digest and all its rows, whatever its id."""
    sql = "SELECT DISTINCT table_name FROM duckdb_columns() WHERE column_name = 'run_id' AND table_name[1] != '_'"
    with kept_open(run.path):
        tables = sorted(set(run.sql(sql)["table_name"]) - {"runs", "outcomes"})
        digest, steps = run.sql("SELECT digest, steps_done FROM runs WHERE run_id = ?", [run.run_id]).row(0)
        sources = [f"SELECT * EXCLUDE (run_id) FROM {table} WHERE run_id = {run.run_id}" for table in tables]
        sources.append(f"FROM range({steps + 1}) t(moment), state_at({run.run_id}, t.moment)")
        return [digest, *(_hashed(run, source) for source in sources)]


def everything_in(study):
    """All of a study's rows but those that say when it was run, with its runs' digests."""
    with kept_open(study.path):
        tables = study.sql("SELECT table_name FROM duckdb_tables() WHERE table_name != '_format'")["table_name"].sort()
        rows = {table: _hashed(study, f"FROM {table}") for table in tables if table not in TIMED}
        return rows | {"runs": study.runs.select("run_id", "arm", "seed", "status", "digest", "warnings").rows()}


def _hashed(result, source):
    return result.sql(f"SELECT count(*), sum(hash(r))::VARCHAR FROM ({source}) r").row(0)
