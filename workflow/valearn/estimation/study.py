"""A cohort's trials with its settings and models: what every modelling stage starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.tables import keys_of, sessions_of
from valearn.estimation.catalogue import Catalogue
from valearn.estimation.uninformed import filled, informed_part, outcomes_seen
from valearn.spec.events import Events
from valearn.spec.model import Model
from valearn.spec.starts import Search, spread_starts
from valearn.spec.task import Task


@dataclass(frozen=True)
class View:
    """The trials that one variant (a likelihood, or a phase) is fitted to."""

    task: Task
    settings: Mapping[str, Any]
    variant: str
    trials: pd.DataFrame
    sessions: pd.DataFrame
    events: Events

    @property
    def label(self) -> dict[str, str]:
        """The column that marks this variant in result tables."""
        return {self.task.variant: self.variant}

    @cached_property
    def names(self) -> list[str]:
        sessions = self.sessions.fillna("")  # a subject may have no condition
        return ["\0".join(keys) for keys in sessions.itertuples(index=False)]

    @cached_property
    def _payoffs(self) -> tuple[np.ndarray, ...]:
        return tuple(self.task.encoding.payoff_chances(self.trials, self.settings))

    def search(self, model: Model) -> Search:
        """Where every fit to these trials, or to learners like them, begins."""
        if not model.parameters:
            return Search(np.zeros((1, 0)), 1, 0)
        starts, fewest, per_optimum, terms, suggested = self.task.models.search(model, self.variant)
        effort = self.settings["effort"]
        starts = np.vstack([starts, spread_starts(model, len(starts) * effort)[len(starts) :]])
        return Search(starts, fewest * effort, per_optimum * effort, terms, suggested * effort)

    def fitted(self, fits: pd.DataFrame, model: Model) -> np.ndarray:
        """Each session's fitted parameters."""
        own = fits[(fits[self.task.variant] == self.variant) & (fits["model"] == model.name)]
        return self.sessions.merge(filled(own, model), how="left")[model.names].to_numpy(float)

    def simulate(
        self, model: Model, who: np.ndarray, parameters: np.ndarray, luck: np.ndarray
    ) -> Events:
        """Learners on the designs of the sessions `who`. `luck` is two uniforms per trial."""
        from valearn.engine.simulation import simulate  # steps that never simulate lack LLVM

        worse, better, chances = (self.events.of(part, who) for part in self._payoffs)
        payoffs = np.empty(chances.shape, np.int8)
        for option in (0, 1):
            payoffs[:, option] = worse + (better - worse) * (luck[:, 1] < chances[:, option])
        return simulate(model, self.events.take(who), payoffs, parameters, luck[:, 0])

    def simulate_new(
        self, model: Model, who: np.ndarray, parameters: np.ndarray, rng: np.random.Generator
    ) -> Events:
        n_trials = int(np.diff(self.events.offsets)[who].sum())
        return self.simulate(model, who, parameters, rng.random((n_trials, 2)))

    def as_trials(self, who: np.ndarray, events: Events, names: Sequence[str]) -> pd.DataFrame:
        """Simulated events as a table of trials, with one of `names` for each learner."""
        design = self.trials.iloc[self.events.rows_of(who)].drop(columns=keys_of(self.trials)[1:])
        subject = pd.Categorical.from_codes(events.owner, pd.Index(names))
        design = design.reset_index(drop=True).assign(subject=subject)
        return self.task.encoding.with_choices(design, events)


@dataclass(frozen=True)
class Study:
    task: Task
    settings: Mapping[str, Any]
    trials: pd.DataFrame
    own_models: Sequence[Model] = ()
    threads: int = 1
    origin: "Study | None" = None  # whose encoded trials may serve again

    def under(self, settings: Mapping[str, Any]) -> "Study":
        return replace(self, settings=settings, origin=self)

    @cached_property
    def catalogue(self) -> Catalogue:
        """Its models have the parameters that these trials can inform."""
        layout = self.task.models.LAYOUT
        seen = np.zeros(len(layout.outcomes), bool)
        for view in self.views(analysed_only=True):
            seen |= outcomes_seen(view.events).any(axis=0)
        if seen.sum() < 2:  # feedback that never varies only holds a place in a design
            seen[:] = True
        fitting = partial(informed_part, layout=layout, seen=tuple(seen))
        return Catalogue(self.task, self.settings, self.own_models, fitting).checked()

    @cached_property
    def _views(self) -> dict[str, View]:
        encoding = self.task.encoding
        views = {}
        known = self.origin._views if self.origin and self.origin.trials is self.trials else {}
        for variant in encoding.fitted_variants(self.settings):
            if variant in known:
                views[variant] = replace(known[variant], settings=self.settings)
            elif (used := encoding.used_trials(self.trials, variant)).any():
                trials = self.trials if used.all() else self.trials[used]
                events = encoding.to_events(trials, variant)
                sessions = sessions_of(trials)[0]
                views[variant] = View(self.task, self.settings, variant, trials, sessions, events)
        return views

    def views(self, analysed_only: bool = False) -> list[View]:
        """One per variant that has trials."""
        analysed = self.task.encoding.analysed_variants(self.settings)
        return [v for v in self._views.values() if v.variant in analysed or not analysed_only]
