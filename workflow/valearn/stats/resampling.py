"""Studentised permutation tests (Freedman & Lane 1983, with HC3 errors) that share their draws.

A draw is an order of the subjects and a sign for each. Every test sees the same draws, so tests
stay as correlated under resampling as they are in the data.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from valearn.base.errors import NotPossible
from valearn.base.seeds import generator
from valearn.stats.numbers import SIGNIFICANT, require

FEWEST_SUBJECTS = 6  # with fewer, no pattern of signs is rarer than one in twenty
_FEWEST_DEGREES = 3
_TINY = 1e-8
_SMALL_SHARE = 0.05
_ROOM_FOR_SKEW = 0.75  # (2z² + 1) / 6z at z = 1.96: the Cornish-Fisher term of a t statistic
_POOLED_SHARE = 0.8  # of an estimate's skewness
_ROOM_FAR_FROM_ZERO = 4  # set by simulation, on outcomes like the Pavlovian bias
_CELLS = 2**16  # handled at once, to stay in the processor's cache
_MOST_KEPT = 50_000_000  # subjects x draws: 100 MB, which serves the largest cohort allowed


def require_subjects(n: int) -> None:
    require(n >= FEWEST_SUBJECTS, f"A test needs {FEWEST_SUBJECTS} subjects, and has {n}.")


class Confounded(NotPossible):
    """The nuisance columns already hold what is to be tested."""


class Correction(NamedTuple):
    """An estimated amount that was taken off the outcomes, and whose error they share."""

    loadings: np.ndarray  # subjects x terms
    influence: np.ndarray  # subjects x terms x outcomes: each subject's part in the estimate


def _span(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis, for columns on a scale of about one."""
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, sizes > _TINY * math.sqrt(len(columns))])


def _skewness(centred: np.ndarray) -> np.ndarray:
    """Of each column's sum, taking its values as independent parts."""
    squares = centred * centred
    size = squares.sum(axis=0) ** 1.5
    return np.asarray((squares * centred).sum(axis=0) / np.where(size > 0, size, 1))


def _errors(
    weights: np.ndarray, inflated: np.ndarray, residuals: np.ndarray, correction: Correction | None
) -> tuple[np.ndarray, np.ndarray]:
    """Contrasts x outcomes: the HC3 error of each estimate, and the estimate's skewness."""
    errors = []
    skews = []
    for own, own_inflated in zip(weights, inflated, strict=True):
        parts = own_inflated[:, None] * residuals
        if correction:
            parts -= (own @ correction.loadings) @ correction.influence
        errors.append(np.sqrt((parts * parts).sum(axis=0)))
        skews.append(_skewness(parts))
    return np.array(errors), np.array(skews)


