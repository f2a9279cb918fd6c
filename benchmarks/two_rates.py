"""Does a manuscript credit learners with two rates in training, or a model with a chance lead?

Each kind of learner is fitted once, as a pool from which cohorts are drawn.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

import valearn
from benchmarks.cohorts import study_of
from benchmarks.null_rates import RESAMPLES
from benchmarks.rivals import learners_like
from valearn.base.tables import main_visits
from valearn.config.cohort import checked_settings
from valearn.estimation.fits import fits_by_model
from valearn.estimation.model_selection import by_subject
from valearn.estimation.outcomes import Fitted
from valearn.papers.aberg2016 import PAPER, findings
from valearn.report.second_rate import reservation
from valearn.spec.variables import Variables
from valearn.stats.model_lead import narrowest_lead
from valearn.stats.numbers import Numbers
from valearn.tasks import TASK_FOLDERS, load_task
from valearn.validation.findings import Specification
from valearn.validation.robustness import judged
from valearn.validation.twins import second_rate

PERSEVERATE = "model == 'one_rate_trace' and phi > 0"
_FINDINGS = {finding.id: finding for finding in findings.FINDINGS}
_SETTINGS = checked_settings("selection", TASK_FOLDERS, {})
_SIZES = (34, 120, 500)
# The fits that they take after, the size of their pool, and the cohorts of each size.
_LEARNERS = {
    "One rate and perseveration": (PERSEVERATE, 10_000, 1000),
    "One rate": ("model == 'one_rate'", 4000, 200),
    "One rate and forgetting": ("model == 'one_rate_decay'", 4000, 200),
    "Two rates (power)": ("model == 'two_rate'", 2000, 100),
    "Two rates and perseveration (power)": ("model == 'two_rate_trace'", 2000, 100),
}


def training_pool(trials: pd.DataFrame, source: pd.DataFrame, seed: int, size: int) -> pd.DataFrame:
    """The fits of the default and the rival models, to learners like the rows of `source`."""
    names = sorted({*_SETTINGS["models"], *_SETTINGS["robustness"]["rivals"]})
    study = study_of("selection", learners_like(trials, source, seed, size), models=names)
    view = study.views()[0]
    fits = pd.concat(fits_by_model(study, view, study.catalogue.compared(view.variant)))
    fits = fits.reset_index(drop=True)
    return fits[["subject", "phase", "model", "aic", "unidentified", *findings.RATES]]


def _signs(name: str, spec: Specification) -> pd.Series:
    """By model with two rates: 1 if the finding holds, -1 if its opposite does, and else 0."""
    signs = {}
    for model in ("two_rate", *findings.rivals(_SETTINGS)):
        found = judged(_FINDINGS[name], spec.choosing(rival=model), RESAMPLES)
        signs[model] = np.sign(found["estimate"]) * (found["p"] <= 0.05)
    return pd.Series(signs)


def claims(fits: pd.DataFrame, seed: int) -> dict[str, bool]:
    """What one cohort's manuscript would say, by the rules of report/sections/findings.py.

    `second_rate` gives its verdict on a winner with two rates.
    """
    fitted = Fitted(load_task("selection"), fits[["subject"]].drop_duplicates(), fits)
    settings = _SETTINGS | {"seed": seed}
    spec = Specification(findings.main_choices(settings), settings, fitted, Variables(), None)
    better = _signs("two_rates_train", spec)
    higher = _signs("approach_rate_train", spec)
    selected = fits.groupby("model")["aic"].mean()[_SETTINGS["models"]].idxmin()
    numbers = Numbers()
    standing = ["two_rates_train"] if (better == 1).all() else []
    second_rate(numbers, PAPER, spec, "train", selected, standing)
    doubt = reservation(PAPER, "train", selected, numbers.table().to_dict("records"))
    has_two = selected.startswith("two_rate")
    said = {
        "two fit better": bool(standing),
        "a winner's two are established": has_two and not doubt,
        "the rates differ": abs(higher.sum()) == len(higher),
    }
    with_trace = better["two_rate_trace"] == 1 or higher["two_rate_trace"] != 0
    return said | {
        "any claim": any(said.values()),
        "either test passes with the trace": with_trace,
        "two fit better with no rival": better["two_rate"] == 1,
        "two are selected": has_two,
        "and one is said to fit as well": bool(doubt and doubt.values),
    }


def _cohorts(pool: pd.DataFrame, size: int, count: int, seed: int) -> Iterator[pd.DataFrame]:
    rng = np.random.default_rng(seed)
    rows = np.array(list(pool.groupby("subject", observed=True).indices.values()))
    names = np.repeat(np.arange(size), rows.shape[1])
    for _ in range(count):
        drawn = rows[rng.integers(len(rows), size=size)].ravel()
        yield pool.take(drawn).assign(subject=names).reset_index(drop=True)


def claim_rates(pool: pd.DataFrame, size: int, count: int, seed: int) -> pd.Series:
    found = [claims(fits, seed + i) for i, fits in enumerate(_cohorts(pool, size, count, seed))]
    return 100 * pd.DataFrame(found).mean()


def chance_leads(
    pool: pd.DataFrame, pair: Sequence[str], size: int, count: int, seed: int
) -> float:
    """The percentage of cohorts with a reliable winner, where two models are equally good."""
    rng = np.random.default_rng(seed)
    scores = by_subject(pool, "aic")[list(pair)]
    tied = scores - scores.mean()
    reliable = []
    for i in range(count):
        drawn = tied.sample(size, replace=True, random_state=rng, ignore_index=True)
        reliable.append(narrowest_lead(drawn, drawn.mean().idxmin(), seed + i)[1]["reliable"])
    return 100 * float(np.mean(reliable))


def two_sensitivities(seed: int, pool: int = 2000, count: int = 400) -> Iterator[dict[str, object]]:
    """Go/No-Go has no model with two rates by default. Two sensitivities are the nearest claim."""
    trials = main_visits(valearn.read("raab2020").trials)
    source = valearn.fit(trials, ["go_pav_rho_trace"])
    models = ["go_pav_rho", "go_pav_rho2", "go_pav_rho_trace", "go_pav_rho2_trace"]
    fits = valearn.fit(learners_like(trials, source, seed, pool, task="gonogo"), models)
    for size in _SIZES:
        found = []
        for i, cohort in enumerate(_cohorts(fits[["subject", "model", "aic"]], size, count, seed)):
            scores = by_subject(cohort, "aic")
            selected = scores.mean().idxmin()
            has_two = "rho2" in selected
            reliable = has_two and narrowest_lead(scores, selected, seed + i)[1]["reliable"]
            found.append({"two are selected": has_two, "and reliably better": reliable})
        yield {"subjects": size, "cohorts": count, **100 * pd.DataFrame(found).astype(float).mean()}


def measure(seed: int) -> Iterator[tuple[str, list[dict[str, object]]]]:
    trials = valearn.read("ds003474").trials
    models = ["one_rate", "two_rate", "one_rate_trace", "two_rate_trace", "one_rate_decay"]
    fits = valearn.fit(trials, models).query("phase == 'train'")
    pools = {}
    for learners, (source, size, count) in _LEARNERS.items():
        pools[source] = pool = training_pool(trials, fits.query(source), seed, size)
        rows = [
            {"subjects": n, "cohorts": count, **claim_rates(pool, n, count, seed)} for n in _SIZES
        ]
        yield f"{learners}: % of cohorts", rows
    rows = [
        {"against": other, "subjects": n}
        | {"%": chance_leads(pools[PERSEVERATE], ["one_rate_trace", other], n, 1000, seed)}
        for other in ("two_rate", "two_rate_trace", "two_rate_decay")
        for n in _SIZES[:2]
    ]
    yield "A reliable lead, where one_rate_trace ties with another model; 1000 cohorts", rows
    yield "Go/No-Go learners with one sensitivity and perseveration", list(two_sensitivities(seed))
