"""Starts for one subject, from a survey of a grid of learning rates.

It suits a logit of one or two terms, each a weight times something learnt. A fit that rivals the
best so far has much the same logits, and near those the log likelihood is all but quadratic. The
best weights for given rates are then a weighted regression, which is far cheaper than a search.

As with `newton`, Python never runs these functions, and they may not allocate.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from valearn.engine.packing import COUNT, SIGN

Array = np.ndarray

# The columns of `factors`. From PROBES on, each is the curvature times the second term.
CURVATURE, TARGET, PROBES = range(3)
# `shared` holds each weight's two bounds, then two sums for each probe.
PROBE_SUMS = 4
# The rows of `surface`, after those of the two weights.
HEIGHT, COST = range(2, 4)
_SLOPE_COST = 3.0  # in log likelihood, for each axis along which a neighbour is lower
_WORTH_TRYING = 16.0  # above the lowest cost
_FAIRLY_QUADRATIC = 0.12  # the least mean of p (1 - p)


class Survey(NamedTuple):
    """The compiled code, the grid, and room to work. All is 0 where there is no survey."""

    logits: Callable[..., None]
    profile: Callable[..., None]
    scratch: Array
    probes: Array  # lanes: the best fit so far, then the second term alone at each of its rates
    probed: Array
    blocks: Array  # lanes: the first term alone at each of its rates
    factors: Array
    shared: Array
    crossed: Array  # lanes: a sum for each probe
    surface: Array
    points: Array  # of the whole grid, on the search scale
    neighbours: Array  # of each point: the one before and the one after, along each axis
    weights: Array  # for each term, a row of rising weights and a row of their search coordinates
    places: Array  # of each term's weight among the parameters
    picked: Array  # one row of points, the cheapest first
    fewest: int  # of those to search from


def _approximate(survey: Survey, trials: Array) -> bool:
    """Fill `factors` and `shared` from the logits in `probed`.

    Returns whether the choices are so certain that the approximation holds only nearby.
    """
    probed = survey.probed
    factors = survey.factors
    shared = survey.shared
    for i in range(PROBE_SUMS, shared.shape[1]):
        shared[0, i] = 0
    row = 0
    spare_curvature = 0.0
    for t in range(len(trials)):
        count = trials[t, COUNT]
        if not count:
            continue
        logit = probed[2 * row, 0]
        chance = probed[2 * row + 1, 0]
        curvature = count * chance * (1 - chance)
        spare_curvature += curvature - count * _FAIRLY_QUADRATIC
        target = curvature * logit + count * ((trials[t, SIGN] > 0) - chance)
        factors[row, CURVATURE] = curvature
        factors[row, TARGET] = target
        for probe in range(factors.shape[1] - PROBES):
            term = probed[2 * row, 1 + probe]
            factors[row, PROBES + probe] = curvature * term
            shared[0, PROBE_SUMS + 2 * probe] += curvature * term * term
            shared[0, PROBE_SUMS + 2 * probe + 1] += target * term
        row += 1
    return spare_curvature < 0


def _judge(heights: Array, neighbours: Array, costs: Array) -> float:
    """Hollows cost least, then the floors of valleys, which may hide a hollow between points.

    Returns the lowest cost.
    """
    lowest = np.inf
    for point in range(len(heights)):
        height = heights[point]
        slopes = 0
        for axis in range(neighbours.shape[1] // 2):
            before = neighbours[point, 2 * axis]
            after = neighbours[point, 2 * axis + 1]
            slopes += ((heights[before] <= height) & (before != point)) | (heights[after] < height)
        costs[point] = height + _SLOPE_COST * slopes
        if height < lowest:
            lowest = height
    return lowest


def _limit(costs: Array, lowest: float, wanted: int) -> float:
    """A cost that few more than `wanted` points are under. To sort them all would take long."""
    step = _WORTH_TRYING / 2
    limit = lowest + _WORTH_TRYING
    for _ in range(10):
        lower = np.float32(limit - step)
        under = 0
        for point in range(len(costs)):
            under += costs[point] < lower
        if under >= wanted:
            limit -= step
        step /= 2
    return limit


def _pick(costs: Array, limit: float, picked: Array) -> int:
    n_picked = 0
    for point in range(len(costs)):
        cost = costs[point]
        if not cost < limit:
            continue
        n_picked = min(n_picked + 1, len(picked))
        place = n_picked - 1
        while place and costs[picked[place - 1]] > cost:
            picked[place] = picked[place - 1]
            place -= 1
        picked[place] = point
        if n_picked == len(picked):
            limit = costs[picked[-1]]
    return n_picked


def suggest(
    survey: Survey, trials: Array, n_items: int, best: Array, starts: Array
) -> tuple[int, bool]:
    """Fill `starts` with points that may lead to a better fit than `best`.

    Returns how many, and whether the survey is doubtful.
    """
    k = len(best)
    for i in range(k):
        survey.probes[i, 0] = best[i]
    rows = trials.ctypes
    scratch = survey.scratch.ctypes
    survey.logits(rows, len(trials), n_items, survey.probes.ctypes, survey.probed.ctypes, scratch)
    doubtful = _approximate(survey, trials)
    survey.profile(
        rows,
        len(trials),
        n_items,
        survey.blocks.ctypes,
        len(survey.blocks) // k,
        survey.factors.shape[1] - PROBES,
        survey.factors.ctypes,
        survey.shared.ctypes,
        survey.crossed.ctypes,
        survey.surface.ctypes,
        scratch,
    )
    costs = survey.surface[COST]
    picked = survey.picked[0]
    lowest = _judge(survey.surface[HEIGHT], survey.neighbours, costs)
    n_picked = _pick(costs, _limit(costs, lowest, len(picked)), picked)
    for start in range(n_picked):
        point = picked[start]
        for i in range(k):
            starts[start, i] = survey.points[point, i]
        for term in range(len(survey.places)):
            # Short of the last, so that a weight rounded past its bound still has a place.
            at = np.searchsorted(survey.weights[2 * term, :-1], survey.surface[term, point])
            starts[start, survey.places[term, 0]] = survey.weights[2 * term + 1, at]
    return n_picked, doubtful
