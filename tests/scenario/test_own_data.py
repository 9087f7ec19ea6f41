"""People from a user's table, as a user gets them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.helpers import SHARED_DATA, SMALL_MODEL, command, needs_shared_data, run, scripted, series, voiced

import socsim

SURVEY = """\
id,home,age,sex,faith,income,wt
11,a,25,1,None,100,1
12,a,31,2,Catholic,-9,3
13,b,70,2,,300,2
14,c,,1,None,400,2
15,c,45,2,Jewish,500,0.5
16,c,17,1,Catholic,600,1.5
"""


@pytest.fixture(autouse=True)
def survey_file(own_folder):
    Path("survey.csv").write_text(SURVEY)


def scenario(population, **keys):
    return {"world": "choice", "steps": 1, "population": {"from": "survey.csv"} | population} | keys


def people(**population):
    return run(scenario(population)).state_at(0)


def counts(column):
    return dict(column.value_counts().rows())


def test_each_row_is_one_person_in_order_and_missing_stays_missing():
    found = people(missing={"income": -9})
    assert found["id"].to_list() == [11, 12, 13, 14, 15, 16]
    assert found["age"].to_list() == [25, 31, 70, None, 45, 17]
    assert found["faith"].to_list() == ["None", "Catholic", None, "None", "Jewish", "Catholic"]
    assert found["income"].to_list() == [100, None, 300, 400, 500, 600]


def test_weights_scale_the_file_and_keep_its_rows_whole():
    found = people(weight="wt", size=1000, columns=["id", "age"])
    assert found.columns == ["agent_id", "id", "age", "source_row", "choice"]
    assert counts(found["id"]) == {11: 100, 12: 300, 13: 200, 14: 200, 15: 50, 16: 150}
    assert set(found.select("id", "age", "source_row").rows()) >= {(11, 25, 1), (14, None, 4)}
    assert found.select("id", "age").n_unique() == 6


def test_a_count_table_gives_its_counts_exactly():
    Path("census.csv").write_text('region,sex,people\nnorth,f,"1,200"\nnorth,m,0\nsouth,f,7\nsouth,m,"2,345"\n')
    found = people(**{"from": "census.csv", "weight": "people", "size": "total"})
    assert set(found.group_by("region", "sex").len().rows()) == {
        ("north", "f", 1200),
        ("south", "f", 7),
        ("south", "m", 2345),
    }


@pytest.mark.parametrize("library", [pl, pd])
def test_a_frame_is_as_good_as_its_file_and_the_run_needs_it_no_more(library):
    frame = library.read_csv("survey.csv", **({"keep_default_na": False, "na_values": [""]} if library is pd else {}))
    keys = {"weight": "wt", "size": 50, "columns": ["faith", "sex"]}
    result = run(scenario(keys | {"from": frame}))
    assert result.digest == run(scenario(keys)).digest
    assert "DataFrame" in result.scenario["population"]["from"]
    assert socsim.replay(result.path, progress=False)["matches"]


def test_a_run_resumes_and_replays_when_its_files_are_gone_and_keeps_only_the_columns_that_it_used():
    Path("margin.csv").write_text("sex,n\n1,40\n2,60\n")
    keys = {"weight": "wt", "size": 200, "columns": ["sex"], "resample": True, "where": "id > 0"}
    given = scenario(keys | {"rake": {"sex": {"from": "margin.csv", "weight": "n"}}}, steps=2)
    whole, part = run(given, steps=4), run(given)
    assert set(part.sql("SELECT unnest(json_keys(input_hashes)) FROM runs").to_series()) == {"survey.csv", "margin.csv"}
    for name in ("survey.csv", "margin.csv"):
        Path(name).unlink()
    assert socsim.resume(part.path, steps=4, progress=False).digest == whole.digest
    assert socsim.replay(part.path, progress=False)["matches"]
    stored = pl.read_ipc(part.sql("SELECT data FROM _inputs WHERE name = 'population'").item())
    assert stored.columns == ["id", "sex", "wt"]


def test_recode_bins_derive_and_where_work_together():
    found = people(
        rename={"faith": "religion"},
        columns=["sex", "religion"],
        missing={"income": [-9]},
        recode={
            "sex": {1: "man", 2: "woman", 3: "other"},
            "religion": {"None": None, "Jewish": "any", "Catholic": "any"},
        },
        bins={"band": {"of": "age", "edges": [18, 30, 65]}, "wealth": {"of": "thousands", "edges": [0.25, 0.45]}},
        derive={"rich": "wealth = '0.45+'", "thousands": "income / 1000.0", "adult": "band != 'under 18'"},
        where="adult or age is null",
    )
    assert found["sex"].to_list() == ["man", "woman", "woman", "man", "woman"]
    assert found["religion"].to_list() == [None, "any", None, None, "any"]
    assert found["band"].to_list() == ["18-29", "30-64", "65+", None, "30-64"]
    assert found["wealth"].to_list() == ["under 0.25", None, "0.25 to under 0.45", "0.25 to under 0.45", "0.45+"]
    assert found["rich"].to_list() == [False, None, False, False, True]


def test_labels_can_be_recoded_as_numbers():
    found = people(recode={"faith": {"None": 0, "Catholic": 1, "Jewish": 2}}, derive={"twice": "2 * faith"})
    assert found["twice"].to_list() == [0, 2, None, 0, 4, 2]


def test_the_case_of_the_headers_changes_nothing():
    keys = {"weight": "wt", "size": 100, "where": "age > 18", "derive": {"poor": "income < 200"}}
    given = scenario(
        keys, record={"by": ["sex"]}, policies={"p": {"where": "faith = 'None'", "set": {"reconsider": 0}}}
    )
    clean = run(given, policy="p").digest
    header, _, rows = SURVEY.partition("\n")
    Path("survey.csv").write_text(f"{header.upper()}\n{rows}")
    assert run(given, policy="p").digest == clean


def test_check_lists_what_was_missing_and_whom_a_condition_skips_for_it():
    policies = {"p": {"where": "faith != 'None'", "set": {"reconsider": 0}}}
    given = scenario({"where": "age > 18", "missing": -9, "weight": "wt", "size": 130}, policies=policies)
    found = socsim.check(given)
    assert found["where"] == {"rows": 6, "kept": 4, "skipped_as_missing": 1}
    assert found["attributes"]["faith"] == {"Catholic": 60, "Jewish": 10, "None": 20}
    assert found["missing"] == {"faith": 40, "income": 60}
    assert "`faith != 'None'` skips 40 people, because a value that it reads is missing" in found["warnings"][0]
    Path("study.yaml").write_text(json.dumps(given))
    shown = command("check", "study.yaml").stdout
    assert "Read from survey.csv: 6 rows" in shown and "1 '-9'" in shown and "It skips 1 because" in shown


def test_no_prompt_tells_of_a_missing_value():
    sent = scripted(lambda prompt: 0.5)
    given = scenario({"columns": ["age", "faith"], "derive": {"old": "age > 60"}}, llm={"model": "scripted/test"})
    message = "A grant is on offer. You are {age}."
    run(given, set={"params.message": message, "minds": [{"kind": "archetype", "by": ["age", "faith", "old"]}]})
    personas = {prompt.split("\n\n")[-1].partition(" So you")[0] for prompt in sent}
    assert "Your faith is None. A grant is on offer." in personas
    assert 'You are 70 years old. "Old" applies to you. A grant is on offer. You are 70.' in personas
    options, told = voiced()
    run(given, mind="generative", **options)
    assert told and not [each for each in [*sent, *told] if "nan" in each.lower().split() or "missing" in each]


def test_a_persona_of_the_users_own_sets_the_columns_that_make_cells():
    sent = scripted(lambda prompt: 0.5)
    given = scenario({"persona": "Du bist {age} Jahre alt. Dein Glaube: {faith}."}, llm={"model": "scripted/test"})
    run(given, mind="archetype")
    assert any("\n\nDein Glaube: None. So you" in each for each in sent)
    assert any("Du bist 25 Jahre alt. Dein Glaube: None." in each for each in sent)
    with pytest.raises(socsim.InputError, match=r"has no sentence with \{sex\}"):
        run(given, set={"minds": [{"kind": "archetype", "by": ["sex"]}]})


def test_subgroups_give_source_rows_and_kishs_effective_size():
    given = scenario({"weight": "wt", "size": 100_000}, record={"by": ["sex", ["sex", "faith"]]})
    sizes = {row[0]: row[1:] for row in run(given).sql("SELECT * EXCLUDE run_id FROM subgroups").rows()}
    assert sizes["all"] == (100_000, 6, pytest.approx(10**2 / 20.5))
    assert sizes["sex=1"] == (45_000, 3, pytest.approx(4.5**2 / 7.25))
    assert sizes["sex=2,faith=(missing)"] == (20_000, 1, 1)
    assert socsim.check("wealth")["subgroups"][0]["source_rows"] is None


def test_resampling_varies_with_the_seed_as_a_survey_would_and_not_with_the_policy():
    frame = pl.DataFrame({"owner": np.arange(400) < 100})
    policies = {"p": {"set": {"reconsider": 0}}}

    def owners(seed, resample=True, policy=None):
        given = scenario({"from": frame, "size": 4000, "resample": resample}, policies=policies)
        return socsim.Model(given, seed=seed, policy=policy).world.people["owner"]

    assert np.std([owners(seed).mean() for seed in range(80)]) == pytest.approx((0.25 * 0.75 / 400) ** 0.5, rel=0.2)
    assert {owners(seed, resample=False).mean() for seed in range(3)} == {0.25}
    assert (owners(5) == owners(5, policy="p")).all()


def test_raking_reaches_its_margins_and_reports_the_fit():
    rake = {"sex": {1: 30, 2: 70}, "young": {"true": 0.4, "false": 0.6}}
    found = socsim.check(
        scenario({"weight": "wt", "size": 100_000, "derive": {"young": "age < 30 or id = 12"}, "rake": rake})
    )
    young = found["attributes"]["young"]
    assert found["attributes"]["sex"] == pytest.approx({"1": 30_000, "2": 70_000}, abs=3)
    assert young["true"] / (young["true"] + young["false"]) == pytest.approx(0.4, abs=1e-4)
    first = found["raking"]["groups"][0]
    assert (first["target"], first["before"], first["after"]) == pytest.approx((0.3, 0.45, 0.3), abs=1e-6)


def test_households_stay_together_and_can_be_a_network():
    given = scenario({"household": "home", "weight": "wt", "size": 1001}, network={"kind": "groups", "by": "household"})
    found = run(given).state_at(0)
    members = found.group_by("household").agg(pl.col("id").sort())["id"].to_list()
    assert found.height == 1001 and set(map(tuple, members)) == {(11, 12), (13,), (14, 15, 16)}
    assert socsim.check(given)["edges"] == sum(len(each) * (len(each) - 1) // 2 for each in members)


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ({"weight": "wt"}, r"population.weight: .*Add `size`: a number, or `total`"),
        ({"size": "total"}, "Name their column in `weight`"),
        ({"weight": "income", "size": 9}, r"survey.csv, line 3: the weight is '-9'"),
        ({"weight": "age", "size": 9}, r"survey.csv, line 5: the weight is missing"),
        ({"weight": "faith", "size": 9}, r"survey.csv, line 2: the weight is 'None'"),
        ({"weight": "sex", "size": 9, "recode": {"sex": {1: 0, 2: 0}}}, "weights in 'sex' of survey.csv are all zero"),
        ({"weight": "wgt", "size": 9, "columns": ["age"]}, "has no column 'wgt'. Did you mean 'wt'"),
        ({"columns": ["agee"]}, r"columns.0: survey.csv has no column 'agee'. Did you mean 'age'"),
        ({"columns": ["sex"], "where": "agee > 3"}, "Did you mean 'age'"),
        ({"from": "survy.csv"}, "there is no file survy.csv.*Did you mean 'survey.csv'"),
        ({"from": None, "where": "true"}, "`where` is for people from a table"),
        ({"from": 3}, "expected the path of a file"),
        ({"where": "faith = 'catholic'"}, "no row of survey.csv meets this condition.*Did you mean 'Catholic'"),
        ({"recode": {"sex": {"male": "m"}}}, "'sex' has no value 'male'"),
        ({"recode": {"faith": {"None": "no", "catholic": "yes"}}}, "Did you mean 'Catholic'"),
        ({"rename": {"age": "sex"}}, "two columns 'sex'"),
        ({"rename": {"age": "step"}}, "'step' has a name that socsim uses"),
        ({"rename": {"age": "choice"}}, "population.columns: the name 'choice' is already taken.*population.rename"),
        ({"bins": {"age": {"of": "age", "edges": [30]}}}, "'age' is already taken.*age_group"),
        ({"bins": {"b": {"of": "faith", "edges": [30]}}}, "holds text, such as 'Catholic'"),
        ({"bins": {"b": {"of": "age", "edges": [30, 20]}}}, "edges must rise"),
        ({"derive": {"a": "b + 1", "b": "a + 1"}}, "'a' is made from itself"),
        ({"rake": {"sex": {1: 1}}}, "the sample has '2', and this margin does not"),
        ({"rake": {"sex": {1: 1, 2: 1, 3: 1}}}, "no row of the sample has '3'"),
        ({"rake": {"sex": {1: 0.52, 2: 0.048}}}, "add up to 0.568"),
        ({"where": "faith > 3"}, "'faith' holds text. Compare it with text in quotes, as in faith = '"),
        ({"weight": "wt", "size": 9, "missing": 3}, "If 3 is a real weight, declare `missing` column by column"),
        ({"rename": {"age": "my age"}, "persona": "You are {my age}."}, "'my age' cannot stand in braces"),
        ({"columns": ["age"], "persona": {"sex": "Hello."}}, "only those of a table's columns that population.columns"),
        ({"household": "faith"}, "line 4: the household is missing"),
        ({"household": "home", "where": "home = 'a'", "size": 7}, "cannot hold exactly 7 people.*such as 6"),
    ],
)
def test_mistakes_name_their_place_and_fix(population, message):
    with pytest.raises(socsim.InputError, match=message):
        socsim.Model(scenario(population))


@pytest.mark.parametrize(
    ("text", "population", "warning"),
    [
        (None, {"derive": {"band": "case when age < 30 then 'young' else 'old' end"}}, "'band' a value for 1 people"),
        (
            None,
            {"derive": {"band": "case when age is null then null else 1 end", "either": "age > 3 or sex = 1"}},
            None,
        ),
        ("town,age\nParis,1\nPARIS,2\n", {}, "survey.csv: Column 'town': 'PARIS', 'Paris' are nearly the same"),
        ("town,age\nParis,1\nRome,2\nBonn,refused\n", {}, "read as text, not as numbers, because of 'refused'"),
        (None, {"where": "faith >= 'Jewish'"}, "ranks the labels of faith by the alphabet"),
        (None, {"recode": {"faith": {"None": "no", "Catohlic": "yes"}}}, "Did you mean 'Catholic'"),
        (None, {"missing": {"faith": ["Jewsih"]}}, "Did you mean 'Jewish'"),
        (None, {"rename": {"home": "hh_id"}, "size": 60}, "add `household: hh_id`"),
        (None, {"rename": {"home": "hh_id"}}, None),
        (
            "area,sex,n\nN,f,1\nN,m,2\nN,Total,3\nS,f,5\n",
            {"weight": "n", "size": "total"},
            "'Total' in the column 'sex'",
        ),
        ("age,n\nyoung,10\nmid,20\nold,30\nAll ages,60\n", {"weight": "n", "size": 9}, "Row 4 weighs as much as all"),
    ],
)
def test_what_is_valid_and_probably_not_meant_gets_a_warning(text, population, warning):
    Path("survey.csv").write_text(text or SURVEY)
    warnings = socsim.check(scenario(population))["warnings"]
    assert any(warning in each for each in warnings) if warning else not warnings


def test_numbers_keep_their_value_through_gaps_and_single_precision():
    pd.DataFrame({"x": np.float32([0.7, 0.2]), "pay": [12345678, None]}).to_stata("survey.dta", write_index=False)
    found = people(**{"from": "survey.dta", "derive": {"high": "x >= 0.7", "year": "pay * 12"}})
    assert found.select("x", "high", "year").rows() == [(0.7, True, 148148136), (0.2, False, None)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("sex,married\n" + "f,married\nm,single\n" * 3, 6),
        ("age,sex\n30,f\n40,m\n50,f\n\n* Weighted, see the codebook\n", 3),
        ("Survey of adults, spring wave\n\nregion,sex\n" + "north,f\nsouth,m\n" * 2, 4),
    ],
)
def test_narrow_tables_of_words_keep_their_header_and_lose_their_notes(text, rows):
    Path("survey.csv").write_text(text)
    assert sum(socsim.check(scenario({}))["attributes"]["sex"].values()) == rows


def test_prompts_do_not_show_a_missing_name_or_the_case_of_headers():
    Path("survey.csv").write_text("Name,REGION\nAnn,north\n,south\n")
    options, sent = voiced()
    run(scenario({}), mind="generative", **options)
    assert any("You are Ann. Your region is north." in each for each in sent) and "missing" not in "".join(sent)


def test_with_a_table_the_mind_flag_keeps_the_scenarios_persona():
    assert socsim.check(scenario({}, minds=[{"kind": "archetype", "by": "sex"}]), mind="archetype")["llm"]["cells"] == 2


def test_a_policy_can_say_yes_to_a_column_of_truth_values_with_gaps():
    given = scenario({"derive": {"old": "age > 60"}}, timeline={"time": {"set": {"old": "yes"}}})
    assert run(given).state_at(1)["old"].to_list() == [True] * 6


def test_a_question_is_not_sent_with_an_unfilled_column():
    with pytest.raises(socsim.InputError, match="Put that part in `message`"):
        socsim.Model(scenario({}, params={"question": "Would you leave {home}?"}))


def test_a_wide_table_is_not_made_into_personas_unasked():
    wide = pl.DataFrame({f"q{number}": [1, 2] for number in range(12)})
    with pytest.raises(socsim.InputError, match="with all 12 columns of the table in the persona"):
        socsim.check(scenario({"from": wide}), mind="archetype")


@needs_shared_data
def test_a_million_people_have_the_weighted_shares_of_a_real_survey():
    path, columns = SHARED_DATA / "surveys/gss_2016.csv", ["degree", "relig"]
    made = socsim.Model(scenario({"from": path, "weight": "wtssall", "size": 10**6, "columns": columns})).world.people
    survey = pd.read_csv(path, keep_default_na=False).replace("", "(missing)")
    shares = survey.groupby(columns)["wtssall"].sum() / survey["wtssall"].sum()
    found = np.array([np.mean((made["degree"] == degree) & (made["relig"] == faith)) for degree, faith in shares.index])
    assert (np.abs(found - shares) < 2 * np.sqrt(shares * (1 - shares) / 10**6)).all()


@needs_shared_data
def test_real_microdata_is_raked_to_a_real_census_table():
    census = SHARED_DATA / "nyc/population_borough_age_sex_2019.csv"
    bands = pd.read_csv(census)["age_group"].unique().tolist()
    population = {
        "from": SHARED_DATA / "surveys/acs_pums_2019_nyc_two_pumas.csv",
        "weight": "PWGTP",
        "size": 500_000,
        "columns": ["sex"],
        "recode": {"sex": {1: "male", 2: "female"}},
        "bins": {"age_group": {"of": "AGEP", "edges": list(range(5, 90, 5)), "labels": bands}},
        "rake": {
            "census": {
                "from": census,
                "weight": "population",
                "columns": ["age_group", "sex"],
                "where": "borough = 'Queens'",
            }
        },
    }
    made = socsim.Model(scenario(population)).world.people
    queens = pd.read_csv(census).query("borough == 'Queens'")
    found = [np.mean((made["age_group"] == row.age_group) & (made["sex"] == row.sex)) for row in queens.itertuples()]
    assert found == pytest.approx((queens["population"] / queens["population"].sum()).tolist(), abs=5e-5)


@pytest.mark.model
def test_a_real_model_answers_for_people_from_a_table():
    given = scenario({"weight": "wt", "size": 1000, "columns": ["faith"]}, minds=[{"kind": "archetype"}])
    result = run(given, model=SMALL_MODEL)
    cells = result.sql("SELECT DISTINCT cell FROM decisions")["cell"]
    assert sorted(cells) == ["faith=(missing)", "faith=Catholic", "faith=Jewish", "faith=None"]
    assert 0 < series(result, "share.yes")[1] < 1
