"""Room for a cohort's draws, which would otherwise fill the memory of a large one."""

import math
import weakref
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import numpy as np

_MOST_BYTES_IN_MEMORY = 20_000_000


class _OnDisk:
    """An array that is read and written in stretches of consecutive rows."""

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.shape = shape
        self.dtype = dtype
        self._row_bytes = math.prod(shape[1:]) * dtype.itemsize
        self._lock = Lock()
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(self.shape[0])
        values = np.empty((stop - start, *self.shape[1:]), self.dtype)
        with self._lock:
            self._file.seek(start * self._row_bytes)
            self._file.readinto(values.data)
        return values.swapaxes(1, -1)

    def __setitem__(self, rows: slice, values: np.ndarray) -> None:
        with self._lock:
            self._file.seek(rows.start * self._row_bytes)
            self._file.write(np.ascontiguousarray(values.swapaxes(1, -1), self.dtype).data)


def room_for(shape: tuple[int, ...], kind: type) -> Any:
    """Like `np.empty`, but to be indexed only by a slice of rows. The second axis runs fastest."""
    dtype = np.dtype(kind)
    stored = (shape[0], *shape[2:], shape[1])
    if math.prod(shape) * dtype.itemsize <= _MOST_BYTES_IN_MEMORY:
        return np.empty(stored, dtype).swapaxes(1, -1)
    return _OnDisk(stored, dtype)
