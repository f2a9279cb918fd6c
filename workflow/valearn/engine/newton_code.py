"""The loops of `newton`, as machine code that takes arrays.

numba takes longer to start than a small cohort takes to fit, so it is loaded only to compile.
"""

import ctypes
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding as llvm

from valearn.engine import newton, survey
from valearn.engine.machine import machine_code

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_APART = ("_descend", "_explore", "suggest")  # long, and seldom called: copies only slow compiling
_MACHINE = len(newton.Machine._fields)


def _write() -> llvm.ModuleRef:
    """Each argument arrives as a row of four numbers: an address or a count, then a shape."""
    import numba
    from numba import carray, types
    from numba.core.typing.ctypes_utils import make_function_type
    from numba.extending import intrinsic, register_jitable

    def cast_to(kind: Any) -> Any:
        @intrinsic
        def cast(_: Any, address: Any) -> Any:
            def code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
                return builder.inttoptr(arguments[0], context.get_value_type(kind))

            return kind(address), code

        return cast

    pointer = ctypes.c_void_p
    count = ctypes.c_int64
    kernel = ctypes.CFUNCTYPE(None, pointer, count, count, pointer, pointer, pointer)
    as_kernel = cast_to(make_function_type(kernel()))
    as_step = cast_to(make_function_type(ctypes.CFUNCTYPE(None, *[pointer] * 4)()))
    replay = (pointer, count, count, pointer)
    profile = ctypes.CFUNCTYPE(None, *replay, count, count, *[pointer] * 5)
    as_profile = cast_to(make_function_type(profile()))
    as_pointer = cast_to(types.voidptr)

    @register_jitable
    def table(row: Any, dtype: Any) -> Any:
        return carray(as_pointer(row[0]), (row[1], row[2]), dtype)

    @register_jitable
    def cube(row: Any) -> Any:
        return carray(as_pointer(row[0]), (row[1], row[2], row[3]), np.float64)

    @register_jitable
    def packed(rows: Any) -> Any:
        offsets = carray(as_pointer(rows[1][0]), rows[1][1], np.int64)
        n_items = carray(as_pointer(rows[2][0]), rows[2][1], np.int64)
        return table(rows[0], np.int32), offsets, n_items

    @register_jitable
    def machine(rows: Any, at: int, dtype: Any) -> Any:
        return newton.Machine(
            as_kernel(rows[at][0]),
            as_step(rows[at + 1][0]),
            table(rows[at + 2], dtype),
            table(rows[at + 3], dtype),
            table(rows[at + 4], dtype),
            table(rows[at + 5], dtype),
            table(rows[at + 6], dtype),
        )

    @register_jitable
    def survey_of(rows: Any, at: int) -> Any:
        return survey.Survey(
            as_kernel(rows[at][0]),
            as_profile(rows[at + 1][0]),
            table(rows[at + 2], np.float32),
            table(rows[at + 3], np.float32),
            table(rows[at + 4], np.float32),
            table(rows[at + 5], np.float32),
            table(rows[at + 6], np.float32),
            table(rows[at + 7], np.float32),
            table(rows[at + 8], np.float32),
            table(rows[at + 9], np.float32),
            table(rows[at + 10], np.float64),
            table(rows[at + 11], np.uint32),
            table(rows[at + 12], np.float64),
            table(rows[at + 13], np.int32),
            table(rows[at + 14], np.uint32),
            rows[at + 15][0],
        )

    def search(rows: Any) -> None:
        newton.search(
            machine(rows, 8, np.float32),
            machine(rows, 8 + _MACHINE, np.float64),
            survey_of(rows, 8 + 2 * _MACHINE),
            packed(rows),
            table(rows[3], np.float64),
            rows[4][0],
            rows[5][0],
            cube(rows[6]),
            table(rows[7], np.float64),
        )

    def evaluate(rows: Any) -> None:
        newton.evaluate(machine(rows, 5, np.float64), packed(rows), cube(rows[3]), cube(rows[4]))

    def evaluate_roughly(rows: Any) -> None:
        newton.evaluate(machine(rows, 5, np.float32), packed(rows), cube(rows[3]), cube(rows[4]))

    for loops in (newton, survey):
        for name, function in inspect.getmembers(loops, inspect.isfunction):
            if function.__module__ == loops.__name__:
                register_jitable(forceinline=name not in _APART, **_OPTIONS)(function)
    signature = types.void(types.CPointer(types.UniTuple(types.int64, 4)))
    module = llvm.parse_assembly("")
    for entry in (search, evaluate, evaluate_roughly):
        compiled = numba.cfunc(signature, error_model="numpy")(entry)
        part = llvm.parse_assembly(compiled.inspect_llvm())
        # numba's own library is only there for errors and allocations, which cannot occur.
        for each in (*part.functions, *part.global_variables):
            if each.name == compiled.native_name:
                each.name = entry.__name__
            elif not each.is_declaration:
                each.linkage = "internal"
            elif not each.name.startswith("llvm."):
                each.linkage = "external_weak"
        module.link_in(part)
    return module


@cache
def loop(name: str) -> Callable[..., None]:
    """An entry of `_write`, to be called with integers and contiguous arrays in its order."""
    compiled = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_code().get_function_address(name))

    def call(*arguments: np.ndarray | int) -> None:
        rows = np.zeros((len(arguments), 4), np.int64)
        for row, given in zip(rows, arguments, strict=True):
            numbers = (
                (given.ctypes.data, *given.shape) if isinstance(given, np.ndarray) else (given,)
            )
            row[: len(numbers)] = numbers
        compiled(rows.ctypes.data)

    return call


@cache
def _code() -> llvm.ExecutionEngine:
    return machine_code(None, ("newton", "survey", "packing", "newton_code"), _write)
