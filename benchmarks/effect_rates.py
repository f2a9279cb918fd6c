"""`./run bench effects`: the error rates and power of effects.tsv. The tests use small runs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import valearn
from benchmarks import leaks, null_rates, true_effects
from benchmarks.learners import TASKS, Template, read, real_outcomes, simulated_sessions
from benchmarks.null_rates import any_finding, hard_nulls, rates
from valearn.spec.variables import Variables
from valearn.tasks.gonogo.contrasts import CONTRASTS

Tables = Iterator[tuple[str, pd.DataFrame]]
_TRAITS = {"ds003474": ["bdi", "stai"]}


def shuffles(seed: int, runs: int = 2000) -> Tables:
    for cohort in TASKS:
        subjects = read(cohort).subjects
        tested = real_outcomes(cohort, seed)
        variables = Variables("age", groups=["sex"], traits=_TRAITS.get(cohort, []))
        rows = null_rates.shuffled_people(tested, subjects, variables, runs, seed)
        title = f"{cohort}, {runs} shuffles: {any_finding(rows):.1f}% have any finding"
        if "visit" in subjects:
            rows = pd.concat([rows, null_rates.shuffled_visits(tested, subjects, runs, seed)])
        yield title, rates(rows)


def task_means(seed: int, runs: int = 2000) -> Tables:
    for cohort in ("raab2020", "robotfactory"):
        contrasts = read(cohort).subjects.drop_duplicates("subject")[list(CONTRASTS)]
        rows = null_rates.centred_contrasts(contrasts, runs, seed)
        title = f"{cohort}, {runs} resamples of its centred contrasts"
        yield f"{title}: {any_finding(rows):.1f}% have any finding", rates(rows)


def hard_cases(seed: int, data_sets: int = 4000) -> Tables:
    raab = read("raab2020")
    bias = valearn.fit(raab.trials, ["go_pav_rho"], likelihood="authors_code")["pav_bias"]
    spreads = partial(null_rates.unequal_spreads, raab.subjects["age"].to_numpy(), bias.to_numpy())
    yield f"Unequal spreads, {data_sets} data sets", hard_nulls(spreads, data_sets, seed)
    small = hard_nulls(null_rates.small_samples, data_sets, seed)
    yield f"Small samples, {data_sets} data sets", small


def null_cohorts(seed: int, runs: int = 1000) -> Tables:
    for cohort in ("raab2020", "ds003474"):
        rng = np.random.default_rng(seed)
        template = Template.of(TASKS[cohort], read(cohort).trials)
        pool = simulated_sessions(template, template.parameters(2000, rng), rng)
        rows = null_rates.null_cohorts(pool, 61, runs, seed)
        title = f"{runs} simulated null cohorts of 61 like {cohort}"
        yield f"{title}: {any_finding(rows):.1f}% have any finding", rates(rows)


def power(seed: int, cohorts: int = 200) -> Tables:
    template = Template.of("gonogo", read("raab2020").trials)
    rows = true_effects.correlations(template, 61, cohorts, seed)
    title = f"r = .5 with the Pavlovian bias, {cohorts} simulated cohorts of 61 with 10 traits each"
    yield title, true_effects.detection(rows)
    claimed = rows.groupby("run")["claimed"].mean()
    yield "As the one hypothesis", (100 * claimed.agg(["mean", "sem"])).to_frame("% claimed").T
    yield "The intervals of that slope", true_effects.coverage(rows)


def crossovers(seed: int, runs: int = 2000) -> Tables:
    template = Template.of("gonogo", read("raab2020").trials)
    source = true_effects.crossover_pool(template, 1500, seed)
    title = f"{runs} simulated crossovers of 40"
    rows = true_effects.crossovers(source, 40, runs, seed, works=False)
    yield f"{title}, no drug effect", rates(rows)
    rows = true_effects.crossovers(source, 40, runs, seed, works=True)
    yield f"{title}, a drug effect on the Pavlovian bias", true_effects.detection(rows)
    yield "The same, as claims of planned tests", true_effects.claims(rows, template.model)


def measure(seed: int) -> Tables:
    for part in (shuffles, task_means, hard_cases, null_cohorts, power, crossovers, leaks.measure):
        yield from part(seed)
