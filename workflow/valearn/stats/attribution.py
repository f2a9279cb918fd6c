"""Whether an effect on a parameter's estimates is an effect on that parameter.

A change in one parameter leaks into the others' fits, and a large cohort finds the leak.
Hierarchical scores are free of most of it, but not of a mechanism that their model lacks.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any

import pandas as pd

from valearn.spec.model import Model
from valearn.stats.comparisons import OVERALL
from valearn.stats.numbers import SIGNIFICANT

Row = Mapping[Any, Any]
_LEAK = 1 / 3  # of the largest effect, what may reach another parameter's scores; by simulation


class Doubt(Enum):
    UNTESTED = auto()  # there is no hierarchical test
    UNSUPPORTED = auto()  # it does not show the effect
    MAY_BE_A_LEAK = auto()  # from a larger effect on another parameter
    OTHER_MODEL = auto()  # the selected model does not show it


def _are_kin(name: str, other: str) -> bool:
    """The same parameter, or one and a part of it, as `rho` and `rho_reward` are."""
    return f"{name}_".startswith(f"{other}_") or other.startswith(f"{name}_")


def _agree(row: Row, other: Row) -> bool:
    return not row["estimate"] * other["estimate"] < 0  # a test over all levels has no sign


def _stands_out(row: Row, tests: Sequence[Row]) -> bool:
    """`tests` are the hierarchical ones of this effect, for all of the model's parameters."""
    alike = [each for each in tests if each["contrast"] == row["contrast"]]
    if row["contrast"] == OVERALL:
        if all(each is row or each["p"] >= SIGNIFICANT for each in alike):
            return True
        own = [each for each in tests if each["outcome"] == row["outcome"] and each is not row]
        return any(each["p"] < SIGNIFICANT and _stands_out(each, tests) for each in own)
    size = abs(row["standardised"])
    larger = [abs(each["standardised"]) for each in alike if abs(each["standardised"]) > size]
    if not larger:
        return True
    least = size * min(row["low"] / row["estimate"], row["high"] / row["estimate"])
    return bool(least > _LEAK * max(larger))


def _within_model(row: Row, tests: Sequence[Row]) -> Doubt | None:
    about = (row["outcome"], row["contrast"])
    test = next((each for each in tests if (each["outcome"], each["contrast"]) == about), None)
    if test is None:
        return Doubt.UNTESTED
    if test["p_adjusted"] >= SIGNIFICANT or not _agree(row, test):
        return Doubt.UNSUPPORTED
    return None if _stands_out(test, tests) else Doubt.MAY_BE_A_LEAK


def _is_borne_out(row: Row, names: Sequence[str], tests: Sequence[Row]) -> bool:
    """By the selected model, whose parameters are `names`, as far as it has this one."""
    kin = [name for name in names if _are_kin(name, row["outcome"])]
    for test in tests:
        if test["outcome"] in kin and test["contrast"] == row["contrast"]:
            # The parts of a planned parameter should not pay for the exploratory family.
            p = test["p"] * len(kin) if row["planned"] > test["planned"] else test["p_adjusted"]
            if p < SIGNIFICANT and _agree(row, test) and _stands_out(test, tests):
                return True
    return not kin


def doubts(rows: pd.DataFrame, variant: str, selected: Mapping[str, Model]) -> list[Doubt | None]:
    """For each row of effects.tsv that is significant for a parameter, why that is no finding.

    `variant` names a column, and `selected` holds the selected model for each of its values.
    """
    records = rows.fillna({"contrast": ""}).to_dict("records")
    tests: dict[tuple[str, str, str], list[Row]] = {}
    for row in records:
        if row["approach"] == "hierarchical":
            tests.setdefault((row[variant], row["model"], row["effect"]), []).append(row)

    def doubt(row: Row) -> Doubt | None:
        if pd.isna(row["model"]) or row["p_adjusted"] >= SIGNIFICANT:
            return None
        found = _within_model(row, tests.get((row[variant], row["model"], row["effect"]), []))
        best = selected[row[variant]]
        if found or row["model"] == best.name:
            return found
        if _is_borne_out(row, best.names, tests.get((row[variant], best.name, row["effect"]), [])):
            return None
        return Doubt.OTHER_MODEL

    return [doubt(row) for row in records]
