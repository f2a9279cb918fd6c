from valearn.base.tables import main_visits, stacked
from valearn.papers import paper_module
from valearn.steps.job import Job
from valearn.steps.modelling import study_of
from valearn.validation.refit_choices import distinct_refits


def run(job: Job) -> None:
    """Pools of null learners for each way of fitting in the robustness analysis."""
    study = study_of(job, main_visits(job.trials()))
    assert job.paper
    null_pools = paper_module(job.paper, "calibration").null_pools
    pools = []
    for refit in distinct_refits(study.catalogue):
        changed = study.under(refit.settings)
        pool = null_pools(changed, job.settings["calibration"]["pool"], refit.main)
        pools.append(pool.assign(refit=refit.name, main=refit.main))
    job.write("null_pool.tsv", stacked(pools))
