import platform
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import plain
import valearn
from benchmarks import baseline
from benchmarks.cohorts import study_of
from helpers import ROOT, first_subjects
from valearn.engine import compiler, machine, packing
from valearn.engine.engine import Engine
from valearn.engine.lanes import Lanes
from valearn.engine.replay import trialwise
from valearn.estimation.estimates import _variances_of_bowls
from valearn.estimation.model_files import load_model_files
from valearn.spec.starts import spread_parameters, spread_starts
from valearn.tasks.gonogo.models import LAYOUT, built_in

GONOGO = [
    (name, likelihood)
    for name in [*built_in("printed", {}), "go_pav_rho2_trace", "go_pav_alpha2_trace_lbias_decay"]
    for likelihood in ("printed", "authors_code")
]
SELECTION = [
    (name, phase)
    for name in ("one_rate", "two_rate", "one_rate_trace", "two_rate_trace_decay")
    for phase in ("train", "test")
]
seeds = st.integers(0, 2**32)


def random_gonogo(rng):
    n = rng.integers(1, 120)
    cue = rng.integers(rng.integers(1, 9), size=n)
    outcome = rng.integers(2, size=n) - cue % 2
    return pd.DataFrame(
        {"subject": "s", "cue": cue, "response": rng.choice(["go", "nogo"], n), "outcome": outcome}
    )


def random_selection(rng):
    n = rng.integers(2, 150)
    shown = np.array([rng.choice(list("ABCDEF"), 2, replace=False) for _ in range(n)])
    training = np.arange(n) < rng.integers(1, n)
    return pd.DataFrame(
        {
            "subject": "s",
            "phase": np.where(training, "train", "test"),
            "left": shown[:, 0],
            "right": shown[:, 1],
            "choice": shown[np.arange(n), rng.integers(2, size=n)],
            "reward": np.where(training, rng.integers(2, size=n), np.nan),
        }
    )


def prepared(name, variant, seed, own=()):
    """Random trials, their engine, the model, and a random point on the search scale."""
    rng = np.random.default_rng(seed)
    selection = variant in ("train", "test")
    trials = random_selection(rng) if selection else random_gonogo(rng)
    if selection:
        study = study_of("selection", trials, own)
    else:
        study = study_of("gonogo", trials, own, likelihood=variant)
    view = next(v for v in study.views() if v.variant == variant)
    model = study.catalogue.get(name, variant)
    point = np.array([rng.uniform(*p.start_box) for p in model.parameters])
    return trials, Engine.on(view.events), model, point


@pytest.mark.parametrize(("name", "variant"), GONOGO + SELECTION)
@given(seed=seeds)
def test_compiled_and_replayed_likelihoods_match_plain_python(name, variant, seed):
    trials, engine, model, point = prepared(name, variant, seed)
    values = {p.name: p.from_search(u) for p, u in zip(model.parameters, point, strict=True)}
    if model.task == "gonogo":
        nll = plain.gonogo_nll(values, trials, variant == "authors_code")
        prior = plain.gonogo_log_prior(values)
    else:
        nll = plain.selection_nll(values, trials, variant)
        prior = 0
    assert engine.evaluate(model, point[None, None])[0, 0] == pytest.approx(
        [-nll, nll - prior], rel=1e-10
    )
    chances = trialwise(model, engine.events, np.array([list(values.values())]))["p_choice"][
        engine.events.scored
    ]
    if chances.min() > 1e-6:  # below that, 1 - p has lost its digits
        assert -np.log(chances).sum() == pytest.approx(nll, rel=1e-8)


def assert_derivatives_match_differences(engine, model, point):
    k = len(point)
    step = 1e-5
    points = np.vstack([point, point + step * np.eye(k), point - step * np.eye(k)])
    found = engine.evaluate(model, points[None], order=2)[0]
    differences = (found[1 : k + 1] - found[k + 1 :]) / (2 * step)
    assert found[0, 2 : 2 + k] == pytest.approx(differences[:, 1], rel=1e-5, abs=1e-6)
    assert found[0, 2 + k :] == pytest.approx(
        differences[:, 2 : 2 + k][np.triu_indices(k)], rel=1e-5, abs=1e-6
    )


@pytest.mark.parametrize(("name", "variant"), GONOGO + SELECTION)
def test_gradient_and_hessian_match_finite_differences(name, variant):
    for seed in range(4):
        assert_derivatives_match_differences(*prepared(name, variant, seed)[1:])


