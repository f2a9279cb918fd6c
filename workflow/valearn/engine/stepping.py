"""One step of Newton's method within bounds and a trust radius, in every lane at once.

    step(state, outputs, points, box)

It takes in the kernel's `outputs` at `points`, and leaves the points to try next. `state` has the
rows that `newton` names, and `box` the lower bounds, then the upper ones.
"""

from collections.abc import Iterable
from functools import cache, reduce
from itertools import combinations_with_replacement

from llvmlite import binding as llvm
from llvmlite import ir

from valearn.engine import newton
from valearn.engine.lanes import Lanes
from valearn.engine.machine import machine_code
from valearn.engine.routine import INDEX, NAME, Routine
from valearn.spec.expression import Expr, Value, larger, smaller, symbol, where

Changes = dict[Expr, Value]
_STATE, _OUTPUTS, _POINTS, _BOX = range(4)
_MOST_ATTEMPTS = 100
_LARGEST_RADIUS = 4.0
_LONGEST_STRETCH = 100.0
_TINY = 1e-30
# How far rounding may move an objective, relative to its size, by the bits of a number.
_NOISE = {64: 1e-13, 32: 5e-7}


def _longest(values: Iterable[Value]) -> Value:
    return reduce(larger, map(abs, values), 0.0)


def _rows(array: int, first: int, count: int) -> list[Expr]:
    return [symbol(array, first + row) for row in range(count)]


def state_rows(k: int) -> int:
    return newton.POINT + 4 * k + k * (k + 1) // 2


