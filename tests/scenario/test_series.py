import csv
import datetime as dt
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from support.helpers import SHARED_DATA, needs_shared_data, run, series
from support.studies import compare, savers

import socsim
from socsim.engine.calendar import Calendar
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.series import Series, doubts_about_series, read_series

DAYS = {"start": "2020-03-01"}


def read(origin, calendar=DAYS, **keys):
    """(start, stop, value) for each period, and the doubts."""
    if isinstance(origin, str):
        Path("figures.csv").write_text(origin.replace("|", "\n") + "\n")
        origin = "figures.csv"
    given, files = Series.read({"from": origin} | keys), OwnFiles(Path())
    found = read_series(given, files, calendar and Calendar.read(calendar), ("series",))
    return found.drop("date").rows(), doubts_about_series(given, files, ("series",))


@pytest.mark.parametrize(
    "text",
    [
        "month,x|2020-04,2|2020-03,1",
        "month,x|202003,1|202004,2",
        "TIME,x|2020M03,1|2020M04,2",
        "when,x|Mar 2020,1|Apr 2020,2",
        "when,x|Mar-20,1|Apr-20,2",
        "when,x|03/2020,1|04/2020,2",
        "DATE,x|2020-03-01,1|2020-04-01,2",
        "DATE,x|3/31/2020,1|4/30/2020,2",
        "Year,Month,x|2020,3,1|2020,4,2",
        "Jahr,Monat,x|2020,March,1|2020,April,2|2020,May,",
    ],
)
def test_months_are_found_however_they_are_written(text):
    assert read(text) == ([(0, 31, 1), (31, 61, 2)], [])


@pytest.mark.parametrize(
    ("text", "keys", "steps"),
    [
        ("date,x|20200302,1|20200303,2", {}, [(1, 2), (2, 3)]),
        ("date,x|2020-02-28 18:00,1|2020-03-09 18:00,2", {}, [(-2, -1), (8, 9)]),
        ("date,x|02/03/2020,1|03/03/2020,2", {"read": {"dates": "day_first"}}, [(1, 2), (2, 3)]),
        ("y,m,d,x|2020,Mar,2,1|2020,Mar,3,2", {"date": ["Y", "M", "D"]}, [(1, 2), (2, 3)]),
        ("date,x|2020-03-02,1|2020-03-09,2", {}, [(1, 8), (8, 15)]),
        ("week,x|2020-W10,1|2020-W11,2", {}, [(1, 8), (8, 15)]),
        ("week_ending,x|2020-03-07,1|2020-03-14,2", {}, [(0, 7), (7, 14)]),
        ("date,x|2020-03-07,1|2020-03-14,2", {"period": "week ending"}, [(0, 7), (7, 14)]),
        ("date,x|2020-03-15,1|2020-04-15,2", {}, [(14, 15), (45, 46)]),
        ("date,x|2020-03-15,1|2020-04-15,2", {"period": "month"}, [(0, 31), (31, 61)]),
        ("q,x|2020-Q1,1|2020-Q2,2", {}, [(-60, 31), (31, 122)]),
        ("year,quarter,x|2020,1,1|2020,2,2", {}, [(-60, 31), (31, 122)]),
        ("date,x|2020-01-01,1|2020-04-01,2", {}, [(-60, 31), (31, 122)]),
        ("year,x|2020,1|2021,2", {}, [(-60, 306), (306, 671)]),
        ("step,x|2020,1|2021,2", {"calendar": None}, [(2020, 2021), (2021, 2022)]),
        ("month,x|2020-03,1|2020-04,2", {"calendar": DAYS | {"step": "week"}}, [(0, 4), (4, 9)]),
        ("date,x|2020-03-02,1|2020-03-03,2", {"calendar": DAYS | {"step": "week"}}, [(0, 1), (0, 1)]),
    ],
)
def test_a_figure_covers_the_steps_of_its_period(text, keys, steps):
    assert read(text, **keys) == ([(*steps[0], 1), (*steps[1], 2)], [])


def test_frames_are_read_as_files_are():
    dates = ["2020-03-02", "2020-03-03"]
    frames = [pl.DataFrame({"on": dates, "x": [1, 2]}), pd.DataFrame({"x": [1, 2]}, pd.to_datetime(dates).rename("on"))]
    assert [read(frame)[0] for frame in frames] == [[(1, 2, 1), (2, 3, 2)]] * 2


