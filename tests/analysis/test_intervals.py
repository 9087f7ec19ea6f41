"""Intervals, against SciPy, their definitions and simulated truths."""

import numpy as np
import pytest
from scipy import stats

from socsim.analysis import intervals

STUDIES = 4_000


@pytest.fixture
def normal():
    return np.random.default_rng(1).normal


def covers(interval, truth):
    return np.mean((interval.low <= truth) & (truth <= interval.high))


def test_a_paired_interval_is_scipys_on_the_pairs_that_are_there(normal):
    differences = normal(3, 2, (8, 3))
    differences[[0, 5], 1] = np.nan
    found = intervals.paired(differences)
    for column, own in enumerate(differences.T):
        expected = stats.ttest_1samp(own[~np.isnan(own)], 0).confidence_interval()
        assert (found.low[column], found.high[column]) == pytest.approx(expected)


def test_pairs_that_agree_give_exactly_their_value_and_one_pair_no_interval():
    found = intervals.paired(np.array([[0, 0.1, 7, np.nan], [0, 0.1, np.nan, np.nan], [0, 0.1, np.nan, np.nan]]))
    np.testing.assert_array_equal(found.estimate, [0, 0.1, 7, np.nan])
    np.testing.assert_array_equal([found.low, found.high], [[0, 0.1, np.nan, np.nan]] * 2)


def test_fiellers_ends_are_the_ratios_that_a_t_test_only_just_accepts(normal):
    below = normal(-4, 1, (6, 5))
    above = 3 * below + normal(1, 2, (6, 5))
    found, is_unbounded = intervals.fieller(above, below)
    assert not is_unbounded.any() and (found.low < found.estimate).all() and (found.estimate < found.high).all()
    for end in (found.low, found.high):
        assert stats.ttest_1samp(above - end * below, 0).pvalue == pytest.approx(0.05)


def test_a_ratio_is_unbounded_just_where_its_denominator_may_be_zero(normal):
    below = np.column_stack([normal(1, 1, (6, 200)), np.zeros(6)])
    found, is_unbounded = intervals.fieller(normal(5, 1, below.shape), below)
    denominator = intervals.paired(below)
    np.testing.assert_array_equal(is_unbounded, (denominator.low <= 0) & (denominator.high >= 0))
    np.testing.assert_array_equal(np.isnan(found.low), is_unbounded)
    assert 50 < is_unbounded.sum() < 150 and np.isnan(found.estimate[-1])


@pytest.mark.parametrize("margin", [5, 1, 0.3, 0.02])
def test_the_seeds_needed_are_the_fewest_that_reach_the_margin(normal, margin):
    differences, counts = normal(0, np.linspace(0.1, 2, 30), (10, 30)), np.arange(2, 200_000)
    reach = stats.t.ppf(0.975, counts - 1) / np.sqrt(counts)
    expected = [counts[np.argmax(reach * spread <= margin)] for spread in differences.std(axis=0, ddof=1)]
    assert intervals.seeds_needed(differences, np.full(30, margin)).tolist() == expected


def test_a_band_holds_95_percent_of_further_runs_and_keeps_to_what_is_possible(normal):
    assert 0.94 < covers(intervals.band(normal(0, 1, (5, STUDIES))), normal(0, 1, STUDIES)) < 0.96
    shares = intervals.band(np.array([[0.1], [0.9]]))
    assert (shares.low[0], shares.high[0]) == (0, 1)


@pytest.mark.parametrize(("seeds", "luck"), [(8, 0.1), (8, 1), (20, 1), (20, 3), (400, 1)])
def test_an_ensembles_interval_covers_a_truth_that_is_like_one_more_fit(normal, seeds, luck):
    fits = 8
    truth, *own = normal(0, 1, (fits + 1, STUDIES))
    differences = np.array(own)[np.arange(seeds) % fits] + normal(0, luck, (seeds, STUDIES))
    is_mostly_fits = luck**2 * fits / seeds < 0.05
    assert 0.94 < covers(intervals.paired(differences, fits), truth) < (0.96 if is_mostly_fits else 1)


def test_more_seeds_do_not_shrink_the_spread_between_fits(normal):
    fits = np.array([[1.0], [2.0], [4.0], [7.0]])
    many = np.tile(fits, (500, 1)) + normal(0, 1, (2_000, 1))
    floor = stats.t.ppf(0.975, 3) * fits.std(ddof=1) * np.sqrt(1 + 1 / 4)
    found = intervals.paired(many, 4)
    assert found.high - found.estimate == pytest.approx(floor, rel=0.03)
    assert np.isnan(intervals.seeds_needed(many, np.array([floor / 2]), 4))


def test_with_fits_that_agree_seeds_are_needed_only_against_luck():
    differences = np.repeat([[-1.0], [1.0]], 4, axis=0)  # Each of four fits has a variance of 2.
    each = np.ceil(stats.t.ppf(0.975, 3) ** 2 * (1 + 1 / 4) * 2 / 0.5**2)
    assert intervals.seeds_needed(differences, np.array([0.5]), 4) == 4 * each
