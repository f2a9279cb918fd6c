"""Run the chain on cohorts, and end with a short summary."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from valearn.base.errors import InputError
from valearn.cli.workflow import Options, run_workflow
from valearn.config.cohort import AUDIT, load_cohort
from valearn.papers import paper_of
from valearn.provenance.stored import Stored
from valearn.report.second_rate import reservation
from valearn.spec.paper import Paper
from valearn.tasks import TASK_FOLDERS

_ROBUSTNESS = "parts/robustness.numbers.tsv"


def shown_path(path: Path) -> str:
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def _summarise(out: Path, name: str, simulated: bool, paper: Paper | None = None) -> int:
    """Print what was made; return how many printed numbers differ."""
    stored = Stored(out, name)
    results = stored.results
    print(f"\n{name}{' (simulated data)' if simulated else ''}")
    for row in stored.rows("flow.tsv"):
        fate = "kept" if row["reason"] == "kept" else f"dropped: {row['reason']}"
        unit = row["level"]
        print(f"  {int(row['count']):,} {unit}{'' if row['count'] == '1' else 's'} {fate}")
    for row in stored.rows("model_comparison.tsv"):
        if row["selected"] == "True":
            variant = next(iter(row.values()))
            print(f"  Selected model ({variant}): {row['model']}")
            if doubt := reservation(paper, variant, row["model"], stored.rows(_ROBUSTNESS)):
                print(f"    {doubt.words(str)}")
    claims = stored.rows("claims.tsv")
    verdicts = Counter(row["verdict"] for row in claims)
    if claims:
        print(
            f"  Printed numbers: {verdicts['reproduced']} reproduced, {verdicts['erratum']} "
            f"errata, {verdicts['differs']} differ"
        )
    for row in [row for row in claims if row["verdict"] == "differs"][:10]:
        print(f"    {row['id']}: printed {row['printed']}, computed {row['computed']}")
    if audit := Counter(row["verdict"] for row in stored.rows("audit.tsv")):
        print(
            f"  Printed numbers: {audit['consistent']} consistent, {audit['inconsistent']} "
            "inconsistent"
        )
    places = {
        "Manuscript": out / "manuscript" / f"{name}.pdf",
        "In Word": out / "manuscript" / f"{name}.docx",
        "BibTeX": out / "manuscript" / f"{name}.bib",
        "Report": results / "report.html",
        "Figures": out / "figures" / name,
        "Tables": results,
    }
    for title, path in places.items():
        if path.exists():
            print(f"  {title + ':':<12}{shown_path(path)}")
    return verdicts["differs"]


def analyse(
    references: Sequence[str], out: Path, options: Options, thorough: bool, audit: bool = False
) -> int:
    overrides = {"thorough": True} if thorough else {}
    cohorts = [load_cohort(reference, TASK_FOLDERS, overrides) for reference in references]
    audit = audit and not options.until
    run_workflow(
        {"cohorts": [str(c.file) for c in cohorts], "audit": audit, **overrides}, out, options
    )
    if options.is_only_looking:
        return 0
    differing = sum(
        _summarise(
            out, cohort.name, cohort.settings["simulated"], paper_of(cohort.settings["task"])
        )
        for cohort in cohorts
    )
    if audit:
        _summarise(out, AUDIT, simulated=False)
    if differing:
        raise InputError(
            f"{differing} of the paper's numbers differ from ours. claims.tsv lists them."
        )
    return 0