def test_a_value_is_a_header_or_sql_or_an_aggregate():
    text = "step,area,out,all,Rate (%)|1,a,1,10,10|1,b,3,10,30|2,a,-9,10,-9|2,b,5,0,50"
    assert read(text, value="rate (%)", where="Area = 'b'", scale=0.5)[0] == [(1, 2, 15), (2, 3, 25)]
    assert read(text, value='out / "all"', where="area = 'b'")[0] == [(1, 2, 0.3)]
    assert read(text, value='sum(out) / sum("all")', missing=-9)[0] == [(1, 2, 0.2), (2, 3, 0.5)]
    assert read(text, value="count(*)")[0] == [(1, 2, 2), (2, 3, 2)]


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("year,month,x|2020,Jan,1|2020,Feb,1|2020,Mar,1|2020,Avg,9", "Skipped 1 of its rows with no date"),
        ("time,x|2020,9|2020 Q1,9|2020 JAN,1|2020 FEB,1|2020 MAR,1", "Skipped 2 of its rows for other periods"),
        ("date,x|2020-03-07,1|2020-03-14,1|2020-03-21,1", "a Saturday, as the first day"),
    ],
)
def test_what_is_skipped_or_assumed_is_said(text, doubt):
    rows, doubts = read(text)
    assert [value for *_, value in rows] == [1, 1, 1] and len(doubts) == 1 and doubt in doubts[0]


@pytest.mark.parametrize(
    ("text", "keys", "problem"),
    [
        ("step,area,x|1,a,1|1,b,2", {}, "several rows for 1, on line 2 and line 3. Choose among them with `where`"),
        ("a,b,x|2020-03-01,2020-03-02,1", {}, "several columns that look like dates"),
        ("name,x|a,1|b,2", {}, "no column that looks like dates"),
        ("step,x,y|1,2,3", {}, "say which column .* x, y"),
        ("step,cases|1,2", {"value": "case"}, "Did you mean 'cases'"),
        ("step,x|1,2", {"date": "stp"}, "Did you mean 'step'"),
        ("date,x|01/03/2020,1|02/03/2020,2", {}, "day or the month first"),
        ("date,x|43891,1|43892,2", {}, "line 2: in 'date', '43891' is not a date"),
        ("d,x|2020-02-26,1|2020-02-27,1|2020-02-28,1|2020-02-29,1|2020-02-30,2", {}, "line 6: .*'2020-02-30' is not"),
        ("year,month,x|2020,Apr,1|2020,Mai,1|2020,Okt,1", {"date": ["year", "month"]}, "'2020-Mai' is not a date"),
        ("step,x|1,2|2,few|3,4", {"value": "x"}, "line 3: .*'few', which is no number"),
        ("step,x|1,|2,", {"value": "x"}, "no figure for any date"),
        ("step,area,x|1,Bronx,2", {"where": "area = 'bronx'"}, "no row .* such as Bronx"),
        ("step,x|1,2", {"where": "x"}, "not a condition"),
        ("date,x|2020-03-01,1", {"calendar": None}, "need a calendar"),
        ("date,x|2020-03-01,1|2020-03-02,1", {"period": "week"}, "would overlap"),
    ],
)
def test_what_cannot_be_settled_is_refused(text, keys, problem):
    with pytest.raises(socsim.InputError, match=problem):
        read(text, **keys)


@needs_shared_data
def test_publishers_own_files():
    nyc = SHARED_DATA / "nyc"
    with (nyc / "covid_data_by_day.csv").open() as file:
        deaths = {row["date_of_interest"]: int(row["DEATH_COUNT"]) for row in csv.DictReader(file)}
    days = [(dt.datetime.strptime(day, "%m/%d/%Y") - dt.datetime(2020, 3, 1)).days for day in deaths]
    expected = [(day, day + 1, count) for day, count in zip(days, deaths.values(), strict=True)]
    assert read(nyc / "covid_data_by_day.csv", value="death_count")[0] == expected
    tidy = read(nyc / "unemployment_by_borough_monthly.csv", value="unemployed", where="borough = 'Bronx'")[0]
    assert read(nyc / "unemployment_bronx_raw.csv", value="Unemployed")[0] == tidy and len(tidy) == 60
    assert read(nyc / "ui_claims_weekly.csv", value="initclaims_count_regular")[0][0] == (-56, -49, 8190)
    prices = read(SHARED_DATA / "formats" / "destatis_cpi_latin1_title_rows.csv", value="Consumer price index")[0]
    assert (len(prices), prices[-1]) == (366, (457, 487, 109.1))


class Dial(socsim.World):
    """Shows the value that its parameter has in each step."""

    class Params(socsim.Params):
        level: float = socsim.Param(9.0, least=0, most=10)
        count: int = 1
        size: float = socsim.Param(1.0, fixed=True)

    def step(self):
        pass

    def observe(self):
        self.measure(level=self.params.level)


