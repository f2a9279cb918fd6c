"""The headline findings of Raab & Hartley (2020), in words."""

from typing import NamedTuple

from valearn.spec.variables import Variables


class Trend(NamedTuple):
    outcome: str
    squared: bool
    direction: int


TRENDS = {
    "tickets_age2": Trend("tickets", True, -1),
    "performance_bias_age2": Trend("performance_bias", True, 1),
    "pav_bias_age2": Trend("pav_bias", True, 1),
    "go_bias_age2": Trend("go_bias", True, 1),
    "rho_age": Trend("rho", False, 1),
}


def headlines(variables: Variables) -> dict[str, str]:
    return {
        "tickets_age2": "Overall performance is raised in adolescence",
        "performance_bias_age2": "The performance bias is reduced in adolescence",
        "pav_bias_age2": "The Pavlovian bias is reduced in adolescence",
        "go_bias_age2": "The Go bias is reduced in adolescence",
        "rho_age": "Reinforcement sensitivity rises with age",
        "winning_model": "The published model fits best",
    }


def one_rate_twin(model: str) -> str | None:
    return model.replace("_alpha2", "") if "_alpha2" in model else None
