"""Fit a study's models to all its sessions."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from valearn.fitting.engine import Engine
from valearn.fitting.estimates import describe_optima, find_optima
from valearn.modelling.declaration import Model
from valearn.progress import Progress
from valearn.study import Study, View
from valearn.tables import stacked

Optimiser = Callable[[Engine, Model, str, int], np.ndarray]


def fit_view(
    study: Study, view: View, models: Sequence[Model], optimiser: Optimiser = find_optima
) -> pd.DataFrame:
    effort, tables = study.settings["effort"], []
    # A fit's cost grows about as the square of its parameters.
    costs = [(len(model.parameters) + 1) ** 2 for model in models]
    progress = Progress(f"fitting ({view.variant})", sum(costs))
    engine = Engine.on(view.events, study.threads)
    for model, cost in zip(models, costs, strict=True):
        optima = optimiser(engine.reporting(progress.part(cost)), model, view.variant, effort)
        keys = view.sessions.assign(**view.label, model=model.name)
        tables.append(pd.concat([keys, describe_optima(engine, model, optima)], axis=1))
    return pd.concat(tables, ignore_index=True)


def fit_study(study: Study, optimiser: Optimiser = find_optima) -> pd.DataFrame:
    tables = [
        fit_view(study, view, study.catalogue.compared(view.variant), optimiser)
        for view in study.views()
    ]
    return stacked(tables, ["subject"])
