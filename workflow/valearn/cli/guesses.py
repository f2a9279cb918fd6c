"""Guess what the columns and the markers of a table of text mean."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from valearn.base.text import fold, natural, slug
from valearn.spec.rows import EMPTY
from valearn.spec.task import Draft, Task

USUAL_NAMES = {
    "subject": (
        *("subject", "subjid", "subject_id", "participant", "participant_id", "worker_id"),
        *("subject_nr", "subjectid", "participantid", "id", "sub", "subj", "pid"),
    ),
    "block": ("block", "block_number", "block_num", "block_nr", "blocknum", "run"),
    "visit": ("visit", "session", "timepoint", "wave", "session_id"),
    "trial": ("trial", "trial_number", "trial_num", "trial_nr", "trialnum", "trial_index", "thisn"),
    "rt": ("rt", "response_time", "reaction_time", "rt_ms"),
}
_NOT_TRAITS = {
    *("id", "subject", "subjid", "participant", "code", "number", "nr", "no", "record", "mrn"),
    *("phone", "zip", "postcode", "date", "dob", "birth", "age", "sex", "gender", "group"),
    *("visit", "session"),
}
_ROLE_WORDS = {
    "stimulus": r"stim(?:ulus)?|cue",
    "response": r"resp(?:onse)?|choice|key(?:press)?|button",
    "feedback": r"fb|feedback|outcome",
}
_MOST_MARKERS = 500


def named_like(header: Iterable[str], names: Sequence[str]) -> list[str]:
    """The best matches first. PsychoPy puts a component's name and a dot in front."""
    return [
        title
        for name in names
        for title in header
        if name in (slug(title), slug(title.rsplit(".", 1)[-1]))
    ]


def codes_of(cells: Iterable[str]) -> dict[str, str]:
    """Each code, in its first spelling. A lone space is the space bar."""
    spelt = [cell if cell == " " else cell.strip() for cell in dict.fromkeys(cells)]
    first = {cell if cell == " " else fold(cell): cell for cell in reversed(spelt)}
    return dict(sorted(first.items(), key=lambda pair: natural(pair[1])))


def own_format(table: pd.DataFrame, task: Task) -> str | None:
    header = set(map(slug, table))
    formats = task.columns.FORMATS.items()
    return next((name for name, own in formats if own.header and set(own.header) <= header), None)


def guess_columns(task: Task | None, table: pd.DataFrame) -> Draft:
    draft = Draft({})
    found = draft.columns
    codes = task.columns.CODES if task else {}
    for ours, names in (USUAL_NAMES | (task.columns.USUAL_NAMES if task else {})).items():
        options = [title for title in named_like(table, names) if title not in found.values()]
        if ours in codes:
            known = {*codes[ours][0], *EMPTY}
            options.sort(key=lambda title: len(codes_of(table[title].unique()).keys() - known))
        if options:
            found[ours] = options[0]
    if "visit" in found and len(codes_of(table[found["visit"]].unique()).keys() - EMPTY) < 2:
        del found["visit"]
    if task:
        task.columns.draft(draft, table.drop(columns="_file", errors="ignore"))
    return draft


def row_filter(table: pd.DataFrame, response: str, feedback: str) -> dict[str, str]:
    """A column with one value on just the rows that have feedback, as in jsPsych."""
    filled = [cell for cell in table[feedback].unique() if fold(cell) not in EMPTY]
    has_feedback = table[feedback].isin(filled)
    if not 0 < has_feedback.mean() < 0.9:
        return {}
    for title in table.columns.difference([response, feedback, "_file"], sort=False):
        marks = table.loc[has_feedback, title].unique()
        marked = len(marks) == 1 and marks[0]
        if marked and (table[title] == marks[0]).sum() < 1.1 * has_feedback.sum():
            return {title: marks[0]}
    return {}


def _parted(marker: str) -> tuple[str, str, str, str] | None:
    """A marker's role, what precedes the word that tells it, that word, and what follows."""
    for role, words in _ROLE_WORDS.items():
        found = re.fullmatch(rf"(.*?)(?<![a-z])((?:{words})(?:[\s:_/=]+|$))(.*)", marker, re.I)
        if found and not re.search(r"\bno[ _]?$", found[1], re.I):
            return role, found[1], found[2], found[3]
    return None


def marker_column(table: pd.DataFrame) -> str | None:
    """The column that tells stimuli from responses, where the rows are markers."""
    for title in table if named_like(table, ["onset"]) else ():
        markers = table[title].unique()
        if len(markers) <= _MOST_MARKERS:
            roles = {parts[0] for marker in markers if (parts := _parted(marker))}
            if {"stimulus", "response"} <= roles:
                return str(title)
    return None


def guess_events(task: Task, markers: Iterable[str]) -> tuple[dict[str, list[str]], pd.DataFrame]:
    """The patterns of `events`, and the codes that their placeholders meet."""
    own = task.columns
    shown = [name for name in own.REQUIRED[1:-2] if name not in own.STAGES]
    patterns: dict[str, dict[str, None]] = {role: {} for role in _ROLE_WORDS}
    met = []
    for role, before, word, after in filter(None, map(_parted, markers)):
        names = {"stimulus": shown, "response": own.REQUIRED[-2:-1], "feedback": own.REQUIRED[-1:]}[
            role
        ]
        stage, gap = re.findall(r"^(.*?)([\W_]*)$", before)[0]
        start = f"*{gap}" if stage else gap
        if stage and role == "stimulus" and own.STAGES:
            start = f"{{{own.STAGES[0]}}}{gap}"
            met.append({own.STAGES[0]: stage})
        code = r"([^,;]+)" if len(names) == 1 else r"(\w)"
        found = re.fullmatch(r"([\W_]?)".join([code] * len(names)) + r"(?:([,;]).*)?", after)
        rest = "*" if after else ""
        if found:
            *pieces, more = found.groups("")
            met.append(dict(zip(names, pieces[::2], strict=True)))
            pieces[::2] = [f"{{{name}}}" for name in names]
            rest = "".join(pieces) + (f"{more}*" if more else "")
        elif stage and not after and len(names) == 1:  # as in "Left response"
            start = f"{{{names[0]}}}{gap}"
            met.append({names[0]: stage})
        patterns[role][f"{start}{word}{rest}"] = None
    return {role: list(own) for role, own in patterns.items() if own}, pd.DataFrame(met)


def could_be_a_trait(title: str, cells: pd.Series) -> bool:
    """Numbers that vary, and that neither by name nor by value look like a person's code."""
    numbers = pd.to_numeric(cells[~cells.map(fold).isin(EMPTY)].str.replace(",", "."), "coerce")
    words = slug(re.sub("(?<=[a-z])(?=[A-Z])", "_", title)).split("_")
    if numbers.hasnans or numbers.nunique() < 3 or _NOT_TRAITS & set(words):
        return False
    serial = numbers.is_unique and (numbers % 1 == 0).all()
    return not (serial and (numbers.min() >= 1000 or numbers.is_monotonic_increasing))
