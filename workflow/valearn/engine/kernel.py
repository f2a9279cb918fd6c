"""The loop over one subject's trials, written in LLVM from a model's formulas.

    kernel(trials, n_trials, n_items, points, outputs, scratch)

`trials` holds rows of 32-bit integers (see `packing`). `points` and `outputs` hold one row of
lanes per search coordinate and per entry of `Formulas.outputs`.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from llvmlite import binding as llvm
from llvmlite import ir

from valearn.engine import formulas as f
from valearn.engine.lanes import Emitter, Lanes
from valearn.engine.learning import Learning
from valearn.engine.packing import CASE, COUNT, ITEMS, SIGN, row_width
from valearn.engine.routine import INDEX, INT
from valearn.spec.expression import Expr

_SUMS_PER_LOOP = 12  # AVX2 has 16 registers
_BLOCK_BITS = 8192  # of one staged value, so that a block stays in the nearest cache


def _block(lanes: Lanes) -> int:
    return _BLOCK_BITS // (lanes.bits * lanes.width)


def output_rows(formulas: f.Formulas, lanes: Lanes) -> int:
    """After its outputs, the kernel needs room for its sums and a block's staged values."""
    return (
        len(formulas.outputs)
        + len(formulas.scoring.sums)
        + _block(lanes) * sum(map(len, formulas.scoring.stages))
    )


