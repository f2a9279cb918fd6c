"""Turn expressions into LLVM instructions that work on several parameter vectors at once."""

import math
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from valearn.spec.expression import Expr, Value

# Two parts of log(2), the first so short that its multiples are exact.
_LN2_HIGH = 0.693359375
_LN2_LOW = -2.1219444005469057e-4


class Lanes(NamedTuple):
    """`width` numbers side by side, in double (64 bits) or single (32) precision."""

    bits: int
    width: int

    @property
    def exact(self) -> bool:
        return self.bits == 64

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(f"float{self.bits}")

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.DoubleType() if self.exact else ir.FloatType(), self.width)

    def constant(self, value: float) -> ir.Constant:
        with np.errstate(over="ignore"):  # too large a number becomes infinite
            return ir.Constant(self.vector, [float(self.dtype.type(value))] * self.width)

    def rows(self, count: int) -> np.ndarray:
        """Zeros, in rows that do not straddle cache lines."""
        flat = np.zeros((count + 1) * self.width, self.dtype)
        skip = -(flat.ctypes.data // flat.itemsize) % self.width
        return flat[skip : skip + count * self.width].reshape(count, self.width)


class _Format(NamedTuple):
    fraction_bits: int
    bias: int  # of the exponent
    exp_terms: int
    log_terms: int
    largest_exponent: float  # whose exp can still be squared


_FORMATS = {64: _Format(52, 1023, 13, 10, 300.0), 32: _Format(23, 127, 7, 4, 40.0)}


class Emitter:
    """Emits each distinct expression once. `read` supplies symbols, and what is `stored`.

    LLVM has no portable vector exp or log, so they are spelt out, to the last digit or two.
    """

    def __init__(
        self,
        builder: ir.IRBuilder,
        lanes: Lanes,
        read: Callable[[Expr], ir.Value],
        known: dict[Expr, ir.Value] | None = None,
        stored: Container[Expr] = (),
    ) -> None:
        self.builder = builder
        self.lanes = lanes
        self.read = read
        self.known = dict(known or {})
        self.stored = stored
        self._flags: tuple[str, ...] = ("contract",)
        self._format = _FORMATS[lanes.bits]
        self._integers = ir.VectorType(ir.IntType(lanes.bits), lanes.width)
        # Adding this leaves a number's nearest integer in its lowest bits.
        self._rounder = 1.5 * 2**self._format.fraction_bits

    def __call__(self, value: Value) -> ir.Value:
        if not isinstance(value, Expr):
            return self.lanes.constant(value)
        if value not in self.known:
            self.known[value] = (
                self.read(value)
                if value.op == "symbol" or value in self.stored
                else getattr(self, value.op)(*map(self, value.args))
            )
        return self.known[value]

    def allow_regrouping(self) -> None:
        """From now on LLVM may reorder sums and products, which would break a new exp or log."""
        self._flags = ("contract", "reassoc", "nsz")

    def add(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.builder.fadd(a, b, flags=self._flags)

    def sub(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.builder.fsub(a, b, flags=self._flags)

    def mul(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.builder.fmul(a, b, flags=self._flags)

    def neg(self, a: ir.Value) -> ir.Value:
        return self.builder.fneg(a, flags=self._flags)

    def inverse(self, a: ir.Value) -> ir.Value:
        return self.builder.fdiv(self(1), a)

    def _pick(
        self, test: str, a: ir.Value, b: ir.Value, if_true: ir.Value, if_false: ir.Value
    ) -> ir.Value:
        return self.builder.select(self.builder.fcmp_ordered(test, a, b), if_true, if_false)

    def greater(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self._pick(">", a, b, self(1), self(0))

    def at_least(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self._pick(">=", a, b, self(1), self(0))

    def equal(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self._pick("==", a, b, self(1), self(0))

    def where(self, condition: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
        return self._pick("!=", condition, self(0), a, b)

    def logistic(self, x: ir.Value) -> ir.Value:
        return self.inverse(self.add(self(1), self._limited_exp(self.neg(x))))

    def _integer(self, value: int) -> ir.Constant:
        return ir.Constant(self._integers, [value] * self.lanes.width)

    def _bits_of(self, value: float) -> int:
        return int(np.array(value, self.lanes.dtype).view(f"int{self.lanes.bits}"))

    def _polynomial(self, x: ir.Value, coefficients: Sequence[float]) -> ir.Value:
        """Estrin's scheme, whose short chains of dependence keep the processor busy."""
        terms = [self(c) for c in coefficients]
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            odd_one = terms[-1:] if len(terms) % 2 else []
            terms = [self.add(low, self.mul(high, x)) for low, high in pairs] + odd_one
            x = self.mul(x, x)
        return terms[0]

    def _limited_exp(self, x: ir.Value) -> ir.Value:
        b = self.builder
        fraction_bits, bias, terms, _, largest = self._format
        x = self._pick(">", x, self(largest), self(largest), x)
        x = self._pick("<", x, self(-largest), self(-largest), x)
        rounded = self.add(self.mul(x, self(1 / math.log(2))), self(self._rounder))
        power = b.fsub(rounded, self(self._rounder))
        for part in (_LN2_HIGH, _LN2_LOW):
            x = self.sub(x, self.mul(power, self(part)))
        series = self._polynomial(x, [1 / math.factorial(n) for n in range(terms)])
        exponent = b.add(b.bitcast(rounded, self._integers), self._integer(bias))
        scale = b.shl(exponent, self._integer(fraction_bits))
        return self.mul(series, b.bitcast(scale, self.lanes.vector))

    def exp(self, x: ir.Value) -> ir.Value:
        """Single precision owns up to a number out of its range, so that double can take over."""
        found = self._limited_exp(x)
        if self.lanes.exact:
            return found
        limit = self(self._format.largest_exponent**2)
        return self._pick("<", self.mul(x, x), limit, found, self(math.nan))

    def split(self, x: ir.Value) -> tuple[ir.Value, ir.Value]:
        """A positive x as mantissa * 2**power, the mantissa within a factor √2 of 1."""
        b = self.builder
        fraction_bits, bias, *_ = self._format
        root_half = self._bits_of(math.sqrt(0.5))
        raised = b.add(b.bitcast(x, self._integers), self._integer(self._bits_of(1) - root_half))
        fraction = b.and_(raised, self._integer(2**fraction_bits - 1))
        mantissa = b.bitcast(b.add(fraction, self._integer(root_half)), self.lanes.vector)
        exponent = b.lshr(raised, self._integer(fraction_bits))
        power = b.or_(exponent, self._integer(self._bits_of(self._rounder)))
        power = b.fsub(b.bitcast(power, self.lanes.vector), self(self._rounder + bias))
        # Bit tricks would hide a NaN or a number that is not positive.
        return mantissa, self._pick(">", x, self(0), power, self(math.nan))

    def log(self, x: ir.Value) -> ir.Value:
        mantissa, power = self.split(x)
        s = self.builder.fdiv(self.sub(mantissa, self(1)), self.add(mantissa, self(1)))
        terms = [2 / (2 * n + 1) for n in range(self._format.log_terms)]
        series = self._polynomial(self.mul(s, s), terms)
        return self.add(self.mul(s, series), self.mul(power, self(math.log(2))))
