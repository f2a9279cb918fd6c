"""Simulated learners, put through the grouping and the fits of the test phase.

Groups and fitted rates come from the same choices, so they are related even in learners with one
rate. And a mere liking for a symbol is fitted better by two rates than by one.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.seeds import generator
from valearn.base.text import fold
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.study import Study, View
from valearn.papers.aberg2016.likings import LIKINGS, NULLS, ONE_RATE, TWO_RATES, WIDER, WIDER_BY
from valearn.spec.events import Events
from valearn.spec.model import Choice, Model
from valearn.tasks.selection import STANDARD_MODEL
from valearn.tasks.selection.measures import subject_measures

COLUMNS = [
    *("subject", "learners", "model", "liking_sd"),
    *("group", "rate_difference", "aic_gain", "unidentified"),
]
_LIKING_SDS = (0, 0.3, 0.6, 1, 1.5, 2.5, 4)  # in logits; by the last, likings alone decide


def with_likings(model: Model, likings: np.ndarray) -> Model:
    """For simulation only: each learner (row) adds their own logit to each symbol (column)."""

    def choose(p: Any, trial: Any) -> Choice:
        choice = model.choose(p, trial)
        return choice._replace(logit=choice.logit + trial.left.liking - trial.right.liking)

    values: dict[str, Any] = {**model.values, "liking": likings}
    return replace(model, values=values, choose=choose)


def _test_measures(trials: pd.DataFrame, study: Study) -> pd.DataFrame:
    return subject_measures(trials[trials["phase"] == "test"], study.settings)


def _spread(measures: pd.DataFrame) -> float:
    return float((measures["select_a"] - measures["reject_b"]).std())


class _Learners:
    """Each inherits a real subject's design, and that subject's fit of `name` to the test phase."""

    def __init__(self, study: Study, view: View, name: str, size: int, purpose: str) -> None:
        self.study = study
        self.view = view
        self.model = study.catalogue.get(name, view.variant)
        rng = generator(study.settings["seed"], purpose)
        self.who = np.resize(rng.permutation(len(view.events)), size)
        drawn, place = np.unique(self.who, return_inverse=True)
        fitted = fit_events(view, Engine.on(view.events.take(drawn), study.threads), self.model)
        self.parameters = fitted[self.model.names].to_numpy()[place]
        rows = view.events.rows_of(self.who)
        self.luck = rng.random((len(rows), 2))
        self.likings = rng.normal(size=(size, view.events.items[rows].max() + 1))

    def simulate(self, liking_sd: float) -> tuple[Events, pd.DataFrame]:
        model = with_likings(self.model, liking_sd * self.likings) if liking_sd else self.model
        events = self.view.simulate(model, self.who, self.parameters, self.luck)
        trials = self.view.as_trials(self.who, events, [*map(str, range(len(self.who)))])
        return events, _test_measures(trials, self.study)

    def matched_likings(self) -> list[float]:
        """The SD of likings that gives the cohort's spread, and that for WIDER_BY errors more."""
        real = _spread(_test_measures(self.view.trials, self.study))
        error = np.sqrt(0.5 / len(self.view.events) + 0.5 / len(self.who))
        wanted = np.nan_to_num([real, real * (1 + WIDER_BY * error)])
        spreads = []
        for liking_sd in _LIKING_SDS:
            spreads.append(_spread(self.simulate(liking_sd)[1]))
            if spreads[-1] >= wanted[-1]:
                break
        rising = np.maximum.accumulate(np.nan_to_num(spreads))
        return list(np.interp(wanted, rising, _LIKING_SDS[: len(spreads)]))


class Pools:
    """A cohort's null learners. Each kind is simulated when first asked for."""

    def __init__(self, study: Study, size: int) -> None:
        self.study = study
        self.view = study.views()[-1]
        self.size = size
        self._simulated: dict[str, tuple[Events, pd.DataFrame]] = {}

    def _quarter(self, model: str, purpose: str) -> _Learners:
        return _Learners(self.study, self.view, model, -(-self.size // 4), purpose)

    @cached_property
    def _with_likings(self) -> dict[str, tuple[_Learners, float]]:
        learners = self._quarter("one_rate", "pool with likings")
        matched, wider = learners.matched_likings()
        return {LIKINGS: (learners, matched), WIDER: (learners, wider)}

    def _learners(self, kind: str) -> tuple[_Learners, float]:
        """With the SD of their likings."""
        if kind == ONE_RATE:
            return _Learners(self.study, self.view, "one_rate", self.size, "null pool"), 0.0
        if kind == TWO_RATES:
            return self._quarter(STANDARD_MODEL, "pool with two rates"), 0.0
        return self._with_likings[kind]

    def _simulate(self, kind: str) -> tuple[Events, pd.DataFrame]:
        if kind not in self._simulated:
            learners, liking_sd = self._learners(kind)
            events, measures = learners.simulate(liking_sd)
            subjects = self.view.sessions["subject"].to_numpy()[learners.who]
            about = measures[["group"]].assign(subject=subjects, learners=kind, liking_sd=liking_sd)
            self._simulated[kind] = events, about
        return self._simulated[kind]

    def fitted(self, kind: str, model: str = STANDARD_MODEL) -> pd.DataFrame:
        """Under a model with two rates, and under its partner with one.

        `subject` is the one whom a learner takes after.
        """
        events, about = self._simulate(kind)
        if model != STANDARD_MODEL:  # rivals are slow
            about = about[: -(-self.size // 8)]
        engine = Engine.on(events.take(np.arange(len(about))), self.study.threads)
        two, one = (
            fit_events(self.view, engine, self.study.catalogue.get(name, self.view.variant))
            for name in (model, model.replace(STANDARD_MODEL, "one_rate"))
        )
        return about.assign(
            model=model,
            rate_difference=two["alpha_approach"] - two["alpha_avoid"],
            aic_gain=one["aic"] - two["aic"],
            unidentified=two["unidentified"],
        )[COLUMNS]


def null_pools(study: Study, size: int, main: bool) -> pd.DataFrame:
    """The three nulls. The main analysis adds the rivals, and a pool for power."""
    if study.views()[-1].variant != "test":
        return pd.DataFrame(columns=COLUMNS)
    own = [model.name for model in study.own_models]
    listed = dict.fromkeys(map(fold, study.settings["robustness"]["rivals"] if main else []))
    rivals = [name for name in listed if name.startswith(f"{STANDARD_MODEL}_") and name not in own]
    pools = Pools(study, size)
    tables = [pools.fitted(kind, model) for kind in NULLS for model in (STANDARD_MODEL, *rivals)]
    if main:
        tables.append(pools.fitted(TWO_RATES))
    return pd.concat(tables, ignore_index=True)
