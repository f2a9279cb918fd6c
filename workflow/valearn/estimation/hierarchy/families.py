"""Population distributions: Beta between two bounds, Gamma beyond one, Normal with none.

All work on an unbounded scale z, where the log density is `natural · statistics(z) - normaliser`.
Each has a location, on which predictors act, and a log concentration.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from valearn.spec.parameters import Parameter

Array = np.ndarray
Pair = tuple[Array, Array]


def _log_gamma_draws(rng: np.random.Generator, shape: float, size: int) -> Array:
    """Accurate even for a shape so small that the draw itself would round to zero."""
    return np.log(rng.gamma(shape + 1, size=size)) - rng.exponential(size=size) / shape


def _largest_exponent(z: Array) -> int:
    return 80 if z.dtype == np.float32 else 700


class Family(ABC):
    name: str
    scale: str  # of a predictor's effect

    def __init__(self, parameter: Parameter) -> None:
        self.lower = parameter.lower
        self.upper = parameter.upper

    @abstractmethod
    def value(self, z: Array) -> Array: ...
    @abstractmethod
    def z(self, value: Array) -> Array: ...
    @abstractmethod
    def statistics(self, z: Array) -> Pair: ...
    @abstractmethod
    def natural(self, location: Array, concentration: Array) -> Pair: ...
    @abstractmethod
    def normaliser(self, first: Array, second: Array) -> Array: ...
    @abstractmethod
    def draw(self, rng: np.random.Generator, first: float, second: float, size: int) -> Array: ...


class BetaFamily(Family):
    name = "Beta"
    scale = "logit of the mean"

    def value(self, z: Array) -> Array:
        # Several times faster than SciPy's expit.
        share = 1 / (1 + np.exp(np.minimum(-z, _largest_exponent(z))))
        return np.asarray(self.lower + (self.upper - self.lower) * share)

    def z(self, value: Array) -> Array:
        return np.asarray(
            special.logit(np.clip((value - self.lower) / (self.upper - self.lower), 1e-3, 1 - 1e-3))
        )

    def statistics(self, z: Array) -> Pair:
        log_share = np.minimum(z, 0) - np.log1p(
            np.exp(-np.minimum(np.abs(z), _largest_exponent(z)))
        )
        return log_share, log_share - z

    def natural(self, location: Array, concentration: Array) -> Pair:
        return special.expit(location) * np.exp(concentration), special.expit(-location) * np.exp(
            concentration
        )

    def normaliser(self, first: Array, second: Array) -> Array:
        return np.asarray(special.betaln(first, second))

    def draw(self, rng: np.random.Generator, first: float, second: float, size: int) -> Array:
        return _log_gamma_draws(rng, first, size) - _log_gamma_draws(rng, second, size)


class GammaFamily(Family):
    name = "Gamma"
    scale = "log of the mean"

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.edge, self.sign = (self.lower, 1) if math.isfinite(self.lower) else (self.upper, -1)

    def value(self, z: Array) -> Array:
        return np.asarray(self.edge + self.sign * np.exp(np.minimum(z, 30)))

    def z(self, value: Array) -> Array:
        return np.log(np.maximum(np.abs(value - self.edge), 1e-3))

    def statistics(self, z: Array) -> Pair:
        return z, -np.exp(np.minimum(z, 30))

    def natural(self, location: Array, concentration: Array) -> Pair:
        return np.exp(concentration + 0 * location), np.exp(concentration - location)

    def normaliser(self, first: Array, second: Array) -> Array:
        return np.asarray(special.gammaln(first) - first * np.log(second))

    def draw(self, rng: np.random.Generator, first: float, second: float, size: int) -> Array:
        return _log_gamma_draws(rng, first, size) - math.log(second)


class NormalFamily(Family):
    name = "Normal"
    scale = "mean"

    def value(self, z: Array) -> Array:
        return z

    def z(self, value: Array) -> Array:
        return value

    def statistics(self, z: Array) -> Pair:
        return z, -z * z / 2

    def natural(self, location: Array, concentration: Array) -> Pair:
        return location * np.exp(concentration), np.exp(concentration + 0 * location)

    def normaliser(self, first: Array, second: Array) -> Array:
        return np.asarray(first * first / second - np.log(second / (2 * math.pi))) / 2

    def draw(self, rng: np.random.Generator, first: float, second: float, size: int) -> Array:
        return rng.normal(first / second, second**-0.5, size)


def family_of(parameter: Parameter) -> Family:
    bounds = math.isfinite(parameter.lower) + math.isfinite(parameter.upper)
    return (
        BetaFamily(parameter)
        if bounds == 2
        else GammaFamily(parameter)
        if bounds
        else NormalFamily(parameter)
    )
