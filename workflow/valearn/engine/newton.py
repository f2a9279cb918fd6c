"""Newton's method from many starts that share the kernel's lanes: which to begin, and when to end.

The search runs in single precision, which has twice the lanes, and its best optima are then
polished in double. Python never runs these functions: `newton_code` compiles them. They may not
allocate.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from valearn.engine.survey import Survey, suggest

Array = np.ndarray
Call = Callable[..., None]

GRADIENT_TOLERANCE = 1e-7
SAME_OPTIMUM = 1e-3  # in the objective
PRECISIONS_AGREE = 0.01
MOST_SURVEYS = 4
_FIRST_RADIUS = 1.5
_MOST_STEPS = 500
_MOST_ROUGH_STEPS = 60
_ROUGH_GAIN = 1e-4  # the least that single precision can tell from none
_WORTH_POLISHING = 0.1  # above the best objective
_WORTH_A_SURVEY = 0.2  # a gain in the objective
_STARTS_IN_DOUBT = 40
_STRAGGLERS = 3  # searches that a survey does not wait for

# The rows of the lanes' state. From POINT on, they are the vectors that `stepping` names.
VALUE, LIKELIHOOD, RADIUS, EXPECTED, STEEPEST, UNDAMPED, FINITE = range(7)
DAMPING, UNSOLVED, STEPS, WEIGHT, POINT = range(7, 12)
# The columns of a start, of an optimum found and of a result.
OBJECTIVE, LOG_LIKELIHOOD, GRADIENT, AGREED, STARTS, PARAMETERS = range(6)


class Machine(NamedTuple):
    """The compiled code of one precision, and its rows of lanes."""

    kernel: Call
    step: Call
    scratch: Array
    points: Array
    outputs: Array
    state: Array
    box: Array


def _begin(machine: Machine, at: int, start: Array) -> None:
    state = machine.state
    k = len(machine.points)
    for i in range(k):
        machine.points[i, at] = start[PARAMETERS + i]
        for bound in (machine.box[i, at], machine.box[k + i, at]):
            # The two precisions round a bound differently.
            if abs(start[PARAMETERS + i] - bound) <= 2e-7 * abs(bound):
                machine.points[i, at] = bound
        state[POINT + k + i, at] = 0.0
    state[VALUE, at] = np.inf
    state[EXPECTED, at] = 0.0
    state[RADIUS, at] = _FIRST_RADIUS
    state[STEPS, at] = 0
    state[WEIGHT, at] = start[AGREED]


def _heading_for(machine: Machine, at: int, optima: Array, n_optima: int, hasty: bool) -> int:
    """The known optimum that this Newton step all but lands on, or -1."""
    for known in range(n_optima):
        above = machine.state[VALUE, at] - optima[known, OBJECTIVE]
        if not abs(above - machine.state[EXPECTED, at]) < 0.3 * above < np.inf:
            continue
        distance = 0.0
        for i in range(len(machine.points)):
            distance = max(distance, abs(machine.points[i, at] - optima[known, PARAMETERS + i]))
        # The surfaces that are searched in haste have optima close together.
        if distance < (0.1 if hasty else 0.25):
            return known
    return -1


def _note_optimum(state: Array, at: int, optima: Array, n_optima: int) -> int:
    """Add a finished search to the optima, the best of them first; return how many there are."""
    value = state[VALUE, at]
    place = n_optima
    for known in range(n_optima):
        if abs(optima[known, OBJECTIVE] - value) < SAME_OPTIMUM:
            place = known
    if place == n_optima:
        optima[place, OBJECTIVE] = np.inf
        optima[place, AGREED] = 0
    optima[place, AGREED] += state[WEIGHT, at]
    if value < optima[place, OBJECTIVE] - 1e-10:
        optima[place, OBJECTIVE] = value
        optima[place, LOG_LIKELIHOOD] = state[LIKELIHOOD, at]
        optima[place, GRADIENT] = state[STEEPEST, at]
        for i in range(optima.shape[1] - PARAMETERS):
            optima[place, PARAMETERS + i] = state[POINT + i, at]
    if optima[place, OBJECTIVE] < optima[0, OBJECTIVE]:
        for i in range(optima.shape[1]):
            optima[0, i], optima[place, i] = optima[place, i], optima[0, i]
    return max(n_optima, place + 1)


def _has_ended(state: Array, at: int, best: float) -> bool:
    expected = state[EXPECTED, at]
    if state.itemsize < 8:
        level = state[UNDAMPED, at] or state[STEEPEST, at] < 0.01
        stuck = not state[RADIUS, at] > 0.01 or state[STEPS, at] >= _MOST_ROUGH_STEPS
        return bool(stuck or (level and expected < _ROUGH_GAIN))
    # Only a search that may still be the best needs all its digits.
    beaten = state[UNDAMPED, at] and expected < 1e-5 < state[VALUE, at] - best
    stuck = not state[RADIUS, at] > 1e-10 or state[STEPS, at] >= _MOST_STEPS
    return bool(stuck or beaten or state[STEEPEST, at] < GRADIENT_TOLERANCE)


def _is_hopeless(state: Array, at: int, best: float, hasty: bool) -> bool:
    """Undefined from its start, or crawling far above the best: a new start is a better bet."""
    patience, lead, steps_ahead = (3, 0.2, 12.0) if hasty else (10, 1.0, 100.0)
    value = state[VALUE, at]
    behind = value - best > lead + steps_ahead * state[EXPECTED, at]
    return bool((behind and state[STEPS, at] > patience) or value == np.inf)


def _descend(
    machine: Machine,
    trials: Array,
    n_items: int,
    starts: Array,
    fewest: int,
    per_optimum: int,
    optima: Array,
    n_optima: int,
    hasty: bool,
    unfinished: int,
) -> tuple[int, int, bool]:
    """Add to the `n_optima` that are known. Each past the first earns `per_optimum` more starts.

    The last `unfinished` searches may be left in their lanes, to go on with the next call.
    Returns the optima's count, the starts used, and whether every point tried was finite.
    """
    kernel, step, scratch, points, outputs, state, box = machine
    started = 0
    running = 0
    for at in range(state.shape[1]):
        running += state[STEPS, at] >= 0
    finite = True
    if not n_optima:
        optima[0, OBJECTIVE] = np.nan
    while True:
        wanted = min(len(starts), fewest + per_optimum * max(n_optima - 1, 0))
        for at in range(state.shape[1]):
            if state[STEPS, at] < 0 and started < wanted:
                _begin(machine, at, starts[started])
                started += 1
                running += 1
        if running <= (unfinished if n_optima and started >= wanted else 0):
            return n_optima, started, finite
        kernel(trials.ctypes, len(trials), n_items, points.ctypes, outputs.ctypes, scratch.ctypes)
        step(state.ctypes, outputs.ctypes, points.ctypes, box.ctypes)
        for at in range(state.shape[1]):
            if state[STEPS, at] < 0:
                continue
            state[STEPS, at] += 1
            finite &= state[FINITE, at] > 0
            known = (
                _heading_for(machine, at, optima, n_optima, hasty) if state[UNDAMPED, at] else -1
            )
            if known >= 0:
                optima[known, AGREED] += state[WEIGHT, at]
            elif state[VALUE, at] < np.inf and _has_ended(state, at, optima[0, OBJECTIVE]):
                n_optima = _note_optimum(state, at, optima, n_optima)
            elif not _is_hopeless(state, at, optima[0, OBJECTIVE], hasty):
                continue
            state[STEPS, at] = -1
            running -= 1


def _keep_the_best(optima: Array, n_optima: int) -> int:
    kept = 0
    for known in range(n_optima):
        if optima[known, OBJECTIVE] < optima[0, OBJECTIVE] + _WORTH_POLISHING:
            for i in range(optima.shape[1]):
                optima[kept, i] = optima[known, i]
            kept += 1
    return kept


def _explore(
    machine: Machine,
    survey: Survey,
    trials: Array,
    n_items: int,
    starts: Array,
    fewest: int,
    per_optimum: int,
    suggested: Array,
    optima: Array,
) -> tuple[int, int, bool]:
    """`_descend` from the common starts, then from those of a survey, if there is one.

    A better fit earns a new survey, and a doubtful survey more of the common starts. With all
    these to fall back on, each start is soon given up.
    """
    if not survey.fewest:
        return _descend(machine, trials, n_items, starts, fewest, per_optimum, optima, 0, False, 0)
    n, started, finite = _descend(
        machine, trials, n_items, starts, fewest, per_optimum, optima, 0, True, _STRAGGLERS
    )
    unused = starts[started:]
    surveyed = np.inf
    doubtful = False
    for _ in range(MOST_SURVEYS):
        if optima[0, OBJECTIVE] < surveyed - _WORTH_A_SURVEY:
            surveyed = optima[0, OBJECTIVE]
            best = optima[0, PARAMETERS:]
            count, doubtful = suggest(survey, trials, n_items, best, suggested[:, PARAMETERS:])
            further = suggested[:count]
            least = survey.fewest
        elif doubtful and len(unused):
            further = unused
            unused = unused[:0]
            least = _STARTS_IN_DOUBT
        else:
            break
        n, used, also_finite = _descend(
            machine, trials, n_items, further, least, per_optimum, optima, n, True, 0
        )
        started += used
        finite &= also_finite
    return n, started, finite


def search(
    rough: Machine,
    exact: Machine,
    survey: Survey,
    packed: tuple[Array, Array, Array],
    starts: Array,
    fewest: int,
    per_optimum: int,
    found: Array,
    results: Array,
) -> None:
    """Fit each subject. `found` has room for the optima of both precisions, and for new starts."""
    trials, offsets, n_items = packed
    near = found[0]
    optima = found[1]
    for s in range(len(results)):
        own = trials[offsets[s] : offsets[s + 1]]
        job = (survey, own, n_items[s], starts, fewest, per_optimum, found[2])
        n, started, finite = _explore(rough, *job, near)
        n = _keep_the_best(near, n)
        n, _, _ = _descend(exact, own, n_items[s], near[:n], n, 0, optima, 0, False, 0)
        if not (finite and abs(optima[0, OBJECTIVE] - near[0, OBJECTIVE]) < PRECISIONS_AGREE):
            # Single precision cannot be trusted with this model and subject.
            n, started, _ = _explore(exact, *job, optima)
        optima[0, STARTS] = started
        for column in range(results.shape[1]):
            results[s, column] = optima[0, column] if n else np.nan


def evaluate(
    machine: Machine, packed: tuple[Array, Array, Array], wanted: Array, results: Array
) -> None:
    """The kernel's first outputs at each subject's own points."""
    kernel, _, scratch, points, outputs, _, _ = machine
    trials, offsets, n_items = packed
    k, n_lanes = points.shape
    n_points = wanted.shape[1]
    for s in range(len(results)):
        own = trials[offsets[s] : offsets[s + 1]]
        for first in range(0, n_points, n_lanes):
            used = min(n_lanes, n_points - first)
            for at in range(used):
                for i in range(k):
                    points[i, at] = wanted[s, first + at, i]
            kernel(own.ctypes, len(own), n_items[s], points.ctypes, outputs.ctypes, scratch.ctypes)
            for at in range(used):
                for row in range(results.shape[2]):
                    results[s, first + at, row] = outputs[row, at]
