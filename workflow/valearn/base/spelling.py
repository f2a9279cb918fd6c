"""Rows as the bytes that `DataFrame.to_csv` would write, with no Python call for each cell.

A column is a few words and a code for each row. The words are padded to one width, so that NumPy
can lay them side by side, and the padding is then deleted.
"""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

_PAD = b"\xff"  # never a part of UTF-8
_UNUSUAL = re.compile(r'["\t\r\n]|^$|^.{200}')  # needs quotes, or would pad all others too much


def _padded(words: Iterable[str]) -> np.ndarray:
    encoded = [word.encode() for word in words]
    width = max(map(len, encoded))
    return np.frombuffer(b"".join([word.ljust(width, _PAD) for word in encoded]), f"V{width}")


@cache
def _decimals(end: str) -> tuple[np.ndarray, np.ndarray]:
    """The first three, with more to follow, or as the last, or absent; and the next three."""
    digits = [f"{number:03d}" for number in range(1000)]
    trimmed = [each.rstrip("0") for each in digits]
    first = [*(f".{each}" for each in digits), *(f".{each or 0}" for each in trimmed), ""]
    return _padded(first), _padded(each + end for each in trimmed)


def _floats(values: np.ndarray, missing: str, end: str) -> list[np.ndarray]:
    """Those with up to six decimals are put together from digits. Python spells the others."""
    size = np.abs(values)
    is_short = ((size >= 1e-4) & (size < 1000)) | (size == 0)
    millionths = np.rint(np.where(is_short, size, 0) * 1e6)
    is_short &= millionths / 1e6 == size
    millionths = (millionths * is_short).astype(np.int32)
    thousandths = millionths // 1000
    whole = thousandths // 1000
    last = millionths - 1000 * thousandths
    first = np.where(is_short, thousandths - 1000 * whole + 1000 * (last == 0), -1)

    words = [f"{sign}{number}" for number in range(whole.max() + 1) for sign in ("", "-")]
    codes = 2 * whole + np.signbit(values)
    others, distinct = pd.factorize(values[~is_short])
    codes[~is_short] = np.where(others < 0, -1, others + len(words))
    words += [*map(repr, distinct.tolist()), missing]
    letters = np.array(words, "S")[:, None].view(np.uint8)
    letters[letters == 0] = _PAD[0]
    first_words, last_words = _decimals(end)
    return [
        letters.view(f"V{letters.shape[1]}").take(codes),
        first_words.take(first),
        last_words.take(last),
    ]


def _cells(column: pd.Series, missing: str, end: str) -> list[np.ndarray] | None:
    if column.dtype == np.float64:
        return _floats(column.to_numpy(), missing, end)
    codes, distinct = pd.factorize(column)
    values = distinct.tolist()
    # In a column of objects, 1, 1.0 and True would get one code.
    kinds = (str,) if column.dtype == object else (str, int, bool)
    if not all(type(value) in kinds for value in values):
        return None
    words = [*map(str, values), missing]
    if any(map(_UNUSUAL.search, words)):
        return None
    return [_padded(word + end for word in words).take(codes)]


def tab_separated(rows: pd.DataFrame, missing: str) -> bytes | None:
    """None if a cell is of an unusual kind."""
    pieces = []
    for number, (_, column) in enumerate(rows.items(), 1):
        cells = _cells(column, missing, "\t" if number < rows.shape[1] else "\n")
        if cells is None:
            return None
        pieces += cells
    return np.rec.fromarrays(pieces).tobytes().translate(None, _PAD)
