"""Write a commented cohort file, marking what the files could not tell."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from valearn.base import limits
from valearn.base.errors import InputError
from valearn.base.files import write_text
from valearn.base.locations import PROGRAM
from valearn.base.text import listed, slug
from valearn.cli import guesses
from valearn.cli.analyse import shown_path
from valearn.cli.guesses import USUAL_NAMES, codes_of, named_like
from valearn.cli.survey import Files, Survey, marked_parts, pattern_of, survey_files
from valearn.cli.workflow import Options
from valearn.config.cohort import AUDIT, built_in_cohorts
from valearn.config.sources import bids_entities
from valearn.data.readers.people import extraction
from valearn.spec.rows import EMPTY, quoted
from valearn.spec.task import Draft, Task

_MARK = "# TODO"
_MOST_CODES = 60  # a column with more is not one of codes
Within = Callable[[str], str]  # a path as the cohort file must give it


def _names(texts: Iterable[str]) -> str:
    return listed([quoted(text) for text in texts], 40)


def _inline(option: str, given: Mapping[str, str], remark: str = "") -> Iterator[str]:
    if given:
        pairs = ", ".join(f"{ours}: {quoted(theirs)}" for ours, theirs in given.items())
        yield f"{option}: {{{pairs}}} {remark}".rstrip()


def _values(task: Task, draft: Draft, cells: Mapping[str, pd.Series]) -> Iterator[str]:
    """Every code of each column that has an unknown one: +1 beside +10 is no reward."""
    for ours in (name for name in task.columns.CODES if name in cells):
        known, expected = task.columns.CODES[ours]
        codes = codes_of(cells[ours].dropna().unique())
        filled = codes.keys() - EMPTY
        if filled <= known.keys() and (filled or ours != task.columns.REQUIRED[-2]):
            continue
        if len(filled) > _MOST_CODES:
            yield f"  {_MARK} {ours} has {len(filled):,} codes. Is it the right column?"
        elif offers := [offer for offer in draft.offers.get(ours, []) if offer.keys() == filled]:
            yield f"  {ours}: # the usual meaning of these codes, so check it"
            yield from (f"    {quoted(codes[code])}: {new}" for code, new in offers[0].items())
        else:
            yield f"  {ours}: {_MARK} replace each ? by {expected}"
            for code, written in codes.items():
                is_plain = code in known and not code.lstrip("-").isdigit()
                is_plain |= code == "0" and ours == task.columns.REQUIRED[-1]
                if code in filled or ours == task.columns.REQUIRED[-2]:
                    yield f"    {quoted(written)}: {code if is_plain else quoted('?')}"


def _path(
    files: Files, task: Task | None, draft: Draft, kind: str, within: Within
) -> Iterator[str]:
    names = files.names
    entities = [bids_entities(name) for name in names]
    roots = {re.sub(r"(^|/)sub-.*", "", name) or "." for name in names}
    if kind == "bids" and len(roots) == 1 and all(re.search(r"sub-[^/]*/", name) for name in names):
        pattern = roots.pop()
    else:
        lacking = {"visit", "block", *(task.columns.STAGES if task else ())} - draft.columns.keys()
        marked = names if all(entities) else marked_parts(names, task, lacking)
        with_id = kind in ("table", "events") and "subject" not in draft.columns
        pattern = pattern_of(marked, with_id and not all(entities))
    yield f"format: {kind}"
    yield f"path: {quoted(within(pattern))} # from this file's folder"
    labels = sorted({each["task"] for each in entities if "task" in each})
    if labels[1:]:
        yield f"{_MARK} task: which of {listed(labels)}?"
    for stage in task.columns.STAGES if task and kind == "table" else ():
        words = (
            set(re.findall("[a-z]+", pattern.casefold())) if f"{{{stage}}}" not in pattern else ()
        )
        known = task.columns.CODES[stage][0] if task else {}
        if (
            stage not in draft.columns
            and len(found := {known[w] for w in words if w in known}) == 1
        ):
            yield from _inline("set", {stage: found.pop()})


def _events(task: Task, table: pd.DataFrame, title: str) -> Iterator[str]:
    patterns, met = guesses.guess_events(task, table[title].unique())
    yield "events: # guessed from the markers; `check` counts those that match nothing"
    yield f"  column: {quoted(title)}"
    for role, own in patterns.items():
        yield f"  {role}: [{', '.join(map(quoted, own))}]"
    if values := list(_values(task, Draft({}), dict(met.items()))):
        yield from ("values: # yours: ours", *values)


def _columns(task: Task, table: pd.DataFrame, draft: Draft) -> Iterator[str]:
    own = task.columns
    found = draft.columns
    unknown = [
        name
        for name in own.REQUIRED[1:]
        if name not in found | draft.derive and own.MAY_LACK.get(name, "") not in (None, *found)
    ]
    renamed = {ours: theirs for ours, theirs in found.items() if slug(theirs) != ours}
    # A column that has one of our names is set aside when it is given another.
    renamed |= {ours: found[ours] for ours in found if found[ours] in renamed.values()}
    if renamed or unknown:
        yield f"# Your columns: {_names(table.columns.drop('_file'))}"
        yield "columns: # ours: yours. Guessed from their names, so check them."
    yield from (f"  {ours}: {quoted(theirs)}" for ours, theirs in renamed.items())
    yield from (f"  {_MARK} {ours}: which column is this?" for ours in unknown)
    yield from _inline("derive", draft.derive, "# a guess, so check it")
    yield from _inline("extract", draft.extract)
    response, feedback = (found.get(name, "") for name in own.REQUIRED[-2:])
    if feedback and not own.STAGES:  # another stage may well give no feedback
        for title, value in guesses.row_filter(table, response, feedback).items():
            yield from _inline("keep_rows", {quoted(title): value}, "# the rest are no trials")
            table = table[table[title] == value]
            draft.settings = guesses.guess_columns(task, table).settings
    cells = {ours: table[theirs] for ours, theirs in found.items()}
    for ours, pattern in draft.extract.items():
        cells[ours] = cells[ours].str.extract(f"({pattern})")[0]
    if values := list(_values(task, draft, cells)):
        yield from ("values: # yours: ours", *values)


def _source(survey: Survey, files: Files, within: Within) -> tuple[list[str], Draft]:
    task = survey.task
    table = files.table
    draft = guesses.guess_columns(task, table)
    markers = guesses.marker_column(table)
    kind = "bids" if all(map(bids_entities, files.names)) else "table"
    kind = survey.own_reader or (task and guesses.own_format(table, task)) or kind
    lines = list(_path(files, task, draft, "events" if markers else kind, within))
    if "column1" in table:
        first = table.iloc[0].drop("_file")
        lines.append(f"header: [{', '.join(first.index)}] {_MARK} name them")
        lines.append(f"# The first row is {_names(first)}")
    elif not task:
        lines.append(f"{_MARK} name your columns with `columns: {{ours: yours}}`. They are:")
        for title in table.columns.drop("_file")[:60]:
            examples = [cell[:20] for cell in table[title].unique()[:7]]
            lines.append(f"#   {quoted(title)}: {', '.join(map(quoted, examples))}")
    elif markers:
        lines += _events(task, table, markers)
        draft.settings = []
    elif kind in ("table", "bids"):
        lines += _columns(task, table, draft)
    return lines, draft


def _participants(survey: Survey, ids: list[str], within: Within) -> Iterator[str]:
    people = survey.people
    if not people:
        yield "# No file with a row per subject was found. With one, ages and groups are analysed:"
        yield "# participants: people.csv"
        return
    path = max(people, key=lambda n: (bool(named_like(people[n], ["age"])), len(people[n])))
    survey.unused.remove(path)
    table = people[path]
    yield from (
        "participants:",
        f"  path: {quoted(within(path))}",
        f"  # Its columns: {_names(table)}",
    )
    ages = named_like(table, ["age"]) + [t for t in table if "age" in slug(t).split("_")]
    found = {"subject": named_like(table, USUAL_NAMES["subject"])[0]}
    in_months = ages and re.search("month|(^|_)mo?s?$", slug(ages[0]))
    if ages and not in_months:
        found["age"] = ages[0]
    options = list(_inline("columns", {o: t for o, t in found.items() if slug(t) != o}))
    if in_months:
        options += _inline("derive", {"age": f"{slug(ages[0])} / 12"})
    theirs = set(table[found["subject"]].str.strip())
    side, pattern = extraction(sorted(set(ids) - theirs), sorted(theirs - set(ids)))
    if side == "participants":
        options += _inline("extract", {"subject": pattern}, "# to spell the ids as the trials do")
    for title in table:
        if (
            re.search(r"(ses|visit|day)\D*1(?!\d)", title, re.I)
            and title.replace("1", "2") in table
        ):
            template = quoted(title.replace("1", "{visit}"))
            options.append(
                f"# If this is each visit's condition, add to `columns`: condition: {template}"
            )
    yield from (f"  {line}" for line in options)
    if traits := [title for title in table if guesses.could_be_a_trait(title, table[title])]:
        yield "# To correlate these with the results, keep those that you mean and remove the #:"
        yield f"# traits: [{', '.join(map(quoted, traits))}]"


def _groups(table: pd.DataFrame, draft: Draft) -> list[str]:
    """Columns of the trials that are constant within each subject, and have a few levels."""
    if "_file" not in table:
        return []
    owner = table[draft.columns.get("subject", "_file")]
    first = table[owner == owner.iloc[0]]  # one subject rules out most columns, and quickly
    people = table.groupby(owner)
    most = min(limits.GROUP_LEVELS, people.ngroups / 2)
    few = [t for t in table if first[t].nunique() == 1 and 1 < table[t].nunique() <= most]
    return [
        title
        for title in few
        if people[title].nunique().max() == 1 and slug(title) not in ("file", "simulated")
    ]


def cohort_text(name: str, survey: Survey, base: str) -> str:
    def within(path: str) -> str:
        return path if base == "." else f"{base}/{path}".removesuffix("/.")

    lines = [f"# Mend any line marked TODO, then run: {PROGRAM} check {name}.yaml", f"name: {name}"]
    if survey.task:
        signs = listed(survey.signs.get(survey.task.name) or ["the files' names"], 3)
        lines.append(f"task: {survey.task.name}")
        lines.append(f"# told by {' '.join(signs.split())}")
    else:
        lines.append(f"{_MARK} task: {' or '.join(survey.signs)}? The files do not tell.")
    lines.append("trials:")
    settings: dict[str, None] = {}
    ids: list[str] = []
    groups: list[str] = []
    for files in survey.sources:
        own, draft = _source(survey, files, within)
        if survey.sources[1:]:
            own = [f"- {own[0]}", *(f"  {line}" for line in own[1:])]
        lines += [f"  {line}" for line in own]
        settings |= dict.fromkeys(draft.settings)
        ids += [i.strip() for i in set(files.table.get(draft.columns.get("subject", ""), ()))]
        groups += _groups(files.table, draft)
    lines += [*settings, "", *_participants(survey, ids, within)]
    if survey.unused:
        lines.append(f"# Not used: {_names(survey.unused)}")
    examples = ", ".join(map(quoted, dict.fromkeys(groups))) or "diagnosis"
    lines += [
        "",
        "# Optional:",
        "# predictor: age",
        f"# groups: [{examples}]",
        "# covariates: [sex]",
    ]
    lines += ["# exclude:", "#   where: [{column: share_dropped, above: 0.2}]"]
    return "\n".join(lines) + "\n"


def run(given: Mapping[str, Any], out: Path, options: Options) -> int:
    path = given["path"].resolve()
    folder, survey = survey_files(path)
    plain = (
        unicodedata.normalize("NFKD", path.name.split(".")[0]).encode("ascii", "ignore").decode()
    )
    name = re.sub(r"[^A-Za-z0-9]+", "-", plain).strip("-")[:50].lower() or "cohort"
    if name in (*built_in_cohorts(), AUDIT):
        name += "-own"
    target = out / f"{name}.yaml"
    if os.path.lexists(target):
        raise InputError(
            f"{shown_path(target)} is there already. Rename or delete it, or choose a folder with "
            "--out."
        )
    text = cohort_text(name, survey, Path(os.path.relpath(folder, out.resolve())).as_posix())
    write_text(target, text)
    todo = text.count(_MARK)
    left = f" Lines marked TODO for you to mend: {todo}." if todo else ""
    print(f"Wrote {shown_path(target)}.{left}")
    print(f"Next: {PROGRAM} check {shown_path(target)}")
    return 0