def test_every_operation_open_to_users_has_exact_derivatives():
    def choose(p, trial):
        gain = valearn.log(1 + p.a**2) * abs(trial.cue.q - 0.1) / (1 + valearn.exp(-p.b)) + 2**p.b
        return valearn.softmax(
            gain + trial.memory.last * p.b,
            p.a**1.5,
            lapse=0.3 * valearn.logistic(p.b * trial.cue.q),
        )

    def learn(p, trial):
        trial.cue.q = valearn.where(trial.cue.q <= 0, p.a, 0.5 * p.a) * (
            trial.outcome - trial.cue.q
        )
        trial.memory.last = p.a * trial.memory.last - trial.go

    parameters = [valearn.Parameter("a", 0, 1), valearn.Parameter("b")]
    own = valearn.Model("odd", "gonogo", parameters, {"q": 0.2}, choose, learn, memory={"last": 0})
    for seed in range(5):
        _, engine, model, point = prepared("odd", "printed", seed, [own])
        assert_derivatives_match_differences(engine, model, point)
        values = np.array([[p.from_search(u) for p, u in zip(parameters, point, strict=True)]])
        replayed = np.log(trialwise(model, engine.events, values)["p_choice"]).sum()
        assert engine.log_likelihood(model, values[None])[0, 0] == pytest.approx(
            replayed, rel=1e-10
        )


@pytest.mark.parametrize("task", ["gonogo", "selection"])
def test_no_fit_is_worse_than_scipys(task, request):
    trials = first_subjects(request.getfixturevalue(task).trials, 6)
    both = valearn.fit(trials).merge(baseline.fit(trials, seed=1))
    excess = both["neg_log_posterior"] - both["baseline"]
    assert excess.max() < 1e-6
    assert (excess.abs() < 1e-3).mean() > 0.6  # so the two do minimise the same thing
    assert both["converged"].all()


def test_scipy_cannot_move_an_optimum(gonogo):
    trials = first_subjects(gonogo.trials, 1)
    names = ["alpha", "lapse", "go_bias", "pav_bias", "rho"]
    ours = valearn.fit(trials, ["go_pav_rho"], likelihood="authors_code")[names].to_numpy()[0]

    def loss(x):
        values = dict(zip(names, x, strict=True))
        return plain.gonogo_nll(values, trials, True) - plain.gonogo_log_prior(values)

    polished = minimize(
        loss,
        ours * 1.01,
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-12, "maxiter": 3000},
    )
    assert ours == pytest.approx(polished.x, abs=1e-5)


