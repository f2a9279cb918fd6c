"""Sessions with every outcome that effects.tsv tests: real ones, and simulated ones like them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import valearn
from benchmarks.cohorts import study_of
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.study import Study
from valearn.spec.model import Model
from valearn.stats.cohort_effects import Tested
from valearn.validation.learners import learners_on, outcomes_of

TASKS = {"raab2020": "gonogo", "robotfactory": "gonogo", "ds003474": "selection"}
_FITS: dict[str, dict[str, Any]] = {
    "raab2020": {"models": ["go_pav_rho"], "likelihood": "authors_code"},
    "robotfactory": {"models": ["go_pav_rho", "go_pav_rho2"]},
    "ds003474": {"models": ["two_rate"]},
}
read = cache(valearn.read)


def _outcomes(study: Study, subjects: pd.DataFrame) -> Tested:
    analysed = [
        (view, study.catalogue.get(name, view.variant))
        for view in study.views(analysed_only=True)
        for name in study.settings["models"]
    ]
    return outcomes_of(subjects, analysed)


def real_outcomes(cohort: str, seed: int) -> Tested:
    data = read(cohort)
    return _outcomes(
        study_of(TASKS[cohort], data.trials, seed=seed, **_FITS[cohort]), data.subjects
    )


@dataclass(frozen=True)
class Template:
    """A cohort's designs, and one model's fits to it: by default the standard one's."""

    study: Study
    model: Model
    fitted: np.ndarray

    @classmethod
    def of(cls, task: str, trials: pd.DataFrame, name: str = "") -> "Template":
        study = study_of(task, trials)
        view = study.views()[0]
        model = study.catalogue.get(name or study.task.standard_model, view.variant)
        fits = fit_events(view, Engine.on(view.events), model)
        return cls(study, model, fits[model.names].to_numpy())

    def parameters(self, count: int, rng: np.random.Generator) -> pd.DataFrame:
        """Each resampled on its own."""
        rows = rng.integers(len(self.fitted), size=(count, len(self.model.names)))
        return pd.DataFrame(np.take_along_axis(self.fitted, rows, axis=0), columns=self.model.names)


def simulated_sessions(
    template: Template, parameters: pd.DataFrame, rng: np.random.Generator
) -> Tested:
    """A session for each row of `parameters`, as one cohort that also gets the standard model."""
    task = template.study.task
    source = template.study.views()[-1]
    model = template.study.catalogue.get(template.model.name, source.variant)
    trials = learners_on(source, model, parameters.to_numpy(), rng).trials
    models = list(dict.fromkeys([model.name, task.standard_model]))
    study = study_of(task.name, trials, models=models, seed=int(rng.integers(10**9)))
    return _outcomes(study, task.measures.subject_measures(trials, study.settings))


def drawn_from(pool: Tested, sessions: np.ndarray) -> Tested:
    """A cohort whose hierarchical scores are under the pool's population, not its own."""
    return Tested(pool.about, pool.values.take(sessions).reset_index(drop=True))


def score_in(tested: Tested, name: str) -> np.ndarray:
    return tested.values[list(tested.about["outcome"]).index(name)].to_numpy()
