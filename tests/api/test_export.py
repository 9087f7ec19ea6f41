import csv
import io
import json
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.helpers import run, scripted, survey

import socsim
from socsim.api import exporting, sheets
from socsim.api.spreadsheets import csv_text

ANSWERS = ["None", "=1+1", "-5", 'a, "b"\nc', "Zoë", None]
DEBTS = [-2.5, None, 1e-9, 3.0, -1e20, 0.1]


@pytest.fixture
def result():
    rows = pl.DataFrame({"@answer": ANSWERS, "debt": DEBTS, "owns": [True, False] * 3})
    return run(survey(population={"from": rows}))


def read_csv(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def values(column):
    return [None if pd.isna(value) else value for value in column]


def test_csv_has_safe_text_plain_numbers_and_empty_missing_values(result):
    (path,) = result.export("out", tables="people", step=0)
    people, stored = read_csv(path), result.state_at(0)
    assert list(people) == ["run_id", "step", "agent_id", "'@answer", "debt", "owns", "choice"]
    assert values(people["'@answer"]) == ["None", "'=1+1", "-5", stored["@answer"][3], "Zoë", None]
    assert values(people["debt"]) == DEBTS == [debt for (debt,) in duckdb.read_csv(path).select("debt").fetchall()]
    assert people["owns"].tolist() == [1, 0] * 3 and people["owns"].dtype == "int64"
    assert people["choice"].tolist() == stored["choice"].to_list()


def test_parquet_keeps_every_value_and_the_order_of_labels(result):
    (path,) = result.export("out", format="parquet", tables=["people"])
    assert duckdb.sql(f"SELECT * EXCLUDE (run_id, step) FROM '{path}'").fetchall() == result.state_at(4).rows()
    assert pd.read_parquet(path)["choice"].cat.categories.tolist() == ["yes", "no"]


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_every_public_table_comes_back_whole_when_written_in_parts(form, monkeypatch):
    monkeypatch.setattr(sheets, "ROWS_AT_ONCE", 700)
    scripted(lambda _: 0.3)
    result = run(survey(minds=[{"kind": "archetype"}]), model="scripted/test")
    paths, read = result.export(format=form), read_csv if form == "csv" else pd.read_parquet
    assert {path.parent for path in paths} == {result.path.with_suffix("")}
    tables = {path.stem: read(path) for path in paths}
    assert list(tables) == ["people", "answers", "decisions", "events", "metrics", "runs", "subgroups"]
    assert tables.pop("people")["choice"].tolist() == result.state_at(4)["choice"].to_list()
    for name, table in tables.items():
        stored = result.sql(f"FROM {name}")
        assert (len(table), list(table)) == (stored.height, stored.columns)
    assert tables["metrics"]["value"].tolist() == pytest.approx(result.metrics["value"].to_list())
    assert json.loads(tables["runs"]["scenario"][0]) == result.scenario
    stored = result.sql("SELECT continuations FROM answers").to_series().to_list()
    assert stored and list(map(json.loads, tables["answers"]["continuations"])) == stored


def test_the_panel_has_every_person_in_every_step_up_to_a_limit(monkeypatch):
    result = run(survey(record={"trajectories": 50}))
    panel = read_csv(result.export(tables=["panel"])[0])
    assert panel["step"].tolist() == [step for step in range(5) for _ in range(50)]
    assert panel[panel.agent_id == 40]["choice"].tolist() == result.history(40)["choice"].to_list()
    monkeypatch.setattr(exporting, "MOST_PANEL_ROWS", 249)
    with pytest.raises(socsim.InputError, match="250 rows, and the limit is 249"):
        result.export("more", tables=["panel"])


def test_nothing_is_written_if_any_file_exists_or_anything_is_wrong(result):
    Path("out").mkdir()
    Path("out/metrics.csv").write_text("mine")
    for options, message in [
        ({}, r"metrics\.csv already exists"),
        ({"tables": ["people", "metric"]}, "Did you mean 'metrics'"),
        ({"tables": ["_inputs"]}, "no table '_inputs'"),
        ({"format": "dta"}, "csv, parquet"),
        ({"step": 5}, "steps from 0 to 4"),
        ({"tables": ["runs"], "step": 1}, "the step is for"),
    ]:
        with pytest.raises(socsim.InputError, match=message):
            result.export("out", **options)
    with pytest.raises(socsim.InputError, match="Name a folder"):
        result.export("out/metrics.csv")
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"metrics.csv": "mine"}


def test_tables_with_awkward_names_and_numbers_and_a_run_without_people():
    result = run(survey(record={"trajectories": False}))
    with duckdb.connect(result.path) as file:
        file.execute("CREATE TABLE people AS SELECT unnest(['nan', '-inf', '1']::DOUBLE[]) AS x, 1 AS y")
        file.execute('CREATE TABLE "../up" AS SELECT 1 AS x')
    names = {path.name for path in result.export("out")}
    assert {"people_table.csv", "___up.csv"} < names and "people.csv" not in names
    assert Path("out/people_table.csv").read_text() == "x,y\n,1\n,1\n1.0,1\n"
    with pytest.raises(socsim.InputError, match="kept no trajectories"):
        result.export("out", tables="people")


@given(st.text("=+-@\t\r\n 1.e,\"'a", min_size=1, max_size=6))
def test_no_cell_or_header_can_start_a_formula(text):
    written = csv_text(pl.DataFrame({text: [text], "number": [-1.5]}), header=True)
    (header, _), (cell, number) = csv.reader(io.StringIO(written, newline=""))
    assert header == cell and cell in (text, f"'{text}") and number == "-1.5"
    if cell[0] in "\t\r" or cell.lstrip().startswith(tuple("=+-@")):
        assert float(cell) == float(text)
