"""The tidy TSV files that pass between stages."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from valearn.base.files import written_whole
from valearn.base.spelling import tab_separated

MISSING = "n/a"
_ROWS_AT_ONCE = 50_000
_MANY_CELLS = 5000
_ALWAYS_TEXT = ("subject", "visit", "cue", "condition", "printed", "note")
_CODES = ("block", "response", "valence", "correct_action", "phase", "left", "right", "choice")
# A spreadsheet runs text that starts like a formula, so an apostrophe is put before it.
_NEEDS_GUARD = re.compile(r"^(?=[=@'\t\r]|[+-](?![\d.]+$)|n/a$)")
_GUARD = re.compile("^'")


def _recoded(column: pd.Series, pattern: re.Pattern[str], replacement: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    renamed = {
        value: pattern.sub(replacement, value)
        for value in column.unique().tolist()
        if isinstance(value, str) and pattern.match(value)
    }
    if not renamed:
        return column
    return column.map(lambda value: renamed.get(value, value))


def _all_recoded(table: pd.DataFrame, pattern: re.Pattern[str], replacement: str) -> pd.DataFrame:
    return pd.DataFrame(
        {name: _recoded(table[name], pattern, replacement) for name in table}, copy=False
    )


def _as_bytes(rows: pd.DataFrame, header: bool) -> bytes:
    if rows.size >= _MANY_CELLS and (quickly := tab_separated(rows, MISSING)):
        return quickly
    text = rows.to_csv(sep="\t", na_rep=MISSING, index=False, header=header, lineterminator="\n")
    return text.encode()


def write_table(
    path: Path, table: pd.DataFrame | Iterable[pd.DataFrame], header: bool = True
) -> None:
    """Write one table, or its pieces in turn."""
    pieces = [table] if isinstance(table, pd.DataFrame) else table
    with written_whole(path) as draft, draft.open("wb") as stream:
        for piece in pieces:
            guarded = _all_recoded(piece, _NEEDS_GUARD, "'")
            if header:
                stream.write(_as_bytes(guarded.iloc[:0], header=True))
                header = False
            for first in range(0, len(piece), _ROWS_AT_ONCE):
                stream.write(_as_bytes(guarded.iloc[first : first + _ROWS_AT_ONCE], header=False))


def header_of(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return next(csv.reader(stream, delimiter="\t"), [])


def read_table(
    path: Path, text: Sequence[str] = (), categories: bool = False, **options: Any
) -> pd.DataFrame:
    """With `categories`, the repetitive text of a table of trials is held compactly."""
    kinds = dict.fromkeys([*_ALWAYS_TEXT, *text], "category" if categories else "str")
    table = pd.read_csv(
        path,
        sep="\t",
        na_values=[MISSING],
        keep_default_na=False,
        dtype=kinds | dict.fromkeys(_CODES * categories, "category"),
        float_precision="round_trip",
        **options,
    )
    return _all_recoded(table, _GUARD, "")


def keys_of(table: pd.DataFrame) -> list[str]:
    """The columns that name a session: one subject at one visit, in one condition."""
    return ["subject", *(key for key in ("visit", "condition") if key in table)]


def sessions_of(trials: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The sessions in order, and each trial's session number. A session's trials are adjacent."""
    begins = np.zeros(len(trials), bool)
    begins[:1] = True
    for key in keys_of(trials):
        codes = pd.factorize(trials[key])[0]
        begins[1:] |= codes[1:] != codes[:-1]
    sessions = trials.loc[begins, keys_of(trials)].astype(str).reset_index(drop=True)
    return sessions, np.cumsum(begins) - 1


def within(table: pd.DataFrame, sessions: pd.DataFrame) -> pd.DataFrame:
    """The rows that belong to these sessions."""
    keys = keys_of(sessions)
    wanted = pd.MultiIndex.from_frame(sessions[keys])
    return table[pd.MultiIndex.from_frame(table[keys]).isin(wanted)].reset_index(drop=True)


def main_visits(table: pd.DataFrame) -> pd.DataFrame:
    """Each subject's first session only, so that nobody is counted twice."""
    return within(table, table.drop_duplicates("subject")) if keys_of(table)[1:] else table


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[str] = ("model",)) -> pd.DataFrame:
    """The tables one below the other; with none, a header of `columns` that can be read back."""
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(columns))
