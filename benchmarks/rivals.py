"""Learners who follow a rival model. And are the rivals' optima all found?"""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import valearn
from benchmarks.cohorts import study_of
from valearn.base.tables import main_visits
from valearn.engine import newton
from valearn.engine.engine import Engine
from valearn.estimation.estimates import find_optima
from valearn.papers.aberg2016.calibration import with_likings
from valearn.tasks.selection import SYMBOLS


def learners_like(
    trials: pd.DataFrame,
    fits: pd.DataFrame,
    seed: int,
    size: int,
    liking_sd: float = 0.0,
    task: str = "selection",
) -> pd.DataFrame:
    """A new cohort. Each learner has the design and the fit of one row of `fits`, of one model."""
    study = study_of(task, trials)
    view = study.views()[-1]
    rng = np.random.default_rng(seed)
    model = study.catalogue.get(fits["model"].iloc[0], view.variant)
    drawn = view.sessions.reset_index().merge(fits).sample(size, replace=True, random_state=rng)
    who = drawn["index"].to_numpy()
    if liking_sd:
        model = with_likings(model, rng.normal(0, liking_sd, (size, len(SYMBOLS))))
    events = view.simulate_new(model, who, drawn[model.names].to_numpy(), rng)
    return view.as_trials(who, events, [*map(str, range(size))])


def missed_optima(task: str, trials: pd.DataFrame) -> Iterator[dict[str, object]]:
    """Each rival's search against one with twenty times the starts."""
    study = study_of(task, trials)
    for view, wider in zip(study.views(), study_of(task, trials, effort=20).views(), strict=True):
        engine = Engine.on(view.events)
        for name in study.settings["robustness"]["rivals"]:
            model = study.catalogue.get(name, view.variant)
            best = find_optima(wider, engine, model)[:, newton.OBJECTIVE]
            began = time.process_time()
            excess = find_optima(view, engine, model)[:, newton.OBJECTIVE] - best
            yield {
                "variant": view.variant,
                "model": name,
                "fits": len(best),
                "missed": (excess > newton.SAME_OPTIMUM).sum(),
                "worst": excess.max(),
                "CPU ms per fit": 1000 * (time.process_time() - began) / len(best),
            }


def optima(seed: int) -> Iterator[dict[str, object]]:
    """On cohorts that the starts were not tuned on."""
    for task, cohort in (("gonogo", "robotfactory"), ("selection", "sro")):
        real = main_visits(valearn.read(cohort).trials)
        source = study_of(task, real).settings["robustness"]["rivals"][1]
        simulated = valearn.simulate(real, source, valearn.fit(real, [source]), seed=seed)
        for name, trials in ((cohort, real), (f"simulated like {cohort}", simulated)):
            yield from ({"cohort": name} | row for row in missed_optima(task, trials))


def measure(seed: int) -> Iterator[tuple[str, list[dict[str, object]]]]:
    yield "Optima of the rival models", list(optima(seed))