def _room(own: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """The factor on the error above an estimate, given its skewness. It can only raise a p.

    A sample that lacks a long tail's few values has too small an error as well. A small group
    that lacks them does not even look skewed, so all subjects' residuals have a say.
    """
    shared = own + _POOLED_SHARE * (pooled - own)
    return np.asarray(1 + _ROOM_FOR_SKEW * np.maximum(own, shared).clip(0))


class Regression:
    """Contrasts among the coefficients of `tested`, given `nuisance`, for each column of `y`."""

    def __init__(
        self,
        who: np.ndarray,
        y: np.ndarray,
        nuisance: np.ndarray,
        tested: np.ndarray,
        contrasts: np.ndarray | None = None,
        correction: Correction | None = None,
    ) -> None:
        """`who` holds the subjects' positions in the cohort, in rising order."""
        n = len(who)
        require_subjects(n)
        given = _span(nuisance)
        self.degrees = n - given.shape[1] - tested.shape[1]
        require(self.degrees >= _FEWEST_DEGREES, "There are too few subjects for so many terms.")
        own = tested - given @ (given.T @ tested)
        added = _span(own)
        if added.shape[1] < tested.shape[1]:
            raise Confounded("The effect cannot be told apart from a covariate.")
        self.who = who
        # No order of the subjects changes a mean, so a mean is tested by changing signs.
        self.flipped = bool((tested == 1).all())
        self.basis = np.hstack([given, added])
        self.weights = np.linalg.solve(added.T @ own, added.T)
        if contrasts is not None:
            self.weights = contrasts @ self.weights
        spare = 1 - (self.basis**2).sum(axis=1)
        alone = spare < _TINY
        require(
            (np.abs(self.weights[:, alone]) < _TINY).all(),
            "One subject alone decides the effect, so its error is unknown.",
        )
        inflated = self.weights / np.where(alone, np.inf, spare)
        self.squares = inflated**2

        under_null = y - given @ (given.T @ y)
        residuals = under_null - added @ (added.T @ under_null)
        self.estimate = self.weights @ under_null
        self.spread = np.sqrt((residuals**2).sum(axis=0) / self.degrees)
        self.se, skew = _errors(self.weights, inflated, residuals, correction)
        pooled = np.outer(_skewness(self.weights.T), _skewness(residuals)) * math.sqrt(n)
        self.below = self.se * _room(-skew, -pooled)
        self.above = self.se * _room(skew, pooled)
        towards_zero = np.where(self.estimate > 0, self.below, self.above)
        unit = np.sqrt((under_null**2).mean(axis=0))
        self.varies = unit > 1e-12 * np.abs(y).max(axis=0)
        self.has_error = self.varies & (self.se.max(axis=0) > _TINY * unit)
        unit = np.where(self.varies, unit, 1)
        self.under_null = np.ascontiguousarray(under_null / unit)
        self.observed = _largest_t(self.estimate / unit, (towards_zero / unit) ** 2)

    def resampled(self, draws: np.ndarray) -> np.ndarray:
        """Outcomes x draws, for subjects x draws of signs or of positions."""
        n, outcomes = self.under_null.shape
        step = max(1, _CELLS // self.under_null.size)
        found = []
        for first in range(0, draws.shape[1], step):
            part = draws[:, first : first + step]
            if self.flipped:
                y = part[:, :, None] * self.under_null[:, None, :]
            else:
                y = self.under_null.take(part, axis=0)
            y = y.reshape(n, -1)
            estimate = self.weights @ y
            y -= self.basis @ (self.basis.T @ y)
            y *= y
            found.append(_largest_t(estimate, self.squares @ y))
        return np.concatenate(found).reshape(-1, outcomes).T


def _largest_t(estimate: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Rounded, so that values which are equal on paper count as ties."""
    t = np.abs(estimate) / np.sqrt(variance + _TINY**2)
    return np.asarray(t.max(axis=0).round(6), np.float32)


def resamples_for(subjects: int) -> int:
    return 1000 * min(10, max(1, 10_000 // subjects)) - 1


def _batches(subjects: int, resamples: int) -> list[int]:
    step = max(1, 8 * _CELLS // subjects)
    return [min(step, resamples - first) for first in range(0, resamples, step)]


def _signs(subjects: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Batches of subjects x draws."""
    rng = generator(seed, "signs")
    for count in _batches(subjects, resamples):
        yield (2 * rng.integers(2, size=(count, subjects), dtype=bool).view(np.int8) - 1).T


def _new_orders(subjects: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    rng = generator(seed, "orders")
    for count in _batches(subjects, resamples):
        orders = rng.permuted(np.tile(np.arange(subjects), (count, 1)), axis=1)
        yield orders.astype(np.min_scalar_type(subjects)).T


@lru_cache(3)  # the main test, the others, and those without some subjects
def _kept_orders(subjects: int, resamples: int, seed: int) -> list[np.ndarray]:
    return list(_new_orders(subjects, resamples, seed))


def _orders(subjects: int, resamples: int, seed: int) -> Iterable[np.ndarray]:
    """The same. A finding's specifications ask for the same orders, which are slow to draw."""
    make = _kept_orders if subjects * resamples <= _MOST_KEPT else _new_orders
    return make(subjects, resamples, seed)


def among(orders: np.ndarray, who: np.ndarray) -> np.ndarray:
    """The orders of a subset: where one leads to an absent subject, follow it on.

    The result is again uniform, and differs from the whole cohort's in as few places as it can.
    """
    if len(who) == len(orders):
        return orders
    if len(who) < _SMALL_SHARE * len(orders):  # a long way to follow, and little to keep alike
        return np.asarray(orders[who].argsort(axis=0))
    position = np.full(len(orders), -1)
    position[who] = np.arange(len(who))
    reached = orders[who]
    rows, columns = np.nonzero(position[reached] < 0)
    while len(rows):
        onward = orders[reached[rows, columns], columns]
        reached[rows, columns] = onward
        absent = position[onward] < 0
        rows = rows[absent]
        columns = columns[absent]
    return np.asarray(position[reached])


def statistics_of(
    tests: Sequence[Sequence[Regression]], subjects: int, seed: int, resamples: int | None = None
) -> list[np.ndarray]:
    """Per test, outcomes x (the data, then each draw): the largest |t| of its regressions."""
    resamples = resamples or resamples_for(subjects)
    found = {each: [each.observed[:, None]] for test in tests for each in test}
    flipped = [each for each in found if each.flipped]
    permuted = [each for each in found if not each.flipped]
    for signs in _signs(subjects, resamples, seed) if flipped else ():
        for each in flipped:
            own = signs if len(each.who) == subjects else signs[each.who]
            found[each].append(each.resampled(own))
    for orders in _orders(subjects, resamples, seed) if permuted else ():
        for each in permuted:
            found[each].append(each.resampled(among(orders, each.who)))
    return [np.max([np.hstack(found[each]) for each in test], axis=0) for test in tests]


def p_values(statistics: np.ndarray) -> np.ndarray:
    return np.asarray((statistics >= statistics[:, :1]).mean(axis=1))


def _room_far_from_zero(regression: Regression) -> np.ndarray:
    """What an interval's far end adds to its error, with the estimate's sign.

    A slope or a group difference on a skewed outcome is made largely of a few extreme values. A
    sample with too few of them understates both the effect and its error. A mean needs nothing
    more, since its own skewness is the outcome's.
    """
    if regression.flipped:
        return np.zeros(regression.under_null.shape[1])
    se = regression.se[0]
    # It fades in with the estimate, so that the interval does not jump where the sign changes.
    signed_error = np.clip(regression.estimate[0] / 2, -se, se)
    return np.asarray(_ROOM_FAR_FROM_ZERO * np.abs(_skewness(regression.under_null)) * signed_error)


def interval(statistics: np.ndarray, regression: Regression) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each 95% interval, which leaves out zero just when p is under .05."""
    allowed = math.ceil(SIGNIFICANT * statistics.shape[1]) - 1
    critical = np.partition(statistics[:, 1:], -allowed, axis=1)[:, -allowed]
    far = _room_far_from_zero(regression)
    low = regression.estimate[0] - critical * (regression.below[0] - np.minimum(far, 0))
    high = regression.estimate[0] + critical * (regression.above[0] + np.maximum(far, 0))
    tied = statistics[:, 0] == critical  # zero is then one end, but for rounding
    return np.where(tied, np.minimum(low, 0), low), np.where(tied, np.maximum(high, 0), high)


def _rarity(t: np.ndarray) -> np.ndarray:
    """How many draws are as large as each. The fraction breaks ties between tests by |t|."""
    order = t.argsort()
    rising = t[order]
    rarity = np.empty(len(t))
    rarity[order] = len(t) - rising.searchsorted(rising) + 1 / (2 + rising.astype(float))
    return rarity


def family_wise(statistics: np.ndarray) -> np.ndarray:
    """Westfall and Young's step-down min-p, over the rows."""
    counts = (statistics >= statistics[:, :1]).sum(axis=1)
    weakest_first = np.lexsort((statistics[:, 0], -counts))
    rarest = np.full(statistics.shape[1], np.inf)
    adjusted = np.empty(len(statistics))
    for row in weakest_first:
        rarity = _rarity(statistics[row])
        np.minimum(rarest, rarity, out=rarest)
        adjusted[row] = (rarest <= rarity[0]).mean()
    strongest_first = weakest_first[::-1]
    adjusted[strongest_first] = np.maximum.accumulate(adjusted[strongest_first])
    return adjusted
