"""Reports of single runs, sweeps and calibrations."""

import re

import polars as pl
import pytest
from support.helpers import run, scripted, survey, village, voiced
from support.reports import Page, grants

import socsim
from socsim.report.privacy import Privacy

QUIETLY = {"workers": 1, "progress": False}


def test_a_run_with_no_outcomes_gives_its_last_values_and_its_command():
    result = run("wealth", steps=3, agents=50, seed=4, set={"outcomes": {}})
    page = Page(result)
    assert f"Gini ended at {result.summary()['final']['gini']:.3f}." in page.sections["Main points"]
    assert "socsim run wealth --steps 3 --agents 50 --seed 4" in page.sections["Repeating this"]
    assert result.digest in page.sections["Repeating this"]


def test_a_run_of_no_steps_in_a_world_that_has_measured_nothing():
    assert "The world measures nothing." in Page(run(grants(steps=0, outcomes={}))).text


def test_groups_that_people_move_between_get_no_rate_per_head():
    scenario = grants(record={"by": ["age", "mood"]})
    scenario["policies"]["pension"][0]["set"]["mood"] = "cross"
    section = Page(run(scenario, policy="pension")).sections["By subgroup"]
    assert "old | 400 | 8,000 3,200 in all" in section
    assert "By mood ‡ calm | 2,000 | 0 in all" in section


def test_an_individuals_prompt_is_quoted():
    options, _ = voiced()
    page = Page(result := run(village(size=2, steps=1), **options))
    section, prompts = page.sections["What people chose"], result.sql("SELECT prompt FROM answers")["prompt"]
    assert "What an individual was asked" in section
    assert any(" ".join(prompt.split()) in section for prompt in prompts if len(prompt) > 100)


def test_own_words_are_counted_by_the_verb_that_they_were_taken_for():
    options, _ = voiced()
    page = Page(result := run("bargaining", steps=1, **options))
    sql = "SELECT coalesce(data ->> 'verb', 'something else') AS verb FROM events WHERE kind = 'ruling'"
    verb, share = result.sql(sql)["verb"].value_counts(sort=True, normalize=True).row(0)
    assert f"{verb} | {share:.1%}" in page.sections["What people chose"]
    assert "(own words)" not in page.text


def test_a_grid_gives_the_mean_at_each_value():
    sweep = socsim.sweep(grants(steps=2), {"params.grant": [1, 5], "description": ["this", "that"]}, **QUIETLY)
    page = Page(sweep)
    assert "Cost ranged from 4,000 to 20,000 dollars, with a median of 12,000." in page.text
    assert "differed most with params.grant: 4,000 at 1, and 20,000 at 5." in page.text
    assert "description this | 2 | 12,000 4,000 to 20,000" in page.text
    assert "grant Paid in each step | 1, 5 | dollars | Varied" in page.sections["Methods"]


def test_sobol_indices_name_the_only_key_that_matters():
    vary = {"params.tip": (0.1, 1, "log"), "params.grant": (0.0, 1.0)}
    page = Page(socsim.sweep(grants(steps=1), vary, method="sobol", samples=8, agents=10, **QUIETLY))
    assert "explains most of its variance alone is params.grant" in page.sections["Main points"]
    assert "params.tip | 0% (0 to 0) | 0% (0 to 0)" in page.sections["Which keys matter"]


def test_a_calibration_is_reported_from_its_file_and_from_the_scenario_that_it_writes(tmp_path):
    pl.DataFrame({"step": range(1, 9), "paid": [30.0 * step for step in range(1, 9)]}).write_csv("paid.csv")
    (tmp_path / "world.py").write_text("from support.reports import Grants\nclass Own(Grants): pass\n")
    (tmp_path / "own.yaml").write_text(
        "world: world.py:Own\nsteps: 8\npopulation: {size: 10}\ncalibration:\n  fit: {params.grant: [0, 10]}\n"
        "  observed: {paid: {metric: paid, from: paid.csv, date: step, value: paid}}\n  hold_out: 7\n  runs: 40\n"
    )
    study = socsim.calibrate("own.yaml", **QUIETLY)
    fitted = study.write("fitted.yaml")
    for page in (Page(study), Page(run(fitted))):
        # The two held-out figures are 30 and 60 above the last fitted one.
        assert re.search(r"over 2 held-out figures was \S+ smaller than that of persistence \(47.4\)", page.text)
        value = re.search(r"grant Paid in each step \| (\S+) \| dollars \| Fitted", page.sections["Methods"])[1]
        assert float(value) == pytest.approx(3, abs=0.3)
        assert [attributes["x"] for tag, attributes in page.tags if tag == "rect"] == ["85.71%"]
    replaced = Page(run(fitted, set={"params.grant": 9}))
    assert "Other values were used here for params.grant" in replaced.sections["Fit to data"]
    assert "Fitted" not in replaced.sections["Methods"]
    assert "was tested on" not in replaced.text
    main = Page(socsim.compare(fitted, vary={"params.grant": [1, 2]}, agents=4, seeds=1, **QUIETLY)).sections[
        "Main points"
    ]
    assert "Other values were used here for params.grant" in main
    assert "tested on 10 people, and may not hold for the 4 simulated here" in main


def test_addresses_keys_and_folders_stay_out(tmp_path):
    (folder := tmp_path / "my private folder").mkdir()
    pl.DataFrame({"age": ["young", "old"]}).write_csv(folder / "people.csv")
    (tmp_path / "own.yaml").write_text(f"world: choice\nsteps: 1\npopulation: {{from: '{folder / 'people.csv'}'}}\n")
    server = {"model": "openai/m", "base_url": "http://127.0.0.1:9/hush-hush/v1", "engine": {"api_key": "sk-123456"}}
    server["engine"]["extra_headers"] = {"X-Pass": "it's hush"}
    page = Page(run((tmp_path / "own.yaml").rename(folder / "own.yaml"), set={"models.unused": server}))
    assert "…/people.csv" in page.text
    assert "socsim run '…/own.yaml' --set" in page.text
    assert not re.search("private|hush|127.0.0.1|sk-123456", page.html)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/ann/study/world.py", line 3', 'File "…/world.py", line 3'),
        (r"in C:\Users\Ann\world.py", "in …/world.py"),
        ("from=/home/ann/a.csv,/home/ann/b.csv", "from=…/a.csv,…/b.csv"),
        ("hf//home/ann/models/tuned", "hf/…/tuned"),
        ("hf/Org/Model, and/or https://doi.org/10.1/a/b", "hf/Org/Model, and/or https://doi.org/10.1/a/b"),
    ],
)
def test_folders_are_cut_from_messages(text, shown):
    assert Privacy().without_folders(text) == shown


@pytest.mark.parametrize("study", [socsim.compare, socsim.sweep])
def test_varied_keys_may_share_their_names_with_columns_of_other_tables(study):
    scripted(lambda told: 0.3)
    voiced()
    vary = {"model": ["scripted/test", "scripted/voice"], "mind": ["archetype", "rule"]}
    page = Page(study(survey(steps=1), vary=vary, seeds=1, **QUIETLY))
    assert "scripted/voice" in page.sections["Methods"]
    assert ("one prompt, as each arm answered it" in page.text) == (study is socsim.compare)
