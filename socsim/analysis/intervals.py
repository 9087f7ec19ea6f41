"""95% intervals from runs that are paired by seed.

Arrays have a row for each seed and a column for each quantity, with NaN where a value is undefined or a run failed.

With an ensemble of `fits`, seed i has fit i mod `fits`. The truth is then taken to be like one more fit, and not
like the fits' mean. So each fit's seeds are averaged, and the interval is Student's for predicting a further such
average. More seeds narrow it to the spread between fits, and never below that.
"""

from dataclasses import dataclass

import numpy as np

UPPER_TAIL = 0.975
MOST_SEEDS_COUNTED = 1e15

quietly = np.errstate(all="ignore")
"""Too few values give NaN, which is what is meant."""


@dataclass(frozen=True)
class Interval:
    """For each column. An end is NaN where there is no interval."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray


@quietly
def mean_of(values: np.ndarray, fits: int = 0) -> np.ndarray:
    """Every fit counts alike, however many seeds it has."""
    return _mean(_units(values, fits))


@quietly
def paired(differences: np.ndarray, fits: int = 0) -> Interval:
    """Student's interval for the mean difference."""
    units = _units(differences, fits)
    mean, margin = _mean(units), np.sqrt(_scale(count_of(units), fits) * _covariance(units, units))
    return Interval(mean, mean - margin, mean + margin)


@quietly
def fieller(numerator: np.ndarray, denominator: np.ndarray, fits: int = 0) -> tuple[Interval, np.ndarray]:
    """The ratio of two mean differences, and where it is unbounded. Both arrays must be defined in the same places.

    Fieller's interval holds each ratio r for which numerator - r denominator may have a mean of zero. It is solved
    for the distance from the estimate, which loses no digits when the two are nearly proportional.
    """
    above, below = _units(numerator, fits), _units(denominator, fits)
    scale, divisor = _scale(count_of(below), fits), _mean(below)
    ratio = np.where(divisor == 0, np.nan, _mean(above) / divisor) + 0.0  # Adding zero turns -0 into 0.
    residuals = above - ratio * below
    room = divisor**2 - scale * _covariance(below, below)
    is_unbounded = (divisor == 0) | (room <= 0)
    lean = scale * _covariance(residuals, below)
    reach = np.where(is_unbounded, np.nan, np.sqrt(lean**2 + room * scale * _covariance(residuals, residuals)))
    return Interval(ratio, ratio - (lean + reach) / room, ratio - (lean - reach) / room), is_unbounded


@quietly
def band(values: np.ndarray, fits: int = 0) -> Interval:
    """Student's interval for predicting one more run. It stops at 0, and for shares at 1, where no run passes them."""
    units = _units(values, fits)
    mean, independent = _mean(units), count_of(units)
    margin = _student(independent) * np.sqrt(_covariance(values, values) * (1 + 1 / independent))
    floor = -np.inf if (values < 0).any() else 0
    ceiling = 1 if floor == 0 and not (values > 1).any() and (values % 1 > 0).any() else np.inf
    return Interval(mean, np.maximum(mean - margin, floor), np.minimum(mean + margin, ceiling))


@quietly
def seeds_needed(differences: np.ndarray, margin: np.ndarray, fits: int = 0) -> np.ndarray:
    """The fewest seeds whose interval would reach no further than `margin`, if the spread stayed as it is."""
    needed = _seeds_for_ensemble(differences, margin, fits) if fits > 1 else _seeds(differences, margin)
    return np.where(needed <= MOST_SEEDS_COUNTED, needed, np.nan)


def count_of(values: np.ndarray) -> np.ndarray:
    """How many values each column has."""
    return np.count_nonzero(~np.isnan(values), axis=0)


def _seeds(differences: np.ndarray, margin: np.ndarray) -> np.ndarray:
    variance = _covariance(differences, differences)
    noise = np.where(variance == 0, 0, variance / margin**2)
    seeds = np.maximum(np.ceil(_student(np.inf) ** 2 * noise), 2)
    # The normal distribution asks for too few, by at most three.
    for _ in range(3):
        seeds += _student(seeds) ** 2 * noise > seeds
    return seeds


def _seeds_for_ensemble(differences: np.ndarray, margin: np.ndarray, fits: int) -> np.ndarray:
    """Only luck averages out, and only fits with several seeds show how much of the spread is luck."""
    units = _units(differences, fits)
    seeds_of = np.array([count_of(differences[fit::fits]) for fit in range(fits)])
    used, spread = count_of(units), _covariance(units, units)
    deviations = differences - units[np.arange(len(differences)) % fits]
    luck = np.nansum(deviations**2, axis=0) / (count_of(differences) - used)
    between = np.maximum(spread - luck * _mean(np.where(seeds_of > 0, 1 / seeds_of, np.nan)), 0)
    allowed = margin**2 / _scale(used, fits)
    each = np.where(allowed > between, np.maximum(np.ceil(luck / (allowed - between)), 1), np.nan)
    return fits * np.where(np.isnan(each) & (spread <= allowed), 1, each)


def _units(values: np.ndarray, fits: int) -> np.ndarray:
    """The rows that are independent of each other."""
    return np.array([_mean(values[fit::fits]) for fit in range(fits)]) if fits > 1 else values


def _scale(units: np.ndarray, fits: int) -> np.ndarray:
    """Times the units' variance, this is the square of an interval's margin."""
    return _student(units) ** 2 * (1 / units + (fits > 1))


def _mean(values: np.ndarray) -> np.ndarray:
    """Taken about the highest value, so that values which are all equal have exactly that mean, and no spread."""
    highest = np.fmax.reduce(values, axis=0, initial=np.nan)
    return highest + np.nansum(values - highest, axis=0) / count_of(values)


def _covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    products = (first - _mean(first)) * (second - _mean(second))
    freedom = count_of(products) - 1
    return np.where(freedom > 0, np.nansum(products, axis=0) / freedom, np.nan)


def _student(counts: np.ndarray | float) -> np.ndarray:
    from scipy.special import stdtrit

    distinct, positions = np.unique(counts, return_inverse=True)  # The quantile is slow, and most counts are alike.
    return stdtrit(distinct - 1.0, UPPER_TAIL)[positions]
