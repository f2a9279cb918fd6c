"""Learners with one rate, put through the grouping and the two-rate fit of the test phase.

Groups and fitted rates come from the same choices, so they are related even in such learners.
"""

import numpy as np
import pandas as pd

from valearn.fitting.engine import Engine
from valearn.fitting.estimates import fit_events
from valearn.seeds import generator
from valearn.study import Study
from valearn.tasks.selection.measures import subject_measures

COLUMNS = ["subject", "group", "rate_difference", "unidentified"]


def null_pool(study: Study, size: int) -> pd.DataFrame:
    """`subject` is the real subject whose design and single-rate fit a learner inherits."""
    view = study.views()[-1]
    if view.variant != "test":
        return pd.DataFrame(columns=COLUMNS)
    one_rate, two_rate = (study.catalogue.get(name, "test") for name in ("one_rate", "two_rate"))
    rng = generator(study.settings["seed"], "null pool")
    who = np.resize(rng.permutation(len(view.events)), size)
    fitted = fit_events(Engine.on(view.events, study.threads), one_rate, "test")[one_rate.names]
    events = view.simulate_new(one_rate, who, fitted.to_numpy()[who], rng)
    fits = fit_events(Engine.on(events, study.threads), two_rate, "test")
    trials = view.as_trials(who, events, [str(number) for number in range(size)])
    columns = (
        view.sessions["subject"].to_numpy()[who],
        subject_measures(trials, study.settings)["group"],
        fits["alpha_approach"] - fits["alpha_avoid"],
        fits["unidentified"],
    )
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
