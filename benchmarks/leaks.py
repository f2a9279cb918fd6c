"""Where one parameter truly moves, how often is the effect put on another?

Each kind of learner is fitted once, as a pool from which cohorts are drawn.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from benchmarks.learners import TASKS, Template, drawn_from, read, simulated_sessions
from benchmarks.null_rates import RESAMPLES
from valearn.spec.model import Model
from valearn.spec.variables import Variables
from valearn.stats.attribution import doubts
from valearn.stats.cohort_effects import Tested, cohort_effects, described_sessions

DESIGNS = {
    "group": Variables(groups=["group"]),
    "trait": Variables(traits=["trait"]),
    "condition": Variables(),
}
_SIZES = (40, 160, 640)
# The cohort and model that learners take after, and what moves in each pool. The standard model,
# which is analysed too, lacks a trace.
_LEARNERS = {
    "Go/No-Go": ("raab2020", "go_pav_rho", ["alpha", "lapse", "go_bias", "pav_bias", "rho"]),
    "Selection": ("ds003474", "two_rate", ["alpha_approach", "alpha_avoid", "beta"]),
    "Go/No-Go, trace": ("raab2020", "go_pav_rho_trace", ["phi"]),
    "Selection, trace": ("ds003474", "one_rate_trace", ["phi"]),
    "Go/No-Go, two move": ("raab2020", "go_pav_rho", ["go_bias pav_bias"]),
}


class Pool(NamedTuple):
    """Each person's session with the lower value of `moved`, then each one's with the higher."""

    tested: Tested
    model: Model
    moved: str  # several names are parted by spaces


def pool_of(template: Template, moved: str, people: int, rng: np.random.Generator) -> Pool:
    """The normal scores of `moved` differ by 1 SD. Parameters correlate as the template's do."""
    names = template.model.names
    correlations = np.corrcoef(stats.rankdata(template.fitted, axis=0).T)
    z = np.tile(rng.multivariate_normal(np.zeros(len(names)), correlations, people), (2, 1))
    z[:, np.isin(names, moved.split())] += np.repeat([[-0.5], [0.5]], people, axis=0)
    shares = special.ndtr(stats.zscore(z))
    true = {name: np.quantile(template.fitted[:, i], shares[:, i]) for i, name in enumerate(names)}
    about, values = simulated_sessions(template, pd.DataFrame(true), rng)
    is_parameter = about["model"].notna()
    values = values.loc[:, is_parameter].T.reset_index(drop=True).T
    return Pool(Tested(about[is_parameter].reset_index(drop=True), values), template.model, moved)


def claimed(rows: pd.DataFrame, model: Model) -> pd.Series:
    """Which rows of one cohort's effects.tsv are findings, where `model` is the selected one."""
    variant = rows.columns[1]
    rows = rows.assign(p=rows["p"] - 1e-9, p_adjusted=rows["p_adjusted"] - 1e-9)  # see RESAMPLES
    found = doubts(rows, variant, dict.fromkeys(rows[variant], model))
    return (rows["p_adjusted"] < 0.05) & pd.isna(found)


def _cohort(pool: Pool, design: str, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """What moves is planned, and all other parameters are explored."""
    people = len(pool.tested.values) // 2
    subject = np.repeat(np.arange(size), 2) if design == "condition" else np.arange(size)
    is_high = np.arange(len(subject)) % 2
    values = (
        is_high + rng.normal(0, 0.3, size) if design == "trait" else np.where(is_high, "b", "a")
    )
    sessions = described_sessions(pd.DataFrame({"subject": subject, design: values}), Variables())
    who = rng.choice(people, size, replace=False)[subject]
    tested = drawn_from(pool.tested, who + people * is_high)
    settings: Mapping[str, object] = {
        "seed": int(rng.integers(10**9)),
        "hypotheses": [{"outcome": name, "effect": design} for name in pool.moved.split()],
    }
    rows = cohort_effects(tested, sessions, DESIGNS[design], settings, RESAMPLES).rows
    # A planned test is adjusted for its other approaches and fits, so it can only claim less.
    alone = rows.assign(p_adjusted=rows["p"])
    return rows.assign(claimed=claimed(rows, pool.model), alone=claimed(alone, pool.model))


def cohorts(pool: Pool, design: str, size: int, runs: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    found = pd.concat(_cohort(pool, design, size, rng).assign(run=run) for run in range(runs))
    found = found.rename(columns={found.columns[1]: "variant"})
    return found.assign(moved=pool.moved, design=design)


def blame(rows: pd.DataFrame) -> dict[str, float]:
    """Percentages, for the parameters that did not move: the mean over them, and the worst."""
    rows = rows.assign(rejected=rows["p"] <= 0.05, survived=rows["p_adjusted"] <= 0.05)
    others = rows[~rows["planned"]]
    cohort = ["moved", "design", "run"]
    test = ["moved", "variant", "model", "outcome"]
    hierarchical = others["approach"] == "hierarchical"
    rates = {
        "two-step": others[~hierarchical].groupby(test)["rejected"].mean(),
        "hierarchical": others[hierarchical].groupby(test)["rejected"].mean(),
        "claimed if planned": others[hierarchical].groupby(test)["alone"].mean(),
    }
    shares = dict[str, float]()
    for name, by_test in rates.items():
        shares |= {name: by_test.mean(), f"worst {name}": by_test.max()}
    explored = others.groupby(cohort)[["survived", "claimed"]].any()
    true = rows[rows["planned"]].groupby([*cohort, "outcome"])[["survived", "claimed"]].any()
    shares |= {
        "any row survives": explored["survived"].mean(),
        "any is claimed": explored["claimed"].mean(),
        "worst any": explored["claimed"].groupby("moved").mean().max(),
        "true one survives": true["survived"].mean(),
        "true one claimed": true["claimed"].mean(),
    }
    return {name: 100 * float(share) for name, share in shares.items()}


def measure(seed: int, people: int = 3000, runs: int = 100) -> Iterator[tuple[str, pd.DataFrame]]:
    every = []
    for learners, (cohort, model, moving) in _LEARNERS.items():
        template = Template.of(TASKS[cohort], read(cohort).trials, model)
        pools = [pool_of(template, name, people, np.random.default_rng(seed)) for name in moving]
        for size in _SIZES:
            tables = [
                cohorts(pool, design, size, runs, seed + i)
                for i, pool in enumerate(pools)
                for design in DESIGNS
            ]
            every.append(pd.concat(tables).assign(learners=learners, subjects=size))
    rows = pd.concat(every, ignore_index=True)
    rows["moved"] = rows["learners"] + " " + rows["moved"]
    for by in ("learners", "design"):
        table = [
            {by: name, "subjects": size, **blame(own)}
            for (name, size), own in rows.groupby([by, "subjects"], sort=False)
        ]
        title = f"A parameter moves by 1 SD; {runs} cohorts for each parameter and design: % blamed"
        yield title, pd.DataFrame(table)
