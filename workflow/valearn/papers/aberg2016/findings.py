"""How each headline finding is tested under a specification.

With two groups and two levels, a mixed ANOVA's effects are those of regressing the difference
between the levels on the centred group.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from valearn.base.text import fold
from valearn.data.subjects import z_scores
from valearn.papers.aberg2016.contrasts import RATES, has_questionnaire
from valearn.papers.aberg2016.headlines import one_rate_twin
from valearn.papers.aberg2016.likings import (
    Null,
    calibrated_p,
    group_by_rate_null,
    power,
    two_rates_null,
)
from valearn.stats.designs import INTERCEPT
from valearn.stats.disclosure import SMALLEST_GROUP
from valearn.stats.numbers import require
from valearn.tasks.selection import GROUPS, STANDARD_MODEL
from valearn.validation.findings import Finding, Regression, Specification

NO_TEST_PHASE = "The cohort has no test phase."
NO_TWO_RATES = "The models with one and with two learning rates were not both fitted."
FIXED_CHOICES: dict[str, list[str]] = {}


def paper_choices(spec: Specification) -> dict[str, str]:
    """Where everyone met the criterion, excluding on it is the same as keeping everyone."""
    criterion = "keep" if spec.fitted.first.subjects["met_criterion"].all() else "exclude"
    return main_choices({}) | {"q0": "half", "bounds": "default", "criterion": criterion}


def main_choices(settings: Mapping[str, Any]) -> dict[str, str]:
    return {"criterion": "keep", "ties": "neither", "unidentified": "keep"}


def rivals(settings: Mapping[str, Any]) -> list[str]:
    """Each is held against its partner with one rate."""
    names = map(fold, settings["robustness"]["rivals"])
    return [name for name in names if name.startswith(STANDARD_MODEL)]


def _kept(spec: Specification, flags: pd.Series | None = None) -> pd.DataFrame:
    """A choice that would change nothing is refused, so that it does not count twice."""
    subjects = spec.fitted.first.subjects
    choices = spec.choices
    keep = pd.Series(True, subjects.index)
    if choices["criterion"] == "exclude":
        require(not subjects["met_criterion"].all(), "Every subject met the criterion.")
        keep &= subjects["met_criterion"]
    if choices.get("unidentified") == "drop" and flags is not None:
        require((keep & flags).any(), "Every fit is identified.")
        keep &= ~flags
    if choices.get("ties", "neither") != "neither":
        require((subjects["group"][keep] == "tie").any(), "There are no ties.")
    return subjects[keep]


def require_both_groups(group: pd.Series) -> None:
    for name in GROUPS:
        size = (group == name).sum()
        require(size >= 2, f"Fewer than two subjects are {name} learners.")
        require(
            size >= SMALLEST_GROUP,
            f"Fewer than five subjects are {name} learners, so the groups are not compared.",
        )


def _on_group(y: pd.Series, subjects: pd.DataFrame, spec: Specification) -> pd.DataFrame:
    require(spec.fitted.first.subjects["n_test"].any(), NO_TEST_PHASE)
    group = subjects["group"].replace("tie", spec.choices["ties"])
    group = group[group.isin(GROUPS) & y[subjects.index].notna()]
    require_both_groups(group)
    is_approach = (group == GROUPS[0]).astype(float)
    return pd.DataFrame({INTERCEPT: 1.0, "group": is_approach - is_approach.mean()})


def _on_average(y: pd.Series, subjects: pd.DataFrame) -> Regression:
    return Regression(
        y, pd.DataFrame({INTERCEPT: 1.0}, y[subjects.index].dropna().index), INTERCEPT
    )


def _fits(spec: Specification, phase: str, model: str) -> pd.DataFrame:
    require(phase == "train" or spec.fitted.first.subjects["n_test"].any(), NO_TEST_PHASE)
    require(spec.fitted.has(phase, model), NO_TWO_RATES)
    return spec.fitted.first.of(phase, model)


def _group_by_spsrq(spec: Specification) -> Regression:
    require(has_questionnaire(spec.variables, "spsrq"), "The cohort has no SPSRQ.")
    subjects = _kept(spec)
    design = _on_group(subjects["sr"] - subjects["sp"], subjects, spec)
    used = subjects.loc[design.index]
    require(
        (used[["sr", "sp"]].nunique() > 1).all(),
        "A scale of the SPSRQ is the same for every subject.",
    )
    return Regression(z_scores(used["sr"]) - z_scores(used["sp"]), design, "group")


def _model(spec: Specification) -> str:
    return spec.choices.get("rival", STANDARD_MODEL)


def _null_pool(spec: Specification) -> pd.DataFrame:
    """The null learners go through the same choices as the real ones."""
    assert spec.null_pool is not None
    pool = spec.null_pool[spec.null_pool["subject"].isin(_kept(spec)["subject"])]
    if spec.choices["unidentified"] == "drop":
        pool = pool[~pool["unidentified"].astype(bool)]
    return pool.assign(group=pool["group"].replace("tie", spec.choices.get("ties", "tie")))


def _with_nulls(test: Regression, null: Null, spec: Specification) -> Regression:
    given = (len(test.design), _null_pool(spec), spec.settings["seed"])
    against_nulls = calibrated_p(null, *given, _model(spec))
    return test._replace(against_nulls=against_nulls, power=partial(power, null, *given))


def _partner(spec: Specification) -> str:
    return str(one_rate_twin(_model(spec)))


def _two_rates(phase: str, spec: Specification) -> Regression:
    two = _fits(spec, phase, _model(spec))
    one = _fits(spec, phase, _partner(spec))
    test = _on_average(one["aic"] - two["aic"], _kept(spec, two["unidentified"]))
    return _with_nulls(test, two_rates_null, spec) if phase == "test" else test


def _approach_rate(spec: Specification) -> Regression:
    """The rates can only differ where there are two.

    In learners with one, the fitted approach rate is a little lower on average. A large cohort
    would find that.
    """
    two = _fits(spec, "train", _model(spec))
    test = _on_average(two[RATES[0]] - two[RATES[1]], _kept(spec, two["unidentified"]))
    if spec.fitted.has("train", _partner(spec)):
        gain = _two_rates("train", spec)
        if gain.y[gain.design.index].mean() <= 0:
            return test._replace(against_nulls=lambda t: 1.0)
    return test


def _group_by_rate(spec: Specification) -> Regression:
    two = _fits(spec, "test", _model(spec))
    difference = two[RATES[0]] - two[RATES[1]]
    design = _on_group(difference, _kept(spec, two["unidentified"]), spec)
    return _with_nulls(Regression(difference, design, "group"), group_by_rate_null, spec)


_ON_FITS = ("criterion", "unidentified")
FINDINGS = [
    Finding("group_by_spsrq", 1, ("criterion", "ties"), _group_by_spsrq, uses_fits=False),
    Finding("two_rates_train", 1, _ON_FITS, partial(_two_rates, "train")),
    Finding("two_rates_test", 1, _ON_FITS, partial(_two_rates, "test")),
    Finding("approach_rate_train", 1, _ON_FITS, _approach_rate),
    Finding("group_by_rate_test", -1, (*_ON_FITS, "ties"), _group_by_rate),
]
