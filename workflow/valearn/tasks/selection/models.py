"""The models of Aberg, Doell & Schwartz (2016)."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from valearn.spec.expression import Value
from valearn.spec.model import Choice, Layout, Model, Values, softmax
from valearn.spec.parameters import Parameter
from valearn.spec.starts import Search, evenly_spread, spread_starts
from valearn.spec.suffixes import Suffix
from valearn.tasks.selection import rivals

CITATION = "Aberg, Doell & Schwartz (2016), doi:10.1371/journal.pone.0166675"
SETTINGS: tuple[str, ...] = ("q0",)
SUFFIXES: Sequence[Suffix] = rivals.SUFFIXES


class Trial(NamedTuple):
    """What a model sees: the two symbols' values, then the choice and its reward."""

    left: Values
    right: Values
    memory: Values
    chose_left: bool
    reward: int

    @property
    def chosen(self) -> Values:
        return self.left if self.chose_left else self.right

    @property
    def unchosen(self) -> Values:
        return self.right if self.chose_left else self.left


LAYOUT = Layout(("left", "right"), (0, 1), lambda items, *rest: Trial(items[0], items[1], *rest))

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter("alpha", 0, 1, label="Learning rate"),
        Parameter("alpha_approach", 0, 1, label="Approach rate"),
        Parameter("alpha_avoid", 0, 1, label="Avoid rate"),
        Parameter("beta", 0.01, 10, label="Temperature", natural_bounds=False),
    )
}


def _choose(p: Values, trial: Trial) -> Choice:
    return softmax((trial.left.q - trial.right.q) / p.beta, 0)


def _update(trial: Any, rate: Value) -> dict[str, Value]:
    error = trial.reward - trial.chosen.q
    trial.chosen.q += rate * error
    return {"prediction_error": error}


def _one_rate(p: Values, trial: Trial) -> dict[str, Value]:
    return _update(trial, p.alpha)


def _two_rates(p: Values, trial: Trial) -> dict[str, Value]:
    # Q stays within 0 and 1, so the reward gives the sign of the prediction error.
    return _update(trial, p.alpha_approach if trial.reward else p.alpha_avoid)


def built_in(variant: str, settings: Mapping[str, Any]) -> dict[str, Model]:
    def declare(name: str, label: str, free: list[str], learn: Any) -> Model:
        parameters = [PARAMETERS[each] for each in free]
        start = {"q": settings["q0"]}
        return Model(name, "selection", parameters, start, _choose, learn, {}, CITATION, label)

    models = (
        Model(
            "random",
            "selection",
            [],
            {},
            lambda p, t: softmax(0, 0),
            lambda p, t: None,
            label="Random choice",
        ),
        declare("one_rate", "One rate", ["alpha", "beta"], _one_rate),
        declare("two_rate", "Two rates", ["alpha_approach", "alpha_avoid", "beta"], _two_rates),
    )
    return {model.name: model for model in models}


# Optima crowd towards both ends of a rate's range. Most are reached from a mild beta; the test
# phase also has narrow ones at a sharp beta, and shallow ones at a rate of 1.
_ONE_RATE_STARTS = (
    [(rate, 0.5) for rate in (0.005, 0.02, 0.06, 0.15, 0.35, 0.6, 0.85, 0.97)],
    [(1, 5), (0.55, 5), (0.85, 2), (0.8, 0.02), (0.7, 0.05), (0.95, 0.03)],
)
_TWO_RATE_STARTS = (
    [(*rates, 0.3) for rates in product((0.001, 0.03, 0.3, 0.9), repeat=2)],
    [
        *[(1, 1, 3), (0.1, 0.1, 1), (0.003, 0.15, 0.05), (0.15, 0.003, 0.05)],
        *[(0, 0.15, 0.02), (0.15, 0, 0.02), (0.5, 0.85, 3), (0.03, 0.003, 3)],
        *[(0.001, 0.85, 0.01), (0.07, 0.93, 0.01), (0.007, 0.45, 0.01), (0.9, 0.6, 0.01)],
        (0.75, 0.003, 0.01),
    ],
)


# A rival's starts are spread evenly over the stretches between these values. Its narrowest
# optima lie on bounds, so a stretch of no length begins there.
_KNOTS = {
    "train": {
        "alpha": (0, 0.005, 0.02, 0.08, 0.3, 0.7, 0.9, 1, 1),
        "beta": (0.01, 0.05, 0.15, 0.3, 0.7, 2, 10),
        "phi": (-10, -1, -0.4, -0.1, 0.4, 1, 10),
    },
    "test": {
        "alpha": (0, 0, 0.01, 0.06, 0.18, 0.35, 0.6, 0.9, 1, 1),
        "beta": (0.01, 0.01, 0.04, 0.12, 0.3, 1, 4, 10),
        "phi": (-10, -6, -2, 0, 1.5, 5, 10),
    },
}
_EITHER_PHASE = {
    "tau": (0.001, 0.02, 0.06, 0.2, 0.35, 0.55, 0.85, 1),
    "decay": (0, 0, 0, 0.01, 0.1, 0.5, 1),
}


def _rival_search(model: Model, variant: str) -> Search:
    starts = evenly_spread(384, len(model.parameters))
    for i, p in enumerate(model.parameters):
        values = (_KNOTS[variant] | _EITHER_PHASE)[p.name.partition("_")[0]]
        knots = p.to_search(np.clip(values, p.lower, p.upper))
        starts[:, i] = np.interp(starts[:, i], np.linspace(0, 1, len(knots)), knots)
    one_rate = "alpha" in model.names  # its optima are much easier to find
    if variant == "test":
        return Search(starts, 64, 12) if one_rate else Search(starts, 96, 16)
    return Search(starts, 32 if one_rate else 48, 12)


def search(model: Model, variant: str) -> Search:
    spread = spread_starts(model, 128)
    if model.learn not in (_one_rate, _two_rates):
        if model.citation == CITATION and set(model.names) <= {*PARAMETERS, "phi", *_EITHER_PHASE}:
            return _rival_search(model, variant)
        return Search(spread, fewest=64, per_optimum=16)
    usual, rare = _ONE_RATE_STARTS if model.learn is _one_rate else _TWO_RATE_STARTS
    columns = zip(model.parameters, np.array([*usual, *rare]).T, strict=True)
    grid = np.column_stack([p.to_search(np.clip(x, p.lower, p.upper)) for p, x in columns])
    return Search(
        np.vstack([grid, spread]), len(grid if variant == "test" else usual), per_optimum=6
    )


# fits.tsv gives the likelihood at this point too, for comparison with other software.
CHECK_POINT = {
    **{"alpha": 0.3, "alpha_approach": 0.3, "alpha_avoid": 0.1, "beta": 0.2},
    **{"phi": 1.0, "tau": 0.4, "decay": 0.05},
}
# A single rate is both the approach and the avoid rate.
ALSO_REPORTED_AS: dict[str, tuple[str, ...]] = {"alpha": ("alpha_approach", "alpha_avoid")}
