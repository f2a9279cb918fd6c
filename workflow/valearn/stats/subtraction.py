"""Which means, side by side, would give away the mean of under five subjects.

Every mean and contrast is a weighted sum over subjects, and a reader can combine such sums at will.
They are safe if no combination has weight on only one to four subjects.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from valearn.stats.disclosure import SMALLEST_GROUP, described_levels

CONTRASTS = "contrasts"
MEANS = "means"
CELLS = "cells"  # of a group by visit or condition
LINES = "lines"  # a regression line passes through the mean of its subjects
View = tuple[str, str]  # one of these four, and its column
_SUSPECTS = 32
_ROUNDING = 1e-9


def singles_out(weights: np.ndarray) -> bool:
    """Whether some combination of the columns is zero for all subjects but one to four.

    The projection onto the columns then has an eigenvalue of one in those subjects' block. Its
    diagonal, their leverage, sums to one or more, so only the highest leverages are searched.
    """
    vectors, sizes, _ = np.linalg.svd(weights, full_matrices=False)
    basis = vectors[:, sizes > _ROUNDING * sizes[0]]
    leverage = (basis**2).sum(axis=1)
    suspects = np.argsort(-leverage, kind="stable")[:_SUSPECTS]
    if leverage[suspects[: SMALLEST_GROUP - 1]].sum() < 1 - _ROUNDING:
        return False
    few = np.array(list(combinations(suspects, min(SMALLEST_GROUP - 1, len(suspects)))))
    rows = basis[few[leverage[few].sum(axis=1) > 1 - _ROUNDING]]
    return bool((np.linalg.eigvalsh(rows @ rows.transpose(0, 2, 1)) > 1 - _ROUNDING).any())


class _Known:
    """The sessions in which an outcome is known."""

    def __init__(self, sessions: pd.DataFrame, covariates: Sequence[str]) -> None:
        self.sessions = sessions
        self.covariates = covariates
        self.subjects = sessions.groupby("subject", sort=False).first()

    def having(self, columns: Sequence[str]) -> np.ndarray:
        return np.asarray(self.subjects[[*columns, *self.covariates]].notna().all(axis=1))

    def levels(self, column: str, among: np.ndarray | None = None) -> list[np.ndarray]:
        """The subjects of each level that is described."""
        pairs = self.sessions.drop_duplicates(["subject", column])
        if among is not None:
            pairs = pairs[pairs["subject"].isin(self.subjects.index[among])]
        return [
            self.subjects.index.isin(pairs.loc[pairs[column] == level, "subject"])
            for level in described_levels(pairs[column])
        ]

    def sums(self, view: View, within: Sequence[str]) -> list[np.ndarray]:
        kind, column = view
        if kind == LINES:
            return [self.having([column])]
        if kind == CONTRASTS and column in within:
            # Beside the mean over sessions, changes in nearly the same subjects give the rest's.
            pairs = [1.0 * (a & b) for a, b in combinations(self.levels(column), 2)]
            return [pair - pairs[0] for pair in pairs[1:]]
        if kind == CONTRASTS:
            means = [own / own.sum() for own in self.levels(column, self.having([]))]
            return [mean - means[0] for mean in means[1:]]
        levels = self.levels(column)
        if kind == CELLS:
            crossed = [both for name in within for both in _overlaps(self.levels(name))]
            return [own & other for own in levels for other in crossed]
        # A change within subjects is shown for those who have both levels.
        return _overlaps(levels) if column in within else levels


def _overlaps(levels: list[np.ndarray]) -> list[np.ndarray]:
    return [*levels, *(first & second for first, second in combinations(levels, 2))]


def _patterns(sessions: pd.DataFrame, outcomes: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Outcomes that are known in the same sessions are alike. Some analyses use only the first."""
    first = ~sessions["subject"].duplicated().to_numpy()
    known = [sessions[name].notna().to_numpy() for name in outcomes]
    distinct = {each.tobytes(): each for own in known for each in (own, own & first)}
    for each in distinct.values():
        if sessions.loc[each, "subject"].nunique() >= SMALLEST_GROUP:
            yield sessions[each]


def revealing(
    sessions: pd.DataFrame,
    outcomes: Sequence[str],
    views: Sequence[View],
    covariates: Sequence[str],
    within: Sequence[str],
) -> list[View]:
    """The views to withhold. The whole sample's mean is shown, then each that is still safe."""
    patterns = [_Known(own, covariates) for own in _patterns(sessions, outcomes)]
    shown = [np.ones((len(known.subjects), 1)) for known in patterns]
    withheld = []
    for view in views:
        wider = [
            np.column_stack([weights, *known.sums(view, within)])
            for weights, known in zip(shown, patterns, strict=True)
        ]
        if any(map(singles_out, wider)):
            withheld.append(view)
        else:
            shown = wider
    return withheld
