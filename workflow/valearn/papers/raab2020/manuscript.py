"""What a manuscript says about Raab & Hartley (2020). Only its own data are a reproduction."""

from valearn.papers.raab2020 import printed, trends
from valearn.papers.raab2020 import supplement as details
from valearn.papers.raab2020.headlines import TRENDS
from valearn.report.document import Document
from valearn.report.sections.cautions import Caution
from valearn.report.sections.findings import findings_of
from valearn.report.sections.models import the_model
from valearn.report.sections.wording import as_in_paper, one_value_each
from valearn.tasks.gonogo import STANDARD_MODEL

_BENDS = {name: trend.outcome for name, trend in TRENDS.items() if trend.squared}
ESTIMATES = dict.fromkeys(_BENDS, "coefficient of age squared") | {"rho_age": "slope"}
UNITS = (
    "A change in adolescence is one relative to a straight line over age, so its estimate is the "
    "coefficient of standardised age squared; it does not by itself imply a peak or a trough. "
    "The estimate for sensitivity is the slope per standard deviation of age, and that for the "
    "model is its lead in AIC over the next best."
)


def task_figure(doc: Document) -> None:
    doc.paragraph(f"{doc.ref('figure1_task')} shows the design.")
    doc.figure(
        ["figure1_task"],
        "The Go/No-Go Task",
        note=[
            "(A) One trial. (B) The kinds of cue.",
            as_in_paper(doc, "Figure 1") if doc.results.reproduces else "",
        ],
    )


def comparison_note(doc: Document) -> str:
    return as_in_paper(doc, "Table S2") if doc.results.reproduces else ""


def remarks(doc: Document) -> dict[str, str]:
    return {"winning_model": "That verdict rests on the models' scores alone, with no test."}


def abstract(doc: Document) -> list[str]:
    return [printed.count(doc)]


def _likelihood(doc: Document) -> list[Caution]:
    results = doc.results
    if "printed" not in results.selected or results.variants[0] != "authors_code":
        return []
    fact = (
        "The published numbers need the likelihood of the authors' code, which is not the "
        "paper's Eq. 3."
    )
    best = "the published model is still the best"
    if results.selected["printed"] != STANDARD_MODEL:
        best = f"the best model is {the_model(doc, results.selected['printed'])}"
    return [Caution(fact, f"{fact} Under the equation as printed, {best}.")]


def cautions(doc: Document) -> list[Caution]:
    results = doc.results
    found = _likelihood(doc) if results.reproduces else []
    bent = [_BENDS.get(each.name) for each in findings_of(doc) if each.holds]
    outcomes = [each for each in results.outcomes.values() if each.key.outcome in bent]
    if outcomes and not trends.reversing(doc, outcomes):
        found.append(
            Caution(
                "No U shape over age is established: no two-lines test found a reversal.",
                "A squared term also fits a curve that merely levels off. The two-lines tests "
                "found no reversal, so no U shape over age is established.",
            )
        )
    return found


def _papers_analysis(doc: Document) -> None:
    trends.behaviour(doc)
    trends.parameters(doc)


def results(doc: Document) -> None:
    if doc.results.reproduces:
        doc.heading("The Published Analysis, Reproduced")
        doc.paragraph(
            printed.count(doc),
            "The supplement compares each of them.",
            "This section recounts the paper's own tests, which are classical and uncorrected; "
            "the sections after it use calibrated tests.",
        )
        _papers_analysis(doc)


def supplement(doc: Document) -> None:
    if not doc.results.reproduces:
        doc.heading(f"The Analysis of {doc.narrative('raab2020')}, Applied to This Cohort")
        doc.paragraph(
            "These tables and figures follow that paper, so that the two can be compared.",
            "Its tests are uncorrected, and some of them reject a true null hypothesis too often, "
            "so we draw no conclusion from them.",
            one_value_each(doc),
        )
        _papers_analysis(doc)
    else:
        doc.heading("The Published Supplement, Reproduced")
    details.supplement(doc)
    trends.two_lines(doc)
    printed.comparison(doc)
