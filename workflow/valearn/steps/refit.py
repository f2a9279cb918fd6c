from collections.abc import Collection, Iterator
from dataclasses import replace

import pandas as pd

from valearn.base.tables import main_visits, stacked
from valearn.estimation.fits import fits_by_model
from valearn.estimation.study import Study, View
from valearn.spec.model import Model
from valearn.steps.job import Job
from valearn.steps.modelling import study_of
from valearn.validation.refit_choices import distinct_refits, recipe, with_varied_models

_DIAGNOSTICS = [
    "neg_log_posterior",
    "neg_log_likelihood",
    "pseudo_r2",
    "max_gradient",
    "starts",
    "starts_agreed",
    "bounds_reached",
    "unidentified_parameters",
]


class _KnownFits:
    """A model that a refit leaves as it was is not fitted again."""

    def __init__(self, study: Study, fits: pd.DataFrame) -> None:
        self.recipes = []
        self.tables = []
        fits = fits.drop(columns=[*_DIAGNOSTICS, "nll_at_fixed"], errors="ignore")
        for view in study.views():
            of_variant = view.sessions.merge(fits[fits[study.task.variant] == view.variant])
            for name, own in of_variant.groupby("model"):
                self.recipes.append(recipe(study.catalogue, str(name), view.variant))
                self.tables.append(own)

    def of(self, study: Study, view: View, models: list[Model]) -> list[pd.DataFrame]:
        wanted = [recipe(study.catalogue, model.name, view.variant) for model in models]
        new = [i for i, each in enumerate(wanted) if each not in self.recipes]
        self.recipes += [wanted[i] for i in new]
        tables = fits_by_model(study, view, [models[i] for i in new])
        self.tables += [table.drop(columns=_DIAGNOSTICS) for table in tables]
        return [self.tables[self.recipes.index(each)] for each in wanted]


def _under_other_choices(
    study: Study, fits: pd.DataFrame, only: Collection[str]
) -> Iterator[pd.DataFrame]:
    """`only` limits the models of all refits but the main one, unless it is empty."""
    known = _KnownFits(study, fits)
    for refit in distinct_refits(study.catalogue):
        changed = study.under(with_varied_models(refit.settings, refit.main))
        for view in changed.views(analysed_only=True):
            models = changed.catalogue.compared(view.variant)
            if only and not refit.main:
                models = [model for model in models if model.name in only]
            for table in known.of(changed, view, models):
                yield table.assign(refit=refit.name)


def _by_halves(study: Study, comparison: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Odd and even trials scored apart. Both halves learn from all trials."""
    for view in study.views(analysed_only=True):
        models = [model for _, model in study.catalogue.analysed(comparison, view.variant)]
        for half in (0, 1) if models else ():
            events = view.events.scoring(view.events.scored_rank() % 2 == half)
            for fits in fits_by_model(study, replace(view, events=events), models):
                yield fits.drop(columns=_DIAGNOSTICS).assign(half=half + 1)


def run(job: Job) -> None:
    trials = job.trials()
    first_sessions = study_of(job, main_visits(trials))
    study = first_sessions
    if job.settings.get("hypotheses") or "condition" in trials:
        study = replace(study, trials=trials)
    only: Collection[str] = ()
    if job.paper and not job.settings.get("hypotheses"):  # those are tested under every model
        only = job.paper.refitted_models
    job.write("refits.tsv", stacked(list(_under_other_choices(study, job.read("fits.tsv"), only))))
    halves = _by_halves(first_sessions, job.read("model_comparison.tsv"))
    job.write("half_fits.tsv", stacked(list(halves)))
