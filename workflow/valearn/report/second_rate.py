"""What must be said wherever a selected model with two learning rates is named.

The command prints it too, so this needs only the standard library.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.spec.paper import Paper

UNESTABLISHED = "two learning rates are not established"
MIMICKED = f"Other mechanisms can mimic a second rate, so {UNESTABLISHED}"
_USED = ("established", "reliable", "mean_aic", "selected_aic", "first_sessions")


@dataclass(frozen=True)
class Reservation:
    """`values` are those of `key`: of a model with one rate that fits as well, if there is one."""

    key: Key
    values: Mapping[str, float]

    def names(self, model: str) -> bool:
        return bool(self.values) and self.key.model == model

    def words(self, title: Callable[[str], str], number: Callable[[Key], str] | None = None) -> str:
        """A sentence. `title` names a model, and `number` sets a result."""
        if not self.values:
            return f"{MIMICKED}."
        theirs, ours = (
            number(self.key[name]) if number else f"{self.values[name]:,.2f}"
            for name in ("mean_aic", "selected_aic")
        )
        is_better = self.values["mean_aic"] < self.values["selected_aic"]
        fit = "better" if is_better else "about as well"
        sessions = " in first sessions" if self.values["first_sessions"] else ""
        return (
            f"But {title(self.key.model)} fitted {fit} (mean AIC {theirs} against {ours}"
            f"{sessions}), so {UNESTABLISHED}."
        )


def reservation(
    paper: Paper | None, variant: str, selected: str, statistics: Iterable[Mapping[Any, Any]]
) -> Reservation | None:
    """`statistics` are rows of statistics.tsv. Before there are any, nothing is established."""
    if not paper or not paper.one_rate_twin(selected):
        return None
    key = keys.SECOND_RATE(variant=variant)
    values = {}
    for row in statistics:
        is_own = (row["analysis"], row["variant"]) == (key.analysis, variant)
        if is_own and row["statistic"] in _USED:
            values[row["statistic"]] = float(row["value"])
            if row["statistic"] == "mean_aic":
                key = key(model=row["model"])
    if values.get("established"):
        return None
    return Reservation(key, {} if values.get("reliable", True) else values)
