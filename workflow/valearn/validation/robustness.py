"""Rerun a finding under every specification, with each rival model, and without each subject."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from valearn.base.errors import NotPossible
from valearn.stats.effects import one_term
from valearn.stats.numbers import SIGNIFICANT, require
from valearn.stats.regression import least_squares
from valearn.stats.resampling import resamples_for
from valearn.stats.simple import varies
from valearn.validation.findings import CALIBRATED, Contest, Finding, Regression, Specification
from valearn.validation.influence import without_each

_FEW_RESAMPLES = 999  # at most, for a specification that is only counted


def _regression(test: Regression, seed: int, resamples: int | None) -> dict[str, float]:
    fit = least_squares(test.y, test.design)
    t = fit.tvalues[test.term]
    found = {"n": len(test.design), "estimate": fit.params[test.term], "t": t}
    found["p"] = found["p_uncalibrated"] = fit.pvalues[test.term]
    if test.errors == "hc3":
        robust = least_squares(test.y, test.design, robust=True)
        found |= {"t": robust.tvalues[test.term], "p": robust.pvalues[test.term]}
    elif test.errors == CALIBRATED:
        calibrated = one_term(test.y, test.design, test.term, seed, resamples)
        found |= {name: calibrated[name] for name in ("t", "low", "high", "p")}
    if test.against_nulls:
        found["p"] = max(found["p"], test.against_nulls(t))
    return found


def _contest(test: Contest) -> dict[str, float]:
    require(
        test.favourite in test.scores and test.scores.shape[1] > 1,
        "The paper's model and a rival were not both fitted.",
    )
    require(len(test.scores) > 2, "There are too few subjects.")
    overall = test.scores.agg(test.summary)
    rival = overall.drop(test.favourite).idxmin()
    gain = test.scores[rival] - test.scores[test.favourite]
    t = gain.mean() / gain.sem() if varies(gain) else np.nan
    lead = overall[rival] - overall[test.favourite]
    return {
        "n": len(gain),
        "estimate": lead,
        "t": t,
        "p": 2 * special.stdtr(len(gain) - 1, -abs(t)),
    }


def judged(finding: Finding, spec: Specification, resamples: int | None = None) -> dict[str, float]:
    """A model holds if it scores best, and an effect if it is significant with the paper's sign."""
    test = finding.test(spec)
    if isinstance(test, Contest):
        found = _contest(test)
        return found | {"holds": found["estimate"] > 0}
    found = _regression(test, spec.settings["seed"], resamples)
    return found | {"holds": found["estimate"] * finding.direction > 0 and found["p"] < SIGNIFICANT}


def influence_on(finding: Finding, spec: Specification) -> pd.DataFrame:
    """Rows of influence.tsv, and whether each holds by the paper's own test."""
    test = finding.test(spec)
    table = without_each(test, spec.settings["seed"])
    has_sign = table["estimate"] * finding.direction > 0
    for p, holds in (("p", "holds"), ("p_paper", "holds_by_paper")):
        table[holds] = has_sign & (isinstance(test, Contest) | (table[p] < SIGNIFICANT))
    return table.join(spec.fitted.first.subjects["subject"]).assign(finding=finding.id)


@dataclass(frozen=True)
class Multiverse:
    refits: Sequence[Specification]
    vary: Mapping[str, list[str]]
    paper: Mapping[str, str]  # the paper's option of each choice
    main: Mapping[str, str]  # and the cohort's own

    def specifications(self, finding: Finding) -> Iterator[Specification]:
        refits = self.refits if finding.uses_fits else [self.refits[0]._replace(choices={})]
        for refit in refits:
            for options in product(*(self.vary[choice] for choice in finding.choices)):
                yield refit.choosing(**dict(zip(finding.choices, options, strict=True)))

    def main_specification(self, finding: Finding) -> Specification:
        return next(filter(self._is_main, self.specifications(finding)))

    def _is_main(self, spec: Specification) -> bool:
        return spec.choices.items() <= self.main.items()

    def rerun(self, finding: Finding) -> pd.DataFrame:
        """Rows of robustness.tsv. A finding whose main analysis cannot run is not testable."""
        rows = []
        for spec in self.specifications(finding):
            is_main = self._is_main(spec)
            few = min(_FEW_RESAMPLES, resamples_for(len(spec.fitted.subjects)) // 2)
            try:
                found = judged(finding, spec, None if is_main else few)
            except NotPossible:
                if is_main:
                    raise
                continue
            marks = {"paper": spec.choices.items() <= self.paper.items(), "main": is_main}
            rows.append({"finding": finding.id, **spec.choices, **found, **marks})
        return pd.DataFrame(rows)
