"""Rival models, parameters that a design cannot inform, and the nulls of the test phase."""

import numpy as np
import pandas as pd
import pytest

import valearn
from benchmarks import likings, rivals, two_rates
from benchmarks.cohorts import study_of
from helpers import GONOGO_COLUMNS, QUICK, ROOT, first_subjects, run, table, write_cohort
from valearn.base.tables import read_table
from valearn.estimation.model_files import load_model_files
from valearn.estimation.uninformed import left_out
from valearn.papers.aberg2016.calibration import _Learners
from valearn.tasks.selection.measures import subject_measures


def test_suffixes_combine_in_any_order_and_fit_a_users_model(gonogo):
    trials = first_subjects(gonogo.trials, 2)
    (sticky,) = load_model_files([ROOT / "docs" / "sticky.py"])
    fits = valearn.fit(trials, ["rw_trace_decay", "rw_decay_trace", "sticky_trace", sticky])
    aic = fits.pivot(index="subject", columns="model", values="aic")
    assert aic["rw_trace_decay"].equals(aic["rw_decay_trace"])
    assert fits.groupby("model")["k"].first()[["sticky", "sticky_trace"]].tolist() == [3, 5]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("one_rate_lbias", "no selection model"),
        ("one_rate_trace_trace", "no selection model"),
        ("two_rate_trase", "Did you mean 'two_rate_trace'"),
        ("random_decay", "cannot take the suffix _decay"),
    ],
)
def test_a_suffix_that_does_not_apply_is_refused(selection, name, message):
    with pytest.raises(valearn.InputError, match=message):
        valearn.fit(first_subjects(selection.trials, 1), [name])


@pytest.mark.parametrize("task", ["gonogo", "selection"])
def test_every_model_has_a_title_of_its_own(task, request):
    study = study_of(task, request.getfixturevalue(task).trials)
    variant = study.views()[0].variant
    names = {*study.task.models.built_in(variant, study.settings), *study.settings["models"]}
    labels = {study.catalogue.get(name, variant).label for name in names}
    assert len(labels - {""}) == len(names)


def one_valence(trials, valence):
    return trials.loc[trials["valence"] == valence, GONOGO_COLUMNS]


@pytest.mark.parametrize(
    ("valence", "absent", "kept"),
    [
        ("win", ["rho_punishment", "avoidance_bias"], "rho_reward"),
        ("avoid", ["rho_reward", "approach_bias"], "rho_punishment"),
    ],
)
def test_a_parameter_that_the_design_cannot_inform_is_not_fitted(gonogo, valence, absent, kept):
    trials = one_valence(first_subjects(gonogo.trials, 4), valence)
    fits = valearn.fit(trials, ["go_pav_rho2", "go_pav2_rho", "go_pav_rho"])
    assert fits[absent].isna().all(axis=None)
    assert (fits["k"] == 5).all()
    listed = left_out(fits)
    assert listed["parameter"].tolist() == absent
    assert listed["everywhere"].all()
    assert listed["reason"].str.contains("no trial has an outcome of").all()
    # With one valence, all three are the same model.
    assert np.ptp(fits["aic"].to_numpy().reshape(3, 4), axis=0).max() < 1e-6
    assert fits[kept][:4].to_numpy() == pytest.approx(fits["rho"][8:].to_numpy())


def test_each_sessions_own_design_decides(gonogo):
    trials = first_subjects(gonogo.trials, 3)
    trials = trials.loc[(trials["subject"] != "sim002") | (trials["valence"] == "win")]
    fits = valearn.fit(trials, ["go_pav_rho2"])
    assert fits["k"].tolist() == [6, 5, 6]
    assert not left_out(fits)["everywhere"].item()
    alone = valearn.fit(trials[trials["subject"] == "sim002"], ["go_pav_rho2"])
    pd.testing.assert_series_equal(alone.iloc[0], fits.iloc[1], check_names=False, check_exact=True)
    chances = valearn.trialwise(trials, "go_pav_rho2", fits).groupby("subject")["p_choice"]
    replayed = chances.agg(lambda p: -np.log(p).sum())
    assert replayed.to_numpy() == pytest.approx(fits["neg_log_likelihood"].to_numpy())


