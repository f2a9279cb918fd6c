"""Fit a model to every subject of an `Events`, or evaluate it at given points."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from valearn.engine import newton
from valearn.engine.compiler import Kernel, compile_kernel
from valearn.engine.lanes import Lanes
from valearn.engine.machine import register_bits
from valearn.engine.newton_code import loop
from valearn.engine.packing import Packed, pack
from valearn.engine.stepping import compile_step, state_rows
from valearn.engine.survey import Survey
from valearn.engine.survey_grid import RESERVE, Grid
from valearn.spec.events import Events, offsets_of, stretches
from valearn.spec.model import Model
from valearn.spec.starts import Search

_CHUNK = 256  # subjects handed to a thread at a time


def _lanes(bits: int) -> Lanes:
    """Single precision fills a register. Double has few points to try, and is faster narrow."""
    return Lanes(bits, register_bits() // bits if bits < 64 else 4)


def _machine(
    kernel: Kernel, step: int, lanes: Lanes, packed: Packed, model: Model
) -> tuple[Any, ...]:
    """The fields of a `newton.Machine`, for one thread."""
    k = len(model.parameters)
    box = lanes.rows(2 * k)
    box[:] = np.reshape([p.search_box for p in model.parameters], (k, 2)).T.reshape(-1, 1)
    scratch = lanes.rows(kernel.values_per_item * int(packed.n_items.max()))
    points, outputs, state = map(lanes.rows, (k, kernel.output_rows, state_rows(k)))
    state[newton.STEPS] = -1  # every lane is idle
    return kernel.address, step, scratch, points, outputs, state, box


@dataclass(frozen=True)
class Engine:
    """Results do not depend on `threads`, nor on who else is among the subjects."""

    events: Events
    packed: Packed
    n_scored: np.ndarray
    threads: int
    report: Callable[[float], None] = lambda share: None

    @classmethod
    def on(cls, events: Events, threads: int = 1) -> "Engine":
        return cls(events, pack(events), events.n_scored, threads)

    def take(self, subjects: np.ndarray) -> "Engine":
        """On these subjects alone, whose trials need no new packing."""
        trials, offsets, n_items = self.packed
        own = stretches(trials, offsets, subjects)
        packed = Packed(own, offsets_of(np.diff(offsets)[subjects]), n_items[subjects])
        return Engine(self.events.take(subjects), packed, self.n_scored[subjects], self.threads)

    def __len__(self) -> int:
        return len(self.n_scored)

    def reporting(self, report: Callable[[float], None]) -> "Engine":
        return replace(self, report=report)

    def _in_chunks(self, work: Callable[[slice, Packed], None]) -> None:
        trials, offsets, n_items = self.packed
        size = min(_CHUNK, -(-len(self) // self.threads))

        def run(first: int) -> None:
            part = slice(first, first + size)
            work(part, Packed(trials, offsets[first : first + size + 1], n_items[part]))
            self.report(len(n_items[part]) / len(n_items))

        with ThreadPoolExecutor(self.threads) as pool:
            list((pool.map if self.threads > 1 else map)(run, range(0, len(self), size)))

    def evaluate(
        self, model: Model, points: np.ndarray, order: int = 0, bits: int = 64
    ) -> np.ndarray:
        """`Formulas.outputs` at points (subjects x points x parameters) on the search scale."""
        lanes = _lanes(bits)
        kernel = compile_kernel(model, self.events.layout, order, lanes)
        points = np.ascontiguousarray(points, dtype=float)
        if points.shape[::2] != (len(self), len(model.parameters)):
            raise ValueError(f"Points of shape {points.shape} do not fit the model and subjects.")
        results = np.empty((*points.shape[:2], kernel.n_outputs))
        run = loop("evaluate" if lanes.exact else "evaluate_roughly")

        def work(part: slice, packed: Packed) -> None:
            run(*packed, points[part], results[part], *_machine(kernel, 0, lanes, packed, model))

        self._in_chunks(work)
        return results

    def log_likelihood(self, model: Model, parameters: np.ndarray, bits: int = 64) -> np.ndarray:
        """At parameters (subjects x points x parameters) on their own scale."""
        points = np.empty(parameters.shape)
        for i, parameter in enumerate(model.parameters):
            points[..., i] = parameter.to_search(parameters[..., i])
        return self.evaluate(model, points, bits=bits)[..., 0]

    def rough_log_likelihood(self, model: Model, parameters: np.ndarray) -> np.ndarray:
        """In single precision, if that is finite throughout and right at each subject's best."""
        found = self.log_likelihood(model, parameters, bits=32)
        best = parameters[np.arange(len(found)), found.argmax(axis=1), None]
        error = self.log_likelihood(model, best)[:, 0] - found.max(axis=1)
        # Rounding can hide by chance in one subject, so a doubt about any is a doubt about all.
        if (np.abs(error) < newton.PRECISIONS_AGREE).all():
            return found
        return self.log_likelihood(model, parameters)

    def optimise(self, model: Model, search: Search) -> np.ndarray:
        """A row per subject, in the columns that `newton` names, on the search scale."""
        k = len(model.parameters)
        starts = np.ones((len(search.starts), newton.PARAMETERS + k))
        starts[:, newton.PARAMETERS :] = search.starts
        results = np.zeros((len(self), starts.shape[1]))
        compiled = [
            (compile_kernel(model, self.events.layout, 2, lanes), compile_step(k, lanes), lanes)
            for lanes in (_lanes(32), _lanes(64))
        ]
        grid = Grid(model, self.events.layout, search.terms) if search.terms else None
        most_optima = len(starts) + newton.MOST_SURVEYS * RESERVE * search.suggested
        run = loop("search")

        def work(part: slice, packed: Packed) -> None:
            rough, exact = (_machine(*code, packed, model) for code in compiled)
            survey = grid.fields(packed, search.suggested) if grid else [0] * len(Survey._fields)
            found = np.ones((3, most_optima, starts.shape[1]))
            counts = (search.fewest, search.per_optimum)
            run(*packed, starts, *counts, found, results[part], *rough, *exact, *survey)

        self._in_chunks(work)
        return results
