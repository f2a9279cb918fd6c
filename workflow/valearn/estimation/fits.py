"""Fit a study's models to all its sessions."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from valearn.base.progress import Progress
from valearn.base.tables import stacked
from valearn.engine.engine import Engine
from valearn.estimation import uninformed
from valearn.estimation.estimates import describe_optima, find_optima
from valearn.estimation.study import Study, View
from valearn.spec.model import Model

Optimiser = Callable[[View, Engine, Model], np.ndarray]


class _Design(NamedTuple):
    """The sessions in which the same outcomes occur."""

    seen: tuple[bool, ...]
    who: np.ndarray
    engine: Engine


def _designs(view: View, threads: int) -> list[_Design]:
    kinds, kind = np.unique(uninformed.outcomes_seen(view.events), axis=0, return_inverse=True)
    designs = []
    for number, seen in enumerate(kinds):
        who = np.flatnonzero(kind == number)
        events = view.events.take(who) if len(kinds) > 1 else view.events
        designs.append(_Design(tuple(seen), who, Engine.on(events, threads)))
    return designs


def fits_by_model(
    study: Study,
    view: View,
    models: Sequence[Model],
    optimiser: Optimiser = find_optima,
    for_users: bool = False,
) -> Iterator[pd.DataFrame]:
    """A session's own trials decide which parameters it is fitted with; the rest are missing."""
    # A fit's cost grows about as the square of its parameters.
    costs = [(len(model.parameters) + 1) ** 2 for model in models]
    progress = Progress(f"fitting ({view.variant})", sum(costs))
    designs = _designs(view, study.threads) if models else []
    for listed, cost in zip(models, costs, strict=True):
        declared = study.catalogue.declared(listed.name, view.variant)
        parts = []
        for seen, who, engine in designs:
            model = uninformed.informed_part(declared, view.events.layout, seen)
            report = progress.part(cost * len(who) / len(view.events))
            optima = optimiser(view, engine.reporting(report), model)
            part = describe_optima(view.task, engine, model, optima, for_users).set_axis(who)
            part[uninformed.COLUMN] = uninformed.reason(model, view.events.layout, seen)
            columns = [*part.columns.drop(model.names), *declared.names]
            parts.append(part.reindex(columns=columns))
        keys = view.sessions.assign(**view.label, model=declared.name)
        yield pd.concat([keys, pd.concat(parts).sort_index()], axis=1)


def fit_study(study: Study, optimiser: Optimiser = find_optima) -> pd.DataFrame:
    tables: list[pd.DataFrame] = []
    for view in study.views():
        models = study.catalogue.compared(view.variant)
        tables += fits_by_model(study, view, models, optimiser, for_users=True)
    return stacked(tables, ["subject"])
