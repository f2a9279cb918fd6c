"""What one run of a step is given. It can reach only the files that its rule declares."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from valearn.base.files import read_json
from valearn.base.parsed import read_kept
from valearn.base.tables import read_table, write_table
from valearn.config.sources import Sources
from valearn.papers import paper_of
from valearn.provenance.records import state_folder
from valearn.spec.paper import Paper
from valearn.spec.task import Task
from valearn.spec.variables import Variables
from valearn.tasks import load_task

_READ_OFTEN = ("trials.tsv", "fits.tsv")


@dataclass
class Job:
    record: dict[str, Any]  # as far as it is known before the step runs
    sources: Sources
    inputs: list[Path]
    outputs: list[Path]
    threads: int
    notes: dict[str, Any] = field(default_factory=dict)  # for the record

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.record["settings"])

    @property
    def task(self) -> Task:
        return load_task(self.settings["task"])

    @property
    def paper(self) -> Paper | None:
        return paper_of(self.settings["task"])

    def has(self, name: str) -> bool:
        return any(path.name == name for path in self.inputs)

    def input(self, name: str) -> Path:
        return {path.name: path for path in self.inputs}[name]

    def output(self, name: str) -> Path:
        return {path.name: path for path in self.outputs}[name]

    def read(self, name: str, **options: Any) -> pd.DataFrame:
        if name in _READ_OFTEN:
            folder = state_folder(Path(), self.settings["name"]) / "parsed"
            return read_kept(self.input(name), folder, **options)
        return read_table(self.input(name), **options)

    def write(self, name: str, table: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
        write_table(self.output(name), table)

    def trials(self) -> pd.DataFrame:
        return self.read("trials.tsv", categories=True)

    def variables(self) -> Variables:
        return Variables(**read_json(self.input("variables.json")))

    def subjects(self) -> pd.DataFrame:
        return self.read(
            "subjects.tsv", text=[*self.variables().groups, "age_group", "sex", "gender"]
        )

    def is_simulated(self) -> bool:
        return bool(read_json(self.input("origin.json"))["simulated"])
