from valearn.raw_files import write_simulated
from valearn.stages.job import Job


def run(job: Job) -> None:
    write_simulated(job.settings, job.output("trials.csv").parent)
