"""Simulated learners, with every outcome that effects.tsv would test."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from valearn.base.errors import NotPossible
from valearn.base.tables import sessions_of, stacked
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.hierarchy.tables import sampler_for, score_table
from valearn.estimation.outcomes import Fitted
from valearn.estimation.study import View
from valearn.spec.model import Model
from valearn.stats.cohort_effects import Tested, tested_outcomes


def learners_on(view: View, model: Model, parameters: np.ndarray, rng: np.random.Generator) -> View:
    """A session for each row of `parameters`, on one of the view's designs."""
    who = rng.integers(len(view.events), size=len(parameters))
    events = view.simulate_new(model, who, parameters, rng)
    trials = view.as_trials(who, events, [*map(str, range(len(who)))])
    return replace(view, trials=trials, sessions=sessions_of(trials)[0], events=events)


def outcomes_of(
    subjects: pd.DataFrame,
    analysed: Sequence[tuple[View, Model]],
    threads: int = 1,
    draws: int | None = None,
) -> Tested:
    """The subjects' scores, fits and hierarchical scores. `draws` are per session and round."""
    fits = []
    scores = []
    for view, model in analysed:
        own = fit_events(view, Engine.on(view.events, threads), model)
        fits.append(view.sessions.assign(**view.label, model=model.name, **own))
        sampler = sampler_for(view, model, threads, own[model.names].to_numpy(), draws)
        with suppress(NotPossible):
            scores.append(score_table(view, sampler))
    fitted = Fitted(analysed[0][0].task, subjects, stacked(fits))
    models = [(view.variant, model) for view, model in analysed]
    return tested_outcomes(fitted, models, stacked(scores))
