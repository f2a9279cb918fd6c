"""Gather the wanted columns of one or many files under our names."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from valearn.base import limits
from valearn.base.errors import InputError, did_you_mean
from valearn.base.text import fold, listed, slug
from valearn.config.sources import Source
from valearn.data.readers.derive import derived, names_in
from valearn.data.readers.grid import Grid, Options, refuse_past
from valearn.spec.rows import EMPTY, SPARE, Problems, Rows

# Our name -> an array of text, or one text for the whole file. Names with _ are the reader's notes.
Columns = dict[str, Any]


class Wanted(NamedTuple):
    required: Collection[str]
    optional: Collection[str]
    may_lack: Mapping[str, str | None] = {}  # a required column -> the one that stands in for it
    usual_names: Mapping[str, Sequence[str]] = {}  # of those that stand in


def shown_name(source: Source) -> str:
    return source.label.split("/", 1)[1]


def column_of(grid: Grid, name: str, file: str) -> np.ndarray | None:
    positions = grid.positions(name)
    if len(positions) > 1:
        raise InputError(f"{file} has {len(positions)} columns named '{name}'. Rename all but one.")
    return grid.columns[positions[0]] if positions else None


def needed_column(grid: Grid, name: str, file: str, option: str, given: Columns) -> Any:
    """A column that an option names: the file's, or else one that the file's name gives."""
    cells = column_of(grid, name, file)
    if cells is None and slug(name) not in given:
        raise InputError(
            f"{file} has no column '{name}' for `{option}`.{did_you_mean(name, grid.header)} "
            f"Its columns are {listed(list(filter(None, grid.header)), 12)}."
        )
    return given[slug(name)] if cells is None else cells


def _no_such_column(grid: Grid, ours: str, theirs: str, file: str) -> str:
    titles = list(filter(None, grid.header))
    if sum(bool(re.fullmatch(r"[-+\d.,]+", title)) for title in titles) > len(titles) / 2:
        return f"{file} seems to have no header. Name its columns with `header: [NAME, ...]`."
    return (
        f"{file} has no column '{theirs}'.{did_you_mean(theirs, grid.header)} Its columns are "
        f"{listed(titles, 12)}. Name the right one with `columns: {{{ours}: NAME}}`, or use "
        "`set` or `derive`."
    )


def _each_distinct(cells: Any, convert: Callable[[str], Any], kind: type) -> Any:
    if isinstance(cells, str):
        return convert(cells)
    codes, distinct = pd.factorize(cells)
    return np.array([convert(cell) for cell in distinct], kind)[codes]


def _holding(cells: Any, values: Sequence[str]) -> Any:
    listed = {fold(value) for value in values}
    return _each_distinct(
        cells,
        lambda cell: fold(cell) in listed or ("*" in listed and fold(cell) not in EMPTY),
        bool,
    )


def _filtered(grid: Grid, options: Options, file: str, given: Columns) -> np.ndarray:
    left_out = np.zeros(len(grid.rows), bool)
    for option, kept in (("keep_rows", True), ("drop_rows", False)):
        for name, values in options.get(option, {}).items():
            left_out |= _holding(needed_column(grid, name, file, option, given), values) != kept
    return left_out


def _extracted(cells: Any, pattern: str) -> Any:
    try:
        expression = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise InputError(f"`extract`: '{pattern}' is not a regular expression ({error}).") from None
    return _each_distinct(
        cells, lambda cell: m[m.lastindex or 0] if (m := expression.search(cell)) else cell, object
    )


def table_columns(
    source: Source, grid: Grid, options: Options, wanted: Wanted, given: Columns
) -> Columns:
    """One file's columns. Those `given`, by its name or its markers, are not looked for."""
    file = shown_name(source)
    renamed = options.get("columns", {})
    columns = given | options.get("set", {})
    titles = {}
    taken = {slug(name) for name in renamed.values()}
    used = {slug(name) for name in options.get("keep_rows", {})}
    filtered = _filtered(grid, options, file, columns)
    for ours, expression in options.get("derive", {}).items():
        inputs = {n: needed_column(grid, n, file, "derive", given) for n in names_in(expression)}
        trials = {
            name: np.broadcast_to(np.asarray(cells, object), len(filtered))[~filtered]
            for name, cells in inputs.items()
        }
        columns[ours] = np.full(len(filtered), "", object)
        columns[ours][~filtered] = derived(expression, trials, grid.rows[~filtered], file)
        used |= set(map(slug, inputs))

    def take(ours: str, names: Sequence[str]) -> bool:
        for name in [renamed[ours]] if ours in renamed else names:
            if ours not in columns and (cells := column_of(grid, name, file)) is not None:
                columns[ours] = cells
                titles[ours] = grid.header[grid.positions(name)[0]]
        return ours in columns

    missing = []
    for ours in (*wanted.required, *wanted.optional):
        stand_in = wanted.may_lack.get(ours)
        if ours not in renamed and ours in taken and ours not in wanted.required:
            continue  # the file uses this name for something else of ours
        if take(ours, [ours]):
            continue
        columns[f"_lacks_{ours}"] = True
        if ours == "subject" and ours not in renamed and "*" in options["path"]:
            columns[ours] = Path(source.path).name.split(".")[0]
        elif ours in wanted.may_lack and (
            not stand_in or take(stand_in, wanted.usual_names[stand_in])
        ):
            columns[ours] = ""
        elif ours in wanted.required or ours in renamed:
            missing.append(_no_such_column(grid, ours, renamed.get(ours, ours), file))
    if missing:
        raise InputError("\n- ".join(dict.fromkeys(missing)))
    for ours, pattern in options.get("extract", {}).items():
        if ours in columns:
            columns[ours] = _extracted(columns[ours], pattern)
    used |= {"", *map(slug, titles.values())}
    for position, title in enumerate(grid.header):
        if slug(title) not in used:
            columns[SPARE + slug(title)] = grid.columns[position]
            titles[SPARE + slug(title)] = title
    notes = {"_row": grid.rows, "_semicolons": grid.separator == ";", "_filtered": filtered}
    return columns | notes | {"_titles": titles}


