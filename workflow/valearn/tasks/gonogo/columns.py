"""What a Go/No-Go trial file may hold."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from valearn.base import limits
from valearn.base.errors import InputError
from valearn.base.tables import keys_of, sessions_of
from valearn.base.text import fold, natural, slug
from valearn.data.readers.grid import refuse_past
from valearn.spec.rows import EMPTY, Rows, few_codes, quoted
from valearn.spec.task import Draft, Format
from valearn.tasks.gonogo import TRIAL_TYPES, plausibility
from valearn.tasks.gonogo.raab_mat import mat_columns

REQUIRED: tuple[str, ...] = ("subject", "cue", "response", "outcome")
OPTIONAL: tuple[str, ...] = ("valence", "correct_action")
MAY_LACK: dict[str, str | None] = {}
RULES = plausibility.RULES
STAGES: list[str] = []
NOT_A_TRIAL = "not a trial: no cue and no outcome"
_CUE_TYPES: dict[str, tuple[str, str | None]] = {
    **TRIAL_TYPES,
    "W": ("win", None),
    "AL": ("avoid", None),
}
FORMATS = {
    "events": Format(
        {"events": {"any_response": "go", "no_response": "nogo"}},
        labels=lambda settings: {"cue": [*TRIAL_TYPES, *settings["cue_types"]]},
    ),
    "hbayesdm": Format(
        {"columns": {"subject": "subjID", "response": "keyPressed"}},
        header=("subjid", "cue", "keypressed", "outcome"),
    ),
    "raab-mat": Format(read=mat_columns, file_name=r"taskdatalearning.*\.mat$"),
}
# What `init` takes a column to be, by its name.
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "cue": ("cue", "stimulus", "stim", "image", "robot", "cue_type", "trial_type", "condition"),
    "response": ("response", "keypressed", "pressed", "choice", "resp", "key", "keys", "action"),
    "outcome": ("outcome", "feedback", "reward", "points", "result", "fb"),
    "valence": ("valence",),
    "correct_action": ("correct_action", "required_action", "correct_response"),
}

_ACTIONS = {
    **dict.fromkeys(("go", "1", "true", "yes"), "go"),
    **dict.fromkeys(("nogo", "no-go", "no go", "no_go", "0", "false", "no"), "nogo"),
}
_VALENCES = {
    **dict.fromkeys(("win", "reward", "gain"), "win"),
    **dict.fromkeys(("avoid", "lose", "loss", "punishment"), "avoid"),
}
CODES: dict[str, tuple[Mapping[str, Any], str]] = {
    "response": (_ACTIONS | {"missed": None}, "go, nogo, 1, 0 or missed"),
    "outcome": ({"-1": -1, "0": 0, "1": 1}, "-1, 0 or 1"),
    "valence": (_VALENCES | {t.lower(): v for t, (v, _) in _CUE_TYPES.items()}, "win or avoid"),
    "correct_action": (_ACTIONS | {t.lower(): a for t, (_, a) in _CUE_TYPES.items()}, "go or nogo"),
}


def _cue(cell: str) -> str | None:
    cue = fold(cell)
    return None if cue in EMPTY else cue.upper() if cue.upper() in TRIAL_TYPES else cue


def _check_empty_responses(rows: Rows, table: pd.DataFrame) -> None:
    """A task that writes nothing for a No-Go, or a program that loses the space bar."""
    unanswered = rows.blank("response") & table["outcome"].notna()
    if not unanswered.any():
        return
    own_file = [rows.cells[key] for key in ("_file", *keys_of(rows.cells)[:2])]
    go, nogo = (
        (table["response"] == response).groupby(own_file, observed=True).transform("any")
        for response in ("go", "nogo")
    )

    def remedy(lost: str, code: str, value: str) -> str:
        return (
            f"no trial of this subject is a {lost}, so this may mean {lost} or a lost trial. Add "
            f"`values: {{response: {{{value!r}: {code}}}}}`, or translate it to `missed`."
        )

    rows.complain(unanswered & go & ~nogo, "response", partial(remedy, "No-Go", "nogo"))
    rows.complain(unanswered & nogo & ~go, "response", partial(remedy, "Go", "go"))
    rows.complain(unanswered & ~go & ~nogo, "response", partial(remedy, "Go or No-Go", "..."))


def interpret(rows: Rows, settings: Mapping[str, Any]) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The task's columns, and the reasons for which a row cannot be used."""
    cue = rows.mapped("cue", _cue)
    response, outcome = (rows.codes(name, *CODES[name]) for name in ("response", "outcome"))
    table = pd.DataFrame({"cue": cue, "response": response, "outcome": outcome.astype("Int8")})
    rows.complain(cue.isna() & outcome.notna(), "cue", "this trial has an outcome. Name its cue.")
    _check_empty_responses(rows, table)
    types = {name: name for name in TRIAL_TYPES}
    if cue.isin(TRIAL_TYPES).any():
        types |= {"w": "W", "al": "AL"}
    types |= {str(_cue(name)): kind for name, kind in settings["cue_types"].items()}
    for position, name in enumerate(OPTIONAL):
        meanings = {each: _CUE_TYPES[kind][position] for each, kind in types.items()}
        levels = sorted({meaning[position] for meaning in TRIAL_TYPES.values()})
        implied = cue.map(meanings).astype(pd.CategoricalDtype(levels))
        if name in rows:
            stated = rows.codes(name, *CODES[name]).astype(implied.dtype)
            clash = stated.notna() & implied.notna() & (stated != implied)
            rows.complain(clash, name, "the cue's name says the opposite. Correct one of them.")
            implied = stated.fillna(implied)
        if implied.notna().any():
            table[name] = implied
            rows.complain(
                ~cue.isin(types) & cue.notna() & outcome.notna() & (name not in rows),
                "cue",
                "other cues are GW, GAL, NGW or NGAL, and this one is not. Correct it, or give "
                "its type under `cue_types`: W or AL if it has no correct action.",
            )
    return table, {
        NOT_A_TRIAL: cue.isna(),
        "no response recorded": response.isna(),
        "no outcome recorded": outcome.isna(),
    }


