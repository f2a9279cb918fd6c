"""Sort a folder of task output into trials and participants, and tell which task it holds."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from valearn.base import limits
from valearn.base.errors import InputError
from valearn.base.text import fold, natural, slug
from valearn.cli.guesses import USUAL_NAMES, guess_columns, marker_column, named_like, own_format
from valearn.config.sources import bids_entities
from valearn.data.readers.grid import BINARY_READERS, read_grid
from valearn.spec.task import Task
from valearn.tasks import all_tasks

_TABLES = (".csv", ".tsv", ".txt", ".dat", ".gz", *BINARY_READERS)
_SAMPLED_FILES = 12  # of each family of names, to tell what it holds
_MOST_CELLS = 20_000_000  # read in all, to find every code
_OUR_FOLDERS = {"results", "figures", "logs", "outdated", "kept", "derivatives"}
_NUMBERED = {"visit": "ses|sess|session|visit|day|wave", "block": "run|block"}
_NUMBER = re.compile(r"[-+\d.,]+")
Columns = dict[str, np.ndarray]  # of one file. A DataFrame for each of thousands would be slow.


@dataclass
class Files:
    """Trial files that are read alike."""

    names: list[str]
    table: pd.DataFrame  # stacked, with `_file`


@dataclass
class Survey:
    task: Task | None = None
    signs: dict[str, list[str]] = field(default_factory=dict)  # of each task
    sources: list[Files] = field(default_factory=list)
    own_reader: str | None = None  # a format that is known by its files' names
    people: dict[str, pd.DataFrame] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)


@cache
def _known_titles() -> frozenset[str]:
    usual = [USUAL_NAMES, *(task.columns.USUAL_NAMES for task in all_tasks().values())]
    known = {name for each in usual for names in each.values() for name in names}
    return frozenset({*known, "age", "type", "onset"})


def _columns(path: Path) -> Columns:
    """Of titles that are spelt alike, the first counts."""
    grid = read_grid(path, path.name, _known_titles(), {})
    numbers = sum(bool(_NUMBER.fullmatch(title)) for title in grid.header)
    if numbers >= len(grid.header) / 2:
        header = [f"column{i + 1}" for i in range(len(grid.header))]
        grid = read_grid(path, path.name, (), {"header": header})
    first: dict[str, tuple[str, np.ndarray]] = {}
    for title, cells in zip(grid.header, grid.columns, strict=True):
        first.setdefault(slug(title), (title, cells))
    return {title: cells for title, cells in first.values() if title}


def _length(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def marked_parts(names: Sequence[str], task: Task | None, lacking: set[str]) -> list[str]:
    """The paths, with a placeholder for each part that tells a stage, a visit or a block."""
    parts = {ours: rf"((?:{words})[-_ ]?)(\d+)" for ours, words in _NUMBERED.items()}
    if task:
        parts |= {s: f"()({'|'.join(task.columns.CODES[s][0])})" for s in task.columns.STAGES}
    for ours in lacking & parts.keys():
        token = re.compile(rf"(?<![a-z]){parts[ours]}(?![a-z\d])", re.IGNORECASE)
        found = [token.search(name) for name in names]
        if all(found) and len({fold(each[2]) for each in found if each}) > 1:
            names = [token.sub(rf"\1{{{ours}}}", name) for name in names]
    return list(names)


def pattern_of(names: Sequence[str], with_id: bool) -> str:
    """One pattern for all these files, with a wildcard where their paths differ."""
    parts = []
    if len({name.count("/") for name in names}) > 1:
        parts.append("**")
        names = [name.rsplit("/", 1)[-1] for name in names]
    levels = list(zip(*(name.split("/") for name in names), strict=True))
    most = max(len(set(own)) for own in levels)
    for own in levels:
        if len({name.casefold() for name in own}) == 1:
            parts.append(own[0])
            continue
        # Cut at separators, so that an id such as s01 is not split into s0 and 1.
        start = re.sub(r"[^\W_]*$", "", os.path.commonprefix(list(own)))
        ends = [name[len(start) :][::-1].lower() for name in own]
        end = re.sub(r"^[^\W_]*", "", os.path.commonprefix(ends)[::-1])
        middles = [name[len(start) : len(name) - len(end)] for name in own]
        wildcard = "*"
        if with_id and len(set(own)) == most:
            stamped = all("_" in middle for middle in middles)  # an id, then a date
            wildcard = "{subject}_*" if stamped else "{subject}"
            with_id = False
        parts.append(f"{start}{wildcard}{end}")
    if with_id and most == 1:  # one subject
        parts[-1] = re.sub(r"^[^_.{]+", "{subject}", parts[-1])
    return "/".join(parts)


def _files(path: Path) -> tuple[Path, list[str]]:
    if not path.exists():
        raise InputError(f"There is no file or folder '{path}'.")
    if path.is_file():
        return path.parent, [path.name]
    found = (f.relative_to(path) for f in islice(path.rglob("*"), 2 * limits.FILES) if f.is_file())
    ours = [
        file
        for file in found
        if not any(p.startswith((".", "~$")) or p in _OUR_FOLDERS for p in file.parts)
    ]
    return path, sorted((file.as_posix() for file in ours), key=natural)


def _family(name: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"sub-[^_/]+", "sub-", name.casefold()))


def _sample(folder: Path, families: Mapping[str, list[str]], survey: Survey) -> dict[str, Columns]:
    """Some tables of each family that could hold trials. Those of people go to the survey."""
    trials = {}
    faults = []
    for name in (name for family in families.values() for name in family[:_SAMPLED_FILES]):
        if bids_entities(name) and not re.search(r"_(events|beh)\.tsv$", name):
            continue
        try:
            columns = _columns(folder / name)
        except InputError as error:
            faults.append(str(error))
            continue
        table = pd.DataFrame(columns, dtype=object)
        ids = named_like(table, USUAL_NAMES["subject"])
        keys = ids[:1] + named_like(table, USUAL_NAMES["visit"])[:1]
        if ids and not table.duplicated(keys).any():
            survey.people[name] = table
        elif len(table) > 1 and (table.shape[1] > 2 or marker_column(table)):
            trials[name] = columns
    if not trials and not survey.own_reader:
        raise InputError("\n".join([f"Found no table of trials in '{folder}'.", *faults[:5]]))
    return trials


def _needed(table: pd.DataFrame, task: Task) -> dict[str, str | None]:
    """Where the table seems to have each column that the task cannot do without."""
    own = task.columns
    draft = guess_columns(task, table)
    found = draft.columns | draft.derive
    whole = own_format(table, task) or marker_column(table)
    return {
        ours: "" if whole else found.get(ours, found.get(own.MAY_LACK.get(ours) or ""))
        for ours in own.REQUIRED[1:]
        if own.MAY_LACK.get(ours, ours)
    }


def _fit(table: pd.DataFrame, task: Task) -> float:
    return float(pd.Series(_needed(table, task)).notna().mean())


def _stacked(files: Mapping[str, Columns]) -> pd.DataFrame:
    """Each title is spelt as in the first file that has it. Where a file lacks it, it is empty."""
    lengths = [_length(columns) for columns in files.values()]
    ends = np.cumsum(lengths)
    stacked: dict[str, tuple[str, np.ndarray]] = {}
    for columns, length, end in zip(files.values(), lengths, ends, strict=True):
        for title, cells in columns.items():
            if slug(title) not in stacked:
                stacked[slug(title)] = title, np.full(ends[-1], "", object)
            stacked[slug(title)][1][end - length : end] = cells
    names = np.repeat(np.array(list(files), object), lengths)
    return pd.DataFrame(dict(stacked.values()) | {"_file": names}, dtype=object, copy=False)


def _tell_task(survey: Survey, table: pd.DataFrame, names: str) -> None:
    """Only by signs that one task has and the others lack; names such as `response` are none."""
    header = set(map(slug, table))
    for task in all_tasks().values():
        signs = survey.signs[task.name] = task.columns.signs(table, names)
        if own_format(table, task):
            signs += ["the columns of a known format", "their names"]
        elif set(task.columns.REQUIRED[1:]) <= header:
            signs.append("our own column names")
    best, *others = sorted(survey.signs, key=lambda name: -len(survey.signs[name]))
    if len(survey.signs[best]) > 1.5 * max((len(survey.signs[name]) for name in others), default=0):
        survey.task = all_tasks()[best]


def _sort_trials(folder: Path, names: list[str], survey: Survey) -> None:
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(_family(name), []).append(name)
    sampled = _sample(folder, families, survey)
    if survey.own_reader:
        return
    firsts = {tuple(columns): columns for columns in reversed(sampled.values())}
    by_header = {key: pd.DataFrame(columns, dtype=object) for key, columns in firsts.items()}
    fits = {
        key: max(_fit(table, t) for t in all_tasks().values()) for key, table in by_header.items()
    }
    sampled = {name: t for name, t in sampled.items() if fits[tuple(t)] == max(fits.values())}
    _tell_task(survey, _stacked(sampled).drop(columns="_file"), " ".join([folder.name, *sampled]))
    alike: dict[tuple[str, ...], dict[str, None]] = {}
    ways = {
        key: _needed(table, survey.task) if survey.task else {} for key, table in by_header.items()
    }
    for name, table in sampled.items():
        way = tuple(slug(title or "") for title in ways[tuple(table)].values())
        alike.setdefault(way, {}).update(dict.fromkeys(families[_family(name)]))
    if sum(map(len, alike.values())) > len({name for own in alike.values() for name in own}):
        alike = {(): {name: None for own in alike.values() for name in own}}  # no path parts them
    for own in alike.values():
        tables = {}
        cells = 0
        for name in own:
            with suppress(InputError):  # `check` will report it
                if cells < _MOST_CELLS:
                    tables[name] = sampled[name] if name in sampled else _columns(folder / name)
                    cells += len(tables[name]) * _length(tables[name])
        survey.sources.append(Files([n for n in own if n not in survey.people], _stacked(tables)))


def survey_files(path: Path) -> tuple[Path, Survey]:
    folder, names = _files(path)
    survey = Survey()
    for task in all_tasks().values():
        for kind, own in task.columns.FORMATS.items():
            if found := [
                n for n in names if own.file_name and re.search(own.file_name, n.casefold())
            ]:
                survey = Survey(task, {}, [Files(found, pd.DataFrame())], kind)
    tables = [name for name in names if name.lower().endswith(_TABLES) or path.is_file()]
    _sort_trials(folder, tables, survey)
    used = {name for source in survey.sources for name in source.names}
    survey.unused = [name for name in tables if name not in used and not bids_entities(name)]
    return folder, survey
