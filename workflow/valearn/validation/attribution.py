"""Whether a finding on a parameter's fitted values is one on that parameter."""

from collections.abc import Mapping

import pandas as pd

from valearn.base.tables import within
from valearn.spec.model import Model
from valearn.stats.attribution import doubts
from valearn.stats.effects import METHOD, term_on
from valearn.stats.numbers import Result
from valearn.validation.findings import Finding, Regression, Specification

_METHOD = (
    f"{METHOD}, on the hierarchical scores; holds if the effect on the fitted values is "
    "attributed to this parameter"
)


def _tests(test: Regression, spec: Specification, scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and parameter, as in effects.tsv."""
    sessions = spec.fitted.subjects
    first = sessions.drop_duplicates(list(sessions.columns.intersection(["subject", "condition"])))
    wide = within(scores, first).pivot_table("score", "subject", ["model", "parameter"])
    subjects = spec.fitted.averaged.subjects.loc[test.design.index, "subject"]
    values = wide.loc[subjects].set_axis(test.design.index)
    rows = term_on(values, test.design, test.term, spec.settings["seed"])
    rows["standardised"] = rows["estimate"] / values.std()
    return rows.rename_axis(["model", "outcome"]).reset_index()


def attribution(
    finding: Finding,
    spec: Specification,
    estimate: float,
    scores: pd.DataFrame,
    selected: Mapping[str, Model],
) -> Result:
    """`estimate` is of the significant effect on the fitted values; `scores` are hierarchical."""
    test = finding.test(spec)
    assert isinstance(test, Regression)
    task = spec.fitted.task
    if task.standard_model not in set(scores["model"]):
        return Result(_METHOD, len(test.design), holds=False)
    rows = _tests(test, spec, scores)
    is_own = (rows["model"] == task.standard_model) & (rows["outcome"] == finding.parameter)
    rows = rows.assign(approach="hierarchical", p_adjusted=rows["p"], planned=is_own)
    two_step = rows[is_own].assign(approach="two_step", estimate=estimate, p_adjusted=0.0)
    about = {task.variant: scores[task.variant].iloc[0], "effect": test.term, "contrast": ""}
    doubt = doubts(pd.concat([two_step, rows]).assign(**about), task.variant, selected)[0]
    (own,) = rows.loc[is_own, ["estimate", "p"]].to_numpy()
    return Result(_METHOD, len(test.design), estimate=own[0], p=own[1], holds=not doubt)
