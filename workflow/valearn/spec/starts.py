"""Where the search for an optimum begins. Nothing is random, so no seed is needed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from valearn.spec.model import Model


class Term(NamedTuple):
    """A part of the logit: something learnt at some rates, times or over a bounded parameter."""

    weight: str
    rates: Mapping[str, np.ndarray]  # the values to try of each
    divides: bool = False


class Search(NamedTuple):
    """Begin with the `fewest` first starts; each further optimum earns `per_optimum` more.

    If the logit is the sum of one or two `terms`, a survey of their rates then adds `suggested`
    starts for each subject.
    """

    starts: np.ndarray  # on the search scale
    fewest: int
    per_optimum: int
    terms: Sequence[Term] = ()
    suggested: int = 0


def evenly_spread(n: int, dimensions: int) -> np.ndarray:
    """Points of the unit cube, even however many of the first are taken (Roberts' sequence)."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return (0.5 + np.arange(n)[:, None] / ratio ** np.arange(1, dimensions + 1)) % 1


def spread_starts(model: Model, n: int) -> np.ndarray:
    low, high = np.reshape([p.start_box for p in model.parameters], (-1, 2)).T
    return low + (high - low) * evenly_spread(n, len(low))


def spread_parameters(model: Model, n: int) -> np.ndarray:
    """The same points, on the parameters' own scale."""
    points = spread_starts(model, n)
    for i, parameter in enumerate(model.parameters):
        points[:, i] = parameter.from_search(points[:, i])
    return points
