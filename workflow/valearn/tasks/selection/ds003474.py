"""Trials from the EEG markers of OpenNeuro ds003474. docs/data.md gives the evidence."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from valearn.base.errors import InputError
from valearn.config.sources import Source
from valearn.data.readers.formats import bids_named
from valearn.data.readers.grid import read_grid
from valearn.data.readers.table import Columns, shown_name

_STIMULUS = re.compile(r"(Train|Test) Stim: ([A-F]) ([A-F])")
# The "Left response" key picks the second letter, so that letter was on the left.
_SIDES = {"keypad1": "left", "keypad2": "right"}
_REWARDS = {"94": "1", "104": "0"}
_BLOCK_MARKERS = {str(246 - block): block for block in range(1, 7)}  # at its start and its end
_NEARLY_A_BLOCK = 55  # trials
_DEADLINE = 4.0  # seconds
_NEEDED = ("onset", "trial_type", "value")


@dataclass
class _Trial:
    row: int
    onset: float
    cells: dict[str, str] = field(default_factory=dict)

    def see(self, onset: float, marker: str) -> None:
        cells = self.cells
        delay = onset - self.onset
        if marker in _SIDES and "choice" not in cells and delay <= _DEADLINE:
            cells |= {"choice": _SIDES[marker], "rt": f"{delay:.3f}"}
        elif marker in _REWARDS and "choice" in cells and cells["phase"] == "train":
            cells.setdefault("reward", _REWARDS[marker])


def marker_columns(source: Source) -> Columns:
    source = bids_named(source)
    file = shown_name(source)
    grid = read_grid(Path(source.path), file, _NEEDED, {})
    if not all(grid.positions(name) for name in _NEEDED):
        raise InputError(f"{file} needs the columns {', '.join(_NEEDED)}. Is it from ds003474?")
    onsets, kinds, markers = (grid.columns[grid.positions(name)[0]] for name in _NEEDED)
    trials: list[_Trial] = []
    current = None
    testing = False
    in_block = 0
    # A recording may begin part-way through a block.
    block = next((_BLOCK_MARKERS[marker] for marker in markers if marker in _BLOCK_MARKERS), 1)
    for row, onset, kind, marker in zip(grid.rows, onsets, kinds, markers, strict=True):
        if stimulus := _STIMULUS.fullmatch(kind):
            phase = stimulus[1].lower()
            cells = {"phase": phase, "left": stimulus[3], "right": stimulus[2]}
            cells["block"] = str(block if phase == "train" else 1)
            cells["onset"] = onset
            in_block = in_block + 1
            if testing and phase == "train":
                cells["dropped"] = "training marker inside the test phase"
            testing |= phase == "test"
            trials.append(current := _Trial(row, float(onset), cells))
        elif marker == "boundary":
            current = None
            if in_block >= _NEARLY_A_BLOCK:  # the gap in the recording swallowed the markers
                block = block + 1
                in_block = 0
        elif marker in _BLOCK_MARKERS:
            block = _BLOCK_MARKERS[marker]
            in_block = 0
        elif current:
            current.see(float(onset), marker)
    names = ("phase", "block", "left", "right", "choice", "reward", "rt", "onset", "dropped")
    columns = {name: np.array([t.cells.get(name, "") for t in trials], object) for name in names}
    return columns | {"subject": source.named["subject"], "_row": np.array([t.row for t in trials])}
