"""The Python interface: DataFrames in and out. docs/api.md has examples."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from valearn.base.errors import InputError
from valearn.base.seeds import generator
from valearn.base.tables import keys_of, main_visits, sessions_of
from valearn.base.text import listed, slug
from valearn.config.cohort import checked_settings, load_cohort
from valearn.config.sources import find_sources
from valearn.data.exclusions import apply_exclusions, prepare
from valearn.data.raw_files import provide_raw_files
from valearn.data.readers.trials import tidy_trials
from valearn.data.subjects import describe
from valearn.estimation.fits import fit_study
from valearn.estimation.model_files import load_models
from valearn.estimation.study import Study, View
from valearn.estimation.uninformed import filled
from valearn.report.plan import Plan
from valearn.spec.model import Model
from valearn.spec.plan import Request
from valearn.spec.rows import Problems, Rows
from valearn.spec.task import Task
from valearn.tasks import TASK_FOLDERS, all_tasks, load_task
from valearn.validation.predictions import Replay


def _task_of(trials: pd.DataFrame) -> Task:
    needs = {name: task.columns.REQUIRED for name, task in all_tasks().items()}
    for task, required in needs.items():
        if set(required) <= {slug(str(column)) for column in trials}:
            return load_task(task)
    options = "; or ".join(f"{', '.join(columns)} ({task})" for task, columns in needs.items())
    raise InputError(f"The trials need the columns {options}.")


def _as_text(column: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(column)
    return pd.Categorical(pd.Series([*map(str, distinct), ""], dtype=object))[codes]


def _study(
    trials: pd.DataFrame,
    models: Sequence[str | Model] | None,
    threads: int,
    changes: dict[str, Any],
) -> Study:
    """A DataFrame passes the same checks as a file."""
    models = [models] if isinstance(models, str | Model) else models
    task = _task_of(trials)
    settings = checked_settings(task.name, TASK_FOLDERS, changes)
    if models is not None:
        settings["models"] = [model for model in models if isinstance(model, str)]
    cells = pd.DataFrame({slug(str(name)): _as_text(trials[name]) for name in trials})
    cells = cells.assign(_file=0, _row=np.arange(len(cells)))
    if cells.empty:
        raise InputError("The table of trials has no rows.")
    prepared = apply_exclusions(
        task,
        tidy_trials(task, Rows(cells, ["the trials"], Problems()), settings),
        {},
        settings,
        with_scores=False,
    )
    if len(prepared.exclusions):
        reasons = prepared.exclusions["reason"].value_counts()
        summary = listed([f"{count} ({reason})" for reason, count in reasons.items() if count])
        warnings.warn(f"Left out of the trials: {summary}.", stacklevel=3)
    own = [model for model in models or () if isinstance(model, Model)]
    return Study(task, settings, prepared.trials, own, threads)


def _view_and_model(study: Study, phase: str | None) -> tuple[View, Model]:
    views = {view.variant: view for view in study.views(analysed_only=True)}
    if phase is not None and phase not in views:
        raise InputError(f"These trials have no phase '{phase}'.")
    view = views[phase or next(iter(views))]
    return view, study.catalogue.compared(view.variant)[0]


def _parameters(given: pd.DataFrame | Mapping[str, float], view: View, model: Model) -> np.ndarray:
    """A row per session, from a table such as `fit` returns or from one set for everyone."""
    table = given if isinstance(given, pd.DataFrame) else view.sessions.assign(**given)
    for column, wanted in (view.label | {"model": model.name}).items():
        table = table[table[column] == wanted] if column in table else table
    keys = keys_of(view.sessions)
    if absent := [name for name in keys + model.names if name not in table]:
        raise InputError(f"The parameters of {model.name} lack {listed(absent)}.")
    table = filled(table, model)[keys + model.names].astype(dict.fromkeys(keys, str))
    values = view.sessions.merge(table, how="left")[model.names].to_numpy(float)
    low, high = np.reshape([(p.lower, p.upper) for p in model.parameters], (-1, 2)).T
    if len(values) != len(view.sessions) or not ((values >= low) & (values <= high)).all():
        raise InputError(
            f"Give each subject one set of parameters within the bounds of {model.name}."
        )
    return values


class Data(NamedTuple):
    trials: pd.DataFrame
    subjects: pd.DataFrame
    exclusions: pd.DataFrame


def read(cohort: str | Path) -> Data:
    """The tidy tables of a cohort file or of a built-in cohort, as the workflow reads them."""
    loaded = load_cohort(cohort, TASK_FOLDERS)
    task = load_task(loaded.settings["task"])
    with TemporaryDirectory() as folder:
        settings = loaded.settings
        sources = find_sources(loaded.settings, loaded.file, Path(folder))
        provide_raw_files(task, sources, settings, Path(folder))
        prepared = prepare(task, sources, settings)
        described = describe(task, prepared.measures, prepared.exclusions, sources, settings)
    # `effects` takes the reference from the order of a categorical.
    ordered = prepared.trials.dtypes[keys_of(prepared.trials)[1:]].to_dict()
    return Data(prepared.trials, described.subjects.astype(ordered), described.exclusions)


def fit(
    trials: pd.DataFrame,
    models: Sequence[str | Model] | None = None,
    threads: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """The rows of fits.tsv. `settings` are those of a cohort file, such as `likelihood`."""
    return fit_study(_study(trials, models, threads, settings))


def compare(fits: pd.DataFrame, rule: str = "mean_aic") -> pd.DataFrame:
    """The rows of model_comparison.tsv."""
    from valearn.estimation.model_selection import RULES, compare_models  # SciPy is slow to import

    tasks = [task for task in all_tasks().values() if task.variant in fits]
    if not tasks or rule not in RULES:
        raise InputError(f"Give a table from `fit`, and one of the rules {listed(list(RULES))}.")
    return compare_models(fits, tasks[0], rule, ()).drop(columns="analysed")


def simulate(
    trials: pd.DataFrame,
    model: str | Model,
    parameters: pd.DataFrame | Mapping[str, float],
    phase: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """New choices and outcomes on the design of `trials`. `phase` picks among fitted parameters."""
    study = _study(trials, [model], 1, settings)
    fitted, declared = _view_and_model(study, phase)
    encoding = study.task.encoding
    events = encoding.to_events(study.trials, fitted.variant)
    view = View(
        study.task,
        study.settings,
        fitted.variant,
        study.trials,
        sessions_of(study.trials)[0],
        events,
    )
    lengths = zip(view.names, np.diff(events.offsets), strict=True)
    luck = np.concatenate(
        [generator(study.settings["seed"], name).random((n, 2)) for name, n in lengths]
    )
    simulated = view.simulate(
        declared, np.arange(len(events)), _parameters(parameters, view, declared), luck
    )
    return encoding.with_choices(study.trials, simulated).assign(simulated=True)


def trialwise(
    trials: pd.DataFrame,
    model: str | Model,
    parameters: pd.DataFrame | Mapping[str, float],
    phase: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The rows of trialwise.tsv."""
    view, declared = _view_and_model(_study(trials, [model], 1, settings), phase)
    return pd.concat(
        Replay(view, declared, _parameters(parameters, view, declared)).tables(), ignore_index=True
    )


