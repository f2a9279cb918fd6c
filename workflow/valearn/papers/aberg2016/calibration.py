"""Simulated learners, put through the grouping and the fits of the test phase.

Groups and fitted rates come from the same choices, so they are related even in learners with one
rate. And a mere liking for a symbol is fitted better by two rates than by one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.seeds import generator
from valearn.base.text import fold
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.study import Study, View
from valearn.papers.aberg2016.likings import LIKINGS, ONE_RATE, TWO_RATES, WIDER, WIDER_BY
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

    def pool(self, learners: str, liking_sd: float, rivals: Sequence[str] = ()) -> pd.DataFrame:
        """The learners under each two-rate model, and under its partner with one rate."""
        events, measures = self.simulate(liking_sd)
        few = min(
            len(events), -(-self.study.settings["calibration"]["pool"] // 8)
        )  # rivals are slow
        tables = []
        for name, size in ({STANDARD_MODEL: len(events)} | dict.fromkeys(rivals, few)).items():
            engine = Engine.on(events.take(np.arange(size)), self.study.threads)
            two, one = (
                fit_events(self.view, engine, self.study.catalogue.get(each, self.view.variant))
                for each in (name, name.replace(STANDARD_MODEL, "one_rate"))
            )
            columns = (
                self.view.sessions["subject"].to_numpy()[self.who[:size]],
                *(learners, name, liking_sd),
                measures["group"][:size],
                two["alpha_approach"] - two["alpha_avoid"],
                one["aic"] - two["aic"],
                two["unidentified"],
            )
            tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
        return pd.concat(tables, ignore_index=True)


def null_pool(study: Study, size: int, rivals: Sequence[str] = ()) -> pd.DataFrame:
    """Learners with one rate and nothing else. `subject` is the one whom a learner takes after."""
    view = study.views()[-1]
    if view.variant != "test":
        return pd.DataFrame(columns=COLUMNS)
    return _Learners(study, view, "one_rate", size, "null pool").pool(ONE_RATE, 0.0, rivals)


def null_pools(study: Study, size: int, main: bool) -> pd.DataFrame:
    """That pool and two with likings. The main analysis adds the rivals, and a pool for power."""
    own = [model.name for model in study.own_models]
    listed = map(fold, study.settings["robustness"]["rivals"] if main else [])
    rivals = [name for name in listed if name.startswith(f"{STANDARD_MODEL}_") and name not in own]
    pools = [null_pool(study, size, rivals)]
    if pools[0].empty:
        return pools[0]
    view = study.views()[-1]
    quarter = -(-size // 4)
    learners = _Learners(study, view, "one_rate", quarter, "pool with likings")
    for name, liking_sd in zip((LIKINGS, WIDER), learners.matched_likings(), strict=True):
        pools.append(learners.pool(name, liking_sd, rivals))
    if main:
        learners = _Learners(study, view, STANDARD_MODEL, quarter, "pool with two rates")
        pools.append(learners.pool(TWO_RATES, 0.0))
    return pd.concat(pools, ignore_index=True)