def _stacked(files: Sequence[Columns], name: str) -> Any:
    is_note = name.startswith("_")
    parts = [columns.get(name, False if is_note else "") for columns in files]
    lengths = [len(columns["_row"]) for columns in files]
    kind = None if is_note else object
    is_constant = not any(isinstance(part, np.ndarray) for part in parts)
    if is_constant:
        whole = np.array(parts, kind)
    else:
        parts = [
            part if isinstance(part, np.ndarray) else np.full(length, part, kind)
            for part, length in zip(parts, lengths, strict=True)
        ]
        whole = np.concatenate(parts) if parts[1:] else parts[0]
    if is_note:
        return np.repeat(whole, lengths) if is_constant else whole
    codes, distinct = pd.factorize(whole)
    if is_constant:
        codes = np.repeat(codes, lengths)
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object), validate=False)


def gather(
    sources: Sequence[Source],
    read: Callable[[Source], Columns],
    entries: Sequence[Options],
    problems: Problems,
) -> Rows:
    """Stack the columns of every file that can be read, and note the others as problems."""
    files: list[Columns] = []
    titles: dict[str, str] = {}
    unmatched: Counter[str] = Counter()
    near: Counter[str] = Counter()
    total = 0
    for number, source in enumerate(sources):
        with problems.collecting():
            columns = read(source)
            if not len(columns["_row"]):
                raise InputError(
                    f"{shown_name(source)} has no rows of data. Check its `format`, or narrow "
                    "`path` so as to leave it out."
                )
            titles = columns.pop("_titles", {}) | titles
            unmatched.update(columns.pop("_unmatched", {}))
            near.update(columns.pop("_near", {}))
            files.append(columns | {"_file": number})
            total += len(columns["_row"])
        refuse_past(limits.TRIALS, total, "The cohort", "rows")
    if not files:
        problems.stop_if_any()
    names = dict.fromkeys(name for columns in files for name in columns)
    # Files that share few columns would stack to far more cells than they hold.
    spare = [name for name in names if name.startswith(SPARE)]
    for name in spare[max(10 * limits.CELLS // total, 1) :]:
        del names[name]
    cells = pd.DataFrame({name: _stacked(files, name) for name in names}, copy=False)
    rows = Rows(
        cells, [shown_name(source) for source in sources], problems, titles, unmatched, near
    )
    entry = np.array([source.entry for source in sources])[cells["_file"]]
    for number, options in enumerate(entries):
        rows = rows.translated(options.get("values", {}), entry == number)
    return rows
