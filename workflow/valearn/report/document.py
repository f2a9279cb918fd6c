"""A manuscript as plain data, which the PDF, the Word file and the HTML report lay out.

A result enters the text only through its row of statistics.tsv. Such spans travel inside
ordinary strings as marks, so that sentences can be written as f-strings.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd

from valearn.report.assembly import PARTS, Block, Text, assembled
from valearn.report.mathematics import math_span
from valearn.report.references import in_order, library
from valearn.report.results import Results
from valearn.report.spans import Span, span
from valearn.spec.keys import Key
from valearn.stats.numbers import SIGNIFICANT

_MARK = re.compile("\0(\\d+)\0")
NONE = "\u2013"


def formatted(value: float, style: str) -> str:
    """`style` is a format such as '.2f', or 'count', 'p' or 'auto'."""
    if style == "p":
        if value < 0.001:
            return "< .001"
        if value > 0.999:
            return "> .999"
        if SIGNIFICANT - 0.0005 <= value < SIGNIFICANT:  # it must not round up to the level
            return f"{math.floor(value * 1e4) / 1e4:.4f}".removeprefix("0")
        return f"{value:.3f}".removeprefix("0")
    if style == "count":
        style = ",.0f" if value == round(value) else ",.1f"
    elif style == "auto":
        style = ",.3f" if abs(value) < 10 else ",.2f" if abs(value) < 1000 else ",.1f"
    return format(value, f"z{style}").replace("-", "\u2212")


class Document:
    def __init__(self, results: Results, title: str, figures: Sequence[str] = ()) -> None:
        self.results = results
        self.title = title
        self.available = figures
        self._parts: dict[str, list[Block]] = {part: [] for part in PARTS}
        self._part = "main"
        self._spans: list[Span] = []

    def _mark(self, kind: str, text: str, id_: str = "") -> str:
        return self._keep(span(kind, text, id_))

    def _keep(self, made: Span) -> str:
        self._spans.append(made)
        return f"\0{len(self._spans) - 1}\0"

    def number(self, key: Key, style: str = "auto", column: str = "value") -> str:
        value = self.results.row(key)[column]
        if pd.isna(value):
            return NONE
        shown = span("number", formatted(float(value), style), key.id)
        return self._keep(shown | {"column": column})

    def count(self, key: Key, column: str = "value") -> str:
        return self.number(key, "count", column)

    def cell(self, key: Key, style: str = "auto", column: str = "value") -> str:
        return self.number(key, style, column) if key in self.results else NONE

    def given(self, text: object) -> str:
        """Not a result: a setting, the user's own words, or what a paper printed."""
        return self._mark("given", re.sub(r"[\0-\37]", " ", str(text)))

    def italic(self, text: str) -> str:
        return self._mark("italic", text)

    def bold(self, text: str) -> str:
        return self._mark("bold", text)

    def math(self, tex: str) -> str:
        return self._keep(math_span(self.spans(tex), display=False))

    def cite(self, *keys: str, brackets: bool = True) -> str:
        """(Holm, 1979; Raab & Hartley, 2020)"""
        cited = "; ".join(
            self._mark("cite", f"{work.who('&')}, {work.year}", work.key) for work in in_order(keys)
        )
        return f"({cited})" if brackets else cited

    def narrative(self, key: str) -> str:
        """Raab and Hartley (2020)"""
        work = library()[key]
        return self._mark("cite", f"{work.who('and')} ({work.year})", key)

    def ref(self, *keys: str) -> str:
        """'Table 2'. If the document ends up with none of them, the sentence is left out."""
        return self._mark("ref", "", "\n".join(keys))

    def see(self, *keys: str) -> str:
        """' (Figure 1 and Table 2)', or nothing if the document ends up with none of them."""
        return self._mark("see", "", "\n".join(keys))

    def p(self, key: Key) -> str:
        equals = "\u00a0=" if 0.001 <= self.results[key] <= 0.999 else ""
        return f"{self.italic('p')}{equals}\u00a0{self.number(key, 'p')}"

    def _test(self, letter: str, degrees: Sequence[str], key: Key, p: str) -> str:
        # A thousands separator would read as a second degree of freedom.
        df = ", ".join(self.number(key[name], ".10g") for name in degrees)
        return (
            f"{self.italic(letter)}({df})\u00a0=\u00a0{self.number(key[letter], '.2f')}, "
            f"{self.p(key[p])}"
        )

    def t(self, key: Key, p: str = "p") -> str:
        return self._test("t", ["df"], key, p)

    def f(self, key: Key, p: str = "p") -> str:
        return self._test("F", ["df1", "df2"], key, p)

    def mean_sem(self, key: Key) -> str:
        if key["mean"] not in self.results:
            return NONE
        return f"{self.number(key['mean'])}\u00a0±\u00a0{self.number(key['sem'])}"

    def is_significant(self, key: Key) -> bool:
        return self.results[key] < SIGNIFICANT

    def by_outcome(self, p: Key, sign: Key, positive: str, negative: str, neither: str) -> str:
        """The words that fit a test, given the keys of its p and of a number with its sign."""
        if not self.is_significant(p):
            return neither
        return positive if self.results[sign] > 0 else negative

    def spans(self, text: str) -> list[Span]:
        pieces = enumerate(_MARK.split(text))
        return [
            self._spans[int(piece)] if i % 2 else span("text", piece)
            for i, piece in pieces
            if piece
        ]

    def _text(self, sentences: str | Sequence[str]) -> Text:
        return Text(map(self.spans, [sentences] if isinstance(sentences, str) else sentences))

    def _add(self, kind: str, **fields: Any) -> None:
        self._parts[self._part].append({"kind": kind, **fields})

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Write at the end of 'front', 'main' or 'supplement'."""
        before = self._part
        self._part = name
        try:
            yield
        finally:
            self._part = before

    def abstract(self, *sentences: str) -> None:
        """It opens the document, whenever it is written."""
        self._parts["front"][:0] = [
            {"kind": "heading", "level": 1, "new_page": False, "spans": self._text("Abstract")},
            {"kind": "paragraph", "role": "abstract", "spans": self._text(sentences)},
        ]

    def heading(self, text: str, level: int = 2, new_page: bool = False) -> None:
        self._add("heading", level=level, new_page=new_page, spans=self._text(text))

    def paragraph(self, *sentences: str) -> None:
        self._add("paragraph", role="", spans=self._text(sentences))

    def bullets(self, items: Iterable[str | Sequence[str]]) -> None:
        self._add("list", items=[self._text(item) for item in items])

    def equation(self, tex: str, *, key: str = "") -> None:
        self._add("equation", key=key, label=None, spans=[math_span(self.spans(tex), display=True)])

    def figure(
        self, names: Sequence[str], title: str, *, note: str | Sequence[str] = "", key: str = ""
    ) -> None:
        """Nothing is placed if none was drawn. The key is the first name, unless one is given."""
        if drawn := [name for name in names if name in self.available]:
            self._add(
                "figure",
                key=key or names[0],
                label=None,
                spans=self._text(title),
                images=drawn,
                note=self._text(note),
            )

    def table(
        self,
        title: str,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        *,
        note: str | Sequence[str] = "",
        key: str = "",
        text_columns: int = 1,
        numbered: bool = True,
    ) -> None:
        """Columns that hold nothing are left out, and so is a table that has only its stub."""
        filled = [i for i in range(len(header)) if any(row[i] not in (NONE, "") for row in rows)]
        if len(filled) > 1 or (filled and len(header) == 1):
            self._add(
                "table",
                key=key,
                label=None if numbered else "",
                spans=self._text(title),
                text_columns=sum(i < text_columns for i in filled),
                header=[self._text(header[i]) for i in filled],
                rows=[[self._text(row[i]) for i in filled] for row in rows],
                note=self._text(note),
            )

    def content(self) -> dict[str, Any]:
        blocks = assembled(self._parts)
        return {"title": self.title, "simulated": self.results.simulated, "blocks": blocks}