def complete(table: pd.DataFrame, settings: Mapping[str, Any]) -> pd.DataFrame:
    if settings["new_cues_each_block"]:
        if "block" not in table:
            raise InputError("`new_cues_each_block` needs blocks. Add `columns: {block: NAME}`.")
        cue = table["cue"].astype(str) + ", block " + table["block"].astype(str).fillna("n/a")
        table["cue"] = cue.map(_cue, na_action="ignore").astype("category")
    n_cues = table["cue"].groupby(sessions_of(table)[1]).nunique().max()
    refuse_past(limits.CUES_PER_SUBJECT, n_cues, "A subject", "cues")
    return table


def summary(trials: pd.DataFrame) -> list[str]:
    counts = trials["cue"].groupby(sessions_of(trials)[1]).nunique()
    lines = [f"Cues per subject: {' to '.join(map(str, sorted({counts.min(), counts.max()})))}"]
    if not set(OPTIONAL) <= set(trials):
        lines.append("The cues' types are unknown, so nothing can show that codes are swapped.")
    return lines


def outcome_rates(trials: pd.DataFrame, settings: Mapping[str, Any]) -> pd.DataFrame:
    grouped = trials.groupby(["cue", "response"], observed=True)["outcome"]
    shares = grouped.value_counts(normalize=True).unstack(fill_value=0)
    shares.columns = pd.Index([f"outcome {outcome:+d}".replace("+0", "0") for outcome in shares])
    return pd.concat([grouped.size().rename("trials"), shares], axis=1).reset_index()


def signs(table: pd.DataFrame, file_names: str) -> list[str]:
    found = []
    if re.search(r"gng|go.?no.?go|pavlov|robot", f"{file_names} {' '.join(table)}".casefold()):
        found.append("its name")
    for title, codes in few_codes(table).items():
        filled = codes - EMPTY
        if any(
            re.search(r"no.?go|(?<![^\W_])(n?gw|n?gal?|n?gl)(?![a-z])", code) for code in filled
        ):
            found.append(f"Go and No-Go in '{title}'")
        elif slug(title) == "valence":
            found.append("a valence")
        elif (
            filled in ({"-1", "0", "1"}, {"-10", "-1", "1", "10"})
            and slug(title) in USUAL_NAMES["outcome"]
        ):
            found.append(f"gains, losses and neither in '{title}'")
        elif (
            len(filled) == 1
            and codes & EMPTY
            and re.search("(resp|key|press)(?!.*rt$)", slug(title))
        ):
            found.append(f"one key or none in '{title}'")
    return found


def draft(draft: Draft, table: pd.DataFrame) -> None:
    columns = draft.columns
    draft.offers["outcome"] = [{"10": "1", "1": "0", "-1": "0", "-10": "-1"}]
    if "response" not in columns and "rt" in columns:
        draft.derive["response"] = f"{slug(columns['rt'])} > 0"
    cues = set(map(_cue, set(table.get(columns.get("cue", ""), ())))) - {None, *TRIAL_TYPES}
    for title, own in few_codes(table).items() if cues else ():
        codes = set(map(_cue, own)) - {None}
        if len(codes) > 1 and codes <= set(TRIAL_TYPES):
            columns |= {name: title for name in OPTIONAL if name not in columns}
    if cues and not set(OPTIONAL) <= set(columns):
        untyped = ", ".join(
            f"{quoted(cue)}: ?" for cue in sorted(map(str, cues), key=natural)[:100]
        )
        draft.settings += [
            "# TODO for accuracy and the performance bias, say which cue is GW, GAL, NGW or NGAL",
            "# (or W or AL, if it has no correct action):",
            f"# cue_types: {{{untyped}}}",
        ]
