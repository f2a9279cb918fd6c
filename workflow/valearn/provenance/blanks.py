"""The manuscript as it is exported, with blanks where results are withheld."""

from collections.abc import Callable, Container, Mapping
from copy import deepcopy
from itertools import groupby
from typing import Any

from valearn.report.assembly import Block, walk
from valearn.report.spans import Span, span

BLANK = "[withheld]"
_HEADING = "What Is Withheld From This Copy"
_ELSEWHERE = f"They are marked {BLANK}. The authors' own manuscript has them all."
_NO_FIGURE = "This figure is withheld, for the reason given after the abstract."
_BLANK_INTERVAL = f"[{BLANK},\u00a0{BLANK}]"


def _with_blanks(spans: list[Span], ids: Container[str]) -> list[Span]:
    """An interval gets one blank for both its ends."""
    blanked = [
        span("text", BLANK) if each["kind"] == "number" and each["id"] in ids else each
        for each in spans
    ]
    joined = []
    for kind, run in groupby(blanked, lambda each: each["kind"]):
        if kind == "text":
            text = "".join(each["text"] for each in run)
            joined.append(span("text", text.replace(_BLANK_INTERVAL, BLANK)))
        else:
            joined += run
    return joined


def _is_all_withheld(part: Any, ids: Container[str]) -> bool:
    shown = [each["id"] for each in walk(part) if each["kind"] == "number"]
    return bool(shown) and all(id_ in ids for id_ in shown)


def _rows(table: Block, ids: Container[str]) -> list[list[list[Span]]]:
    """One blank stands for a whole cell, and one row for a table with no number left."""
    if _is_all_withheld(table["rows"], ids):
        return [
            [[span("text", "Every row")], *([span("text", BLANK)] for _ in table["header"][1:])]
        ]
    return [
        [[span("text", BLANK)] if _is_all_withheld(cell, ids) else cell for cell in row]
        for row in table["rows"]
    ]


def _blanked(part: Any, ids: Container[str]) -> Any:
    if isinstance(part, dict):
        return {name: _blanked(inner, ids) for name, inner in part.items()}
    if not isinstance(part, list):
        return part
    if all(isinstance(inner, dict) and "text" in inner for inner in part):
        return _with_blanks(part, ids)
    return [_blanked(inner, ids) for inner in part]


def blanked_manuscript(
    content: Mapping[str, Any], ids: Container[str], hides: Callable[[str], bool], note: str
) -> dict[str, Any]:
    """Without these numbers and figures. `note` says why, after the abstract."""
    blocks = deepcopy(content["blocks"])
    for block in blocks:
        if block["kind"] == "table":
            block["rows"] = _rows(block, ids)
        if block["kind"] == "figure" and any(map(hides, block["images"])):
            block.update(images=[], note=[span("text", _NO_FIGURE)])
    notice: list[Block] = [
        {"kind": "heading", "level": 2, "new_page": False, "spans": [span("text", _HEADING)]},
        {"kind": "paragraph", "role": "", "spans": [span("text", f"{note} {_ELSEWHERE}")]},
    ]
    front = sum(block["part"] == "front" for block in blocks)
    blocks[front:front] = [block | {"part": "front"} for block in notice]
    return {**content, "blocks": _blanked(blocks, ids)}
