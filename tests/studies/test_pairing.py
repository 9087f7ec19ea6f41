"""Comparisons with known answers. benchmarks/pairing.py has them at full size."""

import runpy
from pathlib import Path

import polars as pl
import pytest
from support.studies import compare, savers


@pytest.fixture(scope="module")
def pairing():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "pairing.py"))


def test_what_a_policy_does_not_touch_has_an_effect_of_exactly_zero(pairing):
    idle, outside, inside = pairing["largest_effects"](seeds=3, workers=1).values()
    assert idle == outside == 0 < inside


def test_intervals_cover_a_known_effect_in_1000_small_studies():
    """Savers never meet, so each village is a study of its own. The rise adds three uniform draws to their savings."""
    population = {"size": 20_000, "attributes": {"village": {f"v{number}": 0.001 for number in range(1_000)}}}
    record = {"by": ["village"], "trajectories": False}
    villages = compare(savers(population=population, record=record), seeds=5).effects.filter(pl.col("stratum") != "all")
    assert villages.height == 1_000
    assert 0.93 <= ((villages["low"] <= 1.5) & (villages["high"] >= 1.5)).mean() <= 0.97


def test_pairing_cuts_the_variance_of_a_small_epidemic_effect(pairing):
    ratios = pairing["variance_ratios"]({"less": {"transmissibility": 0.95}}, agents=10_000, seeds=16, workers=1)
    middle, end = ratios["less"]
    assert middle >= 10 and end >= 5
