"""Attributes that are numbers from a named distribution, each described by the mean and spread of the values."""

import math
from typing import Any, Literal, Self

import numpy as np
import pydantic

from socsim.engine.draws import shuffle
from socsim.engine.params import MistakeError, Settings

NEEDS = {
    **dict.fromkeys(("normal", "lognormal", "gamma"), ("mean", "sd")),
    **dict.fromkeys(("exponential", "poisson"), ("mean",)),
    "beta": ("mean", "sd"),
    "uniform": ("least", "most"),
    "pareto": ("least", "shape"),
}
SLOW_TO_INVERT = ("gamma", "beta")
MOST_SLOW_QUANTILES = 1 << 17


class Numeric(Settings):
    """`least` and `most` cut the tails off. For `uniform` and `beta` they are the range."""

    distribution: Literal["normal", "lognormal", "gamma", "beta", "uniform", "exponential", "poisson", "pareto"]
    mean: float | None = pydantic.Field(None, gt=-1e30, lt=1e30)
    sd: float | None = pydantic.Field(None, gt=1e-30, lt=1e30)
    shape: float | None = pydantic.Field(None, ge=0.1)
    least: float | None = pydantic.Field(None, gt=-1e30, lt=1e30)
    most: float | None = pydantic.Field(None, gt=-1e30, lt=1e30)
    whole: bool = False

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        needs, kind = NEEDS[self.distribution], self.distribution
        for key in ("mean", "sd", "shape", "least", "most"):
            if key in needs and getattr(self, key) is None:
                raise MistakeError(f"a {kind} distribution needs {' and '.join(needs)}. Add '{key}'.")
            if key not in (*needs, "least", "most") and getattr(self, key) is not None:
                raise MistakeError(f"a {kind} distribution takes {' and '.join(needs)}. Remove '{key}'.", key)
        if kind not in ("normal", "uniform", "beta") and getattr(self, needs[0]) <= 0:
            raise MistakeError(f"for a {kind} distribution this must be above zero.", needs[0])
        if kind == "poisson" and (self.mean or 0) > 1e6:
            raise MistakeError("expected at most 1,000,000. Use a normal distribution.", "mean")
        if self.least is not None and self.most is not None and self.least >= self.most:
            raise MistakeError("`most` must be above `least`.", "most")
        low, high = self._shares_below(self._law())
        if not high - low > 1e-9:
            raise MistakeError("next to none of this distribution lies between `least` and `most`. Widen them.")
        return self

    def deal(self, size: int, key: np.uint64) -> np.ndarray:
        """Evenly spaced quantiles, in random order, so that the crowd has the distribution as nearly as it can."""
        count = min(size, MOST_SLOW_QUANTILES) if self.distribution in SLOW_TO_INVERT else size
        law = self._law()
        low, high = self._shares_below(law)
        shares = low + (high - low) * (np.arange(count) + 0.5) / count
        if self.distribution == "poisson":
            values = np.searchsorted(law.cdf(np.arange(law.ppf(shares[-1]) + 1)), shares)
        else:
            values = law.ppf(shares)
        if self.whole or self.distribution == "poisson":
            values = np.rint(values).clip(-(2**62), 2**62)
            values = values.astype(np.int32 if np.abs(values).max() < 2**31 else np.int64)
        return values[shuffle(key, size) * count // size]

    def _limits(self) -> tuple[float, float]:
        """Whole numbers are rounded, so each end's own number gets its full share."""
        least, most = -math.inf if self.least is None else self.least, math.inf if self.most is None else self.most
        if self.distribution == "poisson" or (self.whole and self.distribution not in ("beta", "pareto")):
            return float(np.ceil(least)) - 0.5, float(np.floor(most)) + 0.5
        return least, most

    def _shares_below(self, law: Any) -> tuple[float, float]:
        low, high = law.cdf(self._limits())
        return low, high

    def _law(self) -> Any:
        from scipy import stats

        mean, sd = self.mean or 0.0, self.sd or 0.0
        match self.distribution:
            case "normal":
                return stats.norm(mean, sd)
            case "lognormal":
                spread = math.log1p((sd / mean) ** 2)
                return stats.lognorm(math.sqrt(spread), scale=mean * math.exp(-spread / 2))
            case "gamma":
                return stats.gamma((mean / sd) ** 2, scale=sd**2 / mean)
            case "beta":
                least = self.least or 0.0
                width = (1.0 if self.most is None else self.most) - least
                return stats.beta(*_beta_shapes(mean - least, sd, width), loc=least, scale=width)
            case "uniform":
                low, high = self._limits()
                return stats.uniform(low, high - low)
            case "exponential":
                return stats.expon(scale=mean)
            case "poisson":
                return stats.poisson(mean)
        return stats.pareto(self.shape, scale=self.least)


def _beta_shapes(above_least: float, sd: float, width: float) -> tuple[float, float]:
    if not 0 < above_least < width:
        raise MistakeError("the mean must lie between `least` and `most`, which are 0 and 1 by default.", "mean")
    widest = math.sqrt(above_least * (width - above_least))
    if sd >= widest:
        raise MistakeError(f"with this mean and range, the sd must be under {widest:.3g}.", "sd")
    total = (widest / sd) ** 2 - 1
    return total * above_least / width, total * (1 - above_least / width)