class _Likelihood(Learning):
    """A block of trials goes through one stage after another, each a short loop.

    In one long loop, the processor would wait for each trial's exp and divisions in turn, and
    the sums would not fit its registers.
    """

    def __init__(self, formulas: f.Formulas, lanes: Lanes, n_slots: int) -> None:
        vectors = lanes.vector.as_pointer()
        super().__init__(formulas, lanes, [INT.as_pointer(), INDEX, INDEX, vectors, vectors])
        self.trials, self.n_trials, self.n_items, self.points, self.outputs = self.arguments
        self.n_slots = n_slots
        self.width = row_width(n_slots)
        # Items that share nothing are taken one after another, and their values stay in registers.
        self.item_by_item = n_slots == 1 and not self.memory
        self.in_hand = {key: self.variable(0) for key in self.per_item}
        self.last_item = self.b.alloca(INT)
        self.b.store(INT(-1), self.last_item)
        self.scoring = formulas.scoring
        self.block = _block(lanes)
        self.staged = {value: i for i, value in enumerate(chain(*self.scoring.stages))}
        self.stride = sum(map(len, self.scoring.stages))
        self.buffer = self.at(self.outputs, len(formulas.outputs) + len(self.scoring.sums))
        self.n_scored = self.b.alloca(INDEX)  # in this block
        self.slot = INDEX(0)
        self.sums = {name: self.variable(0) for name in (f.total(()), *self.scoring.sums)}
        # Outside their own loop the sums rest in memory, and leave the registers to other stages.
        rows = enumerate(self.scoring.sums, len(formulas.outputs))
        self.resting = {name: self.at(self.outputs, row) for row, name in rows}
        # A running product of probabilities saves a logarithm per trial.
        self.product = self.variable(1)
        self.power = self.variable(0)
        self.known: dict[Expr, ir.Value] = {}

    def place(self, name: Expr) -> ir.Value:
        if name in self.sums:
            return self.sums[name]
        if name.args[0] == "search":
            return self.at(self.points, name.args[1])
        if self.item_by_item:
            _, _, value, by = name.args
            return self.in_hand[False, value, by]
        return super().place(name)

    def accumulate(self, emit: Emitter, place: ir.Value, term: ir.Value) -> None:
        self.store(emit.add(self.load(place), term), place)

    def buffered(self, value: Expr) -> ir.Value:
        return self.at(self.buffer, self.slot, self.staged[value], self.stride)

    def keep(self, values: list[Expr], emit: Emitter) -> None:
        for value in values:
            self.store(emit(value), self.buffered(value))

    def next_row(self, t: ir.Value) -> list[ir.Value]:
        b = self.b
        if self.item_by_item:
            t = b.sext(b.load(self.at(self.trials, t, self.width - 1, self.width)), INDEX)
        row = [b.load(self.at(self.trials, t, c, self.width)) for c in range(ITEMS + self.n_slots)]
        if self.item_by_item:
            with b.if_then(b.icmp_signed("!=", row[ITEMS], b.load(self.last_item)), likely=False):
                b.store(row[ITEMS], self.last_item)
                for key, place in self.in_hand.items():
                    self.store(self.lanes.constant(self.formulas.start[key]), place)
        return row

    def follow(self, t: ir.Value) -> None:
        """The first stage, and the learning."""
        b = self.b
        row = self.next_row(t)
        self.shown = row[ITEMS:]
        with b.if_then(b.icmp_signed("!=", row[COUNT], INT(0))):
            emit = self.emitter(self.known)
            for name, column in ((f.SIGN, SIGN), (f.WEIGHT, COUNT)):
                emit.known[name] = self.in_every_lane(
                    b.sitofp(row[column], self.lanes.vector.element)
                )
            emit.known[f.LOGIT], emit.known[f.LAPSE] = map(emit, self.formulas.choice)
            self.slot = b.load(self.n_scored)
            self.keep(self.scoring.stages[0], emit)
            b.store(b.add(self.slot, INDEX(1)), self.n_scored)
        self.learn(row[CASE], self.known)

    @contextmanager
    def stage(self, number: int) -> Iterator[Emitter]:
        stored = set(chain(*self.scoring.stages[:number]))

        def read(value: Expr) -> ir.Value:
            return self.load(self.buffered(value) if value in stored else self.place(value))

        with self.repeat(self.b.load(self.n_scored)) as self.slot:
            yield Emitter(self.b, self.lanes, read, self.known, stored)

    def multiply(self, emit: Emitter, product: ir.Value, factor: ir.Value) -> None:
        mantissa, power = emit.split(factor)
        self.store(emit.mul(product, mantissa), self.product)
        self.accumulate(emit, self.power, power)

    def add_log(self, emit: Emitter) -> None:
        b = self.b
        probability = emit(self.scoring.probability)
        weight = emit(f.WEIGHT)
        with b.if_else(self.in_any_lane(emit(f.WEIGHT > 1))) as (repeatedly, once):
            with repeatedly:
                self.accumulate(
                    emit, self.sums[f.total(())], emit.mul(weight, emit.log(probability))
                )
            with once:
                self.multiply(emit, self.load(self.product), probability)

    def score(self) -> None:
        _, chances, weights = self.scoring.stages
        with self.stage(1) as emit:
            self.keep(chances, emit)
        with self.stage(2) as emit:
            self.keep(weights, emit)
            self.add_log(emit)
        self.multiply(emit, emit(1), self.load(self.product))  # back to near 1
        sums = list(self.scoring.sums.items())
        n_loops = math.ceil(len(sums) / _SUMS_PER_LOOP)
        for i in range(n_loops):
            own = dict(sums[len(sums) * i // n_loops : len(sums) * (i + 1) // n_loops])
            for name in own:
                self.store(self.load(self.resting[name]), self.sums[name])
            with self.stage(3) as emit:
                self.assign({name: name + term for name, term in own.items()}, emit)
            for name in own:
                self.store(self.load(self.sums[name]), self.resting[name])

    def write(self) -> None:
        b = self.b
        emit = self.emitter()
        self.known = {f.parameter(i): emit(x) for i, x in enumerate(self.formulas.parameters)}
        if not self.item_by_item:
            self.forget(self.n_items)
        for place in self.resting.values():
            self.store(emit(0), place)
        size = INDEX(self.block)
        with self.repeat(b.udiv(b.add(self.n_trials, INDEX(self.block - 1)), size)) as block:
            first = b.mul(block, size)
            left = b.sub(self.n_trials, first)
            b.store(INDEX(0), self.n_scored)
            with self.repeat(b.select(b.icmp_signed("<", left, size), left, size)) as t:
                self.follow(b.add(first, t))
            self.score()
        log_likelihood = self.sums[f.total(())]
        self.accumulate(emit, log_likelihood, emit.log(self.load(self.product)))
        self.accumulate(emit, log_likelihood, emit.mul(self.load(self.power), emit(math.log(2))))
        emit.known |= self.known | {name: self.load(at) for name, at in self.resting.items()}
        emit.known |= {f.total(by): emit(total) for by, total in self.scoring.totals.items()}
        for row, value in enumerate(self.formulas.outputs):
            self.store(emit(value), self.at(self.outputs, row))


def write_kernel(formulas: f.Formulas, lanes: Lanes, n_slots: int) -> llvm.ModuleRef:
    routine = _Likelihood(formulas, lanes, n_slots)
    with routine.flushing_to_zero():
        routine.write()
    return routine.finished()
