"""Plausibility rules: what one is, what it is shown, and how a cohort file overrules it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from valearn.base.tables import sessions_of
from valearn.base.text import fold, listed
from valearn.spec.rows import Problems, Rows, quoted

FALSE_ALARMS = 1e-4  # the chance, at most, that one statistical rule doubts a sound cohort
MOST_NAMED = 12
_TELLS_AN_ORDER = 16  # trials


class Doubt(NamedTuple):
    text: str  # what was seen, its likely cause, and the line that mends it
    about: Sequence[str] = ()  # the subjects, cues or columns that `accept` would name


@dataclass(frozen=True)
class Evidence:
    trials: pd.DataFrame  # in order and indexed like `rows`; the dropped ones have a `reason`
    rows: Rows
    settings: Mapping[str, Any]

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The usable trials, each with the number of its `session`."""
        return self.numbered[self.trials["reason"].isna()]

    @cached_property
    def numbered(self) -> pd.DataFrame:
        return self.trials.assign(session=sessions_of(self.trials)[1])

    def redundancy(self, shown: list[str], response: str, feedback: str) -> float:
        """How many subjects share each draw of feedback. Many labs give all one list of trials."""
        trials = self.numbered
        session = trials["session"]
        begins = np.flatnonzero(np.diff(session, prepend=-1))
        position = pd.Series(np.arange(len(trials)) - begins[session], trials.index)
        early = trials[["session", *shown]].assign(position=position)[position < _TELLS_AN_ORDER]
        rows = pd.util.hash_pandas_object(early.drop(columns="session"), index=False)
        orders = rows.groupby(early["session"]).sum()
        if orders.is_unique:
            return 1
        order = pd.Series(orders.to_numpy()[session], trials.index)
        kept = self.kept[[response, feedback]].assign(order=order, position=position).dropna()
        draw = ["order", "position"]
        choices = len(kept.drop_duplicates([*draw, response]))
        if len(kept.drop_duplicates()) >= 1.02 * choices:
            return 1
        return float(kept.groupby(draw)["order"].transform("size").mean())

    def subjects(self, sessions: Any) -> list[str]:
        return list(self.trials["subject"][np.isin(self.numbered["session"], sessions)].unique())

    def who(self, sessions: Any) -> str:
        """The subjects of these sessions, and their files."""
        own = self.trials.index[np.isin(self.numbered["session"], sessions)]
        files = [self.rows.files[file] for file in self.rows.cells.loc[own, "_file"].unique()]
        return f"{named('subject', self.subjects(sessions))} ({listed(files, MOST_NAMED)})"


class Rule(NamedTuple):
    name: str  # as `accept` spells it
    doubts: Callable[[Evidence], Iterable[Doubt]]
    for_dataframes: bool = False  # these may well be resampled, or mere designs


def named(noun: str, names: Sequence[str]) -> str:
    return f"{noun}{'s' if len(names) > 1 else ''} {listed(list(names), MOST_NAMED)}"


def enough_evidence(tests: int) -> float:
    """The log odds that a sound cohort passes in all these tests, but for FALSE_ALARMS."""
    return float(np.log(max(tests, 1) / FALSE_ALARMS))


def raise_doubt(problems: Problems, settings: Mapping[str, Any], rule: str, doubt: Doubt) -> None:
    """Add the doubt to the problems, unless the cohort file accepts it."""
    given = settings["accept"].get(rule, [])
    accepted = set(map(fold, given))
    new = [name for name in doubt.about if fold(name) not in accepted]
    if "all" in accepted or (doubt.about and not new):
        return
    names = f"[{', '.join(map(quoted, [*given, *new]))}]" if 0 < len(new) <= MOST_NAMED else "all"
    problems.add(f"{doubt.text} To keep it as it is, add `accept: {{{rule}: {names}}}`.")
