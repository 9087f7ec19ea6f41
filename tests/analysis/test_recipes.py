"""Runs analysis/recipes.sql, and works each result out again with pandas."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.helpers import run, scripted, series

BLOCKS = (Path(__file__).parents[2] / "analysis" / "recipes.sql").read_text("utf-8").split("\n\n")[1:]
RECIPES = {block.splitlines()[0].removeprefix("-- "): block for block in BLOCKS}
WEAR, SHARE = "wear a mask", "share.wear a mask"


def test_every_recipe_gives_what_pandas_does():
    scripted(lambda prompt: 0.8 if "flu" in prompt else 0.1, WEAR)
    people = pl.DataFrame({"age": ["young", "middle-aged", "elderly"] * 20})
    people.write_csv("people.csv")
    options = {"agents": 300, "model": "scripted/test", "set": {"population": {"from": "people.csv"}}}
    result, calm, unused = run("masks", **options), run("masks", policy="no-outbreak", **options), dict(RECIPES)

    def recipe(title):
        return result.sql(unused.pop(title)).to_pandas()

    shares = pd.Series(series(result, SHARE))
    choices = pd.DataFrame({step: result.state_at(step)["choice"].to_list() for step in range(17)})
    ages = result.state_at(0).to_pandas().age

    peaks = recipe("Each metric's last value, and its peak").set_index("metric")
    assert peaks.loc[SHARE].tolist() == [shares[16], shares.max(), shares.idxmax()]
    assert recipe("A column for each subgroup")["age=young"].tolist() == series(result, SHARE, "age=young")
    average = pd.Series(series(result, f"new.{WEAR}")).rolling(4, min_periods=1).mean()
    assert recipe("A moving average over four steps").average.tolist() == pytest.approx(average.tolist())
    reached = recipe("When each subgroup first reached a level").set_index("stratum").step
    assert reached["all"] == (shares >= 0.12).idxmax()
    margins = recipe("Shares with the margin of error of the survey behind them").set_index("stratum").margin
    assert margins["all"] == pytest.approx(1.96 * np.sqrt(shares[16] * (1 - shares[16]) / 60))

    table = recipe("A cross-table that record.by did not ask for").set_index(["age", "choice"]).share
    assert table.to_dict() == pytest.approx(pd.crosstab(ages, choices[16], normalize="index").stack().to_dict())
    changed = recipe("Who changed between two steps").set_index(["was", "became"]).people
    assert changed.to_dict() == choices.groupby([0, 16]).size().to_dict()
    first = recipe("Each person's first step in a state, for survival analysis").first_step
    assert (
        first.fillna(-1).tolist() == (choices == WEAR).idxmax(axis=1).where((choices == WEAR).any(axis=1), -1).tolist()
    )
    own = choices.loc[7]
    steps = [step for step in range(1, 17) if own[step] != own[step - 1]]
    assert steps and recipe("The steps in which one person changed").step.tolist() == steps

    events = recipe("What the timeline and the policy did")
    assert events.step.tolist() == [5, 11] and "bad flu" in str(json.loads(events.data[0]))
    cells = recipe("The cells in which a model most favoured an option")
    assert cells.probability[0] == pytest.approx(0.8) and "flu" in cells.cell[0]
    doubtful = recipe("The prompts whose answers deserve least trust")
    assert doubtful.mass.tolist() == result.sql("FROM answers")["mass"].sort().head(5).to_list()

    with duckdb.connect() as client:
        effects = client.sql(unused.pop("A policy's effect, from two files")).df().query("stratum == 'all'").effect
    assert effects.tolist() == (pd.Series(series(calm, SHARE)) - shares).tolist() and effects.min() < -0.2
    assert not unused
