import pandas as pd

from valearn.base.tables import stacked
from valearn.estimation.outcomes import Fitted
from valearn.papers import paper_module
from valearn.spec import keys
from valearn.spec.model import Model
from valearn.spec.paper import Paper
from valearn.stats.numbers import BEHAVIOUR, SIGNIFICANT, Numbers, Result, require
from valearn.stats.regression import least_squares
from valearn.steps.job import Job
from valearn.steps.modelling import catalogue_of
from valearn.validation.attribution import attribution
from valearn.validation.findings import Finding, Regression, Specification
from valearn.validation.refit_choices import distinct_refits
from valearn.validation.robustness import Multiverse, influence_on, judged
from valearn.validation.twins import second_rate

_RESULTS = ["n", "estimate", "t", "p", "p_uncalibrated", "holds", "paper", "main", "low", "high"]
_HOLDS = "with the claimed sign and p < .05; for a model, with the lowest score"
_LIKINGS = (
    "Against simulated cohorts of single-rate learners, with and without likings for symbols; "
    "power is for learners who follow the cohort's own two-rate fits"
)


def _multiverse(job: Job, paper: Paper) -> Multiverse:
    own = paper_module(paper, "findings")
    subjects = job.subjects()
    fits = job.read("refits.tsv")
    pools = job.read("null_pool.tsv") if job.has("null_pool.tsv") else None
    refits = distinct_refits(catalogue_of(job))
    specifications = [
        Specification(
            refit.picked,
            refit.settings,
            Fitted(job.task, subjects, fits[fits["refit"] == refit.name]),
            job.variables(),
            None if pools is None else pools[pools["refit"] == refit.name],
        )
        for refit in refits
    ]
    main = next(refit.picked for refit in refits if refit.main) | own.main_choices(job.settings)
    listed = own.FIXED_CHOICES | job.settings["robustness"]["vary"]
    vary = {name: list(dict.fromkeys([*options, main[name]])) for name, options in listed.items()}
    return Multiverse(specifications, vary, own.paper_choices(specifications[0]), main)


def _verdict(method: str, row: pd.Series) -> Result:
    return Result(method, row["n"], **row.reindex(["estimate", "p", "holds", "low", "high"]))


def _add_counts(numbers: Numbers, finding: Finding, table: pd.DataFrame) -> None:
    key = keys.ROBUSTNESS(term=finding.id)
    counts = {"specifications": len(table), "holding": table["holds"].sum()}
    numbers.add(key, Result(f"Specifications {_HOLDS}", int(table["n"].max()), **counts))
    main = table[table["main"]].iloc[0]
    method = "The cohort's main specification, by its calibrated test"
    numbers.add(keys.MAIN_FINDING.of(key), _verdict(method, main))
    with numbers.attempt(keys.PAPER_FINDING.of(key)):
        require(table["paper"].any(), "The paper's own choices were not among those run.")
        row = table[table["paper"]].iloc[0]
        holds = row["holds"]
        p = row.get("p_uncalibrated", row["p"])
        if "p_uncalibrated" in row:
            holds = row["estimate"] * finding.direction > 0 and p < SIGNIFICANT
        method = "The paper's own choices and its own, uncalibrated test"
        numbers.add(keys.PAPER_FINDING.of(key), Result(method, row["n"], p=p, holds=holds))


def _add_influence(numbers: Numbers, finding: Finding, influence: pd.DataFrame) -> None:
    result = Result(
        "The main specification without each subject in turn; holding is by the paper's own test",
        len(influence),
        fits=len(influence),
        holding=influence["holds_by_paper"].sum(),
        holding_calibrated=influence["holds"].sum(),
    )
    numbers.add(keys.LEAVE_ONE_OUT(term=finding.id), result)


def _add_likings(numbers: Numbers, finding: Finding, main: Specification) -> None:
    test = finding.test(main)
    if isinstance(test, Regression) and test.against_nulls and test.power:
        key = keys.LIKINGS(term=finding.id)
        with numbers.attempt(key):
            p = test.against_nulls(least_squares(test.y, test.design).tvalues[test.term])
            numbers.add(key, Result(_LIKINGS, len(test.design), p=p, power=test.power()))


def _add_rivals(numbers: Numbers, finding: Finding, main: Specification, rivals: list[str]) -> bool:
    """Returns whether the finding survived all that could be tried."""
    survived = True
    for rival in rivals if finding.uses_fits else ():
        key = keys.RIVAL_FINDING(term=finding.id, model=rival)
        with numbers.attempt(key):
            found = pd.Series(judged(finding, main.choosing(rival=rival)))
            numbers.add(key, _verdict("The main specification, with a rival model", found))
            survived &= bool(found["holds"])
    return survived


def _add_attribution(
    numbers: Numbers,
    finding: Finding,
    main: Specification,
    table: pd.DataFrame,
    scores: pd.DataFrame,
    selected: dict[str, Model],
) -> None:
    row = table[table["main"]].iloc[0]
    if finding.parameter and row["p"] < SIGNIFICANT:
        found = attribution(finding, main, row["estimate"], scores, selected)
        numbers.add(keys.ATTRIBUTED(term=finding.id), found)


def run(job: Job) -> None:
    numbers = Numbers()
    tables = []
    influences = []
    if job.paper:
        own = paper_module(job.paper, "findings")
        multiverse = _multiverse(job, job.paper)
        selected = catalogue_of(job).selected(job.read("model_comparison.tsv"))
        scores = job.read("hierarchical_scores.tsv")
        standing = []
        for finding in own.FINDINGS:
            needed = () if finding.uses_fits else BEHAVIOUR
            with numbers.attempt(keys.ROBUSTNESS(term=finding.id)), numbers.resting_on(*needed):
                tables.append(multiverse.rerun(finding))
                main = multiverse.main_specification(finding)
                influences.append(influence_on(finding, main))
                _add_counts(numbers, finding, tables[-1])
                _add_influence(numbers, finding, influences[-1])
                _add_likings(numbers, finding, main)
                _add_attribution(numbers, finding, main, tables[-1], scores, selected)
                survived = _add_rivals(numbers, finding, main, own.rivals(job.settings))
                if survived and tables[-1].query("main")["holds"].all():
                    standing.append(finding.id)
        refit = next(
            spec for spec in multiverse.refits if spec.choices.items() <= multiverse.main.items()
        )
        for variant, model in selected.items():
            second_rate(numbers, job.paper, refit, variant, model.name, standing)
    table = stacked(tables, ["finding", "estimate", "p"])
    choices = table.columns.drop(_RESULTS, errors="ignore")
    job.write("robustness.tsv", table.filter([*choices, *_RESULTS]))
    columns = ["finding", "subject", "estimate", "p", "holds"]
    job.write("influence.tsv", stacked(influences).reindex(columns=columns))
    job.write("robustness.numbers.tsv", numbers.table())
