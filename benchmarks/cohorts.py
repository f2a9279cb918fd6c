"""New simulated cohorts, saved as a lab's would be."""

import json
from pathlib import Path

import pandas as pd

from valearn.cohorts.cohort import load_cohort
from valearn.raw_files import write_simulated


def write_cohort(task: str, size: int, seed: int, folder: Path) -> Path:
    """Returns the cohort file."""
    settings = load_cohort(f"sim-{task}", {"simulate": {"subjects": size}, "seed": seed}).settings
    write_simulated(settings, folder)
    own = {
        name: settings[name]
        for name in ("task", "trials", "participants", "questionnaires", "seed")
    }
    path = folder / "cohort.yaml"
    path.write_text(json.dumps({"name": f"{task}-{size}", **own}))
    return path


def first_subjects(trials: pd.DataFrame, count: int) -> pd.DataFrame:
    return trials[trials["subject"].isin(trials["subject"].unique()[:count])]
