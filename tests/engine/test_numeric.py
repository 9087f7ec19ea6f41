import numpy as np
import pytest

from socsim.engine.population import Population
from socsim.errors import InputError


def values(size=40_000, **keys):
    return Population.read({"size": size, "attributes": {"x": keys, "y": keys}}).build(1)


@pytest.mark.parametrize(
    ("keys", "mean", "sd"),
    [
        ({"distribution": "normal", "mean": -3, "sd": 2}, -3, 2),
        ({"distribution": "lognormal", "mean": 30_000, "sd": 20_000}, 30_000, 20_000),
        ({"distribution": "gamma", "mean": 4, "sd": 3}, 4, 3),
        ({"distribution": "beta", "mean": 3, "sd": 1, "least": 1, "most": 7}, 3, 1),
        ({"distribution": "uniform", "least": 2, "most": 8}, 5, 6 / 12**0.5),
        ({"distribution": "uniform", "least": 1, "most": 6, "whole": True}, 3.5, (35 / 12) ** 0.5),
        ({"distribution": "exponential", "mean": 7}, 7, 7),
        ({"distribution": "poisson", "mean": 2.25}, 2.25, 1.5),
        ({"distribution": "pareto", "least": 10, "shape": 6}, 12, 6**0.5),
        ({"distribution": "normal", "mean": 0, "sd": 1, "least": 0}, (2 / np.pi) ** 0.5, (1 - 2 / np.pi) ** 0.5),
    ],
)
def test_a_named_distribution_has_its_mean_and_spread(keys, mean, sd):
    people = values(**keys)
    assert people["x"].mean() == pytest.approx(mean, rel=0.002) and people["x"].std() == pytest.approx(sd, rel=0.01)
    assert abs(np.corrcoef(people["x"], people["y"])[0, 1]) < 0.03


def test_whole_numbers_reach_both_limits_and_no_further():
    ages = values(distribution="normal", mean=45, sd=30, least=18, most=89, whole=True)["x"]
    assert (ages.min(), ages.max(), ages.dtype) == (18, 89, np.int32)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"distribution": "normal", "mean": 1}, "needs mean and sd. Add 'sd'"),
        ({"distribution": "bell", "mean": 1}, "expected 'normal', 'lognormal'"),
        ({"distribution": "poisson", "mean": 1, "sd": 1}, "Remove 'sd'"),
        ({"distribution": "lognormal", "mean": 0, "sd": 1}, "must be above zero"),
        ({"distribution": "beta", "mean": 0.5, "sd": 0.5}, "must be under 0.5"),
        ({"distribution": "normal", "mean": 0, "sd": 1, "least": 50}, "next to none"),
        ({"distribution": "uniform", "least": 2, "most": 1}, "must be above `least`"),
    ],
)
def test_impossible_distributions_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        values(**keys)
