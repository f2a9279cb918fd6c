from valearn.stages.job import Job
from valearn.stats.model_selection import METHODS, compare_models
from valearn.stats.numbers import Numbers
from valearn.tables import main_visits
from valearn.tasks import describe_task, task_part


def run(job: Job) -> None:
    settings, task = job.settings, describe_task(job.settings["task"])
    analysed = task_part(settings["task"], "encoding").analysed_variants(settings)
    fits = main_visits(job.read("fits.tsv"))
    comparison = compare_models(fits, task, settings["selection_rule"], analysed)
    if job.has("evidence.tsv"):
        comparison = comparison.merge(job.read("evidence.tsv"), how="left")
    numbers = Numbers()
    numbers.add_rows(comparison, f"models.{{{task.variant}}}.{{model}}", METHODS)
    job.write("model_comparison.tsv", comparison)
    job.write("select.numbers.tsv", numbers.table())
