from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, special, stats

import plain
import valearn
from benchmarks.cohorts import study_of
from benchmarks.error_rates import shrinkage
from helpers import first_subjects
from valearn.base.errors import NotPossible
from valearn.base.tables import main_visits
from valearn.estimation.hierarchy.families import family_of
from valearn.estimation.hierarchy.population import (
    Population,
    _evaluate,
    fit_population,
    statistics_of,
)
from valearn.estimation.hierarchy.scores import parameter_scores
from valearn.estimation.hierarchy.tables import sampler_for
from valearn.stats.designs import design_for
from valearn.stats.population_effects import population_effects


def sampler_of(trials, model, draws=None):
    own = [] if isinstance(model, str) else [model]
    study = study_of("gonogo", trials, own)
    declared = study.catalogue.get(own[0].name if own else model, "printed")
    return sampler_for(study.views()[0], declared, 1, draws=draws)


def learners(gonogo, model, **parameters):
    """As many as the longest of `parameters` has values, on the cohort's designs in turn."""
    true = pd.DataFrame(parameters)
    true["design"] = np.resize(gonogo.subjects["subject"], len(true))
    true["subject"] = [f"s{i:03d}" for i in true.index]
    designs = gonogo.trials.rename(columns={"subject": "design"})
    trials = true[["subject", "design"]].merge(designs).drop(columns="design")
    return valearn.simulate(trials, model, true)


def assert_matches_grid(found, name, grid, density):
    """Within about four Monte Carlo errors of a posterior computed on a grid."""
    weights = density / density.sum()
    mean = weights @ grid
    error = 4 / np.sqrt(found["ess"])
    assert found[f"{name}.mean"] == pytest.approx(
        mean, abs=error * np.sqrt(weights @ (grid - mean) ** 2)
    )
    for label, level in (("q05", 0.05), ("q95", 0.95)):
        below = np.interp(found[f"{name}.{label}"], grid, weights.cumsum() - weights / 2)
        assert below == pytest.approx(level, abs=error * np.sqrt(0.05 * 0.95))


def test_families_are_the_distributions_they_claim_to_be():
    cases = {
        valearn.Parameter("a", 1, 3): lambda a, b: stats.beta(a, b, 1, 2),
        valearn.Parameter("b", 0): lambda a, b: stats.gamma(a, scale=1 / b),
        valearn.Parameter("c"): lambda a, b: stats.norm(a / b, b**-0.5),
    }
    z = np.linspace(-2, 2, 9)
    for parameter, scipys in cases.items():
        family = family_of(parameter)
        population = Population([family], np.array([[0.4, 0.7]]))
        natural = population.terms(np.ones((1, 1)))[0]
        theirs = scipys(*natural[0, :2])
        stretch = (family.value(z + 1e-6) - family.value(z - 1e-6)) / 2e-6
        assert np.exp(population.log_density(statistics_of([family], z[:, None]))) == pytest.approx(
            theirs.pdf(family.value(z)) * stretch
        )
        assert (
            stats.kstest(
                family.value(population.draw(np.random.default_rng(0), 5000)[:, 0]),
                theirs.cdf,
            ).pvalue
            > 0.001
        )


def test_posteriors_and_evidence_match_a_grid_over_the_plain_likelihood(gonogo):
    design = first_subjects(gonogo.trials, 30).query("trial <= 60")
    rng = np.random.default_rng(0)
    true = pd.DataFrame(
        {
            "subject": design["subject"].unique(),
            "alpha": rng.beta(3, 3, 30),
            "lapse": rng.beta(3, 6, 30),
        }
    )
    trials = valearn.simulate(design, "rw", true)
    sampler = sampler_of(trials, "rw")
    found = sampler.posteriors()
    shapes = sampler.population.terms(np.ones((1, 1)))[0, :, :2]
    # Each point of the grid stands for an equal share of the population.
    alphas, lapses = (stats.beta.ppf((np.arange(60) + 0.5) / 60, *pair) for pair in shapes)
    for number, (_, own) in enumerate(first_subjects(trials, 2).groupby("subject", observed=True)):
        joint = np.exp(
            [[-plain.gonogo_nll({"alpha": a, "lapse": b}, own) for b in lapses] for a in alphas]
        )
        assert found["log_evidence"][number] == pytest.approx(np.log(joint.mean()), abs=0.08)
        assert_matches_grid(found.iloc[number], "alpha", alphas, joint.sum(axis=1))
        assert_matches_grid(found.iloc[number], "lapse", lapses, joint.sum(axis=0))


def test_a_posterior_with_two_modes(gonogo):
    # Choices depend on x squared, but for a small tilt, so x and -x are both plausible.
    def choose(p, trial):
        return valearn.softmax(p.x * p.x + 0.1 * p.x, 1)

    model = valearn.Model(
        "twin", "gonogo", [valearn.Parameter("x")], {}, choose, lambda p, trial: None
    )
    design = first_subjects(gonogo.trials, 20)
    true = pd.DataFrame({"subject": design["subject"].unique(), "x": np.linspace(-1.6, 1.6, 20)})
    trials = valearn.simulate(design, model, true)
    sampler = sampler_of(trials, model)
    grid = np.linspace(-4, 4, 4001)
    # The proposals have settled on one sign. A standard normal population allows both.
    sampler.population = replace(sampler.population, coefficients=np.zeros((1, 2)))
    found = sampler.posteriors()
    with_two_modes = 0
    for number, (_, own) in enumerate(trials.groupby("subject", observed=True)):
        likelihood = stats.binom.pmf(
            (own["response"] == "go").sum(), len(own), special.expit(grid**2 + 0.1 * grid - 1)
        )
        density = likelihood * stats.norm.pdf(grid)
        with_two_modes += len(signal.find_peaks(density / density.max(), prominence=0.05)[0]) == 2
        assert_matches_grid(found.iloc[number], "x", grid, density)
    assert with_two_modes >= 5


