"""Take out of older results what today's analyses never put in.

Results without the number `sample.smallest_described` hold the extremes of a lab's columns,
describe groups of any size, and quote exclusion rules. Their ids and phrases are fixed, so they
are named here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from valearn.base.files import read_json
from valearn.base.tables import main_visits, read_table
from valearn.provenance.shared_records import WITHHELD
from valearn.spec.variables import Variables
from valearn.stats.disclosure import SMALLEST_GROUP, has_small_group, with_age_group
from valearn.stats.subtraction import LINES, View

_SINGLE_VALUES = ("min", "max", "median", "q1", "q3")
_OWN_REASONS = (
    "kept",
    "listed in the cohort file",
    "no usable trial",
    "in the participants file, but has no trials",
)
_LEARNERS = ("approach", "avoidance")
_BY_LEARNERS = {*_LEARNERS, "between", "anova", "calibrated"}


@dataclass
class EarlierResults:
    folder: Path
    settings: Mapping[str, Any]  # of the step `subjects`
    statistics: pd.DataFrame
    revealing: Sequence[View]

    @cached_property
    def _variables(self) -> Variables:
        return Variables(**read_json(self.folder / "parts" / "variables.json"))

    @cached_property
    def _subjects(self) -> pd.DataFrame:
        return main_visits(read_table(self.folder / "subjects.tsv", text=self._variables.groups))

    @cached_property
    def _unnamed_traits(self) -> set[str]:
        """`traits: auto` took any column of numbers, such as phone numbers."""
        if self.settings["traits"] != "auto":
            return set()
        return set(self._variables.traits) - set(self._variables.scales)

    @cached_property
    def _small_groupings(self) -> set[str]:
        """The columns with a group of under five, or with so few values in one."""
        subjects, variables = self._subjects, self._variables
        columns = with_age_group(subjects, variables.groups)
        columns = columns + [c for c in variables.covariates if subjects[c].dtype.kind == "O"]
        small = {column for column in columns if has_small_group(subjects[column])}
        small |= {column for kind, column in self.revealing if kind != LINES}
        few = self.statistics["n"].astype(float) < SMALLEST_GROUP
        for *start, level, name in self.statistics.loc[few, "id"].str.split("."):
            if name == "mean" and start and start[-1] in columns:
                small.add(start[-1])
            elif name == "mean" and level in _LEARNERS:
                small.add("learners")
        return small

    @cached_property
    def _quoting_reasons(self) -> list[str]:
        flow = read_table(self.folder / "flow.tsv", text=["reason"])
        written = [rule.get("reason") for rule in self.settings["exclude"]["where"]]
        reasons = flow.loc[flow["level"] == "subject", "reason"]
        return [reason for reason in reasons if reason not in (*_OWN_REASONS, *written)]

    @property
    def _has_own_predictor(self) -> bool:
        return self._variables.predictor not in (None, "age")

    @property
    def _has_revealing_lines(self) -> bool:
        return any(kind == LINES for kind, _ in self.revealing)

    def risks(self) -> list[str]:
        """What the manuscript and the figures show that cannot be taken out of them."""
        visits = self._subjects.get("visit", pd.Series(dtype=str))
        found = {
            "columns that the cohort file does not name": self._unnamed_traits,
            "a group of under five": self._small_groupings or self._has_revealing_lines,
            "the values of an exclusion rule": self._quoting_reasons,
            "the predictor's extremes": self._has_own_predictor,
            "the visits' labels": not visits.str.fullmatch(r"\d\d?").all(),
        }
        return [risk for risk, present in found.items() if present]

    def _is_safe(self, id_: str) -> bool:
        parts, small = id_.split("."), self._small_groupings
        if parts[0] == "groups" or (parts[0] == "sample" and parts[-1] == "n"):
            return True
        if self._unnamed_traits.intersection(parts):
            return False
        if parts[-1] in _SINGLE_VALUES and set(self._variables.traits).intersection(parts):
            return False
        if "learners" in small and (_BY_LEARNERS.intersection(parts) or "group_by_" in id_):
            return False
        if parts[0] == "mixed" and (
            self._has_revealing_lines or small.intersection(self._variables.covariates)
        ):
            return False
        # A contrast's term is its column's name, then its group's.
        return not any(f"{part}_".startswith(f"{column}_") for part in parts for column in small)

    def cleaned(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        if table.empty or (
            name == "curves.tsv" and (self._has_own_predictor or self._has_revealing_lines)
        ):
            return table.iloc[:0]
        if name == "means.tsv" and self._small_groupings & {"age_group", "learners"}:
            return table.iloc[:0]
        for column in table.columns.intersection(["id", "variable", "finding"]):
            table = table[table[column].fillna("").map(self._is_safe).astype(bool)]
        if name == "flow.tsv":
            table = table.replace({"reason": dict.fromkeys(self._quoting_reasons, WITHHELD)})
        if name == "statistics.tsv":
            methods = [f"Count of subjects: {reason}" for reason in self._quoting_reasons]
            table = table.replace(
                {"method": dict.fromkeys(methods, f"Count of subjects: {WITHHELD}")}
            )
        return table
