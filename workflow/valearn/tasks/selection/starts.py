"""Where the search begins for the built-in models, whose surfaces have many narrow optima."""

from collections.abc import Sequence

import numpy as np

from valearn.spec.model import Model
from valearn.spec.parameters import Parameter
from valearn.spec.starts import Search, Term, evenly_spread

# Values are spread evenly over the stretches between knots. The common starts favour a sharp
# beta, where the survey sees least, and a stretch of no length puts some on a bound.
_START_KNOTS = {
    "alpha": (0, 0.015, 0.1, 0.3, 0.55, 0.8, 0.95, 1),
    "beta": (0.01, 0.01, 0.02, 0.08, 0.4, 2),
    "phi": (-10, -4, 0, 4, 10),
    "tau": (0.01, 0.1, 0.35, 0.7, 1),
    "decay": (0, 0, 0.05, 0.35, 0.7, 1),
}
# As shares of a rate's range. Optima crowd towards both its ends.
_GRID_KNOTS = {
    "alpha": (0, 0.002, 0.01, 0.035, 0.1, 0.23, 0.44, 0.69, 0.89, 0.985, 1),
    "tau": (0.001, 0.012, 0.055, 0.17, 0.4, 0.73, 1),
    "decay": (0, 0.015, 0.13, 0.55, 1),
}
# By the number of rates: the grid's values of each kind, the common starts, the suggested ones.
_SIZES = {
    "train": {
        1: ({"alpha": 24}, 8, 8),
        2: ({"alpha": 20, "tau": 13, "decay": 9}, 8, 12),
        3: ({"alpha": 15, "tau": 10, "decay": 6}, 8, 12),
    },
    "test": {
        1: ({"alpha": 40}, 8, 16),
        2: ({"alpha": 24, "tau": 15, "decay": 13}, 16, 24),
        3: ({"alpha": 15, "tau": 10, "decay": 7}, 40, 32),
    },
}
_PER_OPTIMUM = 4
_RATE = Parameter("rate", 0, 1)


def _kind(parameter: Parameter) -> str:
    return parameter.name.partition("_")[0]


def _between(knots: Sequence[float], shares: np.ndarray, parameter: Parameter) -> np.ndarray:
    """On the parameter's search scale."""
    places = parameter.to_search(np.clip(knots, parameter.lower, parameter.upper))
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(places)), places))


def _axis(rate: Parameter, size: int) -> np.ndarray:
    shares = _RATE.from_search(_between(_GRID_KNOTS[_kind(rate)], np.linspace(0, 1, size), _RATE))
    return np.asarray(rate.lower + (rate.upper - rate.lower) * shares.clip(0, 1))


def _can_be_surveyed(model: Model) -> bool:
    """The survey knows the likelihood alone, and needs bounds."""
    bounded = all(np.isfinite(p.upper - p.lower) and not p.prior for p in model.parameters)
    return bounded and any(p.name == "beta" and p.lower > 0 for p in model.parameters)


def search(model: Model, phase: str) -> Search:
    starts = evenly_spread(384, len(model.parameters))
    for i, p in enumerate(model.parameters):
        starts[:, i] = _between(_START_KNOTS[_kind(p)], starts[:, i], p)
    if not _can_be_surveyed(model):
        return Search(starts, fewest=96, per_optimum=16)
    rates = [p for p in model.parameters if _kind(p) in _GRID_KNOTS]
    sizes, fewest, suggested = _SIZES[phase][min(len(rates), 3)]
    axes = {p.name: _axis(p, sizes[_kind(p)]) for p in rates}
    trace = [Term("phi", {"tau": axes.pop("tau")})] if "tau" in axes else []
    terms = [Term("beta", axes, divides=True), *trace]
    return Search(starts, fewest, _PER_OPTIMUM, terms, suggested)
