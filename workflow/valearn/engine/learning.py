"""The part that a likelihood's loop over trials shares with a simulation's."""

from llvmlite import ir

from valearn.engine import formulas as f
from valearn.engine.lanes import Lanes
from valearn.engine.routine import INDEX, INT, Routine
from valearn.spec.expression import Expr, Value


class Learning(Routine):
    """The learnt values, and the code that updates them."""

    def __init__(self, formulas: f.Formulas, lanes: Lanes, signature: list[ir.Type]) -> None:
        """One more argument is the scratch space, which holds the values of each item."""
        super().__init__(lanes, [*signature, lanes.vector.as_pointer()])
        *self.arguments, self.scratch = self.arguments
        self.formulas = formulas
        self.per_item = [key for key in formulas.start if not key[0]]
        self.memory = {k: self.variable(v) for k, v in formulas.start.items() if k[0]}
        self.shown: list[ir.Value] = []  # the items of the current trial

    def place(self, name: Expr) -> ir.Value:
        _, slot, value, by = name.args
        if slot == f.MEMORY:
            return self.memory[True, value, by]
        item = self.b.sext(self.shown[slot], INDEX)
        column = self.per_item.index((False, value, by))
        return self.at(self.scratch, item, column, len(self.per_item))

    def forget(self, n_items: ir.Value) -> None:
        """Every value goes back to its start."""
        start = {key: self.lanes.constant(value) for key, value in self.formulas.start.items()}
        for key, place in self.memory.items():
            self.store(start[key], place)
        with self.repeat(n_items) as item:
            for column, key in enumerate(self.per_item):
                self.store(start[key], self.at(self.scratch, item, column, len(self.per_item)))

    def _update(self, update: dict[Expr, Value], known: dict[Expr, ir.Value]) -> None:
        emit = self.emitter(known)
        # Values keep the model's own arithmetic. Their derivatives reuse each exp and log.
        for state, value in update.items():
            if not state.args[3]:
                emit(value)
        emit.allow_regrouping()
        self.assign(update, emit)

    def learn(self, case_seen: ir.Value, known: dict[Expr, ir.Value]) -> None:
        """Nothing is learnt from a negative case."""
        b = self.b

        # Processors foresee these branches better than the one jump of a switch.
        def among(cases: range) -> None:
            if len(cases) == 1:
                return self._update(self.formulas.updates[cases[0]], known)
            half = len(cases) // 2
            with b.if_else(b.icmp_signed("<", case_seen, INT(cases[half]))) as (lower, upper):
                with lower:
                    among(cases[:half])
                with upper:
                    among(cases[half:])

        with b.if_then(b.icmp_signed(">=", case_seen, INT(0))):
            among(range(len(self.formulas.updates)))
