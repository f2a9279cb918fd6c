from valearn.files import write_json
from valearn.publishing.document import Document
from valearn.publishing.results import Results
from valearn.publishing.sections import associations, checks, front, models
from valearn.publishing.typeset import save_tables, typeset
from valearn.stages.job import Job
from valearn.tasks import task_part


def run(job: Job) -> None:
    results, name = Results(job), job.settings["name"]
    figures, own = job.input(name), task_part(job.settings["task"], "manuscript")
    title = job.settings.get("title", f"{results.task.title}: the cohort {name}")
    doc = Document(results, title, [path.stem for path in figures.glob("*.pdf")])

    front.summary(doc)
    doc.heading("Methods", 1)
    front.sample(doc)
    own.methods(doc)
    front.fitting(doc)
    doc.heading("Results", 1)
    own.results(doc)
    associations.groups_and_traits(doc)
    models.hierarchical(doc)
    front.references(doc)
    doc.heading("Supplement", 1, new_page=True)
    own.supplement(doc)
    checks.all_checks(doc)
    checks.left_out(doc)
    checks.claims(doc)

    write_json(job.output("manuscript.json"), doc.content())
    save_tables(doc.content(), job.output("tables"))
    typeset(doc.content(), figures, job.output(f"{name}.pdf"))
