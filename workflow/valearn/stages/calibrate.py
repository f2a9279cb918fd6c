from dataclasses import replace

from valearn.checks.refit_choices import own_options, refit_name, refit_settings
from valearn.stages.job import Job
from valearn.stages.modelling import study_of
from valearn.tables import main_visits, stacked
from valearn.tasks import task_part


def run(job: Job) -> None:
    """One pool of null learners for each way of fitting in the robustness analysis."""
    study = study_of(job, main_visits(job.trials()))
    null_pool = task_part(job.settings["task"], "calibration").null_pool
    pools = [
        null_pool(replace(study, settings=settings), job.settings["calibration"]["pool"]).assign(
            refit=refit_name(picked), main=picked == own_options(job.settings)
        )
        for picked, settings in refit_settings(job.settings)
    ]
    job.write("null_pool.tsv", stacked(pools))
