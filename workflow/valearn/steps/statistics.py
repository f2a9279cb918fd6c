import platform
from dataclasses import replace
from importlib.metadata import version

from valearn.base.files import write_json
from valearn.base.tables import main_visits, stacked
from valearn.estimation.outcomes import Fitted, with_own_groups
from valearn.papers import paper_module
from valearn.stats.analysis import Analysis
from valearn.stats.associations import Associations
from valearn.stats.cohort_effects import described_sessions
from valearn.stats.model_lead import describe_leads
from valearn.stats.model_preference import describe_preferences
from valearn.stats.numbers import BEHAVIOUR, FITS, Numbers
from valearn.stats.sample import describe_fits, describe_flow, describe_sample
from valearn.stats.sessions import describe_design, describe_outcomes
from valearn.steps.job import Job
from valearn.steps.modelling import catalogue_of

_LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "pingouin", "mixedlm")


def run(job: Job) -> None:
    task = job.task
    numbers = Numbers()
    variables = job.variables()
    sessions = Fitted(task, job.subjects(), job.read("fits.tsv"))
    fitted = sessions.averaged
    trials = job.trials()
    with numbers.resting_on(*BEHAVIOUR):
        describe_sample(numbers, fitted.subjects, variables, job.read("items.tsv"))
        describe_flow(numbers, job.read("flow.tsv", text=["reason"]), len(fitted.subjects))
        describe_design(numbers, task, sessions.subjects, trials)
    with numbers.resting_on("fits"):
        describe_fits(numbers, sessions.fits)
    with numbers.resting_on("subjects", "fits"):
        describe_preferences(numbers, sessions, variables, job.settings)

    catalogue = catalogue_of(job)
    comparison = job.read("model_comparison.tsv")
    with numbers.resting_on(*FITS):
        describe_leads(numbers, sessions, comparison, job.settings)
    analysed = catalogue.analysed(comparison)
    design = described_sessions(sessions.subjects, variables, job.settings["conditions"])
    describe_outcomes(numbers, sessions, analysed, design, variables.groups)
    associations = Associations(fitted.subjects, variables, numbers)
    with numbers.resting_on(*BEHAVIOUR):
        associations.relate(fitted.scores())
    # Variants that are only compared with the main one get the same tests.
    others = [v for v in comparison[task.variant].unique() if v not in dict(analysed)]
    others = others if job.settings.get("compare_likelihoods") else []
    for variant, model in analysed + [(other, model) for other in others for _, model in analysed]:
        subjects, own = with_own_groups(task, variant, fitted.subjects, variables)
        with numbers.resting_on(*FITS):
            replace(associations, subjects=subjects, variables=own).relate(
                fitted.parameters(variant, model)
            )

    analysis = Analysis(
        job.settings, sessions, fitted, analysed, associations, main_visits(trials), job.read
    )
    means = paper_module(job.paper, "analysis").analyse(analysis) if job.paper else []
    job.write("curves.tsv", stacked(associations.curves, ["outcome", "line"]))
    job.write("means.tsv", stacked(means, ["figure"]))
    job.write("statistics.numbers.tsv", numbers.table())
    software = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    write_json(job.output("software.json"), software)
