"""Scaling and raking, against closed forms and plain implementations."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from socsim.engine.microdata.raking import Margin, rake
from socsim.engine.microdata.sampling import sample_households, sample_rows, times_resampled
from socsim.errors import InputError

WEIGHTS = st.lists(st.one_of(st.just(0.0), st.floats(1e-3, 1e3)), min_size=1, max_size=30).filter(any).map(np.array)


@given(weights=WEIGHTS, size=st.integers(1, 3000), seed=st.integers(0, 99))
def test_each_row_is_copied_within_one_of_its_share(weights, size, seed):
    counts = np.bincount(sample_rows(weights, size, seed), minlength=len(weights))
    assert counts.sum() == size and not counts[weights == 0].any()
    assert np.abs(counts - weights / weights.sum() * size).max() < 1 + 1e-6


def test_a_sample_smaller_than_the_file_takes_rows_by_their_weight():
    weights = np.tile([1.0, 4.0], 10)
    heavy = np.array([np.mean(sample_rows(weights, 10, seed) % 2) for seed in range(400)])
    assert heavy.mean() == pytest.approx(0.8, abs=0.015) and 0 < heavy.std() < (0.8 * 0.2 / 10) ** 0.5


def test_copies_of_a_row_do_not_sit_together():
    assert abs(np.corrcoef(sample_rows(np.ones(50), 20_000, 1), np.arange(20_000))[0, 1]) < 0.03


def test_a_bootstrap_leaves_out_one_row_in_e():
    times = times_resampled(50_000, 1)
    assert times.sum() == 50_000 and np.mean(times == 0) == pytest.approx(np.exp(-1), abs=0.006)


@given(members=st.lists(st.integers(1, 7), min_size=1, max_size=12), size=st.integers(1, 400), seed=st.integers(0, 99))
def test_households_are_whole_and_hold_exactly_the_size(members, size, seed):
    reachable = {0}
    for total in range(1, size + 1):
        reachable |= {total} if any(total - each in reachable for each in members) else set()
    households = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(members)), members))
    if size not in reachable:
        with pytest.raises(InputError, match="cannot hold exactly"):
            sample_households(np.ones(len(members)), households, size, seed)
        assume(False)
    rows, numbers = sample_households(np.ones(len(members)), households, size, seed)
    assert len(rows) == size
    for number in np.unique(numbers):
        own = rows[numbers == number]
        assert sorted(own) == np.flatnonzero(households == households[own[0]]).tolist()


def test_households_are_drawn_by_their_weight():
    rows, _ = sample_households(np.array([3.0, 1.0]), np.array([0, 1, 1, 1, 1]), 70_001, 1)
    assert np.bincount(rows) == pytest.approx([30_000, 10_000, 10_000, 10_000, 10_000], abs=5)


def margin(codes, shares):
    return Margin("m", list(map(str, range(len(shares)))), np.array(shares), np.array(codes))


def test_raking_a_two_by_two_table_keeps_its_odds_ratio():
    # With even margins, the cells are p, 1/2 - p, 1/2 - p, p, and (p / (1/2 - p))^2 is the odds ratio, 9.
    fit = rake(np.array([90.0, 10, 20, 20]), [margin([0, 0, 1, 1], [0.5, 0.5]), margin([0, 1, 0, 1], [0.5, 0.5])], None)
    assert fit.weights / fit.weights.sum() == pytest.approx([0.375, 0.125, 0.125, 0.375], abs=1e-6)
    assert not fit.warnings() and fit.report()["groups"][0]["before"] == pytest.approx(100 / 140)


def test_raking_agrees_with_the_least_change_of_weights_that_an_optimiser_finds():
    from scipy.optimize import minimize

    luck = np.random.default_rng(1)
    weights, codes = luck.uniform(0.5, 2, 60), [luck.integers(0, 3, 60), luck.integers(0, 2, 60)]
    dummies, targets = np.hstack([np.eye(3)[codes[0]], np.eye(2)[codes[1]]]), np.array([0.2, 0.3, 0.5, 0.7, 0.3])
    pulls = minimize(lambda each: weights @ np.exp(dummies @ each) - targets @ each, np.zeros(5), tol=1e-12).x
    fit = rake(weights, [margin(codes[0], targets[:3]), margin(codes[1], targets[3:])], None)
    assert fit.weights / fit.weights.sum() == pytest.approx(weights * np.exp(dummies @ pulls), rel=1e-4)


def test_raking_reaches_peoples_margins_with_one_weight_for_each_household():
    luck = np.random.default_rng(2)
    households = np.sort(np.concatenate([np.arange(200), luck.integers(0, 200, 300)]))
    margins = [margin(luck.integers(0, 2, 500), [0.4, 0.6]), margin(luck.integers(0, 3, 500), [0.4, 0.35, 0.25])]
    fit = rake(np.ones(500), margins, households)
    assert np.bincount(margins[1].codes, fit.weights) / fit.weights.sum() == pytest.approx([0.4, 0.35, 0.25], abs=1e-6)
    assert all(np.ptp(fit.weights[households == each]) == 0 for each in range(200))


def test_margins_that_contradict_each_other_are_reported():
    fit = rake(np.ones(2), [margin([0, 1], [0.5, 0.5]), margin([0, 1], [0.9, 0.1])], None)
    assert "is 90.0%, and should be 50.0%" in fit.warnings()[0] or "is 10.0%, and should be 50.0%" in fit.warnings()[0]
