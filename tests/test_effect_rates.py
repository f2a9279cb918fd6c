"""Small runs of `./run bench effects`. Bounds are about three standard errors of these runs."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks import leaks, null_rates, true_effects
from benchmarks.learners import TASKS, Template, real_outcomes, simulated_sessions
from valearn.spec.variables import Variables
from valearn.stats.comparisons import Effect
from valearn.stats.effects import effects_on


@pytest.fixture(scope="module")
def template(public):
    return Template.of("gonogo", public("raab2020").trials)


@pytest.mark.parametrize(("cohort", "traits"), [("raab2020", []), ("ds003474", ["bdi", "stai"])])
def test_shuffled_people_have_no_effects(public, cohort, traits):
    variables = Variables("age", groups=["sex"], traits=traits)
    tested = real_outcomes(cohort, 1)
    rows = null_rates.shuffled_people(tested, public(cohort).subjects, variables, 200, 1)
    rates = null_rates.rates(rows)
    assert set(rates["approach"]) == {"two_step", "hierarchical"}
    assert rates["% at .05"].between(2.5, 7.5).all()
    assert rates["% at .01"].max() < 2.3
    assert null_rates.any_finding(rows) < 9.5


def test_null_cohorts_rarely_have_any_finding(template):
    rng = np.random.default_rng(1)
    pool = simulated_sessions(template, template.parameters(300, rng), rng)
    assert null_rates.any_finding(null_rates.null_cohorts(pool, 61, 150, 1)) < 10


def test_unequal_spreads_and_small_samples(public, template):
    age = public("raab2020").subjects["age"].to_numpy()
    bias = template.fitted[:, template.model.names.index("pav_bias")]
    spreads = null_rates.hard_nulls(partial(null_rates.unequal_spreads, age, bias), 2000, 1)
    assert spreads["% at .05"].max() <= 8
    assert null_rates.hard_nulls(null_rates.small_samples, 600, 1)["% at .05"].max() <= 8


def test_the_hierarchical_test_finds_more(template):
    rows = true_effects.correlations(template, 61, 12, 1)
    assert true_effects.coverage(rows)["% with the largest biases"].min() >= 90
    found = true_effects.detection(rows).set_index(["outcome", "approach"])["% found"]
    assert found["pav_bias", "hierarchical"] >= 72
    assert found["pav_bias", "hierarchical"] > found["pav_bias", "two_step"]
    assert found.drop("pav_bias").mean() < 8
    assert rows["claimed"].mean() >= 0.72


def test_the_interval_of_a_slope_on_a_skewed_outcome_covers():
    rng = np.random.default_rng(1)
    covered = []
    for seed in range(100):
        trait = rng.normal(size=(61, 1))
        normal = 0.5 * trait + rng.normal(0, np.sqrt(0.75), (61, 10))
        sessions = pd.DataFrame({"subject": range(61), "trait": trait[:, 0]})
        outcomes = pd.DataFrame(np.exp(normal) * np.resize([1, -1], 10))
        rows = effects_on(outcomes, sessions, [Effect("trait")], seed=seed, resamples=199).rows
        slopes = 0.5 * np.exp(0.5) * np.resize([1, -1], 10)
        covered += list((rows["low"] <= slopes) & (slopes <= rows["high"]))
    assert 0.93 <= np.mean(covered) <= 0.99


def test_crossovers(template):
    source = true_effects.crossover_pool(template, 200, 1)
    null = null_rates.rates(true_effects.crossovers(source, 40, 200, 1, works=False))
    assert null["% at .05"].between(2.5, 7.5).all()
    found = true_effects.detection(true_effects.crossovers(source, 40, 200, 1, works=True))
    found = found.set_index(["outcome", "approach"])
    assert 90 <= found["% covered"]["accuracy", "two_step"] <= 99.5
    assert found["% found"]["pav_bias", "hierarchical"] > 80


@pytest.mark.parametrize(
    ("cohort", "model", "moved"),
    [("raab2020", "go_pav_rho", "alpha"), ("ds003474", "one_rate_trace", "phi")],
)
def test_a_leak_that_the_fits_show_is_not_claimed(public, cohort, model, moved):
    template = Template.of(TASKS[cohort], public(cohort).trials, model)
    pool = leaks.pool_of(template, moved, 500, np.random.default_rng(1))
    rows = pd.concat(leaks.cohorts(pool, design, 160, 40, 1) for design in leaks.DESIGNS)
    found = leaks.blame(rows)
    assert found["worst two-step"] > 20
    assert found["worst claimed if planned"] < 11
    assert found["any is claimed"] < 11 < found["any row survives"]
    assert found["true one claimed"] > 85
