import json
import re
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

import socsim
from socsim.inputs.yaml_text import read_yaml
from socsim.scenario.catalogue import bundled_scenarios
from socsim.scenario.schema import Scenario
from socsim.scenario.source import Source

SHIPPED = json.loads((files("socsim.scenario") / "scenario.schema.json").read_text("utf-8"))
PAGES = sorted(Path(__file__).parents[2].glob("docs/*.md"))


def mistakes(keys):
    as_an_editor_has_them = json.loads(json.dumps(keys, default=str))
    return [
        f"{error.json_path}: {error.message}"
        for error in jsonschema.Draft7Validator(SHIPPED).iter_errors(as_an_editor_has_them)
    ]


def test_the_shipped_file_is_current():
    jsonschema.Draft7Validator.check_schema(SHIPPED)
    assert socsim.schema() == SHIPPED, "Run: socsim schema > socsim/scenario/scenario.schema.json"


@pytest.mark.parametrize("name", bundled_scenarios())
def test_bundled_scenarios_are_valid_as_written_and_as_stored(name):
    keys = YAML(typ="safe").load(bundled_scenarios()[name])
    assert mistakes(keys) == []
    assert mistakes(Scenario.read(Source.read(name).keys).model_dump(mode="json")) == []


def test_the_manuals_scenarios_are_valid():
    blocks = [block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S)]
    read = [read_yaml(block, "the manual").value for block in blocks]
    scenarios = [keys for keys in read if isinstance(keys, dict) and keys.keys() <= SHIPPED["properties"].keys()]
    assert len(scenarios) > 5
    assert [each for keys in scenarios for each in mistakes({"world": "mine.py:Mine"} | keys)] == []


@pytest.mark.parametrize(
    "text",
    [
        "minds: {kind: archetype, by: age}",
        "record: {by: age, trajectories: no, metrics: {all: count(*)}}",
        "record: {by: [age, [age, income]], trajectories: 5e4}",
        "population: {from: a.csv, weight: wt, size: total, missing: [-9, refused], resample: yes}",
        "population: {from: a.csv, missing: {age: 99}, rake: {sex: {f: 0.5, m: 0.5}, age: {from: b.csv, weight: n}}}",
        "population: {size: '1_000_000', attributes: {n: {1: 0.5, 2: 0.5}, pay: {distribution: poisson, mean: 1}}}",
        "population: {derive: {subsidy: 0}, persona: [You are here.]}",
        "policies: {one: {at: 2026-01-05, set: {message: Hello}}, none: }",
        "game_master: {decisions: [choose]}",
        "params: {options: [1, 2], final: 1x, sees: own, message: , rule: {threshold: 0.2}}",
        "timeline:",
    ],
)
def test_short_forms_are_accepted(text):
    keys = {"world": "choice"} | read_yaml(text, "test").value
    Scenario.read(keys)
    assert mistakes(keys) == []


@pytest.mark.parametrize(
    "text",
    [
        "stpes: 3",
        "steps: ten",
        "population: {atributes: {}}",
        "params: {qestion: Why}",
        "minds: [{kind: archtype}]",
        "minds: {kind: rule, were: old}",
        "policies: {a: [{sett: {}}]}",
        "network: {layers: {home: {degre: 3}}}",
        "llm: {modle: x}",
        "extends: sirr",
    ],
)
def test_a_misspelling_is_marked(text):
    assert mistakes({"world": "choice"} | read_yaml(text, "test").value)