@pytest.mark.parametrize("task", ["gonogo", "selection"])
def test_a_fit_depends_on_no_other_subject_and_not_on_threads(task, request):
    trials = request.getfixturevalue(task).trials
    everyone = valearn.fit(trials)
    some = trials[trials["subject"].isin(["sim031", "sim002", "sim017"])].sample(
        frac=1, random_state=0
    )
    alone = valearn.fit(some, threads=3)
    expected = everyone[everyone["subject"].isin(alone["subject"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, expected, check_exact=True, check_dtype=False)


@pytest.mark.parametrize("task", ["gonogo", "selection"])
@pytest.mark.parametrize("at_once", [1, 7, 20])
def test_packing_a_few_subjects_at_a_time_gives_the_same_rows(task, at_once, request, monkeypatch):
    events = study_of(task, request.getfixturevalue(task).trials).views()[-1].events
    whole = packing.pack(events)
    monkeypatch.setattr(packing, "_SUBJECTS_AT_ONCE", at_once)
    for ours, expected in zip(packing.pack(events), whole, strict=True):
        np.testing.assert_array_equal(ours, expected, strict=True)


@given(seed=seeds)
def test_variances_match_the_inverse_and_a_saddle_has_none(seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(1, 8)
    roots = rng.normal(size=(5, k, k + 3))
    hessians = roots @ roots.swapaxes(1, 2)
    hessians[0] -= np.eye(k) * 1.01 * np.linalg.eigvalsh(hessians[0])[0]
    found = _variances_of_bowls(np.tril(hessians))
    assert np.isnan(found[0]).all()
    assert found[1:] == pytest.approx(np.linalg.inv(hessians[1:]).diagonal(axis1=1, axis2=2))


def test_a_random_responder_is_flagged_and_a_bound_is_named(selection):
    design = first_subjects(selection.trials, 12)
    guessing = valearn.fit(valearn.simulate(design, "random", {}), ["two_rate"])
    assert guessing["unidentified"].mean() > 0.8
    at_bound = guessing[guessing["beta"].isin([0.01, 10])]
    assert len(at_bound)
    assert at_bound["on_bound"].all()
    assert at_bound["bounds_reached"].str.contains("beta").all()
    assert at_bound["unidentified_parameters"].str.contains("beta").all()
    assert guessing["unidentified"][guessing["unidentified_parameters"].notna()].all()


@pytest.mark.parametrize(("name", "variant"), [GONOGO[-1], SELECTION[-1]])
def test_single_precision_follows_double(name, variant, request):
    task = "selection" if variant == "test" else "gonogo"
    settings = {} if variant == "test" else {"likelihood": variant}
    study = study_of(task, first_subjects(request.getfixturevalue(task).trials, 4), **settings)
    model = study.catalogue.declared(name, variant)
    engine = Engine.on(study.views()[-1].events)
    points = np.tile(spread_starts(model, 20) / 3, (4, 1, 1))
    rough, exact = (engine.evaluate(model, points, 2, bits) for bits in (32, 64))
    assert (np.abs(rough - exact) < 1e-4 * np.abs(exact).max(axis=2, keepdims=True)).all()
    assert np.float32(1e-38) / np.float32(100) > 0  # the caller's arithmetic is as it was


@pytest.mark.parametrize(
    "disguise",
    [
        lambda x: valearn.log(valearn.exp(60 * x)) / 60,
        lambda x: (x + 1e7) - 1e7,
        lambda x: x * 1e60 * 1e-60,
    ],
    ids=["out of range", "digits lost", "huge constant"],
)
def test_a_model_beyond_single_precision_is_fitted_in_double(disguise, gonogo):
    def model(name, change):
        def learn(p, trial):
            trial.cue.v += p.a * (trial.outcome - trial.cue.v)

        def choose(p, trial):
            return valearn.softmax(change(p.b * trial.cue.v + 1), 0)

        free = [valearn.Parameter("a", 0, 1), valearn.Parameter("b", -3, 3)]
        return valearn.Model(name, "gonogo", free, {"v": 0}, choose, learn)

    models = [model("plain", lambda x: x), model("disguised", disguise)]
    fits = valearn.fit(gonogo.trials, models).pivot(index="subject", columns="model", values="aic")
    assert fits["disguised"].to_numpy() == pytest.approx(fits["plain"].to_numpy(), abs=1e-4)
    engine = Engine.on(study_of("gonogo", gonogo.trials).views()[0].events)
    points = np.tile(spread_parameters(models[0], 20), (len(engine), 1, 1))
    assert engine.rough_log_likelihood(models[1], points) == pytest.approx(
        engine.log_likelihood(models[0], points), abs=1e-3
    )


def test_the_compile_cache_follows_a_changed_prior_and_survives_damage(
    gonogo, tmp_path, monkeypatch
):
    monkeypatch.setattr(machine, "cache_folder", lambda name: tmp_path)
    trials = first_subjects(gonogo.trials, 2)
    wide, narrow = (
        valearn.fit(trials, ["go"], parameters={"go_bias": {"prior": {"normal": [0, sd]}}})
        for sd in (1.5, 0.001)
    )
    assert narrow["go_bias"].abs().max() < 1e-3 < wide["go_bias"].abs().max()
    for stored in tmp_path.iterdir():
        stored.write_bytes(stored.read_bytes()[:-9])
    compiler._compiled.cache_clear()
    pd.testing.assert_frame_equal(
        valearn.fit(trials, ["go"], parameters={"go_bias": {"prior": {"normal": [0, 1.5]}}}), wide
    )


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_the_code_follows_numba_cpu_name(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "haswell")
    monkeypatch.delenv("NUMBA_CPU_FEATURES", raising=False)
    assert machine.processor.__wrapped__() == {"cpu": "haswell", "features": ""}


def test_a_later_fit_starts_without_numba(gonogo, tmp_path):
    trials = first_subjects(gonogo.trials, 2)
    valearn.fit(trials, ["rw"])
    trials.to_pickle(tmp_path / "trials")
    program = (
        "import sys, pandas, valearn; valearn.fit(pandas.read_pickle(sys.argv[1]), ['rw']); "
        "assert 'numba' not in sys.modules"
    )
    command = [sys.executable, "-c", program, tmp_path / "trials"]
    subprocess.run(command, check=True, cwd=ROOT / "workflow")


def test_the_documented_model_recovers_its_own_parameter(gonogo):
    (model,) = load_model_files([ROOT / "docs" / "sticky.py"])
    trials = valearn.simulate(gonogo.trials, model, {"alpha": 0.3, "rho": 3, "stickiness": 1.2})
    fits = valearn.fit(trials, ["rho", model])
    assert fits["stickiness"].median() == pytest.approx(1.2, abs=0.2)
    assert valearn.compare(fits).query("selected")["model"].item() == model.name


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda p, t: valearn.softmax(p.a if p.a > 0 else 0, 0), "where"),
        (lambda p, t: valearn.softmax(np.exp(p.a), 0), "not those of math or numpy"),
        (lambda p, t: valearn.softmax(t.cue.qq, 0), "Did you mean 'q'"),
        (lambda p, t: p.a, "must return"),
    ],
)
def test_a_faulty_model_gets_a_remedy(choose, message):
    model = valearn.Model(
        "m", "gonogo", [valearn.Parameter("a")], {"q": 0}, choose, lambda p, t: None
    )
    with pytest.raises(valearn.InputError, match=message):
        compiler.compile_kernel(model, LAYOUT, 2, Lanes(64, 4))


def test_a_model_that_is_nowhere_finite_is_refused(gonogo):
    def choose(p, trial):
        return valearn.softmax(valearn.log(-p.a - 1), 0)

    model = valearn.Model(
        "m", "gonogo", [valearn.Parameter("a", 0, 1)], {}, choose, lambda p, t: None
    )
    with pytest.raises(valearn.InputError, match="no finite likelihood"):
        valearn.fit(first_subjects(gonogo.trials, 1), [model])
