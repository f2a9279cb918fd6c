from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from scipy import special

from valearn.base.progress import Progress
from valearn.base.tables import keys_of, main_visits, stacked
from valearn.estimation.catalogue import Catalogue
from valearn.estimation.study import Study
from valearn.spec import keys
from valearn.stats.numbers import Numbers, Result
from valearn.steps.job import Job
from valearn.steps.modelling import study_of
from valearn.validation.predictions import Predictor, Replay

_TOO_MANY_MISSES = 0.01  # a binomial p, which runs small as neighbouring points miss together
_FAR_MISS = 4  # SDs
_FINEST_SD = 0.005  # where every simulated cohort is at the ceiling


def _aligned(
    streams: list[Iterator[pd.DataFrame]], first_columns: list[str]
) -> Iterator[pd.DataFrame]:
    """Pieces from several models, each with the columns of all."""
    firsts = [next(stream) for stream in streams]
    columns = list(dict.fromkeys(chain(first_columns, *firsts)))
    yield pd.DataFrame(columns=columns)
    for first, rest in zip(firsts, streams, strict=True):
        for piece in chain([first], rest):
            yield piece.reindex(columns=columns).round(6)


def check_of(curves: pd.DataFrame) -> Result:
    inside = curves["observed"].between(curves["low"], curves["high"]).sum()
    miss = curves["observed"] - curves["simulated"]
    p = special.bdtr(inside, len(curves), 0.95)
    worst = (miss.abs() / curves["sd"].clip(lower=_FINEST_SD)).max()
    return Result(
        "Observed learning curves against cohorts simulated from the fits. It fails if too many "
        "points lie outside their 95% range (binomial p < .01), or one misses by four SDs",
        int(curves["n"].max()),
        points=len(curves),
        inside=inside,
        p=p,
        rmse=np.sqrt((miss**2).mean()),
        worst_miss=worst,
        failed=p < _TOO_MANY_MISSES or worst >= _FAR_MISS,
    )


def _replays(
    study: Study, catalogue: Catalogue, fits: pd.DataFrame, comparison: pd.DataFrame
) -> list[Replay]:
    return [
        Replay(view, model, view.fitted(fits, model))
        for view in study.views(analysed_only=True)
        for _, model in catalogue.analysed(comparison, view.variant)
    ]


def run(job: Job) -> None:
    study = study_of(job)
    catalogue = study.catalogue
    fits = job.read("fits.tsv")
    comparison = job.read("model_comparison.tsv")
    replays = _replays(study, catalogue, fits, comparison)
    job.write("trialwise.tsv", _aligned([replay.tables() for replay in replays], keys_of(fits)))
    if keys_of(fits)[1:]:
        study = Study(job.task, job.settings, main_visits(study.trials))
        replays = _replays(study, catalogue, fits, comparison)

    numbers = Numbers()
    drawn = job.paper.predictions if job.paper else ""
    checks = []
    subject_curves = []
    totals = []
    for view in study.views(analysed_only=True):
        predictor = Predictor(view)
        analysed = {replay.model.name: replay for replay in replays if replay.view is view}
        models = catalogue.compared(view.variant)
        progress = Progress("simulating from the fits", len(analysed))
        simulated = {}
        for model in models:
            if (replay := analysed.get(model.name)) and predictor.trials.any():
                curves = predictor.curves(model, replay.parameters)
                key = keys.PREDICTIVE(variant=view.variant, model=model.name)
                numbers.add(key, check_of(curves.cohort))
                checks.append(curves.cohort)
                simulated[model] = curves.totals
                if drawn == "subject_curves.tsv":
                    subject_curves.append(predictor.subject_curves(model, replay.p_first()))
                progress.advance()
        if drawn == "simulated_scores.tsv":
            others = [model for model in models if model not in simulated]
            simulated |= predictor.totals({model: view.fitted(fits, model) for model in others})
            totals += [simulated[model] for model in models]
    job.write("predictive_checks.tsv", stacked(checks))
    job.write("subject_curves.tsv", stacked(subject_curves))
    job.write("simulated_scores.tsv", stacked(totals))
    job.write("predict.numbers.tsv", numbers.table())
