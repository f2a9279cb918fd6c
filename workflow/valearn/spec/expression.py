"""Symbolic values: running a model's Python on them records its arithmetic.

The functions at the end (`exp`, `where`, ...) accept symbols, numbers and arrays alike,
so one declaration serves both the compiled likelihood and the NumPy simulator.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from valearn.base.errors import InputError

Value = Any  # an Expr, a number or an array
LeafRule = Callable[["Expr"], Value]


class _Logic:
    """`& | ^ ~` on conditions, which are 1 where they hold and 0 where they do not."""

    __slots__ = ()

    def __and__(self, other: Value) -> Value:
        return (self != 0) * (other != 0)

    def __or__(self, other: Value) -> Value:
        return 1 - (self == 0) * (other == 0)

    def __xor__(self, other: Value) -> Value:
        return (self != 0) != (other != 0)

    def __invert__(self) -> Value:
        return self == 0

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__


class Expr(_Logic):
    """One operation and its arguments. Equal expressions are the same object."""

    __slots__ = ("args", "op")
    __array_ufunc__ = None  # NumPy scalars then defer to the operators below

    def __init__(self, op: str, args: tuple[Any, ...]) -> None:
        self.op = op
        self.args = args

    # Equal expressions are one object, so tables keyed by them never come to use `==`.
    __hash__ = object.__hash__

    def __array__(self, *arguments: Any, **options: Any) -> np.ndarray:
        raise TypeError("numpy was given a parameter or a learnt value")

    def __add__(self, other: Value) -> Value:
        return self if _equals(other, 0) else node("add", self, other)

    def __sub__(self, other: Value) -> Value:
        return self if _equals(other, 0) else node("sub", self, other)

    def __rsub__(self, other: Value) -> Value:
        return -self if _equals(other, 0) else node("sub", other, self)

    def __mul__(self, other: Value) -> Value:
        if _equals(other, 0):
            return 0.0
        if _equals(other, -1):
            return -self
        return self if _equals(other, 1) else node("mul", self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Value:
        return self.args[0] if self.op == "neg" else node("neg", self)

    def __truediv__(self, other: Value) -> Value:
        return self * (1 / other)

    def __rtruediv__(self, other: Value) -> Value:
        return node("inverse", self) * other

    def __pow__(self, power: Value) -> Value:
        if isinstance(power, Expr) or power % 1:
            return _power(self, power)
        if power < 0:
            return 1 / self**-power
        if power == 0:
            return 1.0
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    def __rpow__(self, base: Value) -> Value:
        return _power(base, self)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return where(self > 0, self, -self)

    def __gt__(self, other: Value) -> Expr:
        return node("greater", self, other)

    def __lt__(self, other: Value) -> Expr:
        return node("greater", other, self)

    def __ge__(self, other: Value) -> Expr:
        return node("at_least", self, other)

    def __le__(self, other: Value) -> Expr:
        return node("at_least", other, self)

    def __eq__(self, other: Value) -> Value:
        return node("equal", self, other)

    def __ne__(self, other: Value) -> Value:
        return 1 - (self == other)

    def __bool__(self) -> bool:
        raise InputError(
            "`if`, `and`, `or`, `not`, `in`, `min` and `max` cannot be used on a parameter or "
            "a learnt value. Write `where(condition, if_true, if_false)` instead, and join "
            "conditions as in `(a > 0) & (b > 0)`."
        )


def _not_in_place(self: Any, other: Any) -> Any:
    return NotImplemented  # Python then takes `x += y` for `x = x + y`


def _as_number(comparison: Callable[[Any, Any], Any]) -> Any:
    return lambda self, other: comparison(self, other).astype(float)


class Many(_Logic, np.ndarray):
    """One value for each of many subjects, which acts as a plain number does.

    With a bare array, `x += 1` would also change every other name for x, and the sum of two
    conditions would be 1 where both hold.
    """

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _not_in_place
    __iand__ = __ior__ = __ixor__ = _not_in_place
    __gt__ = _as_number(np.greater)
    __ge__ = _as_number(np.greater_equal)
    __lt__ = _as_number(np.less)
    __le__ = _as_number(np.less_equal)
    __eq__ = _as_number(np.equal)
    __ne__ = _as_number(np.not_equal)


def _power(base: Value, power: Value) -> Value:
    """A base of 0 has no logarithm, so it is set apart."""
    of_zero = where(power > 0, 0.0, where(power == 0, 1.0, math.inf))
    if _equals(base, 0):
        return of_zero
    return where(base == 0, of_zero, exp(power * log(base)))


def _equals(value: Value, number: Value) -> bool:
    return not isinstance(value, Expr) and not isinstance(number, Expr) and value == number


@cache
def node(op: str, *args: Any) -> Expr:
    return Expr(op, args)


def symbol(*name: Any) -> Expr:
    return node("symbol", *name)


def differentiator(leaf_rule: LeafRule) -> Callable[[Value], Value]:
    """Forward-mode derivative, given the derivative of each symbol."""

    @cache
    def d(value: Value) -> Value:
        if not isinstance(value, Expr):
            return 0.0
        match value.op, value.args:
            case "symbol", _:
                return leaf_rule(value)
            case "add", (a, b):
                return d(a) + d(b)
            case "sub", (a, b):
                return d(a) - d(b)
            case "mul", (a, b):
                return d(a) * b + a * d(b)
            case "neg", (a,):
                return -d(a)
            case "inverse", (a,):
                return -(d(a) * value) * value
            case "exp", (a,):
                return value * d(a)
            case "log", (Expr(op="logistic", args=(a,)) as chance,):
                return (1 - chance) * d(a)  # the general rule, less a division in every trial
            case "log", (a,):
                return d(a) * (1 / a)
            case "logistic", (a,):
                return value * (1 - value) * d(a)
            case "where", (condition, a, b):
                return where(condition, d(a), d(b))
        return 0.0  # a comparison is flat wherever it has a slope at all

    return d


def partial(value: Value, by: Expr) -> Value:
    return differentiator(lambda leaf: float(leaf is by))(value)


def exp(x: Value) -> Value:
    return node("exp", x) if isinstance(x, Expr) else np.exp(x)


def log(x: Value) -> Value:
    return node("log", x) if isinstance(x, Expr) else np.log(x)


def logistic(x: Value) -> Value:
    return node("logistic", x) if isinstance(x, Expr) else 1 / (1 + np.exp(np.minimum(-x, 700)))


def larger(a: Value, b: Value) -> Value:
    return where(a > b, a, b)


def smaller(a: Value, b: Value) -> Value:
    return where(a < b, a, b)


def where(condition: Value, if_true: Value, if_false: Value) -> Value:
    """Choose between two values by a condition on parameters or learnt values."""
    if isinstance(condition, Expr):
        same = if_true is if_false or _equals(if_true, if_false)
        return if_true if same else node("where", condition, if_true, if_false)
    if np.ndim(condition) == 0:
        return if_true if condition else if_false
    if isinstance(condition, Many):
        return np.asarray(np.where(condition, if_true, if_false), float).view(Many)
    return np.where(condition, if_true, if_false)
