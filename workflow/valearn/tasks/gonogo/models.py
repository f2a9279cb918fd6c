"""The models of Raab & Hartley (2020). Eq. 1-4 are in `declare`, and Eq. 5 is `softmax`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from valearn.spec.expression import Value, where
from valearn.spec.model import Choice, Layout, Model, Values, softmax
from valearn.spec.parameters import Beta, Gamma, Normal, Parameter
from valearn.spec.starts import Search, spread_starts
from valearn.spec.suffixes import Suffix
from valearn.tasks.gonogo import rivals

CITATION = "Raab & Hartley (2020), doi:10.1038/s41598-020-72628-w"
SETTINGS: tuple[str, ...] = ()
SUFFIXES: Sequence[Suffix] = rivals.SUFFIXES
# fits.tsv gives the likelihood at this point too, for comparison with other software.
CHECK_POINT = {
    **{"alpha": 0.3, "lapse": 0.1, "go_bias": 0.5, "pav_bias": 0.5},
    **{"rho": 3.0, "rho_reward": 3.0, "rho_punishment": 2.0},
    **{"phi": 1.0, "tau": 0.4, "decay": 0.05, "kappa": 0.5},
}
ALSO_REPORTED_AS: dict[str, tuple[str, ...]] = {}


class Trial(NamedTuple):
    """What a model sees: the shown cue's values, then the response and its outcome."""

    cue: Values
    memory: Values
    go: bool
    outcome: int


LAYOUT = Layout(("cue",), (-1, 0, 1), lambda items, *rest: Trial(items[0], *rest))


def _rate(name: str, label: str, starts: tuple[float, float]) -> Parameter:
    return Parameter(name, 0, 1, Beta(1.1, 1.1), starts, label)


def _positive(name: str, label: str, starts: tuple[float, float]) -> Parameter:
    return Parameter(name, 0, math.inf, Gamma(2, 3), starts, label)


PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        _rate("alpha", "Learning rate", (0.002, 0.97)),
        _rate("alpha_positive", "Learning rate, positive error", (0.002, 0.97)),
        _rate("alpha_negative", "Learning rate, negative error", (0.002, 0.97)),
        _rate("lapse", "Lapse rate", (0.02, 0.9)),
        Parameter("go_bias", prior=Normal(0, 1), starts=(-2, 2), label="Go bias"),
        _positive("pav_bias", "Pavlovian bias", (0.1, 10)),
        _positive("approach_bias", "Approach bias", (0.1, 10)),
        _positive("avoidance_bias", "Avoidance bias", (0.1, 10)),
        _positive("rho", "Reinforcement sensitivity", (0.5, 20)),
        _positive("rho_reward", "Reward sensitivity", (0.5, 20)),
        _positive("rho_punishment", "Punishment sensitivity", (0.5, 20)),
    )
}
_NINE = {
    "rw": [],
    "go": ["go_bias"],
    "pav": ["pav_bias"],
    "go_pav": ["go_bias", "pav_bias"],
    "rho": ["rho"],
    "go_rho": ["go_bias", "rho"],
    "pav_rho": ["pav_bias", "rho"],
    "go_pav_rho": ["go_bias", "pav_bias", "rho"],
    "go_pav_rho2": ["go_bias", "pav_bias", "rho_reward", "rho_punishment"],
}
_FREE = {
    **{name: ["alpha", "lapse", *free] for name, free in _NINE.items()},
    **{
        f"{name}_alpha2": ["alpha_positive", "alpha_negative", "lapse", *free]
        for name, free in _NINE.items()
    },
    "go_pav2_rho": ["alpha", "lapse", "go_bias", "approach_bias", "avoidance_bias", "rho"],
}


def _label(free: Sequence[str]) -> str:
    biases = [word for name, word in (("go_bias", "Go"), ("pav_bias", "Pavlovian")) if name in free]
    parts = []
    if "approach_bias" in free:
        parts.append("Go, approach and avoidance biases")
    elif len(biases) == 2:
        parts.append("Go and Pavlovian biases")
    elif biases:
        parts.append(f"{biases[0]} bias")
    else:
        parts.append("No bias")
    further = {
        "rho": "sensitivity",
        "rho_reward": "two sensitivities",
        "alpha_positive": "two rates",
    }
    return ", ".join(parts + [word for name, word in further.items() if name in free])


def declare(name: str, free: Sequence[str], authors_code: bool) -> Model:
    def rate(p: Values, error: Value) -> Value:
        return p.alpha if "alpha" in free else where(error > 0, p.alpha_positive, p.alpha_negative)

    def sensitivity(p: Values, outcome: int) -> Value:
        if "rho_reward" in free:
            return p.rho_reward if outcome > 0 else p.rho_punishment
        return p.rho if "rho" in free else 1

    def go_weight(p: Values, cue: Values) -> Value:
        b = p.go_bias if "go_bias" in free else 0
        pi = p.pav_bias if "pav_bias" in free else 0
        if "approach_bias" in free:
            pi = where(cue.v > 0, p.approach_bias, p.avoidance_bias)
        return cue.q_go + b + pi * cue.v  # Eq. 2 and 3

    def choose(p: Values, trial: Any) -> Choice:
        cue = trial.cue
        if authors_code:
            return softmax(cue.w_go, cue.w_nogo, p.lapse)
        return softmax(go_weight(p, cue), cue.q_nogo, p.lapse)

    def learn(p: Values, trial: Any) -> dict[str, Value]:
        cue = trial.cue
        reward = sensitivity(p, trial.outcome) * trial.outcome
        error = reward - (cue.q_go if trial.go else cue.q_nogo)
        cue_error = reward - cue.v
        if trial.go:
            cue.q_go += rate(p, error) * error  # Eq. 1
        else:
            cue.q_nogo += rate(p, error) * error
        cue.v += rate(p, cue_error) * cue_error  # Eq. 4
        if authors_code and trial.go:
            # The authors' code stores W and refreshes it for the chosen action only.
            cue.w_go = go_weight(p, cue)
        elif authors_code:
            cue.w_nogo = cue.q_nogo
        return {"prediction_error": error, "cue_prediction_error": cue_error}

    values = dict.fromkeys(["q_go", "q_nogo", "v"], 0.0)
    if authors_code:
        values |= {"w_go": 0.0, "w_nogo": 0.0}
    parameters = [PARAMETERS[parameter] for parameter in free]
    return Model(name, "gonogo", parameters, values, choose, learn, {}, CITATION, _label(free))


def built_in(variant: str, settings: Mapping[str, Any]) -> dict[str, Model]:
    return {name: declare(name, free, variant == "authors_code") for name, free in _FREE.items()}


def search(model: Model, variant: str) -> Search:
    # Without a sensitivity or a second rate, a second optimum is rare and easily found.
    plain = model.citation == CITATION and set(model.names) <= set(_FREE["go_pav"])
    fewest = 16 if plain else 32
    starts = spread_starts(model, 128)
    # The outermost take longest, so they go first, and few lanes wait at the end.
    distance = ((starts - starts.mean(axis=0)) ** 2 / (starts.var(axis=0) + 1e-12)).sum(axis=1)
    starts[:fewest] = starts[np.argsort(-distance[:fewest], kind="stable")]
    return Search(starts, fewest, per_optimum=16)
