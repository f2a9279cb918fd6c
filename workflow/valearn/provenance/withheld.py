"""The results that the default export withholds, since a subtraction would single out a few."""

import re

import pandas as pd

from valearn.base.tables import keys_of
from valearn.base.text import listed, slug
from valearn.spec import keys
from valearn.spec.task import Task
from valearn.spec.variables import Variables
from valearn.stats.designs import INTERCEPT
from valearn.stats.disclosure import with_age_group
from valearn.stats.effect_keys import EFFECT, HIERARCHICAL_EFFECT
from valearn.stats.subtraction import CELLS, CONTRASTS, LINES, MEANS, revealing

# A folder of parts/, with the manuscript as it is exported. It is empty if nothing is withheld.
FOR_EXPORT = "for_export"
_EFFECTS = (EFFECT, HIERARCHICAL_EFFECT, keys.HYPOTHESIS)
_IN_SDS = ["standardised", "standardised_low", "standardised_high", "lowest", "highest"]
_ESTIMATES = ["estimate", "low", "high"]
_PAPERS_RESULTS = r"figure(?!1_).*"  # a paper's first figure is its task
# The robustness choices that decide who is analysed, each with its option in the main analysis.
_USUAL_SUBJECTS = {
    "subjects": "all",
    "criterion": "keep",
    "ties": "neither",
    "unidentified": "keep",
}


def without_estimates_of_subsets(specifications: pd.DataFrame) -> pd.DataFrame:
    """An estimate with and without a few subjects would give theirs.

    The sizes cannot tell when that is so: two large exclusions may differ in one subject.
    """
    table = specifications.copy()
    estimates = table.columns.intersection([*_ESTIMATES, "standardised"])
    for choice, usual in _USUAL_SUBJECTS.items():
        if choice in table:
            table.loc[table[choice].fillna(usual) != usual, estimates] = None
    return table


class Withheld:
    """Which parts of a cohort's results, given its subjects.tsv."""

    def __init__(self, task: Task, sessions: pd.DataFrame, variables: Variables) -> None:
        own: dict[str, pd.Series] = {}
        for variant in task.variant_titles:
            own |= task.measures.own_groups(sessions, variant)
        self._sessions = sessions = sessions.assign(**own)
        self._own = list(own)
        kinds = keys_of(sessions)[1:]
        self._within = [
            name for name in kinds if sessions.groupby("subject")[name].nunique().max() > 1
        ]
        compared = [*own, *variables.groups, *(name for name in kinds if name not in self._within)]
        compared = list(dict.fromkeys(compared))
        # The first to be asked are the last to be lost.
        views = [(CONTRASTS, name) for name in compared]
        views += [(MEANS, name) for name in [*variables.groups, *kinds, *own]]
        views += [(MEANS, name) for name in with_age_group(sessions, [])]
        views += [(LINES, variables.predictor)] if variables.predictor else []
        views += [(CONTRASTS, name) for name in self._within]
        views += [(CELLS, name) for name in variables.groups if self._within]
        outcomes = [name for name in ("subject", "age", *task.tested_scores) if name in sessions]
        self.views = revealing(sessions, outcomes, views, variables.covariates, self._within)

    def columns(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(column for kind, column in self.views if kind in kinds))

    @property
    def _unscaled(self) -> list[str]:
        """The SD within groups, taken from the whole sample's, would give the few's distance."""
        return [name for name in self.columns(CONTRASTS, MEANS) if name not in self._within]

    def _labels(self, *columns: str) -> list[str]:
        withheld = [name for name in self.columns(MEANS) if name in columns]
        return [label for name in withheld for label in self._sessions[name].dropna().unique()]

    def numbers(self, statistics: pd.DataFrame) -> set[str]:
        """Ids of statistics.tsv."""
        if not self.views:
            return set()
        analysis = statistics["analysis"]
        statistic = statistics["statistic"]
        level = statistics["level"]
        term = statistics["term"]
        variable = statistics["variable"]
        is_effect = analysis.isin([key.analysis for key in _EFFECTS])
        by_level = variable.isin(self.columns(MEANS)) & level.notna()
        found = (by_level | level.isin(self._labels(*self._own))) & ~statistic.isin(["n", "count"])
        found |= (analysis == keys.GROUP_DIFFERENCE.analysis) & variable.isin(self._unscaled)
        found |= is_effect & term.isin(self._unscaled) & statistic.isin(_IN_SDS)
        found |= is_effect & term.isin(self.columns(CONTRASTS)) & statistic.isin(_ESTIMATES)
        if self.columns(LINES):
            found |= term == INTERCEPT
        return set(statistics.loc[found, "id"])

    def cleaned(self, name: str, table: pd.DataFrame, statistics: pd.DataFrame) -> pd.DataFrame:
        if name in ("statistics.tsv", "claims.tsv") and "id" in table:
            return table[~table["id"].isin(self.numbers(statistics))]
        if name == "curves.tsv" and self.columns(LINES):
            return table.iloc[:0]
        if name == "means.tsv" and "group" in table:
            return table[~table["group"].isin(self._labels("age_group", *self._own))]
        if name in ("effects.tsv", "hypotheses.tsv") and "effect" in table:
            table = table.copy()
            table.loc[table["effect"].isin(self._unscaled), "standardised"] = None
            table.loc[table["effect"].isin(self.columns(CONTRASTS)), _ESTIMATES] = None
        return table

    def hides(self, figure: str) -> bool:
        """Whether the figure may draw what is withheld. Its continuations go with it."""
        names = []
        for column in self.columns(CONTRASTS, MEANS):
            names += [f"groups_{re.escape(column)}", rf"effect_(.*_)?{slug(column)}(_.*)?"]
        for column in self.columns(CELLS):
            names += [f"effect_{slug(column)}_{name}" for name in self._within]
        for column in self.columns(LINES):
            names += [f"effect_{slug(column)}(2|_.*)?", "trends_.*", "two_lines"]
        drawn_by_papers = {"age_group", *self._own}
        if self.columns(LINES) or drawn_by_papers.intersection(self.columns(MEANS)):
            names.append(_PAPERS_RESULTS)
        if set(self._unscaled) - drawn_by_papers:
            names.append("effects_overview")
        if {column for _, column in self.views} - drawn_by_papers:
            names.append(r"hypothesis_\d+")
        return any(re.fullmatch(rf"{name}(-\d+)?", figure) for name in names)

    @property
    def note(self) -> str:
        names = dict.fromkeys(column.replace("_", " ") for _, column in self.views)
        return (
            f"Some results by {listed(list(names))} are withheld, with the figures that draw them. "
            "Subtracted from other results, they would describe fewer than five subjects."
        )
