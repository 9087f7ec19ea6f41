import json
import math
import shlex
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from llm.scripted_backend import use_script
from support.helpers import run, survey
from typer.testing import CliRunner

import socsim
from socsim.cli.commands import app
from socsim.studies.sweeping.design import points_of
from socsim.studies.sweeping.factors import Range, Values
from socsim.studies.sweeping.sensitivity import sensitivity

WORLD = Path(__file__).parents[1] / "support" / "formula_world.py"
FORMULA = {"world": f"{WORLD}:Formula", "steps": 1, "population": {"size": 1}}
ANGLES = {f"params.x{number}": (-math.pi, math.pi) for number in (1, 2, 3)}

# The closed form, for a = 7 and b = 0.1.
V1, V2, V13 = (1 + 0.1 * math.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * math.pi**8 * (1 / 18 - 1 / 50)
TRUE_INDICES = {
    "first": np.array([V1, V2, 0]) / (V1 + V2 + V13),
    "total": np.array([V1 + V13, V2, V13]) / (V1 + V2 + V13),
}


def sweep(vary, scenario=FORMULA, **options):
    return socsim.sweep(scenario, vary, workers=1, progress=False, **options)


def sobol_sample(factors, samples, seed=1):
    return np.array(points_of(factors, "sobol", samples, seed)).T


def ishigami_indices(samples, seed):
    x1, x2, x3 = sobol_sample([Range(-math.pi, math.pi)] * 3, samples, seed)
    values = np.sin(x1) + 7 * np.sin(x2) ** 2 + 0.1 * x3**4 * np.sin(x1)
    return sensitivity({"y": values[:, None]}, "abc", seed)[0]


@pytest.fixture(scope="module")
def sobol(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOCSIM_CACHE", str(folder := tmp_path_factory.mktemp("sobol")))
        return sweep(ANGLES, method="sobol", samples=32, out=folder / "sobol.duckdb")


def test_the_indices_of_the_ishigami_function_are_its_closed_form():
    found = ishigami_indices(2048, seed=1)
    for index, truth in TRUE_INDICES.items():
        assert found[index].to_numpy() == pytest.approx(truth, abs=0.015)
        assert (found[f"{index}_low"].to_numpy() < truth).all() and (truth < found[f"{index}_high"].to_numpy()).all()


def test_indices_follow_from_the_seed_even_when_it_is_zero():
    assert ishigami_indices(16, seed=0).equals(ishigami_indices(16, seed=0))
    assert not ishigami_indices(16, seed=0).equals(ishigami_indices(16, seed=1))


def test_a_world_gives_the_indices_of_the_function_that_it_computes(sobol):
    found, alone = sobol.sensitivity.filter(outcome="ishigami"), ishigami_indices(32, seed=1)
    assert found["key"].to_list() == list(ANGLES) and sobol.results.height == 32 * 5
    for index, truth in TRUE_INDICES.items():
        assert found[index].to_list() == pytest.approx(alone[index].to_list())
        assert (found[f"{index}_low"].to_numpy() < truth).all() and (truth < found[f"{index}_high"].to_numpy()).all()


def test_a_constant_has_no_index_and_a_key_without_bearing_has_exactly_none(sobol):
    assert sobol.sensitivity.filter(outcome="still")["first"].null_count() == 3
    assert sobol.sensitivity.filter(outcome="lucky")["total"].to_list()[1:] == [0, 0]
    summary = json.loads(json.dumps(sobol.summary(), allow_nan=False))
    assert any("do not vary" in warning and "still" in warning for warning in summary["warnings"])
    assert "Sobol indices" in sobol._repr_html_()


def test_categories_have_indices_too():
    group, x = sobol_sample([Values([0, 1]), Range(0, 1)], 512)
    found, _ = sensitivity({"y": (group + x)[:, None]}, "gx", 1)
    assert found["first"].to_list() == pytest.approx([0.75, 0.25], abs=0.01)  # The variances are 1/4 and 1/12.


def test_indices_are_of_the_mean_over_seeds_and_luck_is_the_rest():
    a, _ = sobol_sample([Range(0, 1)] * 2, 512)
    noise = np.random.default_rng(1).normal(0, math.sqrt(1 / 12), (len(a), 100))
    found, _ = sensitivity({"y": a[:, None] + noise}, "ab", 1)
    assert found["first"].to_list() == pytest.approx([1, 0], abs=0.03)
    assert found["luck"][0] == pytest.approx(0.5, abs=0.02)


def test_a_failed_run_leaves_no_index_and_the_other_runs():
    vary = {"params.x1": (0, 1), "params.x2": (0, 1)}
    study = sweep(vary, method="sobol", samples=8, set={"params.fails_above": 0.875})
    assert study.status == "incomplete" and study.sensitivity["total"].is_null().all()
    assert 0 < study.results.height < 32 and study.results["params.x1"].max() <= 0.875
    assert any("some runs failed" in warning for warning in study.summary()["warnings"])


def test_a_latin_hypercube_has_one_point_in_each_slice_of_each_key():
    factors = [Range(2, 4), Range(1e-3, 10, log=True), Range(1, 5, whole=True), Values(["a", "b"])]
    even, logarithmic, whole, words = zip(*points_of(factors, "lhs", 40, 7), strict=True)
    assert sorted(int((each - 2) * 20) for each in even) == list(range(40))
    assert sorted(int((math.log10(each) + 3) * 10) for each in logarithmic) == list(range(40))
    assert Counter(whole) == dict.fromkeys(range(1, 6), 8) and Counter(words) == {"a": 20, "b": 20}


def test_only_keys_that_need_whole_numbers_get_them():
    study = sweep({"params.count": (1, 4), "params.x1": "0:1", "params.x2": (0, 3, "whole")}, samples=4)
    results = study.results
    assert sorted(results["params.count"]) == sorted(results["tally"]) == [1, 2, 3, 4]
    assert sorted(results["params.x2"]) == [0, 1, 2, 3] and results["params.x1"].n_unique() == 4
    with pytest.raises(socsim.InputError, match="--method sobol"):
        _ = study.sensitivity


def test_a_grid_crosses_its_keys_on_shared_seeds_and_each_run_is_an_ordinary_one():
    scenario = FORMULA | {"policies": {"more": {"at": 1, "set": {"count": 5}}}}
    vary = {"params.x1": (1, 100, "log"), "params.colour": ["red", "blue"]}
    study = sweep(vary, scenario, method="grid", samples=3, seeds=2, seed=4, policy="more")
    results = study.results
    rows = [
        (x, colour, seed, 5 + 10 * (colour == "blue"))
        for x in (1, 10, 100)
        for colour in vary["params.colour"]
        for seed in (4, 5)
    ]
    assert results.select("params.x1", "params.colour", "seed", "tally").rows() == rows
    assert (results["lucky"] - results["params.x1"]).round(9).n_unique() == 2
    alone = run(scenario, seed=5, policy="more", set={"params.x1": 100, "params.colour": "blue"})
    assert study.run(results["run_id"][-1]).digest == alone.digest
    first, _ = study.plot("tally")
    assert [line.get_ydata().tolist() for line in first.lines] == [[5, 5, 5], [15, 15, 15]]
    plt.close("all")


def test_models_and_minds_are_keys_like_any_other():
    for name, chance in (("keen", 0.9), ("cool", 0.1)):
        use_script(
            name, lambda _, options, chance=chance: [chance if "yes" in each else 1 - chance for each in options]
        )
    study = sweep({"mind": ["rule", "archetype"], "model": ["scripted/keen", "scripted/cool"]}, survey(steps=1))
    assert study.results["share.yes"].to_list() == pytest.approx([0.5, 0.5, 0.9, 0.1], abs=0.04)


def test_the_figures_show_the_indices_and_the_runs(sobol):
    first, total = sobol.plot("ishigami").lines[:2]
    assert [first.get_xdata().tolist(), total.get_xdata().tolist()] == [
        sobol.sensitivity.filter(outcome="ishigami")[index].to_list() for index in ("first", "total")
    ]
    panels = sobol.plot("lucky", kind="responses")
    assert panels[0].collections[0].get_offsets().tolist() == list(
        map(list, sobol.results["params.x1", "lucky"].rows())
    )
    plt.close("all")


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({}, {}, "at least one key"),
        ({"params.x1": [1]}, {}, "nothing to vary"),
        ({"params.x1": [1, 1.0]}, {}, "repeated"),
        ({"agents": [1, 2], "population.size": [3, 4]}, {}, "would undo agents"),
        ({"params.x1": [1, 2], "params": [{"x2": 1}, {"x2": 2}]}, {}, "would undo params.x1"),
        ({"policy": ["baseline", "more"]}, {}, "use `compare`"),
        ({"params.x1": "1-5"}, {}, "neither a list nor a range"),
        ({"params.x1": (2, 1)}, {}, "lower number to a higher"),
        ({"params.x1": (0, math.inf)}, {}, "stays within"),
        ({"params.x1": (0, 1, "log")}, {}, "above 0"),
        ({"params.x1": "0:1:5"}, {}, "not in :5"),
        ({"params.x3": (0, 4.001)}, {}, "params.x3: expected at most 4"),
        ({"params.count": (0.5, 4)}, {}, "a whole number"),
        ({"params.colur": ["a", "b"]}, {}, "Did you mean 'colour'"),
        ({"seed": [1, 2]}, {}, "--seeds"),
        ({"params.x1": [1, 2]}, {"method": "sobel"}, "Did you mean 'sobol'"),
        ({"params.x1": [1, 2]}, {"method": "grid", "samples": 3}, "a grid takes every value"),
        ({"params.x1": [1, 2]}, {"seeds": 0}, "--seeds: expected a whole number"),
        ({"params.x1": [1, 2]}, {"policy": "none"}, "no policy 'none'"),
        ({"params.x1": [1, 2]}, {"set": {"outcomes.sum.metric": "taly"}}, "Did you mean 'tally'"),
        ({"params.x1": (0, 1)}, {"method": "sobol"}, "two keys or more"),
        (ANGLES, {"method": "sobol", "samples": 100}, "Give 64 or 128"),
        (ANGLES, {"method": "grid", "samples": 1000, "scenario": "no-such.yaml"}, "1,000,000,000 runs"),
    ],
)
def test_a_bad_request_is_refused_before_there_is_a_file(vary, options, message):
    with pytest.raises(socsim.InputError, match=message):
        sweep(vary, **options)
    assert not Path("runs").exists()


def test_the_stored_command_repeats_the_sweep():
    Path("formula.yaml").write_text(json.dumps(FORMULA))
    vary = {"params.x1": (1e-5, 2, "log"), "params.count": (1, 9), "params.colour": ["red", "dark, blue"]}
    study = sweep(vary, "formula.yaml", samples=4)
    done = CliRunner().invoke(app, [*shlex.split(study.sql("SELECT command FROM study").item())[1:], "--json"])
    found = json.loads(done.stdout)
    assert (done.exit_code, found["hash"], found["results"]) == (0, study.summary()["hash"], study.results.to_dicts())
