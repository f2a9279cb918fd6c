"""Is the selected model better than the others, or did it win by chance?"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from valearn.estimation.model_selection import by_subject
from valearn.estimation.outcomes import Fitted
from valearn.spec import keys
from valearn.stats.designs import INTERCEPT
from valearn.stats.effects import term_on
from valearn.stats.numbers import SIGNIFICANT, Numbers, Result, require

_RESAMPLES = 1999
_SAME_FIT = 1e-4
_METHOD = (
    "Sign-flip test of the paired difference in the selection rule's criterion, between the "
    "selected model and the one that it leads least clearly; reliable if it leads all at p < .05"
)


def narrowest_lead(scores: pd.DataFrame, selected: str, seed: int) -> tuple[str, Result]:
    """`scores` are subjects x models. Every lead must pass, so none needs a correction."""
    leads = scores.drop(columns=selected).sub(scores[selected], axis=0)
    # With one kind of cue, a larger model can be the selected one under another name.
    leads = leads.loc[:, leads.abs().max() > _SAME_FIT]
    require(leads.shape[1], "No other model was fitted.")
    tests = term_on(leads, pd.DataFrame({INTERCEPT: 1.0}, leads.index), INTERCEPT, seed, _RESAMPLES)
    tests["reliable"] = (tests["estimate"] > 0) & (tests["p"] < SIGNIFICANT)
    closest = tests.assign(t=tests["estimate"] / tests["se"]).sort_values(["reliable", "t"]).iloc[0]
    return str(closest.name), Result(_METHOD, len(leads), **closest.drop(["se", "t"]))


def describe_leads(
    numbers: Numbers, fitted: Fitted, comparison: pd.DataFrame, settings: Mapping[str, Any]
) -> None:
    column = fitted.task.variant
    criterion = settings["selection_rule"].split("_")[1]
    for variant, selected in comparison.loc[comparison["selected"], [column, "model"]].to_numpy():
        scores = by_subject(fitted.fits[fitted.fits[column] == variant], criterion).dropna()
        with numbers.attempt(keys.LEAD(variant=variant)):
            closest, result = narrowest_lead(scores, selected, settings["seed"])
            numbers.add(keys.LEAD(variant=variant, model=closest), result)
