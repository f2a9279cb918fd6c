"""The models of Aberg, Doell & Schwartz (2016)."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from valearn.spec.expression import Value
from valearn.spec.model import Choice, Layout, Model, Values, softmax
from valearn.spec.parameters import Parameter
from valearn.spec.starts import Search, spread_starts
from valearn.spec.suffixes import Suffix
from valearn.tasks.selection import rivals, starts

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


def search(model: Model, variant: str) -> Search:
    """The survey takes the logit for granted, so a user's own model gets many starts instead."""
    base = [word for word in model.name.split("_") if word not in {s.name for s in SUFFIXES}]
    if model.citation == CITATION and "_".join(base) in ("one_rate", "two_rate"):
        return starts.search(model, variant)
    return Search(spread_starts(model, 128), fewest=64, per_optimum=16)


# fits.tsv gives the likelihood at this point too, for comparison with other software.
CHECK_POINT = {
    **{"alpha": 0.3, "alpha_approach": 0.3, "alpha_avoid": 0.1, "beta": 0.2},
    **{"phi": 1.0, "tau": 0.4, "decay": 0.05},
}
# A single rate is both the approach and the avoid rate.
ALSO_REPORTED_AS: dict[str, tuple[str, ...]] = {"alpha": ("alpha_approach", "alpha_avoid")}
