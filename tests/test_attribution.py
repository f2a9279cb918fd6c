"""An effect on a parameter's estimates is a finding only if it can be put on that parameter."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.cohorts import study_of
from figure_text import assert_figures_are_legible, text_of
from helpers import QUICK_GONOGO, assert_sound, run, table, write_cohort
from reading import assert_readable, sentences, table_rows
from valearn.stats.attribution import Doubt, doubts

COLUMNS = ["model", "outcome", "approach", "standardised", "p_adjusted"]
FULL = "go_pav_rho2_trace"
PLAIN = "go_pav_rho"


@pytest.fixture(scope="module")
def judge(gonogo):
    """Each interval is the estimate ± 0.3. The doubt is the first row's."""
    catalogue = study_of("gonogo", gonogo.trials).catalogue

    def doubt(rows, selected=PLAIN, **columns):
        tests = pd.DataFrame(rows, columns=COLUMNS)
        size = tests["standardised"]
        tests = tests.assign(estimate=size, low=size - 0.3, high=size + 0.3, p=tests["p_adjusted"])
        tests = tests.assign(likelihood="printed", effect="group", contrast=None, planned=False)
        best = {"printed": catalogue.get(selected, "printed")}
        return doubts(tests.assign(**columns), "likelihood", best)[0]

    return doubt


@pytest.mark.parametrize(
    ("hierarchical", "doubt"),
    [
        ([("lapse", 0.4, 0.01)], None),
        ([], Doubt.UNTESTED),
        ([("lapse", 0.2, 0.2)], Doubt.UNSUPPORTED),
        ([("lapse", -0.4, 0.01)], Doubt.UNSUPPORTED),
        ([("lapse", 0.4, 0.01), ("rho", -0.8, 0.001)], Doubt.MAY_BE_A_LEAK),
        ([("lapse", 0.6, 0.01), ("rho", -0.8, 0.001)], None),
        ([("lapse", 0.32, 0.04), ("rho", 0.31, 0.045)], None),
    ],
)
def test_fitted_values_need_the_hierarchical_test(judge, hierarchical, doubt):
    tests = [(PLAIN, name, "hierarchical", size, p) for name, size, p in hierarchical]
    assert judge([(PLAIN, "lapse", "two_step", 0.5, 0.001), *tests]) is doubt


def test_a_score_and_a_null_result_are_never_doubted(judge):
    assert judge([(None, "accuracy", "two_step", 0.5, 0.001)]) is None
    assert judge([(PLAIN, "lapse", "two_step", 0.1, 0.5)]) is None


@pytest.mark.parametrize(
    ("in_selected", "doubt"),
    [
        ([("rho_reward", 0.5, 0.001), ("phi", 0.0, 1)], None),
        ([("rho_reward", 0.1, 0.9), ("phi", 0.9, 0.001)], Doubt.OTHER_MODEL),
        ([], Doubt.OTHER_MODEL),
    ],
)
def test_the_selected_model_must_bear_another_one_out(judge, in_selected, doubt):
    tests = [(FULL, name, "hierarchical", size, p) for name, size, p in in_selected]
    assert judge([(PLAIN, "rho", "hierarchical", 0.5, 0.001), *tests], FULL) is doubt


def test_a_parameter_that_the_selected_model_lacks_rests_on_its_own_model(judge):
    assert judge([(PLAIN, "pav_bias", "hierarchical", 0.5, 0.001)], "go_rho") is None


def test_the_parts_of_a_planned_parameter_do_not_pay_for_the_exploratory_family(judge):
    rows = [(PLAIN, "rho", "hierarchical", 0.5, 0.01), (FULL, "rho_reward", "hierarchical", 0.4, 1)]
    assert judge(rows, FULL, planned=[True, False], p=0.02) is None
    assert judge(rows, FULL, planned=[True, False], p=0.03) is Doubt.OTHER_MODEL
    assert judge(rows, FULL, p=0.02) is Doubt.OTHER_MODEL


@pytest.mark.parametrize(("size", "doubt"), [(0.35, Doubt.MAY_BE_A_LEAK), (0.7, None)])
def test_a_test_over_all_levels_goes_by_its_contrasts(judge, size, doubt):
    sizes = [("lapse", np.nan), ("rho", np.nan), ("lapse", size), ("rho", 1.0)]
    rows = [(PLAIN, name, "hierarchical", own, 0.01) for name, own in sizes]
    assert judge(rows, contrast=["all", "all", "b - a", "b - a"]) is doubt


def test_a_manuscript_puts_a_drugs_effect_on_the_parameter_that_it_moved(tmp_path):
    cohort = write_cohort(
        tmp_path,
        simulate={"subjects": 120, "crossover": {"alpha": 0.2}},
        participants="participants.csv",
        conditions=["placebo", "drug"],
        hypotheses=[{"outcome": name, "effect": "condition"} for name in ("alpha", "rho")],
        **QUICK_GONOGO,
    )
    run("cohort", cohort, cwd=tmp_path)
    assert_sound(tmp_path, "lab")
    assert_readable(tmp_path, "lab")
    assert_figures_are_legible(tmp_path / "figures" / "lab")
    rows = table(tmp_path, "lab", "effects").query("effect == 'condition' and p_adjusted < 0.05")
    leaks = {("lapse", "two_step"), ("rho", "hierarchical")}
    assert leaks <= set(zip(rows["outcome"], rows["approach"], strict=True))
    abstract = sentences(tmp_path, "lab", "front")
    assert "Learning rate was lower in the condition “drug” than in “placebo” (hier" in abstract
    assert "An effect of condition on reinforcement sensitivity is not established" in abstract
    told = sentences(tmp_path, "lab")
    assert "An exploratory effect of condition on lapse rate is not established" in told
    assert not re.search("(ensitivity|Lapse rate) was (higher|lower) in the condition", told)
    marked = {row[0] for row in table_rows(tmp_path, "lab", "planned") if row[-1].endswith("†")}
    assert marked == {"Reinforcement sensitivity, hierarchical"}
    assert "not attributed" in text_of(tmp_path / "figures/lab/hypothesis_2.pdf").lower()
