"""Timings. Every ratio compares two times from this run."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

import valearn
from benchmarks import baseline
from benchmarks.cohorts import first_subjects, study_of, write_cohort
from valearn.base.locations import ROOT
from valearn.engine.engine import Engine
from valearn.engine.machine import processor
from valearn.estimation.estimates import find_optima

TASKS = ("gonogo", "selection")
_BASELINE_SUBJECTS = 61
_REPEATS = 3
_RIVALS = ("_trace", "_decay")
_LONG_SEARCH = 20
_MISSED = 1e-3


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def cpu_timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def _run(code: Path, out: Path, *words: Any) -> dict[str, float]:
    """The seconds that a command takes, by the clock and on all processors."""
    began = os.times()
    command = [str(word) for word in (code / "run", *words, "--out", out)]
    subprocess.run(command, check=True, capture_output=True)
    spent = [now - then for now, then in zip(os.times(), began, strict=True)]
    _, _, user, system, elapsed = spent
    return {"s": elapsed, "CPU s": user + system}


def _records(out: Path) -> pd.DataFrame:
    paths = out.glob("results/*/provenance/*.json")
    return pd.DataFrame([json.loads(path.read_bytes()) for path in paths])


def show(title: str, rows: Any) -> None:
    table = pd.DataFrame(rows).to_string(index=False, float_format="{:,.2f}".format, na_rep="")
    print(f"\n{title}\n{table}", flush=True)


@dataclass(frozen=True)
class Bench:
    seed: int
    sizes: tuple[int, ...]
    folder: Path
    against: Path | None = None  # another version's code

    @cache  # noqa: B019
    def cohort(self, task: str, size: int) -> Path:
        return write_cohort(task, size, self.seed + size, self.folder / f"{task}-{size}")

    @cache  # noqa: B019
    def trials(self, name: str) -> pd.DataFrame:
        task, _, size = name.partition("-")
        return pd.DataFrame(valearn.read(self.cohort(task, int(size)) if size else name).trials)

    @property
    def versions(self) -> dict[str, Path]:
        return {"this": ROOT} | ({"other": self.against} if self.against else {})

    def new_folder(self) -> Path:
        return self.folder / f"out-{time.monotonic_ns()}"

    def _engine_rows(self, name: str) -> Iterator[dict[str, Any]]:
        trials = self.trials(name)
        slow = baseline.fit(first_subjects(trials, _BASELINE_SUBJECTS), self.seed)
        valearn.fit(first_subjects(trials, 2))  # compiling is not timed, here or in the baseline
        fits, all_told = cpu_timed(valearn.fit, trials)
        scale = fits["subject"].nunique() / slow["subject"].nunique()
        study = study_of("gonogo" if "cue" in trials else "selection", trials)
        optimising = {"paper's": 0.0, "rivals": 0.0}
        for view in study.views():
            engine = Engine.on(view.events)
            for model in study.catalogue.compared(view.variant):
                kind = "rivals" if model.name.endswith(_RIVALS) else "paper's"
                optimising[kind] += cpu_timed(find_optima, view, engine, model)[1]
        longer = valearn.fit(trials, effort=_LONG_SEARCH, threads=os.cpu_count())
        keys = list(fits.columns[:3])
        both = (
            fits[fits["k"] > 0]
            .merge(longer[[*keys, "neg_log_posterior"]], on=keys, suffixes=("", "_long"))
            .merge(slow, how="left")
        )
        best = both[["neg_log_posterior", "neg_log_posterior_long", "baseline"]].min(axis=1)
        both = both.assign(ours=both["neg_log_posterior"] - best, theirs=both["baseline"] - best)
        is_rival = both["model"].str.endswith(_RIVALS)
        optimising["all"] = sum(optimising.values())
        for kind, own in {
            "paper's": both[~is_rival],
            "rivals": both[is_rival],
            "all": both,
        }.items():
            seconds = own["seconds"].sum() * scale
            yield {
                "cohort": name,
                "models": kind,
                "baseline s": seconds,
                "engine, times faster": seconds / optimising[kind],
                "valearn.fit, times faster": seconds / all_told if kind == "all" else None,
                "missed": f"{(own['ours'] > _MISSED).sum()} of {len(own)}",
                "worst miss": own["ours"].max(),
                "baseline missed": f"{(own['theirs'] > _MISSED).sum()} of {own['theirs'].count()}",
            }

    def _engine(self, title: str, names: Sequence[str]) -> None:
        rows = [row for name in names for row in self._engine_rows(name)]
        show(f"Fits on one core ({processor()['cpu']}), on {title}", rows)

    def engine(self) -> None:
        names = [f"{task}-{size}" for task in TASKS for size in self.sizes]
        self._engine("new simulated cohorts", names)

    def real(self) -> None:
        self._engine("the public cohorts", ["raab2020", "ds003474", "sro"])

    def small(self) -> None:
        rows = []
        for repeat in range(_REPEATS + 1):
            for version, code in self.versions.items():
                paper = self.new_folder()
                runs: dict[str, tuple[Any, ...]] = {
                    "paper": (paper, "paper"),
                    "paper, with nothing to do": (paper, "paper"),
                }
                for task in TASKS:
                    words = ("cohort", self.cohort(task, 60), "--until", "fits")
                    runs[f"--until fits, {task}-60"] = (self.new_folder(), *words)
                for name, given in runs.items():
                    seconds = _run(code, *given, "--cores", 2)
                    if repeat:  # the first makes the environments and compiles
                        rows.append({"run": name, "version": version, **seconds})
        medians = pd.DataFrame(rows).groupby(["run", "version"], as_index=False).median()
        show(f"Small runs on two cores, medians of {_REPEATS}", medians)

    def features(self) -> None:
        plan = ("--parameter", "pav_bias", "--design", "correlation", "--size", 0.5)
        runs: dict[str, tuple[Any, ...]] = {
            "event files and conditions (ds004532)": ("cohort", "ds004532"),
            "visits (robotfactory)": ("cohort", "robotfactory"),
            "plan, from the raw files (raab2020)": ("plan", "raab2020", *plan),
        }
        rows = []
        for name, words in runs.items():
            for _ in range(2):  # the first compiles
                out = self.new_folder()
                seconds = _run(ROOT, out, *words, "--cores", 2)
            steps = _records(out).groupby("rule")["seconds"].sum()
            wanted = steps.reindex(["preprocess", "effects", "manuscript", "plan"])
            rows.append({"run": name, **seconds, **wanted})
        show("Other features on two cores: the whole command, and some steps", rows)

    def chain(self) -> None:
        for task in TASKS:
            columns = {}
            for size, (version, code) in product(self.sizes, self.versions.items()):
                out = self.new_folder()
                whole = _run(code, out, "cohort", self.cohort(task, size), "--cores", 2)
                steps = _records(out).sort_values("started").groupby("rule", sort=False)
                seconds = {"whole command": whole["s"], "CPU": whole["CPU s"]}
                columns[f"{size} {version} s"] = pd.Series({**steps["seconds"].sum(), **seconds})
                columns[f"{size} {version} MB"] = steps["peak_memory_mb"].max()
                shutil.rmtree(out)
            show(
                f"./run cohort --cores 2, {task}, by number of subjects",
                pd.DataFrame(columns).reset_index(names="stage"),
            )

    def api(self) -> None:
        rows = []
        for task in TASKS:
            for size in self.sizes:
                command = [
                    sys.executable,
                    "-m",
                    "benchmarks.api_stages",
                    str(self.cohort(task, size)),
                ]
                rows.append(
                    {"cohort": f"{task}-{size}", **json.loads(subprocess.check_output(command))}
                )
        show("The Python API on one core in a new process, seconds", rows)