def following(figures, name="level", **keys):
    frame = pl.DataFrame({"step": list(figures), "x": list(figures.values())}, strict=False)
    return {"follow": {name: {"from": frame}}} | keys


def dial(event, **keys):
    return {"world": Dial, "steps": 6, "population": {"size": 2}, "timeline": {"dial": event}} | keys


def levels(scenario, **options):
    model = socsim.Model(scenario, **options)
    while model.running:
        model.step()
    return series(model, "level")


def test_a_figure_holds_until_the_next_and_the_scenarios_own_value_before_the_first():
    assert levels(dial(following({2: 1, 3: None, 4: 2}))) == [9, 9, 1, 1, 2, 2, 2]
    assert levels(dial(following({-5: 1, 4: 2}, at=2, until=5))) == [9, 9, 1, 1, 2, 9, 9]


def test_a_series_moves_with_its_event_and_a_policy_outranks_it():
    policies = {"sooner": {"move": "dial", "at": 1}, "held": following({4: 5}, until=6)}
    scenario = dial(following({3: 1, 4: 2, 5: 3}, at=3), policies=policies)
    assert levels(scenario, policy="sooner") == [9, 1, 2, 3, 3, 3, 3]
    assert levels(scenario, policy="held") == [9, 9, 9, 1, 5, 5, 3]


def test_a_step_gets_the_mean_of_its_days():
    days = pl.DataFrame({"date": pl.date_range(dt.date(2020, 3, 8), dt.date(2020, 3, 21), eager=True), "x": range(14)})
    scenario = dial({"follow": {"level": {"from": days}}}, steps=2, calendar=DAYS | {"step": "week"})
    assert levels(scenario) == [9, 3, 10]


def test_a_world_is_handed_new_parameters_only_when_a_figure_changes():
    model, seen = socsim.Model(dial(following({1: 1, 2: 1, 3: 2, 4: 1}))), []
    for _ in range(4):
        model.step()
        seen.append(model.world.params)
    assert seen[0] is seen[1] is seen[3] is not seen[2]


@pytest.mark.parametrize(
    ("event", "problem"),
    [
        (following({1: 1, 5: 11}), r"dial\.follow\.level: the figure for step 5 in .* at most 10.*, not 11"),
        (following({1: 1.0, 2: 1.5, 3: 2.0}, "count"), "step 2 .* whole number"),
        (following({0: 1}, "size", at=0), "cannot change during a run"),
        (following({1: 1}, "levl"), "Did you mean 'level'"),
        (following({1: 1}, set={"level": 2}), "both `set` and `follow`"),
        ({"set": {"level": {"from": "figures.csv"}}}, "goes under `follow`"),
    ],
)
def test_a_series_that_does_not_fit_is_refused_before_the_run(event, problem):
    with pytest.raises(socsim.InputError, match=problem):
        socsim.Model(dial(event))


@pytest.mark.parametrize(
    ("figures", "warning"),
    [({1: 1, 2: 3}, "ends in step 2, so its last figure, 3, holds"), ({7: 99}, "too late"), ({1: 1, 4: 2}, None)],
)
def test_check_says_where_a_series_does_not_cover_the_run(figures, warning):
    found = socsim.check(dial(following(figures)))
    assert [warning in each for each in found["warnings"]] == [True] * bool(warning)
    assert (found["inputs"][0]["kind"], found["inputs"][0]["rows"]) == ("series", len(figures))


def test_a_series_travels_with_the_run_and_to_workers():
    Path("wages.csv").write_text("date,low,high\n2020-03-02,0,2\n2020-03-04,0,3\n")
    entry = {"where": "age = 'old'", "follow": {"wage": {"from": "wages.csv", "value": "high"}}}
    scenario = savers(calendar=DAYS, policies={"index": [entry]})
    short, long = (run(scenario, policy="index", steps=steps) for steps in (2, 6))
    study = compare(scenario, seeds=1, vary={"policies.index.0.follow.wage.value": ["high", "low"]})
    digests = study.runs.filter(policy="index")["digest"].to_list()
    assert digests[0] == long.digest != digests[1]
    Path("wages.csv").unlink()
    assert socsim.resume(short.path, set={"steps": 6}, progress=False).digest == long.digest


def test_stored_figures_that_are_damaged_are_refused():
    files = OwnFiles(Path())
    files.kept["series"] = [pl.DataFrame({"moment": ["soon"]})]
    with pytest.raises(socsim.InputError, match="damaged"):
        read_series(Series.read({"from": "gone.csv"}), files, None, ("series",))
