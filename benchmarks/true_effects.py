"""How often the tests of effects.tsv find an effect that is there, and where they put it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from benchmarks.leaks import claimed
from benchmarks.learners import Template, drawn_from, score_in, simulated_sessions
from benchmarks.null_rates import tested_once
from valearn.spec.model import Model
from valearn.spec.variables import Variables
from valearn.stats.cohort_effects import Tested, cohort_effects, described_sessions

MOVED = "pav_bias"
_R = 0.5
_TRAITS_PER_COHORT = 10
_TAIL = 2  # of the template's biases
_DRUG_FIRST = 0.3
_DROPOUT = 0.2


def _with_truth(tested: Tested, values: pd.Series) -> Tested:
    about = tested.about[tested.about["outcome"] == MOVED][:1].assign(approach="true values")
    return Tested(
        pd.concat([tested.about, about], ignore_index=True),
        pd.concat([tested.values, values], axis=1, ignore_index=True),
    )


def _is_claimed(
    tested: Tested, sessions: pd.DataFrame, trait: str, model: Model, seed: int
) -> bool:
    """Whether a manuscript with this one hypothesis reports the effect."""
    settings = {"seed": seed, "hypotheses": [{"outcome": MOVED, "effect": trait}]}
    rows = cohort_effects(tested, sessions, Variables(traits=[trait]), settings, 999).rows
    return bool((claimed(rows, model) & rows["planned"]).any())


def correlations(template: Template, size: int, cohorts: int, seed: int) -> pd.DataFrame:
    """A trait correlates .5 with the true bias's normal scores. Each cohort has its own population.

    That is learnt without the trait, so one cohort serves for ten traits. The true biases are
    tested too, to tell what the skew does from what the fits do.
    """
    rng = np.random.default_rng(seed)
    possible = np.sort(template.fitted[:, template.model.names.index(MOVED)])
    normal = stats.zscore(special.ndtri((np.arange(len(possible)) + 0.5) / len(possible)))
    slope = _R * np.mean(normal * possible)
    found = []
    for cohort in range(cohorts):
        true = template.parameters(size, rng)
        fitted = simulated_sessions(template, true, rng)
        tested = _with_truth(fitted, true[MOVED])
        z = normal[possible.searchsorted(true[MOVED])]
        noise = rng.normal(0, np.sqrt(1 - _R**2), (_TRAITS_PER_COHORT, size))
        traits = {f"trait{i}": _R * z + own for i, own in enumerate(noise)}
        sessions = pd.DataFrame({"subject": np.arange(size), **traits})
        variables = Variables(traits=list(traits))
        rows = cohort_effects(tested, sessions, variables, {"seed": seed + cohort}, 1999).rows
        rows["true"] = np.where(rows["outcome"] == MOVED, slope, 0)
        said = {name: _is_claimed(fitted, sessions, name, template.model, seed) for name in traits}
        rows["claimed"] = rows["effect"].map(said)
        found.append(rows.assign(run=cohort, has_tail=true[MOVED].max() >= possible[-_TAIL]))
    return pd.concat(found).dropna(subset="model")


def coverage(rows: pd.DataFrame) -> pd.DataFrame:
    """Of the true slope, and of the mean estimate, which is what the fits leave of that slope."""
    rows = rows[rows["outcome"] == MOVED]
    aimed_at = rows.groupby("approach")["estimate"].transform("mean")
    covered = 100.0 * rows["true"].between(rows["low"], rows["high"])
    columns = {
        "% covered": covered,
        "% with the largest biases": covered.where(rows["has_tail"]),
        "% without them": covered.mask(rows["has_tail"]),
        "% of cohorts without": 100.0 * ~rows["has_tail"],
        "% cover the mean estimate": 100.0 * aimed_at.between(rows["low"], rows["high"]),
        "100 x width": 100 * (rows["high"] - rows["low"]),
    }
    by_run = rows.assign(**columns).groupby(["approach", "run"])[list(columns)].mean()
    by_approach = by_run.groupby("approach")
    return by_approach.mean().assign(SE=by_approach["% covered"].sem()).reset_index()


class Crossover(NamedTuple):
    """Each person's four sessions: on placebo at visits 1 and 2, then the same on the drug."""

    pool: Tested
    people: int
    true: dict[str, float]  # the drug's mean effect


