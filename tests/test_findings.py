"""The papers' findings: judged on a calibrated test, and only where a cohort can test them."""

import numpy as np
import pandas as pd
import pytest

from valearn.base.errors import NotPossible
from valearn.config.cohort import checked_settings
from valearn.estimation.catalogue import Catalogue
from valearn.estimation.outcomes import Fitted
from valearn.papers.aberg2016 import findings as aberg
from valearn.papers.raab2020 import findings as raab
from valearn.spec.variables import Variables
from valearn.stats.designs import design_for
from valearn.stats.effects import one_term
from valearn.stats.model_lead import narrowest_lead
from valearn.steps.predict import check_of
from valearn.tasks import TASK_FOLDERS, load_task
from valearn.validation.attribution import attribution
from valearn.validation.findings import Regression, Specification
from valearn.validation.influence import without_each
from valearn.validation.robustness import judged

FINDINGS = {finding.id: finding for finding in raab.FINDINGS}


def cohort(ages, seed=0, **columns):
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"subject": [f"s{i}" for i in range(len(ages))], "age": ages})
    people = people.assign(tickets=rng.normal(size=len(ages)), performance_bias=0.5).assign(
        **columns
    )
    fits = pd.concat(
        people[["subject"]].assign(
            likelihood="printed", model=model, unidentified=False, pav_bias=bias, rho=1.0
        )
        for model, bias in (
            ("go_pav_rho", (people["age"] - 17) ** 2 + rng.normal(size=len(ages))),
            ("go_pav_rho_trace", rng.normal(size=len(ages))),
        )
    )
    settings = checked_settings("gonogo", TASK_FOLDERS, {})
    fitted = Fitted(load_task("gonogo"), people, fits)
    return Specification(raab.main_choices(settings), settings, fitted, Variables("age"), None)


@pytest.mark.parametrize(("youngest", "oldest"), [(20, 69), (6, 12), (14, 25)])
def test_a_bend_with_age_is_not_testable_without_the_papers_ages(youngest, oldest):
    with pytest.raises(NotPossible, match="children, adolescents and adults"):
        judged(FINDINGS["tickets_age2"], cohort(np.linspace(youngest, oldest, 60)))


def test_a_lifespan_cohort_is_judged_on_its_young():
    ages = [*np.linspace(8, 25, 45), *np.linspace(40, 80, 30)]
    assert judged(FINDINGS["tickets_age2"], cohort(ages))["n"] == 45


def test_the_pavlovian_bias_is_not_testable_with_one_kind_of_cue():
    with pytest.raises(NotPossible, match="cues of both valences"):
        judged(FINDINGS["pav_bias_age2"], cohort(np.linspace(8, 25, 60), performance_bias=np.nan))


def test_a_finding_can_hold_and_yet_not_survive_a_rival():
    spec = cohort(np.linspace(8, 25, 60))
    assert judged(FINDINGS["pav_bias_age2"], spec)["holds"]
    assert not judged(FINDINGS["pav_bias_age2"], spec.choosing(rival="go_pav_rho_trace"))["holds"]


@pytest.mark.parametrize(
    ("moved", "model", "holds"),
    [("pav_bias", "go_pav_rho", True), ("rho", "go_pav_rho", False), ("pav_bias", "pav", False)],
)
def test_a_finding_on_a_parameter_needs_that_parameters_hierarchical_test(moved, model, holds):
    spec = cohort(np.linspace(8, 25, 60))
    people = spec.fitted.subjects
    noise = np.random.default_rng(1).normal(size=(2, 60))
    scores = pd.concat(
        people[["subject"]].assign(likelihood="printed", model=model, parameter=name, score=own)
        for name, own in zip(("pav_bias", "rho"), noise, strict=True)
    )
    scores["score"] += (scores["parameter"] == moved) * np.tile((people["age"] - 17) ** 2, 2)
    selected = {"printed": Catalogue(spec.fitted.task, spec.settings).get("go_pav_rho", "printed")}
    assert attribution(FINDINGS["pav_bias_age2"], spec, 1, scores, selected)["holds"] == holds


@pytest.mark.parametrize(("gain", "differ"), [(1.0, True), (-1.0, False)])
def test_two_rates_can_differ_only_where_they_fit_better_than_one(gain, differ):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"subject": range(40)})
    one = people.assign(phase="train", model="one_rate", aic=100.0, unidentified=False)
    two = one.assign(model="two_rate", aic=100 - gain, alpha_avoid=0.1)
    fits = pd.concat([one, two.assign(alpha_approach=rng.uniform(0.1, 0.5, 40))])
    fitted = Fitted(load_task("selection"), people, fits)
    spec = Specification(aberg.main_choices({}), {"seed": 1}, fitted, Variables(), None)
    (finding,) = (each for each in aberg.FINDINGS if each.id == "approach_rate_train")
    found = judged(finding, spec)
    assert found["p_uncalibrated"] < 0.001
    assert found["holds"] == (found["p"] < 0.05) == differ


def test_a_winner_must_lead_every_model_but_its_twin():
    noise = np.random.default_rng(0).normal(size=(30, 3))
    scores = pd.DataFrame(noise - noise.mean(axis=0) + [0, 0.1, 3], columns=["a", "near", "far"])
    scores["twin"] = scores["a"]
    for left_out, closest, reliable in (([], "near", False), (["near"], "far", True)):
        name, lead = narrowest_lead(scores.drop(columns=left_out), "a", 1)
        assert (name, lead["reliable"]) == (closest, reliable)
    assert not narrowest_lead(scores[["a", "far"]], "far", 1)[1]["reliable"]


def test_unequal_spread_fools_the_papers_test_but_not_the_verdict():
    ages = np.linspace(8, 25, 60)
    found = []
    for seed in range(150):
        noise = np.random.default_rng(seed).normal(size=60) * (0.2 + (ages - 16.5) ** 4 / 1000)
        found.append(judged(FINDINGS["tickets_age2"], cohort(ages, tickets=noise), resamples=199))
    rejected = (pd.DataFrame(found)[["p", "p_uncalibrated"]] < 0.05).mean()
    assert rejected["p"] < 0.1 < 0.15 < rejected["p_uncalibrated"]


def test_leaving_one_out_agrees_with_testing_each_smaller_cohort():
    rng = np.random.default_rng(3)
    design = design_for(pd.DataFrame({"age": rng.uniform(8, 25, 40)}), "age", [])
    y = 0.3 * design["age"] + rng.normal(size=40)
    slow = [one_term(y, design.drop(i), "age", seed=1)["p"] for i in design.index]
    assert list(without_each(Regression(y, design, "age"), 1)["p"]) == pytest.approx(
        slow, abs=0.015
    )


@pytest.mark.parametrize(("observed", "failed"), [(0.76, False), (0.79, True)])
def test_one_far_miss_fails_a_predictive_check_of_two_points(observed, failed):
    curves = pd.DataFrame({"observed": [0.7, observed], "simulated": 0.7, "sd": 0.02, "n": 50})
    assert check_of(curves.assign(low=0.66, high=0.74))["failed"] == failed
