"""Counting within groups of trials, without a Python loop over subjects."""

import numpy as np
import pandas as pd

BINS = 10


def share(group: np.ndarray, hit: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Per group, the mean of `hit` over the trials `among`; NaN where there are none."""
    size = int(group.max(initial=-1)) + 1
    chosen = np.flatnonzero(among)  # quicker to index with than a ragged mask
    group = group[chosen]
    with np.errstate(invalid="ignore"):
        return np.bincount(group, hit[chosen], size) / np.bincount(group, minlength=size)


def repetition(*keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each trial, how many like it came before, and how many there are in all."""
    group = np.ravel_multi_index(keys, [int(key.max(initial=0)) + 1 for key in keys])
    if group.max(initial=0) > 4 * len(group):  # too sparse to count directly
        group = pd.factorize(group)[0]
    totals = np.bincount(group)
    starts = np.cumsum(totals) - totals
    before = np.empty(len(group), int)
    before[np.argsort(group, kind="stable")] = np.arange(len(group)) - np.repeat(starts, totals)
    return before, totals[group]


def equal_bins(*keys: np.ndarray) -> np.ndarray:
    """Each run of like trials cut into ten equal parts, numbered from 1."""
    before, total = repetition(*keys)
    return before * BINS // total + 1


def holds(column: pd.Series, value: object) -> np.ndarray:
    return (column == value).fillna(False).to_numpy(bool)
