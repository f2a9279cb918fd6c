"""How each headline finding is tested under a specification."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.text import fold
from valearn.estimation.model_selection import by_subject
from valearn.papers.raab2020.headlines import TRENDS, Trend
from valearn.stats.designs import design_for
from valearn.stats.numbers import require
from valearn.tasks.gonogo import STANDARD_MODEL
from valearn.tasks.gonogo.measures import SCORES
from valearn.tasks.gonogo.models import PARAMETERS
from valearn.validation.findings import CALIBRATED, Contest, Finding, Regression, Specification

FIXED_CHOICES = {"candidates": ["listed", "with_rivals"]}
# Children, adolescents and young adults. The paper's oldest was 25, and says nothing of ageing.
_AGE_EDGES = (0, 13, 18, 30)
_FEWEST_PER_AGE_GROUP = 5


def main_choices(settings: Mapping[str, Any]) -> dict[str, str]:
    return {
        "model": STANDARD_MODEL,
        "scale": "raw",
        "errors": CALIBRATED,
        "subjects": "all",
        "candidates": "listed",
        "rule": settings["selection_rule"],
    }


def paper_choices(spec: Specification) -> dict[str, str]:
    """Every row has the paper's own p beside it, so its test need not be among the choices."""
    choices = main_choices({"selection_rule": "median_aic"})
    if "classical" in spec.settings["robustness"]["vary"]["errors"]:
        choices["errors"] = "classical"
    return choices | {"likelihood": "authors_code", "priors": "default"}


def rivals(settings: Mapping[str, Any]) -> list[str]:
    return [fold(name) for name in settings["robustness"]["rivals"]]


def _subjects(spec: Specification) -> pd.DataFrame:
    subjects = spec.fitted.averaged.subjects
    if spec.choices["subjects"] == "all":
        return subjects
    many_lost = subjects["share_dropped"] > spec.settings["robustness"]["many_lost"]
    require(many_lost.any(), "No subject lost many trials.")  # else it would count twice
    return subjects[~many_lost]


def _young(subjects: pd.DataFrame, squared: bool) -> pd.DataFrame:
    """A slope needs two of the paper's age groups, and a bend all three."""
    require("age" in subjects, "The cohort has no ages.")
    group = pd.cut(subjects["age"], _AGE_EDGES, right=False)
    present = (group.value_counts() >= _FEWEST_PER_AGE_GROUP).sum()
    needed = "each" if squared else "two"
    require(
        present >= (3 if squared else 2),
        f"This needs five subjects in {needed} of the paper's age groups: children, adolescents "
        "and adults under thirty.",
    )
    return subjects[group.notna()]


def _values(trend: Trend, spec: Specification) -> pd.Series:
    fitted = spec.fitted.averaged
    bias = fitted.subjects.get("performance_bias")
    if trend.outcome in ("performance_bias", "pav_bias"):
        require(bias is None or bias.notna().any(), "This needs cues of both valences.")
    if trend.outcome in SCORES:
        require(trend.outcome in fitted.subjects, "The cues' valence is not known.")
        return fitted.subjects[trend.outcome]
    model = spec.choices.get("rival", spec.choices["model"])
    fits = fitted.of(spec.settings["likelihood"], fold(model))
    # With two sensitivities, their mean stands for rho.
    names = ["rho", "rho_reward", "rho_punishment"] if trend.outcome == "rho" else [trend.outcome]
    values = fits.reindex(columns=names).astype(float).mean(axis=1)
    require(values.notna().any(), "The fitted model lacks this parameter.")
    if spec.choices.get("scale") == "log":
        require((values.dropna() > 0).all(), "A value is not positive.")
        return pd.Series(np.log(values))
    return values


def _trend(trend: Trend, spec: Specification) -> Regression:
    values = _values(trend, spec)
    subjects = _subjects(spec)
    subjects = _young(subjects[values[subjects.index].notna()], trend.squared)
    design = design_for(subjects, "age", spec.variables.covariates, trend.squared)
    return Regression(values, design, "age2" if trend.squared else "age", spec.choices["errors"])


def _contest(spec: Specification) -> Contest:
    """`listed` are the cohort's own models; `with_rivals` adds those of `vary`."""
    summary, criterion = spec.choices["rule"].split("_")
    subjects = _subjects(spec)
    scores = by_subject(spec.fitted.averaged.fits, criterion)
    listed = {fold(name) for name in spec.settings["models"]}
    varied = {fold(name) for name in spec.settings["robustness"]["vary"]["model"]}
    if "rival" in spec.choices:
        scores = scores.filter([STANDARD_MODEL, spec.choices["rival"]])
    else:
        present = listed | varied if spec.choices["candidates"] == "with_rivals" else listed
        scores = scores.drop(
            columns=[*{*varied, *rivals(spec.settings)} - present], errors="ignore"
        )
    # With one kind of cue, a larger model can be the paper's under another name.
    if STANDARD_MODEL in scores:
        twins = scores.eq(scores[STANDARD_MODEL], axis=0).all().drop(STANDARD_MODEL)
        scores = scores.drop(columns=twins.index[twins])
    return Contest(
        scores.loc[subjects["subject"]].set_axis(subjects.index), STANDARD_MODEL, summary
    )


def _finding(name: str, trend: Trend) -> Finding:
    own: tuple[str, ...] = ()
    if parameter := PARAMETERS.get(trend.outcome):
        own = ("model", "scale") if parameter.lower == 0 else ("model",)
    choices = (*own, "errors", "subjects")
    about = trend.outcome if parameter else ""
    return Finding(name, trend.direction, choices, partial(_trend, trend), bool(parameter), about)


FINDINGS = [
    *(_finding(name, trend) for name, trend in TRENDS.items()),
    Finding("winning_model", 1, ("candidates", "rule", "subjects"), _contest),
]
