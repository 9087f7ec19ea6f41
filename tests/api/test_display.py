import json
from html.parser import HTMLParser

import polars as pl
import pytest
from support.helpers import run, scripted, survey

import socsim

MARKUP = "<img src=x> & $5 to $6"
OUR_TAGS = {"div", "b", "span", "details", "summary", "table", "tr", "th", "td", "pre"}


class Shown(HTMLParser):
    def __init__(self, thing):
        super().__init__()
        self.tags, self.texts, self.rows = set(), [], []
        self.feed(thing._repr_html_())
        self.text = "".join(self.texts)
        self.rows = [["".join(cell) for cell in row] for row in self.rows]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag != "span":
            self.cell = []
        if tag in ("td", "th"):
            self.rows[-1].append(self.cell)

    def handle_data(self, text):
        self.texts.append(text)
        self.cell.append(text)


@pytest.fixture
def scenario():
    scripted(lambda _: 0.3)
    rows = pl.DataFrame({"age": ["old", MARKUP, MARKUP, "DK"], "weight": [1, 1, 3, 5]})
    rows.write_csv("survey.csv")
    population = {"from": "survey.csv", "weight": "weight", "size": 1000, "missing": ["DK"]}
    return survey(
        name=MARKUP,
        population=population | {"rake": {"age": {"old": 0.2, MARKUP: 0.8}}},
        params={"options": ["yes", MARKUP]},
        minds=[{"kind": "archetype"}],
        llm={"model": "scripted/test"},
        policies={MARKUP: [{"at": 9, "where": "age = 'old'", "set": {"reconsider": 0.5}}]},
        record={"by": ["age"]},
    )


def test_a_checked_scenario_is_a_dictionary_that_shows_what_it_found(scenario):
    found = socsim.check(scenario)
    assert json.loads(json.dumps(found)) == found == dict(found)
    shown, calls = Shown(found), found["llm"]["calls"]
    assert shown.tags <= OUR_TAGS and all(text.count("$") < 2 for text in shown.texts)
    for row in (
        ["age", "category", "1", '"DK": 1'],
        ["age", "500"],
        ["age", "old", "20", "20", "20"],
        [f"age={MARKUP}", "400", "2", "2"],
        [MARKUP, "100"],
        ["calls", *map(str, calls.values())],
    ):
        assert row in [own[: len(row)] for own in shown.rows]
    (prompt,) = found["llm"]["prompts"].values()
    assert prompt in shown.text and all(each in shown.text and each in repr(found) for each in found["warnings"])
    assert found["warnings"] and repr(found).startswith(f"Scenario {MARKUP}\nWorld choice, 1,000 people")


def test_a_run_shows_its_metrics_and_subgroups_and_not_its_folder(scenario):
    result = run(scenario)
    shown, counts = Shown(result), result.metrics.filter(metric=f"count.{MARKUP}", stratum="all")["value"]
    assert shown.tags <= OUR_TAGS and str(result.path.parent) not in shown.text
    assert [f"count.{MARKUP}", *(f"{each:.0f}" for each in (counts[0], counts[-1], counts.max()))] in [
        row[:4] for row in shown.rows
    ]
    assert ["all", "1,000", "4", "3"] in shown.rows and "scripted/test: " in shown.text


def test_a_stopped_run_says_why(scenario):
    with pytest.raises(socsim.CapReachedError) as stopped:
        run(scenario, set={"llm.max_calls": 1})
    shown = Shown(socsim.open(stopped.value.path))
    assert "Stopped, after 0 of 4 steps" in shown.text and str(stopped.value) in shown.text


def test_a_model_shows_the_steps_so_far(scenario):
    model = socsim.Model(scenario)
    model.step()
    shown = Shown(model)
    assert shown.tags <= OUR_TAGS and "At step 1 of 4" in shown.text
    assert ["count.yes", "500", f"{model.metrics['count.yes']:.0f}"] in [row[:3] for row in shown.rows]
