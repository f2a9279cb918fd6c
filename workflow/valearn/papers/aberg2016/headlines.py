"""The headline findings of Aberg, Doell & Schwartz (2016), in words."""

from valearn.spec.variables import Variables


def headlines(variables: Variables) -> dict[str, str]:
    return {
        "group_by_spsrq": "Approach learners are relatively more sensitive to reward",
        "two_rates_train": "Two learning rates fit training better than one",
        "two_rates_test": "Two learning rates fit the test phase better than one",
        "approach_rate_train": "The approach rate exceeds the avoid rate in training",
        "group_by_rate_test": "Approach learners have a relatively lower approach rate at test",
    }


def one_rate_twin(model: str) -> str | None:
    return model.replace("two_rate", "one_rate") if model.startswith("two_rate") else None
