"""A p value for a mean, or for two groups, from cohorts resampled out of a null pool."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from valearn.stats.numbers import SIGNIFICANT, Result, require

_COHORTS = 1999
_DRAWS_AT_ONCE = 2**17


def _squared_t(values: np.ndarray, in_first: np.ndarray) -> np.ndarray:
    """The pooled two-sample t², row by row; NaN where a group has fewer than two members."""
    n = values.shape[1]
    first = in_first.sum(axis=1)
    centred = values - values.mean(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        between = (centred * in_first).sum(axis=1) ** 2 * n / (first * (n - first))
        squared = between * (n - 2) / ((centred**2).sum(axis=1) - between)
    return np.where(np.minimum(first, n - first) < 2, np.nan, squared)


@dataclass(frozen=True)
class NullDistribution:
    statistics: np.ndarray  # t² if `two_sided`, else t; in ascending order
    n: int
    pool: int
    two_sided: bool = True

    def _p(self, statistics: np.ndarray | float) -> np.ndarray:
        larger = len(self.statistics) - np.searchsorted(self.statistics, statistics)
        return np.asarray((1 + larger) / (1 + len(self.statistics)))

    def p(self, t: Any) -> Any:
        """Of one t, or of an array."""
        return self._p(t * t if self.two_sided else t)[()]

    def share_rejected(self, other: "NullDistribution") -> float:
        return float((self._p(other.statistics) < SIGNIFICANT).mean())

    def result(self, t: float) -> Result:
        critical = special.stdtrit(self.n - 2, SIGNIFICANT / 2) ** 2
        return Result(
            "Share of simulated cohorts of single-rate learners, grouped and fitted alike, with "
            "an F as large",
            self.n,
            p=self.p(t),
            uncalibrated_false_positives=(self.statistics >= critical).mean(),
            pool=self.pool,
        )


def _drawn(n: int, size: int) -> int:
    """How many learners stand for a cohort of `n`, so that the pool's own error counts.

    An effect in so many varies as much as that of the cohort and that of the pool together. They
    are fewer than the pool, however large the cohort.
    """
    return max(2, round(1 / (1 / n + 1 / size)))


def _cohorts(drawn: int, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    step = max(1, _DRAWS_AT_ONCE // drawn)
    for done in range(0, _COHORTS, step):
        yield rng.integers(size, size=(min(step, _COHORTS - done), drawn))


def _ordered(parts: list[np.ndarray], shortfall: str) -> np.ndarray:
    statistics = np.concatenate(parts)
    statistics = np.sort(statistics[np.isfinite(statistics)])
    require(len(statistics) * SIGNIFICANT >= 5, shortfall)
    return statistics


def null_distribution(
    n: int, values: np.ndarray, in_first: np.ndarray, rng: np.random.Generator
) -> NullDistribution:
    require(
        min(in_first.sum(), (~in_first).sum()) >= 2, "The null learners do not form two groups."
    )
    drawn = _drawn(n, len(values))
    null = [
        _squared_t(values[who], in_first[who]) * n / drawn
        for who in _cohorts(drawn, len(values), rng)
    ]
    return NullDistribution(_ordered(null, "Too few null cohorts have two groups."), n, len(values))


def null_of_a_mean(n: int, values: np.ndarray, rng: np.random.Generator) -> NullDistribution:
    """One-sided: its p is the share of null cohorts whose one-sample t is as high."""
    require(min(n, len(values)) >= 2, "There are too few null learners.")
    with np.errstate(divide="ignore", invalid="ignore"):
        null = [
            values[who].mean(axis=1) / values[who].std(axis=1, ddof=1) * np.sqrt(n)
            for who in _cohorts(_drawn(n, len(values)), len(values), rng)
        ]
    statistics = _ordered(null, "The null learners do not differ.")
    return NullDistribution(statistics, n, len(values), two_sided=False)