def posteriors(
    trials: pd.DataFrame,
    model: str | Model,
    phase: str | None = None,
    threads: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """The rows of hierarchical.tsv, for trials of one session per subject."""
    from valearn.estimation.hierarchy import tables  # SciPy is slow to import

    view, declared = _view_and_model(_study(trials, [model], threads, settings), phase)
    if view.sessions["subject"].duplicated().any():
        raise InputError(
            "A population must not hold a subject twice. Pass one visit, in one condition."
        )
    if len(view.events) < tables.FEWEST_SUBJECTS or not declared.parameters:
        raise InputError(
            f"This needs {tables.FEWEST_SUBJECTS} subjects and a model with parameters."
        )
    return tables.posterior_table(view, tables.sampler_for(view, declared, threads))


def effects(
    table: pd.DataFrame,
    outcomes: str | Sequence[str],
    effect: str | Sequence[str],
    covariates: str | Sequence[str] = (),
    seed: int = 2020,
) -> pd.DataFrame:
    """The two-step rows of effects.tsv, for a row per subject, or per subject and session."""
    from valearn.stats.frames import effects_in  # SciPy is slow to import

    return effects_in(table, outcomes, effect, covariates, seed)


def _cohort_study(cohort: str | Path, changes: dict[str, Any]) -> Study:
    loaded = load_cohort(cohort, TASK_FOLDERS, changes)
    settings = loaded.settings
    task = load_task(settings["task"])
    with TemporaryDirectory() as folder:
        sources = find_sources(settings, loaded.file, Path(folder))
        provide_raw_files(task, sources, settings, Path(folder))
        trials = prepare(task, sources, settings).trials
    return Study(task, settings, trials, load_models(sources["models"]))


def plan(
    cohort: str | Path | pd.DataFrame,
    parameter: str,
    design: str = "groups",
    size: float | None = None,
    subjects: int | Sequence[int] = (),
    length: float | Sequence[float] = 1,
    *,
    correlation: float | None = None,
    studies: int | None = None,
    model: str | Model | None = None,
    phase: str | None = None,
    threads: int = 1,
    **settings: Any,
) -> Plan:
    """What the `plan` command writes, from a cohort's name or file, or from a table of trials."""
    from valearn.validation.power.pilot import candidates  # SciPy is slow to import
    from valearn.validation.power.tables import plan_tables

    name = model.name if isinstance(model, Model) else model
    request = Request.checked(
        parameter, design, size, subjects, length, correlation, studies, name, phase
    )
    if isinstance(cohort, pd.DataFrame):
        study = _study(cohort, None, threads, settings)
        source = "a pilot study"
    else:
        study = _cohort_study(cohort, settings)
        source = study.settings["name"]
    own = list(study.own_models)
    if isinstance(model, Model):
        own = [*(other for other in own if other.name != name), model]
    study = replace(study, trials=main_visits(study.trials), own_models=own, threads=threads)
    candidates(study.catalogue, request)
    is_simulated = bool(study.settings["simulated"])
    if isinstance(cohort, pd.DataFrame) and "simulated" in cohort:
        is_simulated |= bool(cohort["simulated"].any())
    return Plan(**plan_tables(study, fit_study(study), request, source, is_simulated))
