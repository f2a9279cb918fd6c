"""Trials as the rows of integers that the kernel reads."""

from typing import NamedTuple

import numpy as np

from valearn.spec.events import Events, offsets_of

CASE, SIGN, COUNT, ITEMS = range(4)
_SUBJECTS_AT_ONCE = 500  # packing needs several times the memory of its result


class Packed(NamedTuple):
    trials: np.ndarray
    offsets: np.ndarray
    n_items: np.ndarray


def row_width(n_slots: int) -> int:
    return ITEMS + n_slots + (n_slots == 1)


def _pack_at_once(events: Events) -> Packed:
    case = events.case
    owner = events.owner
    rows = np.empty((len(case), ITEMS + events.items.shape[1]), np.int32)
    rows[:, CASE] = case
    rows[:, SIGN] = np.where(events.first, 1, -1)
    rows[:, COUNT] = events.scored
    rows[:, ITEMS:] = events.items
    keep = case >= 0
    silent = np.flatnonzero(~keep & events.scored)
    if len(silent):
        stretch = np.cumsum(keep)[silent] + owner[silent]
        parts = (stretch, events.first[silent], *events.items[silent].T)
        kind = np.ravel_multi_index(parts, [int(part.max()) + 1 for part in parts])
        _, earliest, repeats = np.unique(kind, return_index=True, return_counts=True)
        keep[silent[earliest]] = True
        rows[silent[earliest], COUNT] = repeats
    n_items = np.maximum.reduceat(events.items, events.offsets[:-1]).max(axis=1) + 1
    lengths = np.bincount(owner[keep], minlength=len(events))
    rows = rows[keep]
    offsets = offsets_of(lengths)
    if events.items.shape[1] == 1:
        owner = owner[keep]
        by_item = np.argsort(owner * n_items.max() + rows[:, ITEMS], kind="stable")
        rows = np.column_stack([rows, (by_item - offsets[owner]).astype(np.int32)])
    return Packed(rows, offsets, n_items.astype(np.int64))


def pack(events: Events) -> Packed:
    """Rows of (case, sign of the choice, times scored, items...) for the kernel.

    Nothing is learnt between trials that give no feedback, so their repeats are pooled. Where
    a trial shows one item, a last column lists the subject's rows item by item.
    """
    everyone = np.arange(len(events))
    parts = [
        _pack_at_once(events.take(subjects))
        for subjects in np.split(everyone, everyone[_SUBJECTS_AT_ONCE::_SUBJECTS_AT_ONCE])
    ]
    return Packed(
        np.concatenate([part.trials for part in parts]),
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.n_items for part in parts]),
    )
