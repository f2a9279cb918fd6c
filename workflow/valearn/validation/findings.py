"""A headline finding, in the terms that the robustness analysis can rerun."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from valearn.estimation.outcomes import Fitted
from valearn.spec.variables import Variables

CALIBRATED = "permutation"  # the option of `errors` on which a finding is judged


class Specification(NamedTuple):
    choices: Mapping[str, str]
    settings: Mapping[str, Any]  # with this specification's refit options applied
    fitted: Fitted
    variables: Variables
    null_pool: pd.DataFrame | None

    def choosing(self, **choices: str) -> "Specification":
        return self._replace(choices={**self.choices, **choices})


class Regression(NamedTuple):
    """The finding is one term.

    Where an effect can arise in learners who lack it, `against_nulls` turns its classical t into a
    second p that it must pass. `power` is that of this test.
    """

    y: pd.Series
    design: pd.DataFrame
    term: str
    errors: str = CALIBRATED
    against_nulls: Callable[[Any], Any] | None = None
    power: Callable[[], float] | None = None


class Contest(NamedTuple):
    """The finding is that one column of `scores` has the lowest mean or median."""

    scores: pd.DataFrame
    favourite: str
    summary: str


@dataclass(frozen=True)
class Finding:
    id: str
    direction: int  # the sign that the paper found
    choices: tuple[str, ...]  # those under `robustness.vary` that bear on it
    test: Callable[[Specification], Regression | Contest]
    uses_fits: bool = True  # then it is also rerun with the choice `rival`
    parameter: str = ""  # of the standard model, if the finding is of an effect on one
