"""Keep a large table as it was parsed, since a dozen steps read it and parsing is slow."""

import json
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from valearn.base import tables
from valearn.base.files import digest, sha256, written_whole

_WORTH_KEEPING = 2_000_000  # bytes


def _store(table: pd.DataFrame, path: Path) -> None:
    """As arrays and JSON: loading a pickle could run code."""
    arrays: list[Any] = []
    about = []
    for name, column in table.items():
        kind = column.dtype
        if isinstance(kind, pd.CategoricalDtype):
            arrays.append(column.cat.codes)
            about.append((name, str(kind.categories.dtype), kind.categories.tolist(), True))
        elif kind.kind == "O":
            codes, values = pd.factorize(column)
            arrays.append(codes.astype(np.int32))
            about.append((name, str(kind), values.tolist(), False))
        else:
            arrays.append(column)
            about.append((name, str(kind), None, False))
    with written_whole(path) as draft, draft.open("wb") as stream:
        np.savez(stream, *arrays, about=np.frombuffer(json.dumps(about).encode(), np.uint8))


def _recalled(path: Path, wanted: Sequence[str] | None) -> pd.DataFrame:
    columns = {}
    with np.load(path) as stored:
        for i, (name, kind, values, is_category) in enumerate(json.loads(bytes(stored["about"]))):
            if wanted is not None and name not in wanted:
                continue
            column = stored[f"arr_{i}"]
            if is_category:
                column = pd.Categorical.from_codes(column, pd.Index(values, kind))
            elif values is not None:
                column = pd.Series(pd.Index([*values, np.nan], kind).take(column), dtype=kind)
            columns[name] = column
    return pd.DataFrame(columns, copy=False)


def read_kept(
    path: Path,
    folder: Path,
    text: Sequence[str] = (),
    categories: bool = False,
    usecols: Sequence[str] | None = None,
) -> pd.DataFrame:
    """What `read_table` gives. The copy in `folder` is used only for the very same bytes."""
    if path.stat().st_size < _WORTH_KEEPING:
        return tables.read_table(path, text, categories, usecols=usecols)
    source = digest([sha256(path), sha256(Path(tables.__file__)), pd.__version__])
    as_text = sorted(set(text) & set(tables.header_of(path)))
    kept = folder / f"{path.stem}-{source}-{digest([as_text, categories])[:8]}.npz"
    # The archive's own checksum exposes a damaged file, which is then written anew.
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _recalled(kept, usecols)
    table = tables.read_table(path, text, categories)
    with suppress(OSError):
        for earlier in folder.glob(f"{path.stem}-{'[0-9a-f]' * 64}-*.npz"):
            if source not in earlier.name:
                earlier.unlink()
        _store(table, kept)
    return table if usecols is None else table[[name for name in table if name in usecols]]