def test_the_marginal_likelihoods_derivatives_match_differences(gonogo):
    sampler = sampler_of(first_subjects(gonogo.trials, 8), "go_rho")
    design = np.column_stack([np.ones(8), np.linspace(-1, 1, 8)])
    start = replace(
        sampler.population, coefficients=np.insert(sampler.population.coefficients, 1, 0.1, axis=1)
    )
    here = _evaluate(start, design, sampler.draws)
    for i, nudge in enumerate(1e-3 * np.eye(12).reshape(12, 4, 3)):
        up, down = (
            _evaluate(replace(start, coefficients=start.coefficients + n), design, sampler.draws)
            for n in (nudge, -nudge)
        )
        assert here.scores[:, i].sum() == pytest.approx(
            (up.log_evidence - down.log_evidence) / 2e-3, abs=1e-3
        )
        assert here.information[i] == pytest.approx(
            (down.scores - up.scores).sum(axis=0) / 2e-3, abs=1e-3
        )


def test_a_true_effect_is_found_at_its_size(gonogo):
    design = design_for(gonogo.subjects, "age", [])
    # With no chance slope in the true values, the interval misses far less than one time in twenty.
    noise = np.random.default_rng(0).normal(0, 0.4, 61)
    bias = 0.5 * design["age"] + noise - design @ np.linalg.lstsq(design, noise)[0]
    trials = valearn.simulate(
        gonogo.trials, "go", gonogo.subjects.assign(alpha=0.3, lapse=0.1, go_bias=bias)
    )
    effect = (
        population_effects(sampler_of(trials, "go"), design, ["age"])
        .query("parameter == 'go_bias' and term == 'age'")
        .iloc[0]
    )
    assert 0.25 < effect["low"] < 0.5 < effect["high"] < 0.75


def test_estimates_beat_map_and_intervals_cover(public):
    found = pd.DataFrame([shrinkage(public("raab2020").trials, seed) for seed in range(3)]).mean()
    assert found["RMSE relative to MAP"] <= 0.87
    assert 0.85 <= found["coverage of 90% intervals"] <= 0.95


def test_scores_are_one_newton_step_of_the_model_with_the_predictor(gonogo):
    sampler = sampler_of(gonogo.trials, "go", draws=8000)
    design = design_for(gonogo.subjects, "age", [])
    start = np.insert(sampler.population.coefficients, 1, 0, axis=1)
    refit = fit_population(Population(sampler.families, start), design.to_numpy(), sampler.draws)
    found = population_effects(sampler, design, ["age"])
    assert (abs(found["estimate"] - refit.population.coefficients[:, 1]) < found["se"]).all()


def test_scores_are_in_the_parameters_own_unit(gonogo):
    trials = learners(gonogo, "rho", alpha=np.resize([0.15, 0.35], 400), lapse=0.05, rho=6.0)
    scores = parameter_scores(sampler_of(trials, "rho"))[:, 0]
    assert scores[1::2].mean() - scores[::2].mean() == pytest.approx(0.2, abs=0.06)
    assert scores.mean() == pytest.approx(0.25, abs=0.05)


def test_a_pilot_leads_to_the_population_of_everyone(gonogo, monkeypatch):
    rng = np.random.default_rng(0)
    alpha, lapse, go_bias = rng.beta(2, 3, 300), rng.beta(1, 3, 300), rng.normal(0.5, 0.7, 300)
    trials = learners(gonogo, "go", alpha=alpha, lapse=lapse, go_bias=go_bias)
    plain_way = sampler_of(trials, "go")
    monkeypatch.setattr("valearn.estimation.hierarchy.sampler._PILOT", 100)
    monkeypatch.setattr("valearn.estimation.hierarchy.storage._MOST_BYTES_IN_MEMORY", 0)
    piloted = sampler_of(trials, "go")
    assert piloted.converged
    assert len(piloted.fit.scores) == len(piloted.engine) == 300
    errors = np.sqrt(np.diag(np.linalg.inv(plain_way.fit.information)))
    moved = (piloted.population.coefficients - plain_way.population.coefficients).ravel()
    assert (abs(moved) < errors / 2).all()


def test_a_population_that_did_not_settle_has_no_tests(gonogo):
    sampler = sampler_of(first_subjects(gonogo.trials, 8), "rw")
    sampler.settled = False
    with pytest.raises(NotPossible, match="did not settle"):
        parameter_scores(sampler)


def test_a_population_settles_though_the_data_hardly_fix_its_lapses(public):
    trials = main_visits(public("robotfactory").trials)
    assert sampler_of(trials, "go_pav_rho").converged
