"""The null cohorts of the test phase, against resampling them in the plain way."""

import numpy as np
import pytest
from scipy import stats

from valearn.stats.calibrated import null_distribution, null_of_a_mean


@pytest.mark.parametrize("n", [34, 1000])
def test_fewer_learners_stand_for_a_cohort_drawn_from_a_resampled_pool(n):
    rng = np.random.default_rng(0)
    in_first = rng.random(250) < 0.5
    values = rng.exponential(size=250) - 0.8 + 0.2 * in_first
    cohorts = [rng.choice(rng.choice(250, 250), n) for _ in range(2000)]
    means = stats.ttest_1samp(values[np.array(cohorts)], 0, axis=1).statistic
    r = stats.pearsonr(values[np.array(cohorts)], 1.0 * in_first[np.array(cohorts)], axis=1)[0]
    groups = r * np.sqrt((n - 2) / (1 - r**2))
    for null, plain in (
        (null_of_a_mean(n, values, rng), means),
        (null_distribution(n, values, in_first, rng), np.abs(groups)),
    ):
        # Three standard errors of the difference between two shares of 2,000.
        assert null.p(np.quantile(plain, 0.95)) == pytest.approx(0.05, abs=0.02)
