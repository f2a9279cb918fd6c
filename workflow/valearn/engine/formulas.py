"""Trace a model into formulas for its objective and for exact derivatives of it.

A derivative is named by the sorted positions of the parameters it is taken by: () is the
value, (0,) a first and (0, 2) a second derivative. Learnt values carry theirs along from
trial to trial; those that are always zero are found and left out.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from numbers import Real
from typing import NamedTuple

import numpy as np

from valearn.base.errors import InputError
from valearn.spec.expression import Expr, Value, differentiator, log, logistic, partial, symbol
from valearn.spec.model import NOT_YET, Choice, Fixed, Layout, Model, Values

By = tuple[int, ...]
MEMORY = -1  # the slot of values that belong to the subject and not to an item

# Symbols that the machine code binds. Learnt values are ("state", slot, name, by).
SIGN = symbol("sign")
WEIGHT = symbol("weight")
LOGIT = symbol("logit")
LAPSE = symbol("lapse")


def search_coordinate(index: int) -> Expr:
    return symbol("search", index)


def parameter(index: int) -> Expr:
    return symbol("parameter", index)


def total(by: By) -> Expr:
    """The log likelihood summed over trials, or a derivative of it."""
    return symbol("total", by)


class Scoring(NamedTuple):
    """What a scored trial adds to the log likelihood and its derivatives."""

    stages: list[list[Expr]]  # values for later stages to use; only the first reads learnt ones
    probability: Value  # of the choice made
    sums: dict[Expr, Expr]  # each one's term
    totals: dict[By, Value]  # each derivative, from the sums


@dataclass(frozen=True)
class Formulas:
    parameters: list[Value]  # from the search coordinates
    start: dict[tuple[bool, str, By], float]  # (is memory, name, by) -> value before any trial
    choice: Choice
    scoring: Scoring
    updates: list[dict[Expr, Value]]  # per case: the new learnt values
    outputs: list[Value]  # log likelihood, objective, gradient, Hessian's upper triangle


def _is_zero(value: Value) -> bool:
    return not isinstance(value, Expr) and value == 0


@cache
def _is_learnt(value: Value) -> bool:
    if not isinstance(value, Expr):
        return False
    return value.args[0] == "state" if value.op == "symbol" else any(map(_is_learnt, value.args))


def _steady_and_varying(value: Value) -> tuple[Value, Value]:
    """Two factors, of which the first depends on the parameters alone."""
    if not _is_learnt(value):
        return value, 1.0
    if value.op not in ("neg", "mul"):
        return 1.0, value
    steady, varying = zip(*map(_steady_and_varying, value.args), strict=True)
    return math.prod(steady, start=-1 if value.op == "neg" else 1), math.prod(varying)


def _all_derivatives(
    value: Value, orders: list[By], by_parameter: list[Callable[[Value], Value]]
) -> dict[By, Value]:
    derivatives: dict[By, Value] = {(): value}
    for by in orders:
        derivatives[by] = by_parameter[by[-1]](derivatives[by[:-1]])
    return derivatives


class _Tracer:
    def __init__(self, model: Model, layout: Layout, order: int) -> None:
        self.model = model
        self.layout = layout
        self.indices = range(len(model.parameters))
        self.orders: list[By] = [
            by for n in range(1, order + 1) for by in combinations_with_replacement(self.indices, n)
        ]
        self.start: dict[tuple[bool, str, By], float] = {
            **{(False, name, ()): value for name, value in model.values.items()},
            **{(True, name, ()): value for name, value in model.memory.items()},
        }
        self.p = Fixed(**{name: parameter(i) for i, name in enumerate(model.names)})

    def state(self, kind: type[Values]) -> dict[int, Values]:
        names = dict.fromkeys(range(len(self.layout.items)), self.model.values)
        return {
            slot: kind(**{name: symbol("state", slot, name, ()) for name in held})
            for slot, held in (names | {MEMORY: self.model.memory}).items()
        }

    def trial(self, state: dict[int, Values], first: bool, outcome: int) -> object:
        *items, memory = state.values()
        return self.layout.view(items, memory, first, outcome)

    def derivatives(self, value: Value) -> dict[By, Value]:
        def by_parameter(index: int) -> Callable[[Value], Value]:
            def rule(leaf: Expr) -> Value:
                if leaf.args[0] != "state":
                    return float(leaf is parameter(index))
                _, slot, name, by = leaf.args
                by = tuple(sorted((*by, index)))
                carried = (slot == MEMORY, name, by) in self.start
                return symbol("state", slot, name, by) if carried else 0.0

            return differentiator(rule)

        return _all_derivatives(value, self.orders, [by_parameter(i) for i in self.indices])

    def update(self, first: bool, outcome: int) -> dict[Expr, Value]:
        state = self.state(Values)
        exported = self.model.learn(self.p, self.trial(state, first, outcome))
        if not isinstance(exported, Mapping | None):
            raise InputError("`learn` changes the values in place, and returns a dict or nothing.")
        changed = {}
        for slot, values in state.items():
            for name, value in vars(values).items():
                if not isinstance(value, Expr | Real | np.bool_):
                    raise InputError(f"`learn` must set '{name}' to one number.")
                for by, new in self.derivatives(value).items():
                    key = (slot == MEMORY, name, by)
                    target = symbol("state", slot, name, by)
                    if not _is_zero(new):
                        self.start.setdefault(key, 0.0)
                    if key in self.start and new is not target:
                        changed[target] = new
        return changed

    def updates(self) -> list[dict[Expr, Value]]:
        """Trace until no further derivative turns out to be needed."""
        while True:
            carried = len(self.start)
            traced = [self.update(*case) for case in self.layout.cases]
            if len(self.start) == carried:
                return traced

    def scoring(self, choice: Choice) -> Scoring:
        """The chain rule through logit and lapse, which shares most work between parameters."""
        probability = Choice(SIGN * LOGIT, 0.0 if _is_zero(choice.lapse) else LAPSE).probability
        inner = {LOGIT: self.derivatives(choice.logit), LAPSE: self.derivatives(choice.lapse)}
        slope = {a: WEIGHT * partial(log(probability), a) for a in inner}
        bend = {(a, b): partial(slope[a], b) for a, b in combinations_with_replacement(inner, 2)}
        bend[LAPSE, LOGIT] = bend[LOGIT, LAPSE]
        sums: dict[Expr, Expr] = {}
        features: list[Value] = []
        weights: list[Value] = []

        def summed(weight: Value, *factors: Value) -> Value:
            """Over trials. What is the same in all of them is multiplied in afterwards."""
            if any(map(_is_zero, (weight, *factors))):
                return 0.0
            steady, varying = zip(*map(_steady_and_varying, factors), strict=True)
            features.extend(varying)
            weights.append(weight)
            term = math.prod(varying, start=weight)
            return math.prod(steady, start=sums.setdefault(term, symbol("sum", len(sums))))

        totals: dict[By, Value] = {}
        for by in self.orders:
            totals[by] = sum(summed(slope[a], inner[a][by]) for a in inner)
        for by in self.orders[len(self.indices) :]:
            totals[by] += sum(
                summed(bend[a, b], inner[a][by[:1]], inner[b][by[1:]]) for a, b in bend
            )
        stages = (
            [SIGN, WEIGHT, LOGIT, *([] if _is_zero(choice.lapse) else [LAPSE]), *features],
            [logistic(SIGN * LOGIT)],
            weights,
        )
        distinct = [[v for v in dict.fromkeys(stage) if isinstance(v, Expr)] for stage in stages]
        return Scoring(distinct, probability, {name: term for term, name in sums.items()}, totals)

    def outputs(self, parameters: list[Value]) -> list[Value]:
        """The negative log posterior (no Jacobian term), by the search coordinates."""

        def by_coordinate(index: int) -> Callable[[Value], Value]:
            def rule(leaf: Expr) -> Value:
                if leaf.args[0] != "total":
                    return float(leaf is search_coordinate(index))
                stretch = partial(parameters[index], search_coordinate(index))
                return total(tuple(sorted((*leaf.args[1], index)))) * stretch

            return differentiator(rule)

        priors = zip((p.prior for p in self.model.parameters), parameters, strict=True)
        objective = -total(()) - sum(prior.log_density(x) for prior, x in priors if prior)
        found = _all_derivatives(objective, self.orders, [by_coordinate(i) for i in self.indices])
        return [total(()), *found.values()]


@contextmanager
def explaining_faults(model: Model) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # `~True` is -2, which also counts as true.
            warnings.filterwarnings("error", "Bitwise inversion")
            yield
    except InputError as error:
        raise InputError(f"Model '{model.name}': {error}") from error
    except Exception as error:
        raise InputError(
            f"Model '{model.name}' cannot be run: {str(error).rstrip('.')}. Models use "
            "+ - * / **, comparisons, & | ~, and exp, log, logistic and where from valearn, not "
            "those of math or numpy."
        ) from error


def trace(model: Model, layout: Layout, order: int) -> Formulas:
    """Formulas with derivatives up to `order` (0 or 2)."""
    tracer = _Tracer(model, layout, order)
    with explaining_faults(model):
        updates = tracer.updates()
        choice = model.choose(tracer.p, tracer.trial(tracer.state(Fixed), NOT_YET, NOT_YET))
    if not isinstance(choice, Choice):
        raise InputError(f"Model '{model.name}': `choose` must return `softmax(first, second)`.")
    parameters = [p.from_search(search_coordinate(i)) for i, p in enumerate(model.parameters)]
    return Formulas(
        parameters,
        tracer.start,
        choice,
        tracer.scoring(choice),
        updates,
        tracer.outputs(parameters),
    )
