from dataclasses import asdict

from valearn.files import write_json
from valearn.stages.job import Job
from valearn.subjects import describe


def run(job: Job) -> None:
    dropped = job.read("dropped.tsv", text=["trial", "block", "row", "reason"])
    described = describe(job.read("measures.tsv"), dropped, job.sources, job.settings)
    job.write("subjects.tsv", described.subjects)
    job.write("exclusions.tsv", described.exclusions)
    job.write("flow.tsv", described.flow)
    job.write("items.tsv", described.items)
    write_json(job.output("variables.json"), asdict(described.variables))
