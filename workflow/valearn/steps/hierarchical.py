from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from valearn.base.tables import sessions_of, stacked
from valearn.estimation.hierarchy.sampler import Sampler
from valearn.estimation.hierarchy.tables import (
    FEWEST_SUBJECTS,
    POSTERIOR_COLUMNS,
    SCORE_COLUMNS,
    population_table,
    posterior_table,
    sampler_for,
    score_table,
)
from valearn.estimation.outcomes import with_own_groups
from valearn.estimation.study import Study, View
from valearn.spec import keys
from valearn.spec.model import Model
from valearn.stats.cohort_effects import populations_of
from valearn.stats.designs import design_for, own_terms, questions
from valearn.stats.disclosure import TOO_FEW_GROUPS, without_small_groups
from valearn.stats.effect_keys import HIERARCHICAL_EFFECT
from valearn.stats.effects import METHOD
from valearn.stats.numbers import Numbers, Result, require
from valearn.stats.population_effects import population_effects
from valearn.steps.job import Job
from valearn.steps.modelling import study_of

_POPULATION = dict.fromkeys(
    ("mean", "sd", "q05", "median", "q95", "converged"), "Population learnt by empirical Bayes"
)
_EFFECTS = dict.fromkeys(
    ("estimate", "se", "low", "high", "p"),
    f"Effect on the population's location, from each subject's hierarchical score. {METHOD}",
)


def _populations(study: Study) -> Iterator[tuple[str, Study]]:
    """A name and the trials of each population. The main one comes first, and has no name."""
    sessions, owner = sessions_of(study.trials)
    for name, members in populations_of(sessions, study.settings.get("conditions") or ()):
        yield name, study if members.all() else replace(study, trials=study.trials[members[owner]])


def _effects(job: Job, view: View, sampler: Sampler, numbers: Numbers) -> Iterator[pd.DataFrame]:
    subjects = view.sessions.merge(job.subjects(), how="left")
    subjects, variables = with_own_groups(job.task, view.variant, subjects, job.variables())
    for column, squared in questions(variables):
        key = keys.POPULATION_EFFECT(variant=view.variant, model=sampler.model.name)
        with numbers.attempt(key(term=f"{column}2" if squared else column)):
            compared = without_small_groups(subjects, column, variables.covariates)
            require(
                len(compared) == len(subjects) or compared[column].nunique() > 1, TOO_FEW_GROUPS
            )
            design = design_for(compared, column, variables.covariates, squared)
            terms = [f"{column}2"] if squared else own_terms(subjects, column, design)
            yield population_effects(sampler, design, terms).assign(
                **view.label, model=sampler.model.name, variable=column
            )


def _learnt(view: View, model: Model, fits: pd.DataFrame, threads: int) -> Sampler:
    require(
        view.sessions["subject"].nunique() >= FEWEST_SUBJECTS,
        "There are too few subjects to learn a population from.",
    )
    return sampler_for(view, model, threads, view.fitted(fits, model))


def _scores_key(view: View, model: Model) -> keys.Key:
    return HIERARCHICAL_EFFECT(variant=view.variant, model=model.name)


def _pooled_scores(
    study: Study, fits: pd.DataFrame, comparison: pd.DataFrame, numbers: Numbers
) -> list[pd.DataFrame]:
    """Under one population for all sessions: one for each would hide how they differ."""
    scores = []
    for view in study.views(analysed_only=True):
        for _, model in study.catalogue.analysed(comparison, view.variant):
            with numbers.attempt(_scores_key(view, model)):
                scores.append(score_table(view, _learnt(view, model, fits, study.threads)))
    return scores


def _diagnostics(posteriors: pd.DataFrame) -> Result:
    subjects = posteriors.drop_duplicates("subject")
    return Result(
        "Effective sample size of each subject's importance draws",
        len(subjects),
        smallest_ess=subjects["ess"].min(),
        median_ess=subjects["ess"].median(),
        n_unreliable=(~subjects["reliable"]).sum(),
    )


def run(job: Job) -> None:
    whole = study_of(job)
    fits = job.read("fits.tsv")
    comparison = job.read("model_comparison.tsv")
    numbers = Numbers()
    posteriors = []
    populations = []
    effects = list[pd.DataFrame]()
    repeated = sessions_of(whole.trials)[0]["subject"].duplicated().any()
    scores = _pooled_scores(whole, fits, comparison, numbers) if repeated else []
    for name, study in _populations(whole):
        for view in study.views(analysed_only=True):
            analysed = [model for _, model in study.catalogue.analysed(comparison, view.variant)]
            others = [
                m for m in study.catalogue.compared(view.variant) if m.names and m not in analysed
            ]
            for model in analysed + others if job.settings["thorough"] else analysed:
                key = keys.POPULATION(variant=view.variant, model=model.name, level=name)
                with numbers.attempt(key):
                    sampler = _learnt(view, model, fits, job.threads)
                    posteriors.append(posterior_table(view, sampler))
                    numbers.add(key, _diagnostics(posteriors[-1]))
                    if not name:
                        populations.append(population_table(view, sampler))
                    if not name and model in analysed:
                        effects += _effects(job, view, sampler, numbers)
                    if not repeated and model in analysed:
                        with numbers.attempt(_scores_key(view, model)):
                            scores.append(score_table(view, sampler))
                    del sampler  # its draws are large
    population = stacked([summary for summary, _ in populations])
    effect = stacked(effects)
    named = {"variant": job.task.variant, "model": "model", "outcome": "parameter"}
    numbers.add_rows(population, keys.POPULATION, _POPULATION, **named)
    numbers.add_rows(effect, keys.POPULATION_EFFECT, _EFFECTS, **named, term="term")
    job.write("hierarchical.tsv", stacked(posteriors, POSTERIOR_COLUMNS))
    job.write("hierarchical_scores.tsv", stacked(scores, SCORE_COLUMNS))
    job.write("population.tsv", population)
    job.write("population_effects.tsv", effect)
    job.write("population_curves.tsv", stacked([curve for _, curve in populations]))
    job.write("hierarchical.numbers.tsv", numbers.table())
