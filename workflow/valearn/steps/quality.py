from collections.abc import Iterator

import numpy as np
import pandas as pd

from valearn.estimation.catalogue import Catalogue
from valearn.report import quality
from valearn.report.pages import write_page
from valearn.report.quality import Fit, Overview
from valearn.report.second_rate import reservation
from valearn.spec.keys import NAMING
from valearn.steps.job import Job
from valearn.steps.modelling import catalogue_of


def _reservation(job: Job, catalogue: Catalogue, variant: str, selected: str) -> str:
    numbers = job.read("robustness.numbers.tsv", text=NAMING).to_dict("records")
    found = reservation(job.paper, variant, selected, numbers)
    if not found:
        return ""
    return found.words(lambda name: f"“{catalogue.get(name, variant).title}”")


def _fits_shown(job: Job) -> Iterator[Fit]:
    """The selected model of each analysed variant, unless it has no parameters to show."""
    column = job.task.variant
    catalogue = catalogue_of(job)
    fits = job.read("fits.tsv")
    for _, own in job.read("model_comparison.tsv").groupby(column, sort=False):
        analysed = catalogue.analysed(own.sort_values("selected", ascending=False, kind="stable"))
        if analysed:
            variant, model = analysed[0]
            selected = catalogue.selected(own)[variant]
            rows = fits[(fits[column] == variant) & (fits["model"] == model.name)]
            doubt = _reservation(job, catalogue, variant, selected.name)
            yield Fit(variant, model, selected, rows, doubt)


def _chances(job: Job, trials: pd.DataFrame, shown: list[Fit]) -> np.ndarray:
    """Each trial's chance of the first option, by the fit that scores it."""
    task = job.task
    encoding = task.encoding
    column = f"p_{encoding.FIRST_OPTION}"
    chances = np.full(len(trials), np.nan)
    values = job.read(
        "trialwise.tsv",
        text=[task.variant, "model"],
        categories=True,
        usecols=lambda name: name in (column, task.variant, "model"),
    )
    for fit in shown:
        own = (values[task.variant] == fit.variant) & (values["model"] == fit.model.name)
        used = np.flatnonzero(encoding.used_trials(trials, fit.variant))
        scored = encoding.to_events(trials.iloc[used], fit.variant).scored
        chances[used[scored]] = values.loc[own, column]
    return chances


def run(job: Job) -> None:
    trials = job.trials()
    shown = list(_fits_shown(job))
    overview = Overview(job.task, job.read("measures.tsv"))
    overview.add_choices(trials, _chances(job, trials, shown))
    overview.add_fits(shown)
    overview.add_exclusions(job.read("exclusions.tsv", text=["reason", "block", "trial", "row"]))
    write_page(
        "quality.html",
        job.output("quality.html"),
        name=job.settings["name"],
        simulated=job.is_simulated(),
        models=overview.models,
        limits=quality,
        data={
            "keys": overview.keys,
            "columns": overview.columns,
            "curves": overview.curves,
            "rows": overview.rows(),
        },
    )
