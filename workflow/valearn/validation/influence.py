"""A finding's test without each subject in turn."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import special

from valearn.base.errors import NotPossible
from valearn.stats.effects import term_regression
from valearn.stats.regression import leave_one_out
from valearn.stats.resampling import statistics_of
from valearn.validation.findings import CALIBRATED, Contest, Regression

_MOST_RETESTED = 200
_MOST_ROWS_RETESTED = 200_000  # the larger the cohort, the less that one subject can move


def _median_without_each(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    rank = values.argsort(kind="stable").argsort()
    middles = np.array([(len(values) - 2) // 2, (len(values) - 1) // 2])
    return np.asarray(ordered[middles + (rank[:, None] <= middles)].mean(axis=1))


def _lead_without_each(test: Contest) -> pd.Series:
    if test.summary == "median":
        left = test.scores.apply(lambda column: _median_without_each(column.to_numpy()))
    else:
        left = (test.scores.sum() - test.scores) / (len(test.scores) - 1)
    return left.drop(columns=test.favourite).min(axis=1) - left[test.favourite]


def _permutation_p(test: Regression, classical_t: pd.Series, seed: int) -> np.ndarray:
    """Each statistic is held against the whole sample's permutations.

    In a large cohort, only the subjects who move the classical t most get a statistic of their own.
    """
    y = test.y.to_frame()
    whole = term_regression(y, test.design, test.term)
    (statistics,) = statistics_of([[whole]], len(test.design), seed)[0]
    observed = pd.Series(statistics[0], test.design.index)
    retested = min(_MOST_RETESTED, _MOST_ROWS_RETESTED // len(test.design))
    for subject in (classical_t - classical_t.median()).abs().nlargest(retested).index:
        observed[subject] = 0  # if the rest allow no test, the finding is lost
        with suppress(NotPossible):
            observed[subject] = term_regression(y, test.design.drop(subject), test.term).observed[0]
    smaller = np.searchsorted(np.sort(statistics[1:]), observed)
    return np.asarray(1 - smaller / len(statistics))


def without_each(test: Regression | Contest, seed: int) -> pd.DataFrame:
    """The estimate, its p, and the p of the paper's own test. A contest has no p."""
    if isinstance(test, Contest):
        return pd.DataFrame({"estimate": _lead_without_each(test), "p": np.nan, "p_paper": np.nan})
    table = leave_one_out(test.y, test.design, test.term)
    classical = 2 * special.stdtr(table["df"], -table["t"].abs())
    p = _permutation_p(test, table["t"], seed) if test.errors == CALIBRATED else classical
    if test.against_nulls:
        p = np.maximum(p, test.against_nulls(table["t"].to_numpy()))
    return table[["estimate"]].assign(p=p, p_paper=classical)
