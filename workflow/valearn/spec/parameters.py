"""A model's free parameters: bounds, priors, and the scale on which they are searched."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from valearn.base.errors import InputError
from valearn.spec.expression import Value, exp, log, logistic

_EDGE = 18.0  # on a log or logit scale, as near to an open bound as a fit needs to come
_NEAR_ZERO = 1e-4  # share of the range below which a closed lower bound is searched linearly


@dataclass(frozen=True)
class Beta:
    a: float
    b: float

    def log_density(self, x: Value) -> Value:
        scale = math.lgamma(self.a + self.b) - math.lgamma(self.a) - math.lgamma(self.b)
        return (self.a - 1) * log(x) + (self.b - 1) * log(1 - x) + scale


@dataclass(frozen=True)
class Gamma:
    shape: float
    scale: float

    def log_density(self, x: Value) -> Value:
        constant = math.lgamma(self.shape) + self.shape * math.log(self.scale)
        return (self.shape - 1) * log(x) - x / self.scale - constant


@dataclass(frozen=True)
class Normal:
    mean: float
    sd: float

    def log_density(self, x: Value) -> Value:
        z = (x - self.mean) / self.sd
        return -0.5 * z * z - math.log(self.sd * math.sqrt(2 * math.pi))


Prior = Beta | Gamma | Normal
PRIORS: dict[str, type[Prior]] = {"beta": Beta, "gamma": Gamma, "normal": Normal}


@dataclass(frozen=True)
class Parameter:
    """With no prior the fit is by maximum likelihood. `starts` is where the search begins.

    Without `natural_bounds`, a fit that ends on a bound counts as not identified.
    """

    name: str
    lower: float = -math.inf
    upper: float = math.inf
    prior: Prior | None = None
    starts: tuple[float, float] | None = None
    label: str = ""
    natural_bounds: bool = True

    def __post_init__(self) -> None:
        if not self.lower < self.upper:
            raise InputError(f"Parameter '{self.name}': put its lower bound below its upper bound.")
        if isinstance(self.prior, Beta) and (self.lower < 0 or self.upper > 1):
            raise InputError(f"Parameter '{self.name}': a Beta prior needs bounds within 0 and 1.")
        if isinstance(self.prior, Gamma) and self.lower < 0:
            raise InputError(f"Parameter '{self.name}': a Gamma prior needs a lower bound of 0.")

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def _scale(self) -> str:
        if math.isinf(self.lower) or isinstance(self.prior, Normal):
            return "linear"
        if self.lower < 0 and not self.prior:
            # Logarithmic to both sides, so that a ridge along a product of parameters is straight.
            return "asinh" if math.isfinite(self.upper) else "linear"
        return "logit" if self.prior and math.isfinite(self.upper) else "log"

    @property
    def _offset(self) -> float:
        """Lets a log scale reach a lower bound of 0, unless the prior rules 0 out."""
        if self.lower > 0 or self.prior:
            return 0.0
        return _NEAR_ZERO * min(self.upper, 1.0)

    def from_search(self, u: Value) -> Value:
        if self._scale == "logit":
            return self.lower + (self.upper - self.lower) * logistic(u)
        if self._scale == "asinh":
            return (exp(u) - exp(-u)) / 2
        return exp(u) - self._offset if self._scale == "log" else u

    def to_search(self, x: Value) -> Value:
        with np.errstate(divide="ignore"):
            if self._scale == "logit":
                return np.clip(np.log(x - self.lower) - np.log(self.upper - x), -_EDGE, _EDGE)
            if self._scale == "log":
                return np.clip(np.log(x + self._offset), -_EDGE, _EDGE)
        limited = np.clip(x, -1e4, 1e4)
        return np.arcsinh(limited) if self._scale == "asinh" else limited

    @cached_property
    def search_box(self) -> tuple[float, float]:
        return float(self.to_search(self.lower)), float(self.to_search(self.upper))

    @property
    def start_box(self) -> tuple[float, float]:
        """The range of starting points, on the search scale."""
        low, high = self.search_box
        if self.starts:
            first, last = self.to_search(np.clip(self.starts, self.lower, self.upper))
        elif math.isfinite(self.upper - self.lower) and self._scale != "logit":
            first = low
            last = high
        else:
            middle = self.prior.mean if isinstance(self.prior, Normal) else 0.0
            middle = min(max(middle, low), high)
            first = max(middle - 3, low)
            last = min(middle + 3, high)
        return float(first), float(last)
