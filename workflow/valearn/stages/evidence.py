import pandas as pd

from valearn.hierarchy.tables import FEWEST_SUBJECTS, model_evidence
from valearn.progress import Progress
from valearn.stages.job import Job
from valearn.stages.modelling import study_of
from valearn.tables import main_visits


def run(job: Job) -> None:
    study = study_of(job, main_visits(job.trials()))
    wanted = [
        (view, m)
        for view in study.views(analysed_only=True)
        for m in study.catalogue.compared(view.variant)
    ]
    progress, rows = Progress("integrated BIC", len(wanted)), []
    for view, model in wanted:
        enough = len(view.events) >= FEWEST_SUBJECTS
        rows.append(
            view.label
            | {"model": model.name}
            | (model_evidence(view, model, job.threads) if enough else {})
        )
        progress.advance()
    job.write("evidence.tsv", pd.DataFrame(rows))
