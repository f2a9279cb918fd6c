from valearn.downloads import fetch_missing
from valearn.stages.job import Job


def run(job: Job) -> None:
    fetch_missing(job.sources["download"], job.settings["download"]["url"])
