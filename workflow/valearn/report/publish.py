"""Write a document in the forms that a lab submits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from valearn.base.files import write_text, written_whole
from valearn.base.tables import write_table
from valearn.base.text import slug
from valearn.report.references import bibtex
from valearn.report.spans import plain
from valearn.report.typeset import typeset
from valearn.report.word.file import write_word


def publish(content: Mapping[str, Any], figures: Path | None, pdf: Path) -> None:
    """The PDF, and beside it the Word file and the works cited."""
    figures = figures or Path()
    typeset(content, figures, pdf)
    write_word(content, figures, pdf.with_suffix(".docx"))
    cited = [block["key"] for block in content["blocks"] if block["kind"] == "reference"]
    write_text(pdf.with_suffix(".bib"), bibtex(cited))


def write_tables(content: Mapping[str, Any], folder: Path) -> None:
    for block in content["blocks"]:
        if block["kind"] == "table" and block["label"]:
            rows = [[plain(cell) for cell in row] for row in (block["header"], *block["rows"])]
            write_table(folder / f"{slug(block['label'])}.tsv", pd.DataFrame(rows), header=False)


def save_tables(content: Mapping[str, Any], folder: Path) -> None:
    with written_whole(folder) as draft:
        draft.mkdir()
        write_tables(content, draft)