def crossover_pool(template: Template, people: int, seed: int) -> Crossover:
    """Practice raises rho by half and halves the lapses. The drug adds 0.5 to the bias."""
    rng = np.random.default_rng(seed)
    first = template.parameters(people, rng)
    second = first.assign(rho=first["rho"] * rng.lognormal(0.4, 0.3, people))
    second["lapse"] /= 2
    placebo = pd.concat([first, second])
    drug = placebo.assign(**{MOVED: placebo[MOVED] + 0.5})
    pool = simulated_sessions(template, pd.concat([placebo, drug]), rng)
    without, with_drug = score_in(pool, "accuracy").reshape(2, -1).mean(axis=1)
    true = dict.fromkeys(first, 0.0) | {MOVED: 0.5, "accuracy": with_drug - without}
    return Crossover(pool, people, true)


def crossovers(source: Crossover, size: int, runs: int, seed: int, works: bool) -> pd.DataFrame:
    """30% have the drug first, and 20% miss visit 2.

    Where the drug does nothing, patients and poor learners drop out more often.
    """
    rng = np.random.default_rng(seed)
    variables = Variables(groups=["group"])
    is_poor = stats.rankdata(score_in(source.pool, "accuracy")[: source.people]) < source.people / 2
    subject = np.repeat(np.arange(size), 2)
    visit = np.tile([0, 1], size)
    patient = np.arange(size) < size * 0.4
    found = []
    for _ in range(runs):
        who = rng.integers(source.people, size=size)
        on_drug = (rng.random(size) < _DRUG_FIRST)[subject] == (visit == 0)
        risk = np.ones(size) if works else 1.0 + patient + is_poor[who]
        leaves = rng.random(size) < _DROPOUT * risk / risk.mean()
        came = (visit == 0) | ~leaves[subject]
        subjects = pd.DataFrame(
            {
                "subject": subject,
                "visit": np.where(visit, "2", "1"),
                "condition": np.where(on_drug, "drug", "placebo"),
                "group": np.where(patient[subject], "patient", "control"),
            }
        )
        sessions = described_sessions(subjects[came].reset_index(), variables, ["placebo", "drug"])
        block = visit + np.where(on_drug & works, 2, 0)
        tested = drawn_from(source.pool, (block * source.people + who[subject])[came])
        found.append(tested_once(tested, sessions, variables, rng))
    rows = pd.concat(found)
    if works:
        return rows[rows["effect"] == "condition"].assign(
            true=lambda own: own["outcome"].map(source.true)
        )
    return rows[rows["effect"] != "visit"]


def detection(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.dropna(subset="true").assign(
        found=lambda own: 100.0 * (own["p"] <= 0.05),
        covered=lambda own: 100.0 * own["true"].between(own["low"], own["high"]),
    )
    keys = ["outcome", "approach"]
    by_run = rows.groupby([*keys, "run"])[["found", "covered", "true", "estimate"]].mean()
    means = by_run.groupby(keys).mean()
    table = {
        "cohorts": by_run.groupby(keys).size(),  # fewer where a population did not settle
        "% found": means["found"],
        "SE": by_run.groupby(keys)["found"].sem(),
        "% covered": means["covered"],
        "true": means["true"].map("{:.3f}".format),
        "mean estimate": means["estimate"].map("{:.3f}".format),
    }
    return pd.DataFrame(table).reset_index()


def claims(rows: pd.DataFrame, model: Model) -> pd.DataFrame:
    """At most: each parameter is taken as the one hypothesis, with its p not adjusted at all."""
    rows = rows[rows["approach"] == "hierarchical"]
    rows = rows.assign(p_adjusted=rows["p"]).reset_index(drop=True)
    rows["% claimed"] = 100.0 * pd.concat(claimed(own, model) for _, own in rows.groupby("run"))
    return rows.groupby("outcome", as_index=False)[["% claimed"]].mean()
