"""The loops over trials that a survey needs, written in LLVM from a model's formulas.

    logits(trials, n_trials, n_items, points, outputs, scratch)
    profile(trials, n_trials, n_items, points, n_blocks, n_probes,
            factors, shared, crossed, surface, scratch)

`logits` writes two rows for each scored trial: the logit, and its probability. `profile` writes
the surface for `n_blocks` sets of lanes. `survey` names the parts of its other arrays.
"""

from collections.abc import Callable

from llvmlite import binding as llvm
from llvmlite import ir

from valearn.engine import formulas as f
from valearn.engine import survey
from valearn.engine.lanes import Emitter, Lanes
from valearn.engine.learning import Learning
from valearn.engine.packing import CASE, COUNT, ITEMS, row_width
from valearn.engine.routine import INDEX, INT
from valearn.spec.expression import Expr, Value, larger, logistic, smaller, symbol

_TINY = 1e-15
# Sums of products of the first term x, the second term c and the target y.
_XX, _XY, _XC = (symbol("sum", name) for name in ("xx", "xy", "xc"))


class _Replay(Learning):
    def __init__(
        self, formulas: f.Formulas, lanes: Lanes, n_slots: int, further: list[ir.Type]
    ) -> None:
        signature = [INT.as_pointer(), INDEX, INDEX, lanes.vector.as_pointer(), *further]
        super().__init__(formulas, lanes, signature)
        self.trials, self.n_trials, self.n_items, self.points, *self.further = self.arguments
        self.n_slots = n_slots
        self.n_scored = self.b.alloca(INDEX)
        self.locals: dict[Expr, ir.Value] = {}

    def place(self, name: Expr) -> ir.Value:
        return self.locals[name] if name in self.locals else super().place(name)

    def replay(self, block: ir.Value | int, score: Callable[[Emitter, ir.Value], None]) -> None:
        """`score` is given each scored trial's number among those."""
        b = self.b
        k = len(self.formulas.parameters)
        self.locals |= {f.search_coordinate(i): self.at(self.points, block, i, k) for i in range(k)}
        emit = self.emitter()
        known = {f.parameter(i): emit(x) for i, x in enumerate(self.formulas.parameters)}
        self.forget(self.n_items)
        b.store(INDEX(0), self.n_scored)
        width = row_width(self.n_slots)
        with self.repeat(self.n_trials) as t:
            row = [b.load(self.at(self.trials, t, c, width)) for c in range(ITEMS + self.n_slots)]
            self.shown = row[ITEMS:]
            with b.if_then(b.icmp_signed("!=", row[COUNT], INT(0))):
                number = b.load(self.n_scored)
                score(self.emitter(known), number)
                b.store(b.add(number, INDEX(1)), self.n_scored)
            self.learn(row[CASE], known)


def write_logits(formulas: f.Formulas, lanes: Lanes, n_slots: int) -> llvm.ModuleRef:
    routine = _Replay(formulas, lanes, n_slots, [lanes.vector.as_pointer()])
    logit = formulas.choice.logit

    def score(emit: Emitter, number: ir.Value) -> None:
        for row, value in enumerate((logit, logistic(logit))):
            routine.store(emit(value), routine.at(routine.further[0], number, row, 2))

    with routine.flushing_to_zero():
        routine.replay(0, score)
    return routine.finished()


def _regression(
    xx: Value, xy: Value, xc: Value, cc: Value, cy: Value, box: list[Expr]
) -> list[Value]:
    """The weights a and b, within their bounds, that bring a x + b c closest to y.

    The arguments are sums of products. Returns the rows of a survey's surface.
    """

    def within(weight: Value, low: Value, high: Value) -> Value:
        return smaller(larger(weight, low), high)

    xx = xx + _TINY
    cc = cc + _TINY
    a = within((xy - xc * cy / cc) / larger(xx - xc * xc / cc, 1e-6 * xx), *box[:2])
    b = within((cy - a * xc) / cc, *box[2:])
    a = within((xy - b * xc) / xx, *box[:2])
    return [a, b, a * (0.5 * a * xx + b * xc - xy) + b * (0.5 * b * cc - cy)]


class _Profile(_Replay):
    """The first term's rates differ between lanes. Each of the second's `n_probes` is a factor."""

    def __init__(self, formulas: f.Formulas, lanes: Lanes, n_slots: int) -> None:
        numbers = lanes.vector.element.as_pointer()
        vectors = lanes.vector.as_pointer()
        further = [INDEX, INDEX, numbers, numbers, vectors, vectors]
        super().__init__(formulas, lanes, n_slots, further)
        self.n_blocks, self.n_probes, *arrays = self.further
        self.factors, self.shared, self.crossed, self.surface = arrays
        b = self.b
        # With no second term, there is one surface, whose sums for that term stay 0.
        self.n_surfaces = b.select(
            b.icmp_signed(">", self.n_probes, INDEX(0)), self.n_probes, INDEX(1)
        )
        self.locals |= {name: self.variable(0) for name in (_XX, _XY)}

    def given(
        self, emit: Emitter, numbers: ir.Value, first: ir.Value | int, count: int
    ) -> list[Expr]:
        """Symbols for so many numbers, which are the same in every lane."""
        names = [symbol("given", len(emit.known) + i) for i in range(count)]
        for i, name in enumerate(names):
            emit.known[name] = self.in_every_lane(self.load(self.at(numbers, first, i)))
        return names

    def clear(self) -> None:
        self.assign({_XX: 0.0, _XY: 0.0}, self.emitter())
        with self.repeat(self.n_surfaces) as probe:
            self.store(self.lanes.constant(0), self.at(self.crossed, probe))

    def score(self, emit: Emitter, number: ir.Value) -> None:
        b = self.b
        x = self.formulas.choice.logit
        row = self.at(self.factors, b.mul(number, b.add(self.n_probes, INDEX(survey.PROBES))))
        factors = self.given(emit, row, 0, survey.PROBES)
        curvature = factors[survey.CURVATURE]
        self.assign({_XX: _XX + curvature * x * x, _XY: _XY + factors[survey.TARGET] * x}, emit)
        with self.repeat(self.n_probes) as probe:
            self.locals[_XC] = self.at(self.crossed, probe)
            (factor,) = self.given(emit, self.at(row, survey.PROBES), probe, 1)
            self.assign({_XC: _XC + factor * x}, emit)

    def solve(self, block: ir.Value) -> None:
        b = self.b
        with self.repeat(self.n_surfaces) as probe:
            emit = self.emitter()
            self.locals[_XC] = self.at(self.crossed, probe)
            box = self.given(emit, self.shared, 0, survey.PROBE_SUMS)
            cc, cy = self.given(emit, self.at(self.shared, probe, survey.PROBE_SUMS, 2), 0, 2)
            for row, value in enumerate(_regression(_XX, _XY, _XC, cc, cy, box)):
                sheet = b.add(b.mul(INDEX(row), self.n_surfaces), probe)
                place = self.at(self.surface, b.add(b.mul(sheet, self.n_blocks), block))
                self.store(emit(value), place)


def write_profile(formulas: f.Formulas, lanes: Lanes, n_slots: int) -> llvm.ModuleRef:
    routine = _Profile(formulas, lanes, n_slots)
    with routine.flushing_to_zero(), routine.repeat(routine.n_blocks) as block:
        routine.clear()
        routine.replay(block, routine.score)
        routine.solve(block)
    return routine.finished()
