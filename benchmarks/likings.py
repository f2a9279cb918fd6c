"""The findings of the test phase. Every cohort gets null learners of its own, as in a real run."""

from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd

import valearn
from benchmarks.cohorts import study_of
from benchmarks.rivals import learners_like
from benchmarks.two_rates import PERSEVERATE
from valearn.estimation.fits import fits_by_model
from valearn.papers.aberg2016 import likings
from valearn.papers.aberg2016.calibration import Pools
from valearn.stats.designs import INTERCEPT
from valearn.stats.disclosure import SMALLEST_GROUP
from valearn.stats.effects import one_term
from valearn.stats.numbers import SIGNIFICANT
from valearn.stats.regression import least_squares
from valearn.tasks.selection import GROUPS
from valearn.tasks.selection.measures import subject_measures

RIVALS = ("two_rate_trace", "two_rate_decay")
# The fits that they take after, and the SD of their likings.
_LEARNERS = {
    "One rate": ("model == 'one_rate'", 0.0),
    "One rate, likings of SD 0.5": ("model == 'one_rate'", 0.5),
    "One rate, likings of SD 1.5": ("model == 'one_rate'", 1.5),
    "One rate and perseveration": (PERSEVERATE, 0.0),
    "Two rates (power)": ("model == 'two_rate' and phase == 'test'", 0.0),
}


def significant(
    cohort: pd.DataFrame,
    seed: int,
    pool: int = 2000,
    rivals: Sequence[str] = (),
    nulls: Sequence[str] = likings.NULLS[::-1],
) -> Iterator[dict[str, object]]:
    """Each finding under each model: by the paper's test, and by the calibrated one.

    That must pass every null, so no more are simulated once it has failed one.
    """
    study = study_of("selection", cohort, seed=seed)
    fitted_pool = cache(Pools(study, pool).fitted)
    group = subject_measures(cohort, study.settings)["group"]
    is_approach = 1.0 * (group[group.isin(GROUPS)] == GROUPS[0])
    everyone = pd.DataFrame({INTERCEPT: 1.0}, group.index)
    grouped = pd.DataFrame({INTERCEPT: 1.0, "group": is_approach - is_approach.mean()})
    for model in ("two_rate", *rivals):
        two, one = (
            next(fits_by_model(study, study.views()[-1], [study.catalogue.get(name, "test")]))
            for name in (model, model.replace("two_rate", "one_rate"))
        )
        tests = {"two rates": (likings.two_rates_null, one["aic"] - two["aic"], everyone)}
        if min((group == name).sum() for name in GROUPS) >= SMALLEST_GROUP:
            difference = two["alpha_approach"] - two["alpha_avoid"]
            tests["Group x rate"] = (likings.group_by_rate_null, difference, grouped)
        for name, (null, y, design) in tests.items():
            term = design.columns[-1]
            fit = least_squares(y, design)
            t = fit.tvalues[term]
            is_claim = t > 0 or name != "two rates"
            calibrated = (
                is_claim
                and one_term(y, design, term, seed)["p"] < SIGNIFICANT
                and all(
                    null(len(design), fitted_pool(kind, model), seed, kind, model).p(t)
                    < SIGNIFICANT
                    for kind in nulls
                )
            )
            by_paper = is_claim and fit.pvalues[term] < SIGNIFICANT
            yield {"finding": name, "model": model, "paper": by_paper, "calibrated": calibrated}


def _rows(source: pd.DataFrame, liking_sd: float, seed: int, counts: tuple[int, int]) -> list[dict]:
    """Sizes alternate between 34 and 120, and parameters between the fits to the two phases."""
    trials = valearn.read("ds003474").trials
    phases = [own for _, own in source.groupby("phase")]
    cohorts, with_rivals = counts
    found: list[dict[str, object]] = []
    for i in range(cohorts):
        own = phases[i // 2 % len(phases)]
        cohort = learners_like(trials, own, seed + i, (34, 120)[i % 2], liking_sd)
        found += significant(cohort, seed + i, rivals=RIVALS if i < with_rivals else ())
    tests = pd.DataFrame(found).groupby(["finding", "model"], sort=False)
    table = (100 * tests.mean()).assign(cohorts=tests.size())
    return list(table.reset_index().to_dict("records"))


def measure(
    seed: int, cohorts: int = 160, with_rivals: int = 60
) -> Iterator[tuple[str, list[dict[str, object]]]]:
    fits = valearn.fit(valearn.read("ds003474").trials, ["one_rate", "two_rate", "one_rate_trace"])
    for i, (learners, (source, liking_sd)) in enumerate(_LEARNERS.items()):
        counts = (with_rivals, 0) if "power" in learners else (cohorts, with_rivals)
        rows = _rows(fits.query(source), liking_sd, seed + i * cohorts, counts)
        yield f"The test phase. {learners}: % of cohorts", rows
