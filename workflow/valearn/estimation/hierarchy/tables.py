"""A sampler's results as tidy tables."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from valearn.base.seeds import generator
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.hierarchy.sampler import RELIABLE, Sampler
from valearn.estimation.hierarchy.scores import parameter_scores
from valearn.estimation.study import View
from valearn.spec.model import Model

FEWEST_SUBJECTS = 5
POSTERIOR_COLUMNS = ("subject", "model", "parameter", "mean", "sd", "q05", "q95", "ess", "reliable")
SCORE_COLUMNS = ("subject", "model", "parameter", "score")
_POPULATION_DRAWS = 100_000
_HELD_OUT = 0.2


def sampler_for(
    view: View,
    model: Model,
    threads: int,
    estimates: np.ndarray | None = None,
    draws: int | None = None,
) -> Sampler:
    """With its population learnt. `estimates` are the sessions' fits, if those are made already.

    `draws` are per session and round.
    """
    if estimates is None:
        estimates = fit_events(view, Engine.on(view.events, threads), model)[model.names].to_numpy()
    sampler = Sampler(view.events, model, estimates, view.names, view.settings["seed"], threads)
    sampler.size = draws or sampler.size
    return sampler.learn()


def posterior_table(view: View, sampler: Sampler) -> pd.DataFrame:
    found = sampler.posteriors()
    tables = []
    keys = view.sessions.assign(**view.label, model=sampler.model.name)
    for name in sampler.model.names:
        summaries = {column: found[f"{name}.{column}"] for column in ("mean", "sd", "q05", "q95")}
        tables.append(keys.assign(parameter=name, **summaries, **found[["ess", "largest_weight"]]))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(reliable=table["ess"] >= RELIABLE)


def score_table(view: View, sampler: Sampler) -> pd.DataFrame:
    """A row per session and parameter."""
    scores = parameter_scores(sampler)
    keys = view.sessions.assign(**view.label, model=sampler.model.name)
    named = zip(sampler.model.names, scores.T, strict=True)
    return pd.concat([keys.assign(parameter=name, score=score) for name, score in named])


def population_table(view: View, sampler: Sampler) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per parameter, and each one's cumulative distribution."""
    population = sampler.population
    names = sampler.model.names
    values = sampler.values(
        population.draw(generator(sampler.seed, "population"), _POPULATION_DRAWS)
    )
    keys = {**view.label, "model": sampler.model.name}
    if "condition" in view.sessions and view.sessions["condition"].nunique(dropna=False) == 1:
        keys["condition"] = view.sessions["condition"].iloc[0]
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    summary = {
        "parameter": names,
        "family": [family.name for family in population.families],
        "n": len(view.events),
        "mean": values.mean(axis=0),
        "sd": values.std(axis=0),
        "q05": low,
        "median": median,
        "q95": high,
        "converged": sampler.converged,
    }
    levels = np.arange(1, 100) / 100
    curve = {"parameter": np.repeat(names, len(levels)), "share": np.tile(levels, len(names))}
    return pd.DataFrame(keys | summary), pd.DataFrame(
        keys | curve | {"x": np.quantile(values, levels, axis=0).T.ravel()}
    )


def model_evidence(view: View, model: Model, threads: int) -> dict[str, float]:
    """Integrated BIC (Huys et al. 2011), and prediction of each subject's last fifth of trials."""
    events = view.events
    counts = view.events.n_scored
    late = events.scored_rank() >= np.ceil(counts * (1 - _HELD_OUT))[events.owner]
    early = replace(view, events=events.scoring(~late))
    later = events.scoring(late)
    if model.parameters:
        evidence = sampler_for(view, model, threads).posteriors()["log_evidence"].sum()
        held_out = sampler_for(early, model, threads).posteriors(later)["held_out"].sum()
    else:
        nowhere = np.zeros((len(events), 1, 0))
        evidence, held_out = (
            Engine.on(e).log_likelihood(model, nowhere).sum() for e in (events, later)
        )
    return {
        "integrated_bic": -2 * evidence + 2 * len(model.parameters) * math.log(counts.sum()),
        "held_out_log_likelihood": held_out / later.scored.sum()
        if later.scored.any()
        else math.nan,
    }
