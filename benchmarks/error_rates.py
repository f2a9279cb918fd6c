"""Do intervals cover, and do tests reject, as often as they claim? The tests use small runs."""

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

import valearn
from benchmarks.cohorts import study_of
from valearn.engine.engine import Engine
from valearn.estimation.estimates import fit_events
from valearn.estimation.hierarchy.sampler import Sampler
from valearn.estimation.study import Study
from valearn.papers.aberg2016.calibration import Pools
from valearn.papers.aberg2016.likings import ONE_RATE, group_by_rate_null
from valearn.tasks.selection import GROUPS
from valearn.tasks.selection.measures import subject_measures
from valearn.validation.recovery import simulate_like


def _learnt_population(
    trials: pd.DataFrame, size: int, seed: int
) -> tuple[np.ndarray, np.ndarray, Sampler]:
    """True parameters resampled from the cohort's fits, their MAP estimates, and the sampler."""
    study = study_of("gonogo", trials, seed=seed)
    (view,) = study.views()
    model = study.catalogue.get("go_pav_rho", "printed")
    fitted = fit_events(view, Engine.on(view.events), model)[model.names].to_numpy()
    true, engine = simulate_like(view, model, fitted, size, "error rates", 1)
    estimates = fit_events(view, engine, model)[model.names].to_numpy()
    return (
        true,
        estimates,
        Sampler(engine.events, model, estimates, [*map(str, range(size))], seed).learn(),
    )


def shrinkage(trials: pd.DataFrame, seed: int, size: int = 400) -> dict[str, float]:
    true, estimates, sampler = _learnt_population(trials, size, seed)
    found = sampler.posteriors()
    mean, low, high = (
        found[[f"{name}.{part}" for name in sampler.model.names]].to_numpy()
        for part in ("mean", "q05", "q95")
    )
    relative = np.sqrt(((mean - true) ** 2).mean(axis=0) / ((estimates - true) ** 2).mean(axis=0))
    return {
        "RMSE relative to MAP": relative.mean(),
        "coverage of 90% intervals": ((low <= true) & (true <= high)).mean(),
    }


def null_group_by_rate(
    trials: pd.DataFrame, fits: pd.DataFrame, seed: int, size: int, pool: int = 2000
) -> dict[str, float]:
    """One cohort of single-rate learners, with parameters from the fits to either phase."""
    study = study_of("selection", trials, seed=seed)
    settings = study.settings
    rng = np.random.default_rng(seed)
    view = study.views()[-1]
    (one_rate, two_rate) = (study.catalogue.get(name, "test") for name in ("one_rate", "two_rate"))
    who = rng.integers(len(view.events), size=size)
    source = fits[(fits["model"] == "one_rate") & (fits["phase"] == ("train", "test")[seed % 2])]
    events = view.simulate_new(
        one_rate, who, view.sessions.merge(source)[one_rate.names].to_numpy()[who], rng
    )
    cohort = view.as_trials(who, events, [*map(str, range(size))])
    group = subject_measures(cohort, settings)["group"]
    rates = fit_events(view, Engine.on(events), two_rate)
    test = ttest_ind(
        *((rates["alpha_approach"] - rates["alpha_avoid"])[group == name] for name in GROUPS)
    )
    null = group_by_rate_null(
        group.isin(GROUPS).sum(),
        Pools(Study(study.task, settings, cohort), pool).fitted(ONE_RATE),
        seed,
        ONE_RATE,
    )
    return {"the paper's test": test.pvalue < 0.05, "calibrated": null.p(test.statistic) < 0.05}


def measure(seed: int, cohorts: int = 400) -> list[dict[str, object]]:
    raab = valearn.read("raab2020").trials
    selection = valearn.read("ds003474").trials
    fits = valearn.fit(selection)
    seeds = range(seed, seed + cohorts)
    runs = {
        "hierarchical, 400 subjects": [shrinkage(raab, each) for each in seeds[:20]],
        **{
            f"Group x rate, {n} null subjects": [
                null_group_by_rate(selection, fits, each, n) for each in seeds
            ]
            for n in (34, 120)
        },
    }
    return [
        {
            "simulation": name,
            "cohorts": len(rows),
            "measure": column,
            "mean": f"{values.mean():.3f}",
            "SE": f"{values.sem():.3f}",
        }
        for name, rows in runs.items()
        for column, values in pd.DataFrame(rows).astype(float).items()
    ]
