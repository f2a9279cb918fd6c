"""Where to draw each subject's parameters: a mixture that adapts to the posterior.

Three Student t components follow its modes and skew. A fourth is the population itself,
which bounds every weight and finds any mode that the others have missed.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from valearn.estimation.hierarchy.families import Array
from valearn.estimation.hierarchy.population import Population, normalised, statistics_of
from valearn.spec.starts import evenly_spread

COMPONENTS = 3
_DEGREES = 5
_LARGEST_STOCK = 2**16  # of each component: hundreds of stretches that do not overlap
_FEWEST_EFFECTIVE = 40  # draws that an update may rest on


def effective_size(weights: Array) -> Array:
    return np.asarray(1 / (weights**2).sum(axis=1))


def _single(values: Array) -> Array:
    """Draws are noisy, so single precision serves, at twice the speed."""
    return values.astype(np.float32)


def _scatter(offsets: Array, weights: Array) -> Array:
    """Widened a little, so that rounding cannot leave it without a Cholesky factor."""
    scatter = (offsets * weights[:, :, None]) @ offsets.swapaxes(2, 3)
    return np.asarray(scatter * (1 + 1e-4 * np.eye(offsets.shape[2])))


def _tempered(log_weights: Array) -> Array:
    """Flatten weights that a few draws dominate, so that the mixture closes in by steps."""
    weights = normalised(log_weights)[0]
    power = 1.0
    while (few := effective_size(weights) < _FEWEST_EFFECTIVE).any() and power > 1e-6:
        power *= 0.6
        weights[few] = normalised(log_weights[few] * power)[0]
    return weights


class Stock:
    """Random numbers for one round. Each subject takes a stretch that their name picks."""

    def __init__(
        self, population: Population, rng: np.random.Generator, tickets: Array, wanted: int
    ) -> None:
        """`wanted` draws for each component; `tickets` has a large integer per subject."""
        size = min(wanted, _LARGEST_STOCK)
        k = len(population.families)
        stretch = np.sqrt(_DEGREES / rng.chisquare(_DEGREES, (COMPONENTS, 1, size)))
        # Any stretch of these points is evenly spread, which leaves less noise than chance would.
        even = (evenly_spread(size, k).T + rng.random((COMPONENTS, k, 1))) % 1
        self.standard = _single(special.ndtri(even.clip(1e-12)) * stretch)
        self.typical = _single(population.draw(rng, size).T.copy())
        self.tickets = tickets ^ rng.integers(2**62)

    def for_subjects(self, who: Array, each: int) -> tuple[Array, Array]:
        """Standard t draws for each component, and draws from the population."""
        firsts = self.tickets[who] % (self.typical.shape[1] - each + 1)
        standard, typical = (
            np.stack([store[..., first : first + each] for first in firsts])
            for store in (self.standard, self.typical)
        )
        return standard, typical


@dataclass
class Proposals:
    centres: Array  # subjects x components x parameters
    roots: Array  # Cholesky factors of the components' scale matrices

    @classmethod
    def around(cls, estimates: Array) -> "Proposals":
        """One tight and one loose component at each point estimate, and one on the whole cohort."""
        centres = np.stack(
            [estimates, estimates, np.broadcast_to(estimates.mean(axis=0), estimates.shape)], axis=1
        )
        spread = np.maximum(estimates.std(axis=0), 0.7)
        roots = np.array([np.diag(spread * width) for width in (0.25, 0.6, 1.0)])
        return cls(centres, np.tile(roots, (len(estimates), 1, 1, 1)))

    def _densities(self, who: Array, z: Array) -> tuple[Array, Array]:
        """Each component's density at each draw, and the draw's squared distance from it."""
        k = z.shape[2]
        roots = self.roots[who]
        offsets = z.transpose(0, 2, 1)[:, None] - _single(self.centres[who])[..., None]
        whitened = _single(np.linalg.inv(roots)) @ offsets
        distance = np.einsum("ncks,ncks->ncs", whitened, whitened)
        constant = (
            math.lgamma((_DEGREES + k) / 2)
            - math.lgamma(_DEGREES / 2)
            - k / 2 * math.log(_DEGREES * math.pi)
        )
        scale = constant - np.log(np.diagonal(roots, axis1=2, axis2=3)).sum(axis=2)
        falloff = np.log(1 + distance / _DEGREES) * ((_DEGREES + k) / 2)
        return np.exp(scale[..., None] - falloff), distance

    def draw(
        self, who: Array, population: Population, stock: Stock, size: int
    ) -> tuple[Array, Array, Array]:
        """Draws, their statistics, and the mixture's log density at them."""
        each = size // (COMPONENTS + 1)
        k = self.centres.shape[2]
        standard, typical = stock.for_subjects(who, each)
        own = _single(self.roots[who]) @ standard + _single(self.centres[who])[..., None]
        z = np.concatenate([*own.swapaxes(0, 1), typical], axis=2).reshape(-1, k, size)
        z = z.swapaxes(1, 2)
        statistics = statistics_of(population.families, z)
        density = self._densities(who, z)[0].sum(axis=1) + np.exp(
            population.log_density(statistics)
        )
        return z, statistics, np.log(density / (COMPONENTS + 1))

    def adapt(self, who: Array, z: Array, log_weights: Array) -> None:
        """Steps of weighted EM, each component held a little towards the whole posterior."""
        weights = _tempered(log_weights)
        k = z.shape[2]
        anchor = ((k + 2) / effective_size(weights))[:, None, None]
        # Draws of no weight would only slow single precision down.
        weights = _single(np.where(weights > 1e-12, weights, 0))[:, None, :]
        mean = weights @ z
        centred = (z - mean).transpose(0, 2, 1)
        whole = _scatter(centred[:, None], weights) + 1e-8 * np.eye(k)
        for _ in range(2):
            density, distance = self._densities(who, z)
            share = weights * _single(density / (density.sum(axis=1, keepdims=True) + 1e-300))
            # Far draws count for less, as befits a t distribution.
            pull = share * (_DEGREES + k) / (_DEGREES + distance)
            shift = pull @ centred.transpose(0, 2, 1)
            shift /= pull.sum(axis=2, keepdims=True) + 0.1 * anchor
            scatter = _scatter(centred[:, None] - shift[..., None], pull)
            held = (share.sum(axis=2, keepdims=True) + anchor)[..., None]
            self.centres[who] = mean + shift
            self.roots[who] = np.linalg.cholesky(1.2 * (scatter + anchor[..., None] * whole) / held)
