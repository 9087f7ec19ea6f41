"""`record.metrics`, against DuckDB's own aggregates over the stored state."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.helpers import TOY_WORLDS, finished, run, series, survey

import socsim
from socsim.engine import blocks

METRICS = [
    "sum(subsidy) filter (where choice = 'yes')",
    "count(*)",
    "COUNT(*) FILTER (WHERE choice IN ('yes') AND (age = 'old' OR pay > 30))",
    "count(pay)",
    "count(job)",
    "count(distinct job)",
    "count(DISTINCT(pay > 30)) + count(1)",
    "avg(pay)",
    "avg(case when choice = 'yes' then 1 else 0 end)",
    "sum(case when choice = 'yes' then pay end)",
    "min(pay) filter (where choice = 'yes')",
    "max(pay * 2 - agent_id)",
    "median(pay) filter (where job != 'sum(it''s)')",
    "quantile_cont(pay, 0.9) - quantile_cont(pay, 0.1)",
    "stddev(pay) filter (where agent_id < 3)",
    "variance(abs(pay - 20))",
    "sum(subsidy) / count(*) filter (where choice = 'yes')",
    "count(*) / count(*) filter (where choice = 'yes')",
    "coalesce(avg(pay) filter (where choice = 'yes'), 0)",
    "round(100 * avg(coalesce(pay, 0)), 1)",
]


def test_each_step_and_stratum_agrees_with_duckdb():
    luck = np.random.default_rng(1)
    people = pl.DataFrame(
        {
            "age": luck.choice(["young", "old"], 300),
            "job": luck.choice(["cook", "sum(it's)", "vet", None], 300).tolist(),
            "pay": [None if each < 5 else each for each in luck.uniform(0, 50, 300).tolist()],
        }
    )
    result = run(
        survey(
            population={"from": people, "derive": {"subsidy": "0"}},
            params={"start": {"no": 1}, "rule": {"yes": 0.3, "no": 0.7}},
            timeline={"grant": {"at": 2, "where": "age = 'old'", "set": {"subsidy": 3000}}},
            record={"by": ["age", ["age", "choice"]], "metrics": {f"m{n}": sql for n, sql in enumerate(METRICS)}},
        )
    )
    ours = {(step, name, stratum): value for step, name, stratum, value in result.sql(
        "SELECT step, metric, stratum, value FROM metrics").rows()}  # fmt: skip
    stratum = "coalesce('age=' || age, 'all') || coalesce(',choice=' || choice, '')"
    zero_for_nobody = (f"coalesce({sql}, 0)" if sql.startswith("sum(") and "/" not in sql else sql for sql in METRICS)
    columns = ", ".join(f"({sql})::DOUBLE" for sql in zero_for_nobody)
    rows = result.sql(
        f"SELECT moment, {stratum}, {columns} FROM range(5) t(moment), state_at(1, t.moment) "
        "GROUP BY moment, ROLLUP (age, choice)"
    ).rows()
    assert len(rows) == 5 + 4 * 7
    for step, own, *values in rows:
        for number, value in enumerate(values):
            expected = pytest.approx(value) if value is not None and np.isfinite(value) else None
            assert ours.get((step, f"m{number}", own)) == expected, (METRICS[number], step, own)


def test_only_those_who_are_present_count():
    metrics = {"here": "count(*)", "cash": "sum(money)", "last": "max(agent_id)"}
    keys = {"world": f"{TOY_WORLDS}:Auction", "steps": 4, "population": {"size": 12}, "record": {"metrics": metrics}}
    model = finished(keys)
    assert series(model, "here") == [11, 11, 11, 12, 12]
    assert series(model, "last") == [10, 10, 10, 11, 11]
    assert series(model, "cash") == series(model, "money")


def test_they_lead_the_summary_join_the_figure_and_are_resumed():
    keys = survey(record={"metrics": {"old_yes": "avg(choice = 'yes') filter (where age = 'old')"}})
    result = run(keys)
    assert next(iter(result.summary()["final"])) == "old_yes"
    assert "old_yes" in result.sql("SELECT figure FROM runs").item()
    assert socsim.resume(result.path, steps=6, progress=False).digest == run(keys, steps=6).digest


def test_sums_of_fractions_do_not_depend_on_threads(monkeypatch):
    digests = set()
    for threads in (1, 2):
        monkeypatch.setattr(blocks, "THREADS", threads)
        record = {"by": "age", "metrics": {"odd": "sum(agent_id / 7.0) filter (where choice = 'yes')"}}
        digests.add(finished(survey(record=record), agents=600_000, steps=0).digest)
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("x: sum(subsidi)", "names 'subsidi', and there is no such column. Did you mean 'subsidy'"),
        ("x: subsidy", "has 'subsidy' outside any aggregate"),
        ("x: subsidy + sum(subsidy)", "has 'subsidy' outside any aggregate"),
        ("x: 3", "is not an aggregate"),
        ("x: sum(subsidy", "cannot be read as SQL"),
        (
            "x: count(*) filter (where choice = 'yse')",
            "names 'yse', which is not a value of choice. Did you mean 'yes'",
        ),
        ("x: count(*) filter (where subsidy)", "is not a condition"),
        ("x: avg(choice)", "gives text"),
        ("x: max(subsidy - avg(subsidy))", "one aggregate inside another"),
        ("x: quantile_cont(subsidy, 90)", "between 0.0 and 1.0"),
        ("x: count(*) || ' people'", "does not give a number"),
        ("share.yes: count(*)", "already measures 'share.yes'"),
    ],
)
def test_check_finds_a_mistake_with_its_line(entry, message):
    Path("study.yaml").write_text(
        f"world: choice\npopulation: {{derive: {{subsidy: '0'}}}}\nrecord:\n  metrics:\n    {entry}\n"
    )
    with pytest.raises(socsim.InputError, match=rf"^study.yaml, line 5, record.metrics.*({message})"):
        socsim.check("study.yaml")
