"""Which files, columns and rows the default export holds. Whatever is not listed is withheld."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from valearn.base.files import read_json, write_text
from valearn.base.tables import header_of, read_table, write_table
from valearn.base.text import listed
from valearn.provenance.earlier_results import EarlierResults
from valearn.provenance.lineage import cited_ids
from valearn.provenance.records import Record, makers
from valearn.provenance.withheld import FOR_EXPORT, Withheld, without_estimates_of_subsets
from valearn.spec.variables import Variables
from valearn.stats.disclosure import SMALLEST_GROUP, SMALLEST_GROUP_ID
from valearn.tasks import load_task

# The manuscript, in each of its forms. config/dictionary.yaml lists the tables and their columns.
_MANUSCRIPT = (
    "manuscript/*.pdf",
    "manuscript/*.docx",
    "manuscript/*.bib",
    "figures/*/*.pdf",
    "figures/*/*.png",
    "results/*/tables/*.tsv",
)
_PLAN = ("results/*/power_curves.*", "results/*/preregistration.txt")  # of simulated learners
_REPORT = "results/*/report.html"
_LINK_TO_SUBJECTS = re.compile(r'<a class="per-subject".*?</a>')  # its target is withheld
_LAB_LABELS = ("subject", "visit", "block")
_COUNTS = r"sample(\..+)?\.n|flow\..+"


def _as_text(path: Path) -> pd.DataFrame:
    return read_table(path, text=header_of(path))


@dataclass
class SharedResults:
    out: Path
    name: str
    records: dict[str, Record]
    dictionary: Mapping[str, Any]

    @property
    def _folder(self) -> Path:
        return self.out / "results" / self.name

    @cached_property
    def _statistics(self) -> pd.DataFrame:
        return _as_text(self._folder / "statistics.tsv")

    @property
    def _is_analysed(self) -> bool:
        """Or else only planned from."""
        return "manuscript" in self.records or "plan" not in self.records

    @property
    def _has_people(self) -> bool:
        """The audit of a paper has none."""
        return "subjects" in self.records

    @cached_property
    def _withheld(self) -> Withheld | None:
        if not self._has_people or not self._is_analysed:
            return None
        variables = Variables(**read_json(self._folder / "parts" / "variables.json"))
        sessions = read_table(self._folder / "subjects.tsv", text=[*variables.groups, "age_group"])
        withheld = Withheld(
            load_task(self.records["subjects"]["settings"]["task"]), sessions, variables
        )
        return withheld if withheld.views else None

    def _exported(self, label: str) -> Path:
        """A file of the manuscript, without the withheld numbers if the run has made it so."""
        copy = f"results/{self.name}/parts/{FOR_EXPORT}/{PurePosixPath(label).name}"
        return self.out / (copy if copy in makers(self.records) else label)

    @cached_property
    def _content(self) -> dict[str, Any]:
        return dict(read_json(self._exported(f"results/{self.name}/parts/manuscript.json")))

    @cached_property
    def _earlier(self) -> EarlierResults | None:
        if not self._has_people or (self._statistics["id"] == SMALLEST_GROUP_ID).any():
            return None
        settings = self.records["subjects"]["settings"]
        views = self._withheld.views if self._withheld else []
        return EarlierResults(self._folder, settings, self._statistics, views)

    @cached_property
    def _is_too_small(self) -> bool:
        if not self._is_analysed:  # a plan refuses such a cohort
            return False
        sizes = self._statistics.loc[self._statistics["id"] == "sample.n", "value"]
        return bool((sizes.astype(float) < SMALLEST_GROUP).any())

    def _rows(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        if self._has_people and "n" in table:
            kept = ~(table["n"].astype(float) < SMALLEST_GROUP)
            if name == "statistics.tsv":
                kept |= table["id"].str.fullmatch(_COUNTS)
            table = table[kept]
        if "numbered_contrast" in table:  # the other holds the visits' labels
            table = table.assign(contrast=table["numbered_contrast"])
        if name in ("robustness.tsv", "hypotheses.tsv"):
            table = without_estimates_of_subsets(table)
        if self._earlier:
            return self._earlier.cleaned(name, table)
        return self._withheld.cleaned(name, table, self._statistics) if self._withheld else table

    def _columns(self, name: str, table: pd.DataFrame) -> list[str]:
        entry = self.dictionary["tables"][name]
        known = self.dictionary["columns"] | entry.get("columns", {})
        return [
            column
            for column in table.columns
            if (column in known or "other_columns" in entry) and column not in _LAB_LABELS
        ]

    @cached_property
    def _manuscript_risks(self) -> list[str]:
        if not self._is_analysed:
            return []
        if self._earlier and (risks := self._earlier.risks()):
            return risks
        drawn = [name for block in self._content["blocks"] for name in block.get("images", ())]
        shown = set(self._rows("statistics.tsv", self._statistics)["id"])
        if set(cited_ids(self._content)) - shown or any(map(self._hides, drawn)):
            return ["results that would describe under five people"]
        return []

    def _hides(self, figure: str) -> bool:
        return self._withheld is not None and self._withheld.hides(figure)

    def _is_listed_table(self, path: PurePosixPath) -> bool:
        entry = self.dictionary["tables"].get(path.name, {})
        if self._is_too_small and path.name != "flow.tsv":
            return False
        return path.match("results/*/*.tsv") and entry.get("per_subject") is False

    def files(self, scratch: Path) -> dict[str, Path]:
        """By label. A file that loses anything is written anew, to `scratch`."""
        patterns = []
        if not self._is_too_small and not self._manuscript_risks:
            patterns = [*_MANUSCRIPT] if self._earlier else [*_MANUSCRIPT, _REPORT]
        patterns += _PLAN
        files = {}
        for label in makers(self.records):
            path = PurePosixPath(label)
            if path.parts[0] == "figures" and self._hides(path.stem):
                continue
            if any(path.match(pattern) for pattern in patterns):
                files[label] = self._exported(label)
                if path.match(_REPORT):
                    page = files[label].read_text(encoding="utf-8")
                    files[label] = scratch / path.name
                    write_text(files[label], _LINK_TO_SUBJECTS.sub("", page))
            elif self._is_listed_table(path):
                is_read = path.name == "statistics.tsv"
                whole = self._statistics if is_read else _as_text(self.out / label)
                table = self._rows(path.name, whole)[self._columns(path.name, whole)]
                files[label] = self.out / label
                if not table.equals(whole):
                    files[label] = scratch / path.name
                    write_table(files[label], table)
        return files

    def omissions(self) -> list[str]:
        """What a reader would expect and does not get, and why."""
        if self._is_too_small:
            return ["All results are withheld, as a cohort of under five is not described."]
        notes = [self._withheld.note] if self._withheld else []
        if self._manuscript_risks:
            notes.append(
                "The manuscript with its figures, tables and report is withheld, as it shows "
                f"{listed(self._manuscript_risks)}."
            )
        if self._earlier:
            notes.append(
                "An earlier valearn wrote these results, so report.html and all rows that could "
                "expose a person are withheld. Run the cohort again for a full export."
            )
        return notes