class _Step:
    """Each method gives the changes of one stage."""

    def __init__(self, k: int) -> None:
        self.k = k
        numbers = _rows(_STATE, 0, newton.POINT)
        self.value = numbers[newton.VALUE]
        self.likelihood = numbers[newton.LIKELIHOOD]
        self.radius = numbers[newton.RADIUS]
        self.expected = numbers[newton.EXPECTED]
        self.steepest = numbers[newton.STEEPEST]
        self.undamped = numbers[newton.UNDAMPED]
        self.finite = numbers[newton.FINITE]
        self.damping = numbers[newton.DAMPING]
        self.unsolved = numbers[newton.UNSOLVED]
        self.running = numbers[newton.STEPS] >= 0
        self.point, self.step, self.free, self.slope = (
            _rows(_STATE, newton.POINT + i * k, k) for i in range(4)
        )
        pairs = list(combinations_with_replacement(range(k), 2))
        self.hessian = dict(
            zip(pairs, _rows(_STATE, newton.POINT + 4 * k, len(pairs)), strict=True)
        )
        self.tried = _rows(_POINTS, 0, k)
        self.low = _rows(_BOX, 0, k)
        self.high = _rows(_BOX, k, k)

    def accept(self, noise: float) -> Changes:
        """Move to the point just tried if it is no worse, and adapt the trust radius."""
        kept = [self.likelihood, self.value, *self.slope, *self.hessian.values()]
        outputs = _rows(_OUTPUTS, 0, len(kept))
        finite = sum(outputs) - sum(outputs) == 0
        gain = self.value - outputs[1]
        good = where(finite, gain > -noise * (1 + abs(outputs[1])), 0.0)
        length = _longest(self.step)
        wider = smaller(larger(self.radius, 2 * length), _LARGEST_RADIUS)
        radius = where(good, where(gain > 0.5 * self.expected, wider, self.radius), 0.5 * length)
        moves = zip([*kept, *self.point], [*outputs, *self.tried], strict=True)
        changes = {old: where(good, new, old) for old, new in moves}
        return changes | {self.radius: radius, self.finite: finite}

    def _blocked(self, i: int, push: Value) -> Value:
        at_high = where(push > 0, self.point[i] >= self.high[i], 0.0)
        return where(push < 0, self.point[i] <= self.low[i], at_high)

    def hold(self) -> Changes:
        """Fix each coordinate that the slope pushes past its bound."""
        free = [where(self._blocked(i, -slope), 0.0, 1.0) for i, slope in enumerate(self.slope)]
        steepest = _longest(
            slope * is_free for slope, is_free in zip(self.slope, free, strict=True)
        )
        changes = dict(zip(self.free, free, strict=True))
        return changes | {self.steepest: steepest, self.damping: 0.0, self.unsolved: 1.0}

    def solve(self) -> tuple[list[Value], Changes]:
        """The damped Newton step in the free coordinates, by LDL; first its parts, in order.

        It is unsolved, and damped more, if the surface is not a bowl or the step is too long.
        """
        k = self.k
        scaled: dict[tuple[int, int], Value] = {}
        factor: dict[tuple[int, int], Value] = {}
        inverses: list[Value] = []
        step: list[Value] = []
        bowl: Value = 1.0
        for i in range(k):
            pivot = where(self.free[i], self.hessian[i, i] + self.damping, 1.0)
            step.append(-self.slope[i] * self.free[i])
            for j in range(i):
                scaled[i, j] = self.hessian[j, i] * self.free[i] * self.free[j]
                for m in range(j):
                    scaled[i, j] -= scaled[i, m] * factor[j, m]
                factor[i, j] = scaled[i, j] * inverses[j]
                pivot -= scaled[i, j] * factor[i, j]
                step[i] -= factor[i, j] * step[j]
            inverses.append(1 / pivot)
            bowl = where(pivot > 0, bowl, 0.0)
        parts = [*factor.values(), *step]
        for i in reversed(range(k)):
            step[i] *= inverses[i]
            for j in range(i + 1, k):
                step[i] -= factor[j, i] * step[j]
            parts.append(step[i])
        usable = where(_longest(step) <= 3 * self.radius, bowl, 0.0)
        blocked = [where(usable, self._blocked(i, step[i]), 0.0) for i in range(k)]
        more = larger(2 * self.damping, larger(0.03 * self.steepest / self.radius, 1e-12))
        changes = dict(zip(self.step, step, strict=True))
        changes |= {
            free: where(held, 0.0, free) for free, held in zip(self.free, blocked, strict=True)
        }
        changes[self.damping] = where(usable, self.damping, more)
        changes[self.unsolved] = where(self.running, where(usable, sum(blocked), 1.0), 0.0)
        return parts, changes

    def scale(self) -> Changes:
        """Scale the step to fit the radius and the bounds, and say what it should gain."""
        fall = -sum(slope * step for slope, step in zip(self.slope, self.step, strict=True))
        bend = fall - self.damping * sum(step * step for step in self.step)
        # Damping gives a good direction, but stops short of the lowest point along it.
        lowest = fall / larger(bend, _TINY)
        share = where(bend * _LONGEST_STRETCH > fall, lowest, _LONGEST_STRETCH)
        share = smaller(self.radius / larger(_longest(self.step), _TINY), share)
        for i, step in enumerate(self.step):
            room = where(step > 0, self.high[i], self.low[i]) - self.point[i]
            # A little too far, so that rounding cannot stop it short of the bound.
            share = where(step == 0, share, smaller(room / step * (1 + 1e-6), share))
        changes = {
            self.expected: share * (fall - 0.5 * share * bend),
            self.undamped: where(self.damping == 0, share > 0.999, 0.0),
        }
        for i, step in enumerate(self.step):
            changes[step] = step * share
            moved = self.point[i] + step * share
            changes[self.tried[i]] = smaller(larger(moved, self.low[i]), self.high[i])
        return changes


class _Stepper(Routine):
    def place(self, name: Expr) -> ir.Value:
        array, row = name.args
        return self.at(self.arguments[array], row)


def _write(k: int, lanes: Lanes) -> llvm.ModuleRef:
    routine = _Stepper(lanes, [lanes.vector.as_pointer()] * 4)
    step = _Step(k)
    with routine.flushing_to_zero():
        routine.assign(step.accept(_NOISE[lanes.bits]), routine.emitter())
        routine.assign(step.hold(), routine.emitter())
        with routine.repeat(
            INDEX(_MOST_ATTEMPTS), lambda: routine.in_any_lane(routine.read(step.unsolved))
        ):
            emit = routine.emitter()
            parts, changes = step.solve()
            for part in parts:  # asked for the result alone, the emitter would recurse too deep
                emit(part)
            routine.assign(changes, emit)
        routine.assign(step.scale(), routine.emitter())
    return routine.finished()


@cache
def compile_step(k: int, lanes: Lanes) -> int:
    """The address of `step` for k parameters."""
    sources = ("stepping", "newton", "routine", "lanes")
    return int(
        machine_code((k, lanes), sources, lambda: _write(k, lanes)).get_function_address(NAME)
    )
