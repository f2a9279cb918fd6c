"""Trials from the EEG markers of OpenNeuro ds003474. docs/data.md gives the evidence."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from valearn.cohorts.sources import Source
from valearn.readers.grid import read_grid
from valearn.readers.table import Columns, column_of, shown_name

_STIMULUS = re.compile(r"(Train|Test) Stim: ([A-F]) ([A-F])")
# The "Left response" key picks the second letter, so that letter was on the left.
_SIDES = {"keypad1": "left", "keypad2": "right"}
_REWARDS = {"94": "1", "104": "0"}
_BLOCK_MARKERS = {str(246 - block): str(block) for block in range(1, 7)}
_DEADLINE = 4.0  # seconds
_NEEDED = ("onset", "trial_type", "value")


@dataclass
class _Trial:
    row: int
    onset: float
    cells: dict[str, str] = field(default_factory=dict)

    def see(self, onset: float, marker: str) -> None:
        cells, delay = self.cells, onset - self.onset
        if marker in _SIDES and "choice" not in cells and delay <= _DEADLINE:
            cells |= {"choice": _SIDES[marker], "rt": f"{delay:.3f}"}
        elif marker in _REWARDS and "choice" in cells and cells["phase"] == "train":
            cells.setdefault("reward", _REWARDS[marker])


def marker_columns(source: Source) -> Columns:
    file = shown_name(source)
    grid = read_grid(Path(source.path), file, _NEEDED, {})
    events = [column_of(grid, name, file) for name in _NEEDED]
    trials: list[_Trial] = []
    current, block, testing = None, "1", False
    for row, onset, kind, marker in zip(grid.cells.index, *events, strict=True):  # type: ignore[arg-type]
        if stimulus := _STIMULUS.fullmatch(kind):
            phase = stimulus[1].lower()
            cells = {"phase": phase, "left": stimulus[3], "right": stimulus[2]}
            cells["block"] = block if phase == "train" else "1"
            if testing and phase == "train":
                cells["dropped"] = "training marker inside the test phase"
            testing |= phase == "test"
            trials.append(current := _Trial(row, float(onset), cells))
        elif marker == "boundary":
            current = None
        elif marker in _BLOCK_MARKERS:
            block = _BLOCK_MARKERS[marker]
        elif current:
            current.see(float(onset), marker)
    names = ("phase", "block", "left", "right", "choice", "reward", "rt", "dropped")
    columns = {name: np.array([t.cells.get(name, "") for t in trials], object) for name in names}
    return columns | {"subject": source.named["subject"], "_row": np.array([t.row for t in trials])}
