"""A study's plan in words: a summary to print, and a paragraph for a preregistration."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

import valearn
from valearn.base.tables import read_table
from valearn.base.text import listed
from valearn.spec.plan import APPROACHES, FEWEST_SUBJECTS, MOST_SUBJECTS, SIZES, TARGETS

_UNSETTLED = "The simulated population did not settle, so the hierarchical test is left out."


def _percent(share: float) -> str:
    """A simulation cannot promise certainty."""
    return f"{share:.0%}" if share < 0.995 else ">99%"


def _sample(n: Any) -> str:
    if pd.isna(n):
        return f"over {MOST_SUBJECTS:,}"
    return f"{n:,.0f}" if n > FEWEST_SUBJECTS else f"{FEWEST_SUBJECTS} or fewer"


def _with_error(n: Any, se: float) -> str:
    return f"{_sample(n)} ± {se:.0f}" if se >= 0.5 and n > FEWEST_SUBJECTS else _sample(n)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        lines.append("  " + "   ".join([name.ljust(widths[0]), *padded]))
    return lines


@dataclass(frozen=True)
class Plan:
    """Each table is the file of that name."""

    plan: pd.DataFrame
    power: pd.DataFrame
    sample_sizes: pd.DataFrame
    misattribution: pd.DataFrame
    model_choice: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Plan":
        return cls(*(read_table(folder / f"{table.name}.tsv", ["cohort"]) for table in fields(cls)))

    @property
    def about(self) -> dict[Any, Any]:
        return self.plan.to_dict("records")[0]

    @property
    def approaches(self) -> dict[str, str]:
        present = set(self.power["approach"])
        return {name: title for name, title in APPROACHES.items() if name in present}

    def trials(self, length: float) -> str:
        return f"{self.about['trials'] * length:,.0f} trials"

    @property
    def effect(self) -> str:
        about = self.about
        size = f"{SIZES[about['design']].symbol} = {about['size']:g}"
        parameter = f"the parameter “{about['parameter_title']}”"
        if about["design"] == "groups":
            return f"a difference of {size} between two equal groups in {parameter}"
        if about["design"] == "paired":
            return (
                f"a difference of {size} in {parameter} between two conditions that every "
                f"subject does, and that correlate at {about['correlation']:g}"
            )
        return f"a correlation of {size} between a trait and {parameter}"

    @property
    def _source(self) -> str:
        about = self.about
        kind = "simulated subjects" if about["simulated"] else "subjects"
        phase = f", {about['phase']} phase" if "phase" in about else ""
        return f"{about['n']:,} {kind} ({about['cohort']}{phase})"

    @property
    def _length(self) -> float:
        """The one that the paragraph is about: the nearest to the cohort's own."""
        return float(min(self.power["length"], key=lambda length: abs(length - 1)))

    def _needed(self, approach: str, length: float, target: float = TARGETS[0]) -> Any:
        by_key = self.sample_sizes.set_index(["approach", "length", "power"])["subjects"]
        return by_key.get((approach, length, target))

    def _score(self, length: float) -> str:
        rows = self.sample_sizes
        own = rows[(rows["approach"] == "behavioural_score") & (rows["length"] == length)]
        return str(own["title"].iloc[0])

    def _power(self, length: float) -> pd.DataFrame:
        own = self.power[self.power["length"] == length]
        return own.pivot_table("power", "subjects", "approach")

    def chosen(self, length: float) -> pd.Series:
        rows = self.model_choice
        return rows[rows["generating"] & (rows["length"] == length)].set_index("subjects")["chance"]

    @property
    def _subjects(self) -> int:
        """The smallest simulated sample with enough two-step power, or else the largest."""
        power = self._power(self._length)["two_step"]
        return int(min(power.index[power >= TARGETS[0]], default=power.index.max()))

    @property
    def _blame(self) -> pd.DataFrame:
        rows = self.misattribution
        return rows[(rows["subjects"] == self._subjects) & (rows["length"] == self._length)]

    def _power_lines(self, length: float) -> list[str]:
        power = self._power(length)
        titles = {name: title for name, title in APPROACHES.items() if name in power}
        chosen = self.chosen(length)
        rows = [["Subjects", *titles.values(), "Right model selected"]]
        for n in power.index:
            rows.append([f"{n:,}", *map(_percent, [*power.loc[n, list(titles)], chosen[n]])])
        lines = ["", f"Power at p < .05, with {self.trials(length)}", *_aligned(rows)]
        if "behavioural_score" in power:
            lines.append(f"  The best behavioural score is: {self._score(length)}.")
        if "hierarchical" not in power:
            lines.append(f"  {_UNSETTLED}")
        return lines

    def _sample_lines(self) -> list[str]:
        if not self.about["size"]:
            return ["", "With no effect, power is the rate of false positives at any sample size."]
        rows = [["", *self.approaches.values()]]
        for (length, target), own in self.sample_sizes.groupby(["length", "power"]):
            samples = map(_with_error, own["subjects"], own["se"])
            cells = dict(zip(own["approach"], samples, strict=True))
            name = f"{target:.0%} power, {self.trials(float(str(length)))}"
            rows.append([name, *(cells.get(approach, "n/a") for approach in self.approaches)])
        return ["", "Subjects needed in all, ± the simulation's standard error", *_aligned(rows)]

    def _blame_lines(self) -> list[str]:
        blame = self._blame
        if blame.empty:
            return []
        rows = [["", *(APPROACHES[name] for name in blame["approach"].unique())]]
        for title, own in blame.groupby("title", sort=False):
            rows.append([str(title), *map(_percent, own["found"])])
        of_any = blame[blame["other"].isna()]
        rows.append(["Any of these", *map(_percent, of_any["found"])])
        rows.append(["Any, while the true one is missed", *map(_percent, of_any["instead"])])
        heading = f"Blamed on another parameter, with {self._subjects:,} subjects (chance: 5% each)"
        return ["", heading, *_aligned(rows)]

    @property
    def summary(self) -> str:
        about = self.about
        lines = [
            f"SIMULATED STUDIES of {self.effect}.",
            f"{about['studies']:,} of each size, from the fits of {about['model']} to "
            f"{self._source}.",
        ]
        for length in self.power["length"].unique():
            lines += self._power_lines(length)
        return "\n".join([*lines, *self._sample_lines(), *self._blame_lines()])

    def _needs(self, approach: str) -> str:
        low, high = (_sample(self._needed(approach, self._length, target)) for target in TARGETS)
        return f"{low} subjects for {TARGETS[0]:.0%} power and {high} for {TARGETS[1]:.0%}"

    def _sample_sentences(self) -> list[str]:
        length = self._length
        power = self._power(length)
        tests = {"two_step": "the test of each subject's fitted parameter"}
        if "hierarchical" in power:
            tests["hierarchical"] = "the hierarchical test"
        if "behavioural_score" in power:
            tests["behavioural_score"] = f"the best behavioural score (“{self._score(length)}”)"
        if not self.about["size"]:
            rates = [f"{power[name].mean():.1%} for {test}" for name, test in tests.items()]
            return [f"With no true effect, the rate of false positives was {listed(rates)}."]
        needs = [f"{test} needs {self._needs(name)}" for name, test in tests.items()]
        sentences = [
            f"Counting all subjects, {'; '.join(needs)}.",
            "A textbook calculation, which takes the parameter as known without error, gives "
            f"{self._needs('textbook')}.",
        ]
        others = [
            f"{_sample(self._needed('two_step', other))} subjects with {self.trials(other)}"
            for other in self.sample_sizes["length"].unique()
            if other != length
        ]
        if others:
            sentences.append(
                f"For {TARGETS[0]:.0%} power, the test of fitted parameters would need "
                f"{listed(others)}."
            )
        return sentences

    def _risk_sentence(self) -> str:
        n = self._subjects
        chosen = _percent(self.chosen(self._length)[n])
        risks = []
        if self.model_choice["model"].nunique() > 1:
            rule = self.about["rule"]
            risks.append(f"selection by {rule} picked the generating model in {chosen} of studies")
        of_any = self._blame[self._blame["other"].isna()].set_index("approach")["instead"]
        if self.about["size"] and len(of_any):
            risks.append(
                "the test of fitted parameters missed the effect but found one on another "
                f"parameter in {_percent(of_any['two_step'])} of studies"
            )
        return f"With {n:,} subjects, {', and '.join(risks)}." if risks else ""

    @property
    def paragraph(self) -> str:
        about = self.about
        sentences = [
            f"We estimated by simulation (valearn {valearn.__version__}) the power to detect "
            f"{self.effect}. The size refers to the normal scores of the true parameter.",
            f"Simulated learners followed the model “{about['model_title']}” through about "
            f"{self.trials(self._length)} of the {about['task_title']} task, with each parameter "
            f"drawn independently from the fits to {self._source}.",
            f"The model was refitted to their choices, and {about['studies']:,} studies of each "
            "size were drawn from these learners and analysed with a two-sided studentised "
            "permutation test at the 5% level, without adjustment for other tests.",
            *self._sample_sentences(),
            "We will attribute an effect to this parameter only if the hierarchical test shows it."
            if "hierarchical" in self.approaches
            else "",
            self._risk_sentence(),
            "These figures assume that the model is true and that no subject is excluded.",
        ]
        return " ".join(filter(None, sentences))
