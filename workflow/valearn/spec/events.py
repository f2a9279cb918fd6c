"""Trials as arrays: all that fitting and simulation know of a cohort."""

from dataclasses import dataclass, fields, replace

import numpy as np

from valearn.spec.model import Layout


@dataclass(frozen=True)
class Events:
    """Subject `s` owns the rows from `offsets[s]` up to `offsets[s + 1]`."""

    layout: Layout
    offsets: np.ndarray
    items: np.ndarray  # trials x slots: the cue or symbols shown, numbered within the subject
    first: np.ndarray  # whether the first option was chosen
    outcome: np.ndarray  # position in layout.outcomes, or -1 with no feedback
    scored: np.ndarray  # whether the choice counts towards the likelihood

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def owner(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def case(self) -> np.ndarray:
        return np.where(self.outcome < 0, -1, self.first * len(self.layout.outcomes) + self.outcome)

    @property
    def n_scored(self) -> np.ndarray:
        return np.bincount(self.owner[self.scored], minlength=len(self))

    def rows_of(self, subjects: np.ndarray) -> np.ndarray:
        lengths = np.diff(self.offsets)[subjects]
        shift = self.offsets[subjects] - (np.cumsum(lengths) - lengths)
        return np.repeat(shift, lengths) + np.arange(lengths.sum())

    def of(self, per_trial: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        return stretches(per_trial, self.offsets, subjects)

    def take(self, subjects: np.ndarray) -> "Events":
        """These subjects, in this order; repeats are allowed."""
        names = [column.name for column in fields(self)[2:]]
        per_trial = {name: self.of(getattr(self, name), subjects) for name in names}
        return Events(self.layout, offsets_of(np.diff(self.offsets)[subjects]), **per_trial)

    def scoring(self, keep: np.ndarray) -> "Events":
        """Learn from every trial as before, but score only these."""
        return replace(self, scored=self.scored & keep)

    def scored_rank(self) -> np.ndarray:
        """For each trial, how many of its subject's scored trials came before it."""
        before = np.concatenate([[0], np.cumsum(self.scored)])
        return before[:-1] - before[self.offsets[:-1]][self.owner]


def stretches(rows: np.ndarray, offsets: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """These subjects' rows of an array. Copying whole stretches is quicker than indexing."""
    follows = np.diff(subjects) == 1  # such subjects share a stretch
    starts = offsets[subjects][np.r_[True, ~follows][: len(subjects)]]
    ends = offsets[1:][subjects][np.r_[~follows, True][: len(subjects)]]
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return np.concatenate([rows[:0], *(rows[start:end] for start, end in pairs)])


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def made_up_trials(
    layout: Layout, lengths: np.ndarray, outcomes: np.ndarray, rng: np.random.Generator
) -> Events:
    """Random choices among a few items, with these outcomes or, now and then, no feedback."""
    n = lengths.sum()
    slots = len(layout.items)
    items = rng.random((n, slots + 3)).argsort(axis=1)[:, :slots].astype(np.int32)
    outcome = np.where(rng.random(n) < 0.1, -1, rng.choice(outcomes, n)).astype(np.int8)
    first = rng.random(n) < 0.5
    return Events(layout, offsets_of(lengths), items, first, outcome, np.ones(n, bool))
