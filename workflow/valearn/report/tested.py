"""The rows of effects.tsv, taken apart for those who put them into words and pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from valearn.base.text import slug
from valearn.spec.keys import Key
from valearn.stats.attribution import Doubt, doubts
from valearn.stats.cohort_effects import effects_asked, is_named_by
from valearn.stats.comparisons import OVERALL, Effect
from valearn.stats.effect_keys import effect_keys
from valearn.stats.numbers import SIGNIFICANT

if TYPE_CHECKING:
    from valearn.report.results import Results

Pair = tuple[str, str]  # a level, and the reference that it is compared with


@dataclass(frozen=True)
class Tested:
    key: Key
    title: str  # of the outcome
    asked: Effect
    contrast: str
    groups: Pair | None
    change: Pair | None  # within subjects
    hierarchical: bool
    planned: bool
    p_adjusted: float
    note: str
    doubt: Doubt | None  # why a significant effect is not attributed to its parameter

    @property
    def outcome(self) -> str:
        return self.key.outcome

    @property
    def variant(self) -> str:
        return self.key.variant

    @property
    def model(self) -> str:
        return self.key.model

    @property
    def effect(self) -> str:
        return self.asked.name

    @property
    def is_overall(self) -> bool:
        """A test over three or more levels, which has no estimate."""
        return self.contrast == OVERALL

    @property
    def survives(self) -> bool:
        return self.p_adjusted < SIGNIFICANT

    @property
    def is_finding(self) -> bool:
        return self.survives and not self.doubt


def _contrasts(design: pd.DataFrame, effect: Effect) -> dict[str, tuple[Pair | None, Pair | None]]:
    """The two sides of each contrast that an effect can have. Labels may hold dashes themselves."""

    def pairs(column: str | None) -> dict[str, Pair]:
        if column is None or pd.api.types.is_numeric_dtype(design[column]):
            return {}
        levels = [str(level) for level in design[column].dropna().unique()]
        return {f"{b} - {a}": (b, a) for b in levels for a in levels if a != b}

    groups = pairs(effect.between)
    changes = pairs(effect.within)
    if groups and changes:
        return {f"({g}) x ({c})": (groups[g], changes[c]) for g in groups for c in changes}
    return {name: (groups.get(name), changes.get(name)) for name in groups | changes}


def read_tested(results: "Results", name: str) -> list[Tested]:
    """In the order of the outcomes' titles, within each effect."""
    table = results.table(name)
    if table.empty:
        return []
    effects = [Effect(), *effects_asked(results.design, results.variables)]
    asked = {effect.name: effect for effect in effects}
    sides = {name: _contrasts(results.design, asked[name]) for name in table["effect"].unique()}
    rows = table.fillna({"contrast": "", "note": ""}).to_dict("records")
    variant = results.task.variant
    selected = results.catalogue.selected(results.table("model_comparison"))
    found = [
        Tested(
            key,
            results.title_of(key),
            asked[row["effect"]],
            row["contrast"],
            *sides[row["effect"]].get(row["contrast"], (None, None)),
            hierarchical=row["approach"] == "hierarchical",
            planned=row["planned"],
            p_adjusted=row["p_adjusted"],
            note=row["note"],
            doubt=doubt,
        )
        for key, row, doubt in zip(
            effect_keys(table, variant), rows, doubts(table, variant, selected), strict=True
        )
    ]
    place = {about: i for i, about in enumerate(results.titles)}
    return sorted(
        found,
        key=lambda row: (
            effects.index(row.asked._replace(squared=False)),
            row.asked.squared,
            place[row.variant, row.model, row.outcome],
        ),
    )


def by_effect(rows: Iterable[Tested]) -> dict[str, list[Tested]]:
    found: dict[str, list[Tested]] = {}
    for row in rows:
        found.setdefault(row.effect, []).append(row)
    return found


def hypotheses(results: "Results") -> list[list[Tested]]:
    """The rows of each hypothesis. One that could not be tested has none."""
    return [
        [
            row
            for row in results.effects
            if row.planned
            and slug(row.outcome) == slug(hypothesis["outcome"])
            and is_named_by(row.asked, hypothesis["effect"])
        ]
        for hypothesis in results.settings.get("hypotheses") or ()
    ]


def surviving(results: "Results") -> dict[str, list[Tested]]:
    """The exploratory findings, by effect, the clearest first."""
    rows = [row for row in results.effects if row.is_finding and not row.planned]
    return by_effect(sorted(rows, key=lambda row: row.p_adjusted))


def unattributed(results: "Results") -> list[Tested]:
    """The exploratory rows that pass the correction, for a parameter that has no such finding."""
    rows = [row for row in results.effects if row.survives and not row.planned]
    found = {(row.effect, row.variant, row.outcome) for row in rows if row.is_finding}
    return [row for row in rows if (row.effect, row.variant, row.outcome) not in found]


def leading(rows: Sequence[Tested]) -> Tested:
    """The row that speaks for several: a significant contrast, or else the test over all levels.

    A parameter's hierarchical test comes first, since a finding rests on it.
    """
    return min(
        rows,
        key=lambda row: (
            not row.is_finding,
            not row.survives,
            row.is_overall == row.survives,
            not row.hierarchical,
        ),
    )
