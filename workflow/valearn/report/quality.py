"""Who needs a second look, and why: the rows of the quality page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from valearn.base.tables import keys_of, sessions_of
from valearn.base.text import natural
from valearn.spec.model import Model
from valearn.spec.task import Task

MANY_DROPPED = 0.1
ONE_SIDED = 0.95
# What is true of more of a model's fits than this says more of the design than of a subject.
COMMON = 0.05
COMMON_GUESSING = 0.1
_FEW = 2
_GUESSING = "The model fits no better than guessing"
LEVELS = 25  # of a probability, as the page stores it

Row = Mapping[Any, Any]


class Fit(NamedTuple):
    """The model that the page shows for one variant."""

    variant: str
    model: Model
    selected: Model  # another one only if it has no parameters
    rows: pd.DataFrame  # of fits.tsv
    reservation: str = ""  # about the selected model


@dataclass
class Session:
    names: list[str]
    excluded: str = ""
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    values: dict[int, float] = field(default_factory=dict)  # by their place among the columns
    series: list[str] = field(default_factory=list)


def _letters(codes: np.ndarray, owner: np.ndarray) -> list[str]:
    """A letter per trial keeps a page of 10,000 subjects small."""
    text = (codes + ord("a")).astype("<u4").tobytes().decode("utf-32-le")
    ends = np.cumsum(np.bincount(owner))
    return [text[start:end] for start, end in zip([0, *ends[:-1]], ends, strict=True)]


def _is_guessing(row: Row) -> bool:
    return bool(row["aic"] > 2 * row["n_trials"] * np.log(2))


def _remarks(row: Row, model: Model) -> Iterator[tuple[str, bool]]:
    """Each with whether it casts doubt on the fit. A learning rate may well be 0."""
    if _is_guessing(row):
        yield _GUESSING, True  # so its parameters mean nothing
        return
    loose = str(row["unidentified_parameters"]).split()
    held = str(row["bounds_reached"]).split()
    for parameter in model.parameters:
        if parameter.name in held:
            value = row[parameter.name]
            nearer_lower = abs(value - parameter.lower) < abs(value - parameter.upper)
            side = "lowest" if nearer_lower else "highest"
            yield f"{parameter.title} is at its {side} allowed value", parameter.name in loose
        elif parameter.name in loose:
            yield f"{parameter.title} is not pinned down by the choices", True


class Overview:
    def __init__(self, task: Task, measures: pd.DataFrame) -> None:
        self.task = task
        self.keys = keys_of(measures)
        self.sessions: dict[tuple[str, ...], Session] = {}
        self.columns: list[dict[str, Any]] = []
        self.models: list[dict[str, Any]] = []
        self.curves: dict[str, Any] = {}
        self._add_measures(measures)

    def _names(self, row: Row) -> tuple[str, ...]:
        return tuple("" if pd.isna(row.get(key)) else str(row[key]) for key in self.keys)

    def _session(self, row: Row) -> Session:
        names = self._names(row)
        if names not in self.sessions:
            self.sessions[names] = Session(list(names))
        return self.sessions[names]

    def _column(self, title: str, group: str, listed: bool = True) -> int:
        self.columns.append({"title": title, "group": group, "listed": listed})
        return len(self.columns) - 1

    def _add_measures(self, measures: pd.DataFrame) -> None:
        titles = {"n_trials": "Trials kept", "n_dropped": "Trials dropped"}
        titles |= self.task.measures.SCORES
        known = [name for name in titles if name in measures]
        # The table has room for the counts and the task's first score.
        places = {
            name: self._column(titles[name], "Behaviour", i < 3) for i, name in enumerate(known)
        }
        for row in measures.to_dict("records"):
            session = self._session(row)
            session.values |= {place: row[name] for name, place in places.items()}
            if row["share_dropped"] > MANY_DROPPED:
                session.flags.append(f"{row['share_dropped']:.0%} of the trials were dropped")
            if row.get("met_criterion") is False:
                session.flags.append("Never met the learning criterion")

    def add_exclusions(self, exclusions: pd.DataFrame) -> None:
        for row in exclusions[~exclusions["level"].isin(["trial", "row"])].to_dict("records"):
            self._session(row).excluded = row["reason"]
        trials = exclusions[exclusions["level"] == "trial"]
        counts = trials.groupby([*keys_of(trials), "reason"], sort=False, dropna=False).size()
        for row in counts.rename("count").reset_index().to_dict("records"):
            if session := self.sessions.get(self._names(row)):  # stray rows make no session
                session.notes.append(f"Rows dropped as “{row['reason']}”: {row['count']}")

    def add_choices(self, trials: pd.DataFrame, chances: np.ndarray) -> None:
        """`chances` are the model's, of the first option."""
        task = self.task
        sessions, owner = sessions_of(trials)
        curves = task.measures.conditions(trials)
        first = task.encoding.to_events(trials, next(iter(task.variant_titles))).first
        counted = curves["counts_first"].to_numpy(bool)
        curve = curves["condition"].cat.codes.to_numpy(int)
        levels = np.round(np.where(counted, chances, 1 - chances) * LEVELS)
        choices = _letters(np.where(curve < 0, -1, 2 * curve + (first == counted)), owner)
        predicted = _letters(np.nan_to_num(levels, nan=-1), owner)
        shares = np.bincount(owner, first) / np.bincount(owner)
        for i, row in enumerate(sessions.to_dict("records")):
            session = self._session(row)
            session.series = [choices[i], predicted[i]]
            if (same := max(shares[i], 1 - shares[i])) > ONE_SIDED:
                session.flags.append(f"The same response on {same:.0%} of the trials")
        self.curves = {
            "titles": [task.curve_titles.get(n, n) for n in curves["condition"].cat.categories],
            "measure": curves["measure"].iloc[0],
            "levels": LEVELS,
        }

    def add_fits(self, fits: Sequence[Fit]) -> None:
        rows = [fit.rows.to_dict("records") for fit in fits]
        described = {self._names(row) for own in rows for row in own if not _is_guessing(row)}
        for fit, own in zip(fits, rows, strict=True):
            where = f" ({self.task.variant_titles[fit.variant]})" if len(fits) > 1 else ""
            self._add_fit(fit, own, where, described)

    def _add_fit(
        self, fit: Fit, rows: Sequence[Row], where: str, described: set[tuple[str, ...]]
    ) -> None:
        """A session that no fit describes is flagged, however common that is."""
        titles = {"pseudo_r2": "Fit (pseudo-R²)"} | {p.name: p.title for p in fit.model.parameters}
        places = {name: self._column(title, f"Model{where}") for name, title in titles.items()}
        remarks = [list(_remarks(row, fit.model)) for row in rows]
        counts = Counter(words for own in remarks for words, _ in own)
        common = dict[str, int]()
        for row, own in zip(rows, remarks, strict=True):
            session = self._session(row)
            session.values |= {place: row[name] for name, place in places.items()}
            if not row["converged"]:
                session.flags.append(f"The fit did not converge{where}")
            for words, is_doubtful in own:
                share = COMMON_GUESSING if words == _GUESSING else COMMON
                most = max(share * len(rows), _FEW)
                is_undescribed = words == _GUESSING and self._names(row) not in described
                if is_undescribed or (is_doubtful and counts[words] <= most):
                    session.flags.append(words + where)
                    continue
                session.notes.append(words + where)
                if counts[words] > most:
                    common[words] = counts[words]
        self.models.append(
            {
                "variant": self.task.variant_titles[fit.variant],
                "shown": fit.model.title,
                "selected": fit.selected.title,
                "reservation": fit.reservation,
                "fits": len(rows),
                "common": common,
            }
        )

    def rows(self) -> list[Sequence[Any]]:
        """As short lists, with each subject's sessions together and in their own order."""

        def rounded(value: float | None) -> float | None:
            if value is None or not np.isfinite(value):
                return None
            return value if isinstance(value, int) else float(f"{value:.4g}")

        return [
            (
                session.names,
                session.excluded,
                session.flags,
                session.notes,
                [rounded(session.values.get(place)) for place in range(len(self.columns))],
                session.series,
            )
            for session in sorted(self.sessions.values(), key=lambda each: natural(each.names[0]))
        ]
