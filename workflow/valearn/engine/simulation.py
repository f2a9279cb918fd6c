"""New choices from a model, by a loop written in LLVM from the formulas that it is fitted with."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir

from valearn.engine import formulas as f
from valearn.engine.compiler import spelt_out
from valearn.engine.lanes import Lanes
from valearn.engine.learning import Learning
from valearn.engine.machine import machine_code
from valearn.engine.routine import INDEX, INT, NAME
from valearn.spec.events import Events
from valearn.spec.expression import Expr
from valearn.spec.model import Layout, Model

_BYTE = ir.IntType(8)
_FLOAT = ir.DoubleType()
_ONE_BY_ONE = Lanes(64, 1)  # learners part ways at their first choice
# offsets, items, payoffs, luck, parameters, starts, first, outcome
_ARRAYS = (INDEX, INT, _BYTE, _FLOAT, _FLOAT, _FLOAT, _BYTE, _BYTE)


class _Simulation(Learning):
    def __init__(self, formulas: f.Formulas, layout: Layout) -> None:
        pointers = [kind.as_pointer() for kind in _ARRAYS]
        super().__init__(formulas, _ONE_BY_ONE, [INDEX, INDEX, *pointers])
        self.layout = layout
        self.n_learners, self.n_items, *arrays = self.arguments
        self.offsets, self.items, self.payoffs, self.luck = arrays[:4]
        self.parameters, self.starts, self.first, self.outcome = arrays[4:]

    def begin(self, learner: ir.Value) -> None:
        b = self.b
        for key, place in self.memory.items():
            self.store(self.lanes.constant(self.formulas.start[key]), place)
        width = len(self.per_item)
        with self.repeat(self.n_items) as item:
            row = b.add(b.mul(learner, self.n_items), item)
            for column in range(width):
                start = self.in_every_lane(b.load(self.at(self.starts, row, column, width)))
                self.store(start, self.at(self.scratch, item, column, width))

    def play(self, t: ir.Value, known: dict[Expr, ir.Value]) -> None:
        b = self.b
        slots = len(self.layout.items)
        self.shown = [b.load(self.at(self.items, t, slot, slots)) for slot in range(slots)]
        chance = self.emitter(known)(self.formulas.choice.probability)
        luck = b.load(self.at(self.luck, t))
        first = b.fcmp_ordered("<", luck, b.extract_element(chance, INT(0)))
        payoffs = [b.load(self.at(self.payoffs, t, option, 2)) for option in (1, 0)]
        outcome = b.select(first, *payoffs)
        b.store(b.zext(first, _BYTE), self.at(self.first, t))
        b.store(outcome, self.at(self.outcome, t))
        case = b.select(first, INT(len(self.layout.outcomes)), INT(0))
        with b.if_then(b.icmp_signed(">=", outcome, _BYTE(0))):
            self.learn(b.add(case, b.sext(outcome, INT)), known)

    def write(self) -> llvm.ModuleRef:
        b = self.b
        k = len(self.formulas.parameters)
        with self.repeat(self.n_learners) as learner:
            self.begin(learner)
            known = {
                f.parameter(i): self.in_every_lane(b.load(self.at(self.parameters, learner, i, k)))
                for i in range(k)
            }
            start, end = (b.load(self.at(self.offsets, learner, step)) for step in (0, 1))
            with self.repeat(b.sub(end, start)) as t:
                self.play(b.add(start, t), known)
        return self.finished()


@lru_cache(256)
def _compiled(model: Model, layout: Layout) -> Callable[..., None]:
    # The items' start values are given with each call, as they may differ between learners.
    formulas = f.trace(replace(model, values=dict.fromkeys(model.values, 0.0)), layout, 0)
    code = machine_code(
        spelt_out(formulas, layout),
        ("simulation", "compiler", "learning", "routine", "lanes"),
        lambda: _Simulation(formulas, layout).write(),
    )
    pointers = [ctypes.c_void_p] * (len(_ARRAYS) + 1)
    signature = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, *pointers)
    return signature(code.get_function_address(NAME))


def simulate(
    model: Model, design: Events, payoffs: np.ndarray, parameters: np.ndarray, luck: np.ndarray
) -> Events:
    """New choices and outcomes on the design's trials.

    `payoffs[trial]` holds the outcome of choosing the second and the first option, and
    `luck` one uniform number per trial.
    """
    n_trials = len(design.first)
    n_items = int(design.items.max(initial=0)) + 1
    starts = np.empty((len(design), n_items, len(model.values)))
    for column, value in enumerate(model.values.values()):
        starts[..., column] = value
    first = np.zeros(n_trials, bool)
    outcome = np.zeros(n_trials, np.int8)
    arrays = (
        np.ascontiguousarray(design.offsets, np.int64),
        np.ascontiguousarray(design.items, np.int32),
        np.ascontiguousarray(payoffs, np.int8).reshape(n_trials, 2),
        np.ascontiguousarray(luck, float).reshape(n_trials),
        np.ascontiguousarray(parameters, float).reshape(len(design), len(model.parameters)),
        starts,
        first,
        outcome,
        np.empty((n_items, len(model.values))),
    )
    _compiled(model, design.layout)(len(design), n_items, *(each.ctypes.data for each in arrays))
    return replace(design, first=first, outcome=outcome)
