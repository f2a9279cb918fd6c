"""From the engine's optima to rows of fits.tsv, with their diagnostics."""

import math
from itertools import compress

import numpy as np
import pandas as pd

from valearn.base.errors import InputError
from valearn.engine import newton
from valearn.engine.engine import Engine
from valearn.estimation.study import View
from valearn.spec.model import Model
from valearn.spec.task import Task

_CONVERGED = 1e-5  # the steepest slope, on the search scale, of a converged fit
_AT_CHANCE = 1e-3  # in log likelihood
_KEYS = ("subject", "visit", "condition", "model", "likelihood", "phase", "not_fitted")


def find_optima(view: View, engine: Engine, model: Model) -> np.ndarray:
    """The engine's raw rows."""
    optima = engine.optimise(model, view.search(model))
    if np.isnan(optima[:, newton.OBJECTIVE]).any():
        raise InputError(
            f"Model '{model.name}' has no finite likelihood for some subjects. Look for a "
            "division by zero or the log of a value that is not positive, and check its bounds."
        )
    return optima


def _variances_of_bowls(lower: np.ndarray) -> np.ndarray:
    """Each inverse's diagonal, or NaN for a surface that is no bowl. Eigenvectors are far slower.

    NumPy's own Cholesky factor would refuse all subjects for the sake of one.
    """
    matrix = (lower + np.tril(lower, -1).swapaxes(1, 2)).transpose(1, 2, 0).copy()
    with np.errstate(all="ignore"):
        for i in range(len(matrix)):  # Goodnight's sweep
            pivot = np.where(matrix[i, i] > 0, matrix[i, i], np.nan)
            row = matrix[i] / pivot
            matrix -= matrix[i][:, None] * row
            matrix[i] = matrix[:, i] = row
            matrix[i, i] = -1 / pivot
    return -np.diagonal(matrix)


def _too_flat(engine: Engine, model: Model, point: np.ndarray, held: np.ndarray) -> np.ndarray:
    """For each parameter, whether the curvature leaves its 95% interval wider than its range."""
    k = point.shape[1]
    hessian = np.zeros((len(point), k, k))
    rows, columns = np.triu_indices(k)
    hessian[:, columns, rows] = engine.evaluate(model, point[:, None], order=2)[:, 0, 2 + k :]
    hessian = np.where(held[:, :, None] | held[:, None, :], np.eye(k), hessian)
    variance = _variances_of_bowls(hessian)
    flat = np.zeros(point.shape, bool)
    odd = ~((variance > 0) & (variance < 1e6)).all(axis=1)
    curvatures, directions = np.linalg.eigh(hessian[odd])
    variance[odd] = (directions**2 / np.maximum(curvatures, 1e-12)[:, None, :]).sum(axis=2)
    # A direction with no curvature at all is blamed on the parameters that it mostly moves.
    flat[odd] = 2 * k * (directions**2 * (curvatures < 1e-9)[:, None, :]).sum(axis=2) > 1
    for i, p in enumerate(model.parameters):
        stretch = (p.from_search(point[:, i] + 1e-6) - p.from_search(point[:, i])) / 1e-6
        flat[:, i] |= ~held[:, i] & (3.92 * stretch * np.sqrt(variance[:, i]) > p.upper - p.lower)
    return np.asarray(flat)


def _named(model: Model, marked: np.ndarray) -> np.ndarray:
    """Each row's marked parameters, or None."""
    codes = marked @ 2.0 ** np.arange(marked.shape[1])
    _, examples, pattern = np.unique(codes, return_index=True, return_inverse=True)
    names = [" ".join(compress(model.names, row)) or None for row in marked[examples]]
    return np.array(names, object)[pattern]


def _at_check_point(task: Task, engine: Engine, model: Model) -> dict[str, np.ndarray]:
    point = task.models.CHECK_POINT
    if not point or not all(
        p.lower <= point.get(p.name, math.nan) <= p.upper for p in model.parameters
    ):
        return {}
    points = np.tile([point[name] for name in model.names], (len(engine), 1, 1))
    return {"nll_at_fixed": -engine.log_likelihood(model, points)[:, 0]}


def describe_optima(
    task: Task, engine: Engine, model: Model, optima: np.ndarray, for_users: bool = False
) -> pd.DataFrame:
    """Only users need the likelihood at a fixed point, which takes a kernel of its own."""
    n = engine.n_scored
    k = len(model.parameters)
    point = optima[:, newton.PARAMETERS :]
    loss = -optima[:, newton.LOG_LIKELIHOOD]
    low, high = np.reshape([p.search_box for p in model.parameters], (k, 2)).T
    held = (point <= low) | (point >= high)
    values = {}
    for i, p in enumerate(model.parameters):
        edges = [point[:, i] <= low[i], point[:, i] >= high[i]]
        inside = np.clip(p.from_search(point[:, i]), p.lower, p.upper)
        exact = [
            bound if math.isfinite(bound) and not p.prior else inside
            for bound in (p.lower, p.upper)
        ]
        values[p.name] = np.select(edges, exact, inside)
    gain = n * math.log(2) - loss
    arbitrary = np.array([not p.natural_bounds for p in model.parameters], bool)
    loose = (held & arbitrary) | _too_flat(engine, model, point, held)
    columns = {
        "n_trials": n,
        "k": k,
        "neg_log_posterior": optima[:, newton.OBJECTIVE],
        "neg_log_likelihood": loss,
        "aic": 2 * loss + 2 * k,
        "bic": 2 * loss + k * np.log(np.maximum(n, 1)),
        "pseudo_r2": gain / (np.maximum(n, 1) * math.log(2)) * (k > 0),
        "converged": optima[:, newton.GRADIENT] < _CONVERGED,
        "max_gradient": optima[:, newton.GRADIENT],
        "starts": optima[:, newton.STARTS].astype(int),
        "starts_agreed": optima[:, newton.AGREED].astype(int),
        "on_bound": held.any(axis=1),
        "bounds_reached": _named(model, held),
        "at_chance": gain < _AT_CHANCE,
        "unidentified": ((gain < k) | loose.any(axis=1)) & (k > 0),
        "unidentified_parameters": _named(model, loose),
    }
    for name in values.keys() & {*columns, *_KEYS}:
        raise InputError(f"Model '{model.name}': '{name}' names a column of fits.tsv. Rename it.")
    aliases = task.models.ALSO_REPORTED_AS
    columns |= {alias: values[name] for name in values for alias in aliases.get(name, ())}
    if for_users:
        columns |= _at_check_point(task, engine, model)
    return pd.DataFrame(columns | values)


def fit_events(view: View, engine: Engine, model: Model) -> pd.DataFrame:
    return describe_optima(view.task, engine, model, find_optima(view, engine, model))
