from pathlib import Path

from valearn.files import digest, sha256
from valearn.fitting.cohort import fit_study
from valearn.fitting.memory import FitMemory
from valearn.pipeline.records import state_folder
from valearn.seeds import stable_hash
from valearn.stages.job import Job
from valearn.stages.modelling import study_of


def run(job: Job) -> None:
    settings, trials, batch = job.settings, job.trials(), job.request["step"].split("-")[1]
    own = [
        s for s in trials["subject"].unique() if stable_hash(s) % settings["batches"] == int(batch)
    ]
    recipe = [
        job.request["code"]["checksum"],
        job.request["environment"],
        [sha256(Path(source.path)) for source in job.sources["models"]],
        {name: value for name, value in settings.items() if name not in ("models", "batches")},
    ]
    memory = FitMemory(state_folder(Path(), settings["name"]) / "optima", batch, digest(recipe))
    job.write(
        f"fits-{batch}.tsv", fit_study(study_of(job, trials[trials["subject"].isin(own)]), memory)
    )
    job.notes = {"fitted": memory.fitted, "reused": memory.reused}
