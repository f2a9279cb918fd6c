"""Compile a model's kernel.

The stored code is known by the traced formulas, so no edit to a model or a prior can leave it
stale.
"""

from functools import cache, partial
from threading import Lock
from typing import Any, NamedTuple

from valearn.engine.formulas import Formulas, trace
from valearn.engine.kernel import output_rows, write_kernel
from valearn.engine.lanes import Lanes
from valearn.engine.machine import machine_code
from valearn.engine.routine import NAME
from valearn.engine.survey_kernels import write_logits, write_profile
from valearn.spec.expression import Expr
from valearn.spec.model import Layout, Model

# The sampler's threads may ask at once. Equal expressions must stay one object as they trace.
_ONE_AT_A_TIME = Lock()
_SOURCES = ("compiler", "packing", "learning", "routine", "lanes")


class Kernel(NamedTuple):
    address: int
    n_outputs: int
    output_rows: int
    values_per_item: int


def spelt_out(formulas: Formulas, layout: Layout) -> object:
    numbered: dict[Expr, int] = {}
    steps: list[Any] = []

    def spell(part: Any) -> Any:
        if isinstance(part, Expr):
            if part not in numbered:
                steps.append((part.op, spell(part.args)))
                numbered[part] = len(steps)
            return f"#{numbered[part]}"
        if isinstance(part, dict):
            return spell(list(part.items()))
        return [spell(each) for each in part] if isinstance(part, list | tuple) else part

    return spell(vars(formulas)), steps, layout.items


@cache
def _traced(model: Model, layout: Layout, order: int) -> tuple[Formulas, str]:
    formulas = trace(model, layout, order)
    return formulas, repr(spelt_out(formulas, layout))


def compile_kernel(model: Model, layout: Layout, order: int, lanes: Lanes) -> Kernel:
    with _ONE_AT_A_TIME:
        return _compiled(model, layout, order, lanes)


@cache
def _compiled(model: Model, layout: Layout, order: int, lanes: Lanes) -> Kernel:
    formulas, spelling = _traced(model, layout, order)
    code = machine_code(
        (spelling, lanes),
        ("kernel", *_SOURCES),
        lambda: write_kernel(formulas, lanes, len(layout.items)),
    )
    sizes = (len(formulas.outputs), output_rows(formulas, lanes), len(formulas.start))
    return Kernel(code.get_function_address(NAME), *sizes)


@cache
def compile_survey(model: Model, layout: Layout, lanes: Lanes) -> list[int]:
    """The addresses of `logits` and `profile`."""
    addresses = []
    with _ONE_AT_A_TIME:
        formulas, spelling = _traced(model, layout, 0)
        for write in (write_logits, write_profile):
            code = machine_code(
                (write.__name__, spelling, lanes),
                ("survey", "survey_kernels", *_SOURCES),
                partial(write, formulas, lanes, len(layout.items)),
            )
            addresses.append(code.get_function_address(NAME))
    return addresses
