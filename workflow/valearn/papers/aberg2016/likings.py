"""The test-phase findings, against one-rate learners who have their own likings for symbols."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.seeds import generator
from valearn.stats.calibrated import NullDistribution, null_distribution, null_of_a_mean
from valearn.tasks.selection import GROUPS, STANDARD_MODEL

# The `learners` of null_pool.tsv.
ONE_RATE = "one_rate"
LIKINGS = "likings"
WIDER = "wider_likings"
TWO_RATES = "two_rate"
WIDER_BY = 2  # standard errors of the cohort's spread
# The gain in AIC rises steeply with the SD of likings, which the cohort gives only roughly.
NULLS = (ONE_RATE, LIKINGS, WIDER)

Null = Callable[..., NullDistribution]  # `group_by_rate_null` or `two_rates_null`


def _own(pool: pd.DataFrame, learners: str, model: str) -> pd.DataFrame:
    return pool[(pool["learners"] == learners) & (pool["model"] == model)]


def group_by_rate_null(
    n: int, pool: pd.DataFrame, seed: int, learners: str = LIKINGS, model: str = STANDARD_MODEL
) -> NullDistribution:
    """For the pooled t of the rate difference between the groups, which hold `n` subjects."""
    pool = _own(pool, learners, model)
    pool = pool[pool["group"].isin(GROUPS)]
    in_first = (pool["group"] == GROUPS[0]).to_numpy()
    rng = generator(seed, "null cohorts")
    return null_distribution(n, pool["rate_difference"].to_numpy(float), in_first, rng)


def two_rates_null(
    n: int, pool: pd.DataFrame, seed: int, learners: str = LIKINGS, model: str = STANDARD_MODEL
) -> NullDistribution:
    """For the paired t of AIC, one rate minus two."""
    gains = _own(pool, learners, model)["aic_gain"].to_numpy(float)
    return null_of_a_mean(n, gains, generator(seed, "null cohorts"))


def calibrated_p(
    null: Null, n: int, pool: pd.DataFrame, seed: int, model: str = STANDARD_MODEL
) -> Callable[[Any], Any]:
    """From t to p. No one null is always the hardest, so a finding must survive all."""
    nulls = [null(n, pool, seed, learners, model) for learners in NULLS]
    return lambda t: np.max([each.p(t) for each in nulls], axis=0)


def power(null: Null, n: int, pool: pd.DataFrame, seed: int) -> float:
    """How often that p would be significant, if the cohort's own two-rate fits were true."""
    true = null(n, pool, seed, TWO_RATES)
    return min(null(n, pool, seed, each).share_rejected(true) for each in NULLS)
