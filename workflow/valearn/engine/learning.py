"""The part that a likelihood's loop over trials shares with a simulation's."""

from llvmlite import ir

from valearn.engine import formulas as f
from valearn.engine.lanes import Lanes
from valearn.engine.routine import INDEX, INT, Routine
from valearn.spec.expression import Expr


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

    def learn(self, case_seen: ir.Value, known: dict[Expr, ir.Value]) -> None:
        b = self.b
        after = b.append_basic_block()
        switch = b.switch(case_seen, after)
        for case, update in enumerate(self.formulas.updates):
            block = b.append_basic_block()
            switch.add_case(INT(case), block)
            b.position_at_end(block)
            emit = self.emitter(known)
            # Values keep the model's own arithmetic. Their derivatives reuse each exp and log.
            for state, value in update.items():
                if not state.args[3]:
                    emit(value)
            emit.allow_regrouping()
            self.assign(update, emit)
            b.branch(after)
        b.position_at_end(after)
