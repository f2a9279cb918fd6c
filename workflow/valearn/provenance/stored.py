"""A cohort's results as they lie in an output folder."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from valearn.base.errors import InputError, did_you_mean
from valearn.config.cohort import AUDIT, built_in_cohorts, load_cohort
from valearn.provenance.conflicts import recall_cohort_file
from valearn.provenance.faults import Fault, find_faults
from valearn.provenance.recipe import PLAN_STEPS, Recipe
from valearn.provenance.records import Record, intact, read_records
from valearn.tasks import TASK_FOLDERS


def _latest(records: Iterable[Record]) -> Record:
    return max(records, key=lambda record: record["started"], default={})


def stored_names(out: Path) -> list[str]:
    """A user's own folder under results/, even a copy of a cohort's, is none of them."""
    return [
        name
        for name in sorted(path.name for path in (out / "results").glob("*"))
        if recall_cohort_file(out, name)
        or any(r["settings"]["name"] == name for r in intact(read_records(out, name)).values())
    ]


@dataclass
class Stored:
    out: Path
    name: str
    given_file: Path | None = None

    @classmethod
    def find(cls, reference: str, out: Path) -> "Stored":
        names = stored_names(out)
        file = None
        name = reference
        if reference not in names and Path(reference).is_file():
            file = Path(reference).absolute()
            name = load_cohort(file, TASK_FOLDERS).name
        if name not in names:
            raise InputError(
                f"There are no results of '{name}' in this folder.{did_you_mean(name, names)} Run "
                "it first, or name its folder with --out."
            )
        return cls(out, name, file)

    @property
    def results(self) -> Path:
        return self.out / "results" / self.name

    @cached_property
    def _every_record(self) -> dict[str, Record | None]:
        return read_records(self.out, self.name)

    @cached_property
    def records(self) -> dict[str, Record]:
        return intact(self._every_record)

    def rows(self, table: str) -> list[dict[str, str]]:
        """A small result table, without the wait for pandas."""
        if not (self.results / table).is_file():
            return []
        with (self.results / table).open(encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    @property
    def options(self) -> dict[str, Any]:
        """From the command line of the latest run."""
        return dict(_latest(self.records.values()).get("options", {}))

    @property
    def _analysis(self) -> Record:
        """The latest record of a run that was not for a plan."""
        return _latest(r for r in self.records.values() if "plan" not in r.get("steps", ()))

    @property
    def is_only_planned(self) -> bool:
        return bool(self.records) and not self._analysis

    @property
    def _steps(self) -> list[str]:
        """Those that must have finished."""
        steps = self._analysis.get("steps", [])
        if not steps and not self.is_only_planned:  # none has finished, or 0.1.0 wrote them
            last = ["audit_manuscript"] if self.name == AUDIT else ["report", "quality"]
            steps = [*self._every_record, *last]
        if self.is_only_planned:
            steps = _latest(self.records.values())["steps"]
        elif self._every_record.keys() & PLAN_STEPS:
            steps = [*steps, *PLAN_STEPS]
        return list(dict.fromkeys(steps))

    @cached_property
    def recipe(self) -> Recipe:
        """With the command-line options of the latest run."""
        if self.name == AUDIT:
            return Recipe.of_audit()
        file = self.given_file or recall_cohort_file(self.out, self.name)
        if not file and self.name not in built_in_cohorts():
            raise InputError("its cohort file was not found. Give that file in place of the name.")
        cohort = load_cohort(file or self.name, TASK_FOLDERS, self.options)
        return Recipe.of(cohort, self.out)

    @cached_property
    def faults(self) -> list[Fault]:
        find = partial(find_faults, self.out, self.name, self._every_record, self._steps)
        try:
            return find(self.recipe)
        except InputError as error:
            unchecked = Fault(
                "preprocess", "unchecked", f"the raw files and settings, because {error}"
            )
            return [unchecked, *find(None)]
