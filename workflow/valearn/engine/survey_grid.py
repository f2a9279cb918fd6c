"""Lay out the grid of a survey, and compile its code."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from valearn.engine import survey
from valearn.engine.compiler import compile_survey
from valearn.engine.lanes import Lanes
from valearn.engine.machine import register_bits
from valearn.engine.packing import Packed
from valearn.spec.model import Layout, Model
from valearn.spec.starts import Term

_REGISTERS = 4  # a trial has so little to do that one would leave the processor waiting
_WEIGHTS = 1024
RESERVE = 3  # starts picked for each that is sure to be used


def _alone(model: Model, terms: Sequence[Term], term: Term) -> np.ndarray:
    """The term's grid on the search scale, with a weight of 1, and 0 for any other term."""
    values: dict[str, Any] = {each.weight: math.inf if each.divides else 0.0 for each in terms}
    values[term.weight] = 1.0
    values |= zip(term.rates, np.meshgrid(*term.rates.values(), indexing="ij"), strict=True)
    columns = [p.to_search(values.get(p.name, p.upper)) for p in model.parameters]
    return np.column_stack([x.ravel() for x in np.broadcast_arrays(*columns)])


def _neighbours(sizes: Sequence[int], n_first: int, padded: int) -> np.ndarray:
    """At an edge a point is its own neighbour. The padding lies past the last point."""
    rows = np.arange(math.prod(sizes) // n_first)[:, None] * padded
    numbers = (rows + np.arange(n_first)).reshape(sizes)
    found = np.repeat(rows + n_first - 1, padded)[:, None].repeat(2 * len(sizes), axis=1)
    for axis, size in enumerate(sizes):
        for side, shift in enumerate((-1, 1)):
            moved = numbers.take(np.arange(size) + shift, axis, mode="clip")
            found[numbers.ravel(), 2 * axis + side] = moved.ravel()
    return found.astype(np.uint32)


def _weights(model: Model, term: Term) -> np.ndarray:
    parameter = model.parameters[model.names.index(term.weight)]
    coordinates = np.linspace(*parameter.search_box, _WEIGHTS)
    values = parameter.from_search(coordinates)
    if term.divides:
        return np.array([1 / values[::-1], coordinates[::-1]])
    return np.array([values, coordinates])


class Grid:
    """What all threads share of a `survey.Survey`."""

    def __init__(self, model: Model, layout: Layout, terms: Sequence[Term]) -> None:
        first, *second = terms
        self.lanes = Lanes(32, _REGISTERS * register_bits() // 32)
        width = self.lanes.width
        k = len(model.parameters)
        own = _alone(model, terms, first)
        padded = np.pad(own, ((0, -len(own) % width), (0, 0)), "edge")
        self.blocks = self.lanes.rows(len(padded) // width * k)
        self.blocks[:] = padded.reshape(-1, width, k).transpose(0, 2, 1).reshape(-1, width)
        self.probes = np.zeros((0, k))
        self.points = padded
        for term in second:
            self.probes = _alone(model, terms, term)
            self.points = np.tile(padded, (len(self.probes), 1))
            for i in map(model.names.index, term.rates):
                self.points[:, i] = self.probes[:, i].repeat(len(padded))
        sizes = [len(axis) for term in reversed(terms) for axis in term.rates.values()]
        self.neighbours = _neighbours(sizes, len(own), len(padded))
        self.weights = np.vstack([_weights(model, term) for term in terms])
        self.places = np.array([[model.names.index(term.weight)] for term in terms], np.int32)
        self.values_per_item = len(model.values)
        self.code = compile_survey(model, layout, self.lanes)

    def fields(self, packed: Packed, suggested: int) -> tuple[Any, ...]:
        """Those of a `survey.Survey`, for one thread."""
        lanes = self.lanes
        n_probes, k = self.probes.shape
        n_rows = int(np.diff(packed.offsets).max())
        probes = lanes.rows(k)
        probes[:, 1 : 1 + n_probes] = self.probes.T
        shared = np.zeros((1, survey.PROBE_SUMS + 2 * max(n_probes, 1)), np.float32)
        shared[0, : len(self.weights)] = self.weights[::2, [0, -1]].ravel()
        return (
            *self.code,
            lanes.rows(self.values_per_item * int(packed.n_items.max())),
            probes,
            lanes.rows(2 * n_rows),
            self.blocks,
            np.zeros((n_rows, survey.PROBES + n_probes), np.float32),
            shared,
            lanes.rows(max(n_probes, 1)),
            lanes.rows(4 * len(self.points) // lanes.width).reshape(4, -1),
            self.points,
            self.neighbours,
            self.weights,
            self.places,
            np.zeros((1, RESERVE * suggested), np.uint32),
            suggested,
        )
