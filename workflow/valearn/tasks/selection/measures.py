"""Behavioural scores of the selection task."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.tables import sessions_of
from valearn.base.tallies import equal_bins, holds, repetition, share
from valearn.tasks.selection import GROUPS, PAIRS, SYMBOLS
from valearn.tasks.selection.slopes import logistic_slopes

SCORES = {"accuracy": "Training accuracy", "select_a": "Select A", "reject_b": "Reject B"}
TEST_CONDITIONS = ("Select A", "Reject B")
_A = 0
_B = 1


def symbol_codes(trials: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """Left, right and choice as positions in SYMBOLS."""
    symbols = pd.CategoricalDtype(list(SYMBOLS))
    return tuple(
        trials[name].astype(symbols).cat.codes.to_numpy() for name in ("left", "right", "choice")
    )


def _condition_codes(trials: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The position in PAIRS + TEST_CONDITIONS or -1, and whether left is the side to pick."""
    left, right, _ = symbol_codes(trials)
    training = holds(trials["phase"], "train")
    trained = left // 2 == right // 2
    novel = ~training & ~trained
    with_a, with_b = (novel & ((left == symbol) | (right == symbol)) for symbol in (_A, _B))
    codes = np.select([training & trained, with_a, with_b], [left // 2, 3, 4], -1)
    return codes, np.where(with_b, right == _B, left < right)


def _criterion(trials: pd.DataFrame, owner: np.ndarray, settings: Mapping[str, Any]) -> np.ndarray:
    """The first block in which every symbol of the criterion is chosen often enough."""
    left, right, choice = symbol_codes(trials)
    training = holds(trials["phase"], "train")
    begins = np.ones(len(trials), bool)
    labels = pd.factorize(trials["block"])[0]
    begins[1:] = (labels[1:] != labels[:-1]) | (owner[1:] != owner[:-1])
    block = np.cumsum(begins) - 1
    block_owner = owner[begins]
    met = np.ones(len(block_owner), bool)
    for symbol, least in settings["criterion"].items():
        code = SYMBOLS.index(symbol)
        shown = training & ((left == code) | (right == code))
        met &= share(block, choice == code, shown) >= least - 1e-12
    first = np.full(owner.max() + 1, np.inf)
    np.minimum.at(first, block_owner[met], repetition(block_owner)[0][met] + 1)
    return np.where(np.isinf(first), np.nan, first)


def subject_measures(trials: pd.DataFrame, settings: Mapping[str, Any]) -> pd.DataFrame:
    measures, owner = sessions_of(trials)
    left, _, choice = symbol_codes(trials)
    condition, left_is_right = _condition_codes(trials)
    correct = (choice == left) == left_is_right
    training = holds(trials["phase"], "train")
    measures["n_train"] = np.bincount(owner, training).astype(int)
    measures["n_test"] = np.bincount(owner, ~training).astype(int)
    measures["accuracy"] = share(owner, correct, training & (condition >= 0))
    select_a = measures["select_a"] = share(owner, correct, condition == 3)
    reject_b = measures["reject_b"] = share(owner, correct, condition == 4)
    groups = {
        "approach": select_a > reject_b,
        "avoidance": select_a < reject_b,
        "tie": select_a == reject_b,
    }
    measures["group"] = np.array([*groups, None], object)[
        np.select(list(groups.values()), range(3), -1)
    ]
    measures["blocks_to_criterion"] = _criterion(trials, owner, settings)
    measures["met_criterion"] = measures["blocks_to_criterion"].notna()
    for code, pair in enumerate(PAIRS):
        own = condition == code
        measures[f"slope_{pair.lower()}"] = logistic_slopes(owner[own], correct[own], len(measures))
    return measures


def conditions(trials: pd.DataFrame) -> pd.DataFrame:
    """Each trial's learning curve, its bin on it, and whether the curve counts a left choice."""
    codes, left_is_right = _condition_codes(trials)
    bins = equal_bins(sessions_of(trials)[1], codes + 1)
    return pd.DataFrame(
        {
            "bin": np.where(codes < len(PAIRS), bins, 1),
            "condition": pd.Categorical.from_codes(codes, pd.Index([*PAIRS, *TEST_CONDITIONS])),
            "counts_first": left_is_right,
            "measure": "Accuracy",
        }
    )


def own_groups(subjects: pd.DataFrame, variant: str) -> dict[str, pd.Series]:
    """Groups that the task itself defines. The test fit is left out: its choices define them."""
    learners = subjects["group"].where(subjects["group"].isin(GROUPS))
    return {"learners": learners} if variant == "train" and learners.notna().any() else {}
