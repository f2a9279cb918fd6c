"""Learn a population from weighted draws of each subject's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize

from valearn.estimation.hierarchy.families import Array, Family

_DRAWS_AT_ONCE = 100_000
# Wide priors keep the fit finite where the data say next to nothing.
_LOCATION_SD = 10.0
_CONCENTRATION_MEAN = 1.0
_CONCENTRATION_SD = 3.0
_STEP = 1e-4


class Draws(NamedTuple):
    """Subjects x draws. `base` is the log of likelihood over proposal density."""

    z: Array
    statistics: Array
    base: Array


def side_by_side(columns: Sequence[Array]) -> Array:
    """Stacked along a last axis, but each kept in one stretch of memory, where NumPy is fast."""
    return np.stack(columns, axis=-2).swapaxes(-1, -2)


def statistics_of(families: Sequence[Family], z: Array) -> Array:
    return side_by_side([s for i, f in enumerate(families) for s in f.statistics(z[..., i])])


def normalised(log_weights: Array) -> tuple[Array, Array]:
    """Weights that sum to one per subject, and the log of their mean before that."""
    top = log_weights.max(axis=1, keepdims=True)
    weights = np.exp(log_weights - top)
    total = weights.sum(axis=1, keepdims=True)
    return weights / total, (np.log(total / weights.shape[1]) + top)[:, 0]


@dataclass(frozen=True)
class Population:
    families: Sequence[Family]
    # A row per parameter: the location's coefficients, intercept first, then log concentration.
    coefficients: Array

    def terms(self, design: Array, nudge: tuple[float, float] = (0, 0)) -> Array:
        """Subjects x parameters x (both natural parameters, and minus the normaliser)."""
        location = design @ self.coefficients[:, :-1].T + nudge[0]
        terms = np.empty((*location.shape, 3))
        for i, family in enumerate(self.families):
            natural = family.natural(location[:, i], self.coefficients[i, -1] + nudge[1])
            terms[:, i] = np.column_stack([*natural, -family.normaliser(*natural)])
        return terms

    @cached_property
    def own_terms(self) -> Array:
        """Of a population with no predictors."""
        return np.asarray(self.terms(np.ones((1, 1)))[0])

    def log_density(self, statistics: Array) -> Array:
        terms = self.own_terms
        natural = terms[:, :2].ravel().astype(statistics.dtype)
        return np.asarray(statistics @ natural + terms[:, 2].sum(), float)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        return np.column_stack(
            [
                f.draw(rng, a, b, size)
                for f, (a, b, _) in zip(self.families, self.own_terms, strict=True)
            ]
        )


def _posterior_moments(draws: Draws, natural: Array) -> tuple[Array, Array, Array]:
    """Per subject: the unnormalised log evidence, and the statistics' mean and covariance."""
    parts = []
    step = max(1, _DRAWS_AT_ONCE // draws.base.shape[1])
    for first in range(0, len(natural), step):
        who = slice(first, first + step)
        statistics = draws.statistics[who].astype(float)
        weights, evidence = normalised(
            draws.base[who] + (statistics @ natural[who, :, None])[..., 0]
        )
        mean = weights[:, None, :] @ statistics
        statistics -= mean
        parts.append(
            (
                evidence,
                mean[:, 0],
                (statistics * weights[..., None]).transpose(0, 2, 1) @ statistics,
            )
        )
    evidence, mean, covariance = map(np.concatenate, zip(*parts, strict=True))
    return evidence, mean, covariance


class Fit(NamedTuple):
    population: Population
    log_evidence: float
    scores: Array  # each subject's gradient
    information: Array
    converged: bool


def _evaluate(population: Population, design: Array, draws: Draws) -> Fit:
    """The marginal likelihood with its gradient, and its curvature by Louis's identity."""
    n = len(design)
    (k, width) = population.coefficients.shape
    terms = {
        (a, b): population.terms(design, (a * _STEP, b * _STEP))
        for a in (-1, 0, 1)
        for b in (-1, 0, 1)
    }
    here = terms[0, 0]
    evidence, mean, covariance = _posterior_moments(draws, here[..., :2].reshape(n, -1))
    expected = np.concatenate([mean.reshape(n, k, 2), np.ones((n, k, 1))], axis=2)

    # Differences of the families' smooth formulas, by location and by concentration.
    slopes = np.stack([terms[1, 0] - terms[-1, 0], terms[0, 1] - terms[0, -1]], axis=2) / (
        2 * _STEP
    )
    mixed = (terms[1, 1] - terms[1, -1] - terms[-1, 1] + terms[-1, -1]) / 4
    bends = [
        [terms[1, 0] + terms[-1, 0] - 2 * here, mixed],
        [mixed, terms[0, 1] + terms[0, -1] - 2 * here],
    ]
    bend = np.einsum("abnkt,nkt->nkab", np.array(bends), expected) / _STEP**2
    local = np.einsum(
        "nkas,nksjt,njbt->nkajb",
        slopes[..., :2],
        covariance.reshape(n, k, 2, k, 2),
        slopes[..., :2],
        optimize=True,
    )
    for i in range(k):
        local[:, i, :, i, :] += bend[:, i]

    spread = np.zeros((n, 2, width))  # from (location, concentration) to the coefficients
    spread[:, 0, :-1] = design
    spread[:, 1, -1] = 1
    scores = np.einsum("nkat,nkt,naw->nkw", slopes, expected, spread, optimize=True).reshape(n, -1)
    hessian = np.einsum(
        "nkajb,nawbv->kwjv", local, np.einsum("naw,nbv->nawbv", spread, spread), optimize=True
    )
    total = float(evidence.sum() + here[..., 2].sum())
    return Fit(population, total, scores, -hessian.reshape(k * width, -1), converged=False)


def fit_population(start: Population, design: Array, draws: Draws) -> Fit:
    """Maximise the marginal likelihood. `information` includes the wide priors."""
    shape = start.coefficients.shape
    centre = np.zeros(shape)
    precision = np.full(shape, _LOCATION_SD**-2)
    tilt = np.zeros(shape)
    centre[:, -1] = _CONCENTRATION_MEAN
    precision[:, -1] = _CONCENTRATION_SD**-2
    # As in REML: each location coefficient would otherwise make the population look narrower.
    tilt[:, -1] = design.shape[1] / 2
    centre = centre.ravel()
    precision = precision.ravel()
    tilt = tilt.ravel()

    @lru_cache(maxsize=4)
    def at(point: tuple[float, ...]) -> Fit:
        fit = _evaluate(replace(start, coefficients=np.reshape(point, shape)), design, draws)
        return fit._replace(information=fit.information + np.diag(precision))

    def loss(x: Array) -> tuple[float, Array]:
        fit = at(tuple(x))
        away = x - centre
        value = precision @ away**2 / 2 + tilt @ x - fit.log_evidence
        return value, precision * away + tilt - fit.scores.sum(axis=0)

    tolerance = 1e-3 * np.sqrt(len(design))
    found = optimize.minimize(
        loss,
        start.coefficients.ravel(),
        jac=True,
        hess=lambda x: at(tuple(x)).information,
        method="trust-exact",
        options={"gtol": tolerance, "max_trust_radius": 3.0, "maxiter": 100},
    )
    return at(tuple(found.x))._replace(converged=bool(found.success))
