"""One function in LLVM, with the few constructs that the engine's loops need."""

import platform
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from llvmlite import binding as llvm
from llvmlite import ir

from valearn.engine.lanes import Emitter, Lanes
from valearn.spec.expression import Expr, Value

NAME = "routine"
INT = ir.IntType(32)
INDEX = ir.IntType(64)
_FLUSH_TO_ZERO = 0x8040  # bits of x86's control register


class Routine:
    def __init__(self, lanes: Lanes, signature: list[ir.Type]) -> None:
        self.lanes = lanes
        self.module = ir.Module()
        function = ir.Function(self.module, ir.FunctionType(ir.VoidType(), signature), NAME)
        self.arguments = function.args
        for argument in function.args:
            if argument.type != INDEX:
                argument.add_attribute("noalias")
        self.b = ir.IRBuilder(function.append_basic_block())

    def place(self, name: Expr) -> ir.Value:
        """Where a symbol's value is kept."""
        raise NotImplementedError

    def read(self, name: Expr) -> ir.Value:
        return self.load(self.place(name))

    def load(self, place: ir.Value) -> ir.Value:
        return self.b.load(place, align=self.lanes.bits // 8)

    def store(self, value: ir.Value, place: ir.Value) -> None:
        self.b.store(value, place, align=self.lanes.bits // 8)

    def emitter(self, known: dict[Expr, ir.Value] | None = None) -> Emitter:
        return Emitter(self.b, self.lanes, self.read, known)

    def assign(self, changes: Mapping[Expr, Value], emit: Emitter) -> None:
        """All at once: each new value is computed from the old ones."""
        new_values = [emit(value) for value in changes.values()]
        for name, value in zip(changes, new_values, strict=True):
            self.store(value, self.place(name))

    def variable(self, start: float) -> ir.Value:
        place = self.b.alloca(self.lanes.vector)
        self.store(self.lanes.constant(start), place)
        return place

    def at(self, array: ir.Value, row: ir.Value | int, column: int = 0, width: int = 1) -> ir.Value:
        row = INDEX(row) if isinstance(row, int) else row
        return self.b.gep(array, [self.b.add(self.b.mul(row, INDEX(width)), INDEX(column))])

    def in_every_lane(self, number: ir.Value) -> ir.Value:
        one_lane = self.b.insert_element(self.lanes.constant(0), number, INT(0))
        first = ir.VectorType(INT, self.lanes.width)([0] * self.lanes.width)
        return self.b.shuffle_vector(one_lane, one_lane, first)

    def in_any_lane(self, condition: ir.Value) -> ir.Value:
        holds = self.b.fcmp_ordered("!=", condition, self.lanes.constant(0))
        mask = ir.IntType(self.lanes.width)
        return self.b.icmp_unsigned("!=", self.b.bitcast(holds, mask), mask(0))

    @contextmanager
    def repeat(
        self, times: ir.Value, only_while: Callable[[], ir.Value] | None = None
    ) -> Iterator[ir.Value]:
        b = self.b
        before = b.block
        test, body, after = (b.append_basic_block() for _ in range(3))
        b.branch(test)
        b.position_at_end(test)
        index = b.phi(INDEX)
        index.add_incoming(INDEX(0), before)
        go_on = b.icmp_signed("<", index, times)
        b.cbranch(b.and_(go_on, only_while()) if only_while else go_on, body, after)
        b.position_at_end(body)
        yield index
        index.add_incoming(b.add(index, INDEX(1)), b.block)
        b.branch(test)
        b.position_at_end(after)

    @contextmanager
    def flushing_to_zero(self) -> Iterator[None]:
        """Fading values soon fall below the range of single precision, where x86 is very slow."""
        if self.lanes.exact or platform.machine().lower() not in ("x86_64", "amd64"):
            yield
            return
        b = self.b
        signature = ir.FunctionType(ir.VoidType(), [INT.as_pointer()])
        get, put = (
            ir.Function(self.module, signature, f"llvm.x86.sse.{x}mxcsr") for x in ("st", "ld")
        )
        callers = b.alloca(INT)
        ours = b.alloca(INT)
        b.call(get, [callers])
        b.store(b.or_(b.load(callers), INT(_FLUSH_TO_ZERO)), ours)
        b.call(put, [ours])
        yield
        b.call(put, [callers])

    def finished(self) -> llvm.ModuleRef:
        self.b.ret_void()
        return llvm.parse_assembly(str(self.module))
