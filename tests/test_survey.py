from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.special import logit

from benchmarks.cohorts import study_of
from helpers import first_subjects
from valearn.engine import newton, survey
from valearn.engine.engine import Engine
from valearn.engine.replay import trialwise
from valearn.engine.survey_grid import Grid
from valearn.spec.starts import Search

MODELS = ["one_rate", "two_rate", "one_rate_trace", "two_rate_decay", "two_rate_trace_decay"]
PHASES = ["train", "test"]


@pytest.fixture
def trials(selection):
    return selection.trials


def prepared(trials, name, phase, **settings):
    study = study_of("selection", trials, **settings)
    view = next(view for view in study.views() if view.variant == phase)
    model = study.catalogue.get(name, phase)
    return Engine.on(view.events), model, view.search(model)


def last_survey(engine, model, search, monkeypatch):
    made = []
    fields = Grid.fields
    monkeypatch.setattr(Grid, "fields", lambda *given: made.append(fields(*given)) or made[-1])
    engine.optimise(model, search)
    return survey.Survey(*made[-1])


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("name", MODELS)
def test_the_surface_is_a_bounded_regression_on_replayed_values(name, phase, trials, monkeypatch):
    engine, model, search = prepared(first_subjects(trials, 1), name, phase)
    found = last_survey(engine, model, search, monkeypatch)
    events = engine.events

    def logits(point, **fixed):
        values = {p.name: p.from_search(u) for p, u in zip(model.parameters, point, strict=True)}
        row = [(values | fixed)[each] for each in model.names]
        return logit(trialwise(model, events, np.array([row]))["p_first"][events.scored])

    centre = logits(found.probes[:, 0].astype(float))
    chance = 1 / (1 + np.exp(-centre))
    root = np.sqrt(chance * (1 - chance))
    target = root * centre + (events.first[events.scored] - chance) / root
    for point in np.random.default_rng(0).choice(len(found.points), 20):
        terms = [logits(found.points[point], beta=1, phi=0)]
        bounds = [(0.1, 100)]
        if "phi" in model.names:
            terms.append(logits(found.points[point], beta=np.inf, phi=1))
            bounds.append((-10, 10))
        design = root[:, None] * np.transpose(terms)
        best = lsq_linear(design, target, np.transpose(bounds), method="bvls")
        height = best.cost - target @ target / 2
        assert found.surface[survey.HEIGHT, point] == pytest.approx(height, abs=0.01)


def test_the_first_suggestion_is_the_lowest_point_and_hollows_come_early(trials, monkeypatch):
    engine, model, search = prepared(first_subjects(trials, 1), "two_rate", "test")
    found = last_survey(engine, model, search, monkeypatch)
    side = len(search.terms[0].rates["alpha_avoid"])
    heights = found.surface[survey.HEIGHT, : side**2].reshape(side, side)
    around = np.pad(heights, 1, constant_values=np.inf)
    beside = [around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]]
    hollows = np.flatnonzero((heights < np.min(beside, axis=0)) & (heights < heights.min() + 3))
    assert found.picked[0, 0] == heights.argmin()
    assert set(hollows) <= set(found.picked[0, : found.fewest])


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("name", MODELS)
def test_the_survey_finds_what_hundreds_of_plain_starts_do(name, phase, trials):
    engine, model, search = prepared(trials, name, phase)
    plain = engine.optimise(model, Search(search.starts, len(search.starts), 0))
    found = engine.optimise(model, search)
    assert (found[:, newton.OBJECTIVE] < plain[:, newton.OBJECTIVE] + 1e-3).all()


def test_the_survey_makes_up_for_a_single_common_start(trials):
    engine, model, search = prepared(trials, "two_rate_trace", "test")
    best = engine.optimise(model, search)[:, newton.OBJECTIVE]
    one = search._replace(starts=search.starts[:1])

    def missed(search):
        return (engine.optimise(model, search)[:, newton.OBJECTIVE] > best + 1e-3).sum()

    assert missed(one) == 0 < missed(one._replace(terms=(), suggested=0))


@pytest.mark.parametrize(
    "parameters",
    [
        {"beta": {"bounds": [0.3, 0.4]}, "alpha": {"bounds": [0.2, 0.6]}},
        {"phi": {"bounds": [0.5, 2]}, "tau": {"bounds": [0.3, 0.4]}},
        {"phi": {"bounds": [-3, -1]}, "beta": {"bounds": [0, 50]}},
        {"alpha": {"bounds": [0, 4]}},
        {"alpha": {"prior": {"beta": [2, 2]}}},
    ],
)
def test_a_users_bounds_and_priors_hold(parameters, trials):
    engine, model, search = prepared(trials, "one_rate_trace", "train", parameters=parameters)
    found = engine.optimise(model, search)
    low, high = np.transpose([p.search_box for p in model.parameters])
    points = found[:, newton.PARAMETERS :]
    assert ((low <= points) & (points <= high)).all()
    plain = engine.optimise(model, Search(search.starts, 200, 0))
    assert (found[:, newton.OBJECTIVE] < plain[:, newton.OBJECTIVE] + 1e-3).all()


def test_a_model_whose_logit_is_the_users_own_is_not_surveyed(trials):
    study = study_of("selection", trials)
    view = study.views()[0]
    built_in = study.catalogue.get("two_rate", view.variant)
    assert view.search(built_in).terms
    assert not view.search(replace(built_in, name="sticky")).terms