def test_no_step_reports_such_a_parameter_and_refits_meet_the_rivals(gonogo, tmp_path):
    trials = one_valence(first_subjects(gonogo.trials, 12), "win")
    robustness = {"vary": {"model": ["go_pav_rho2"]}, "rivals": ["go_pav_rho2_trace"]}
    cohort = write_cohort(tmp_path, trials, models=["go_pav_rho2"], robustness=robustness, **QUICK)
    run("cohort", cohort, "--cores", 1, cwd=tmp_path)
    ids = table(tmp_path, "lab", "statistics")["id"]
    assert ids.str.contains("rho_reward").any()
    assert not ids.str.contains("rho_punishment").any()
    (path,) = tmp_path.glob("results/lab/*/refits.tsv")
    refits = read_table(path)
    assert refits.groupby("model")["refit"].nunique().tolist() == [4, 1]
    for likelihood in ("authors_code", "printed"):
        own = refits.query(f"refit == 'likelihood={likelihood}, priors=default' and k == 5")
        expected = valearn.fit(trials, ["go_pav_rho2"], likelihood=likelihood)
        assert own["aic"].tolist() == expected["aic"].tolist()


@pytest.mark.parametrize("task", ["gonogo", "selection"])
def test_a_wider_search_finds_no_better_rival(task, request):
    trials = first_subjects(request.getfixturevalue(task).trials, 8)
    assert sum(row["missed"] for row in rivals.missed_optima(task, trials)) == 0


@pytest.fixture(scope="module")
def ds003474(public):
    trials = public("ds003474").trials
    return trials, valearn.fit(trials, ["one_rate", "two_rate", "one_rate_trace"])


def training_pool(ds003474, source, size):
    trials, fits = ds003474
    return two_rates.training_pool(trials, fits.query(f"{source} and phase == 'train'"), 1, size)


def test_perseveration_is_not_taken_for_two_rates(ds003474):
    pool = training_pool(ds003474, two_rates.PERSEVERATE, 1000)
    for size in (34, 500):
        found = two_rates.claim_rates(pool, size, 20, 1)
        assert found["two fit better with no rival"] > 60
        assert found[["any claim", "either test passes with the trace"]].max() <= 10
    assert two_rates.chance_leads(pool, ["one_rate_trace", "two_rate_decay"], 34, 200, 1) <= 10


def test_two_true_rates_are_found(ds003474):
    pool = training_pool(ds003474, "model == 'two_rate'", 300)
    assert two_rates.claim_rates(pool, 60, 10, 1)["two fit better"] >= 80


def test_likings_are_matched_to_the_cohort_and_not_taken_for_two_rates(ds003474):
    trials, fits = ds003474
    source = fits.query("model == 'one_rate' and phase == 'test'")
    cohorts = [rivals.learners_like(trials, source, seed, 60, liking_sd=1.5) for seed in range(5)]

    def rates(**options):
        rows = [row for each in cohorts for row in likings.significant(each, 0, 1000, **options)]
        return pd.DataFrame(rows).groupby(["finding", "model"])["calibrated"].mean()

    assert rates(nulls=["one_rate"])["two rates", "two_rate"] >= 0.8
    assert rates(rivals=["two_rate_decay"]).max() <= 0.2

    study = study_of("selection", trials)
    learners = _Learners(study, study.views()[-1], "one_rate", 500, "test")
    simulated = learners.simulate(learners.matched_likings()[0])[1]
    real = subject_measures(trials, study.settings)
    spreads = [(each["select_a"] - each["reject_b"]).std() for each in (simulated, real)]
    assert spreads[0] == pytest.approx(spreads[1], abs=0.01)
