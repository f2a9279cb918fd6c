"""The order of the manuscript: the lab's hypotheses first, or else what survived correction."""

from collections.abc import Mapping
from typing import Protocol

from valearn.report.document import Document
from valearn.report.sections import (
    descriptives,
    effects,
    findings,
    hierarchy,
    hypotheses,
    method,
    models,
    validation,
)
from valearn.report.sections.cautions import Caution, cautions, of_findings
from valearn.report.sections.effect_words import sentence
from valearn.report.sections.left_out import left_out
from valearn.report.sections.participants import participants, the_sample
from valearn.report.sections.wording import task_name
from valearn.report.tested import surviving, unattributed

_MOST_IN_ABSTRACT = 4


class TaskText(Protocol):
    """A task's methods.py."""

    SYMBOLS: dict[str, str]  # each parameter's, in TeX

    def task(self, doc: Document) -> None: ...
    def models(self, doc: Document) -> None: ...


class PaperText(Protocol):
    """A paper's manuscript.py."""

    ESTIMATES: dict[str, str]  # what each finding's estimate is called
    UNITS: str  # the same in full

    def task_figure(self, doc: Document) -> None: ...
    def comparison_note(self, doc: Document) -> str: ...
    def remarks(self, doc: Document) -> dict[str, str]:
        """What a reader needs to know beside a finding's numbers."""

    def abstract(self, doc: Document) -> list[str]: ...
    def cautions(self, doc: Document) -> list[Caution]: ...
    def results(self, doc: Document) -> None: ...
    def supplement(self, doc: Document) -> None: ...


def _has_hypotheses(doc: Document) -> bool:
    return bool(doc.results.settings.get("hypotheses"))


def _exploratory_in_brief(doc: Document) -> list[str]:
    results = doc.results
    found = [effects.by_measure(rows) for rows in surviving(results).values()]
    if not results.effects:
        return [effects.no_tests(doc)]
    if not found and unattributed(results):
        return [
            "No exploratory effect was established: any test that survived correction for "
            "multiple tests was of fitted values, and could not be attributed to their parameter."
        ]
    if not found:
        return ["No exploratory effect survived correction for multiple tests."]
    if _has_hypotheses(doc):
        return ["Some exploratory effects survived correction for multiple tests."]
    # The clearest of each effect, and then the next clearest.
    ranked = [rows[i] for i in range(_MOST_IN_ABSTRACT) for rows in found if i < len(rows)]
    opening = "One exploratory effect survived correction for multiple tests."
    if ranked[1:]:
        opening = "Several exploratory effects survived correction for multiple tests."
    return [opening, *(sentence(doc, row) for row in ranked[:_MOST_IN_ABSTRACT])]


def _abstract(doc: Document, paper: PaperText | None) -> None:
    results = doc.results
    exploratory = _exploratory_in_brief(doc)
    published = []
    if not _has_hypotheses(doc):
        exploratory = effects.design_contrasts(doc, "condition") + exploratory
    if paper and not _has_hypotheses(doc):
        published = findings.overview(doc, paper.ESTIMATES)
    doc.abstract(
        f"We analysed the choices of {the_sample(doc)} in the {task_name(doc)}, and "
        "fitted models of learning to them.",
        "The data were made by a model, so the results show how the analysis behaves and say "
        "nothing about people."
        if results.simulated
        else "",
        *(paper.abstract(doc) if paper else []),
        *hypotheses.verdicts(doc),
        "" if _has_hypotheses(doc) or results.reproduces else descriptives.main_score(doc),
        *models.best_models(doc, list(dict(results.analysed))),
        *(published + exploratory if results.reproduces else exploratory + published),
    )


def _limitations(doc: Document, found: list[list[Caution]]) -> None:
    results = doc.results
    doc.heading("Limitations", 1)
    for kind in found:
        doc.paragraph(*(caution.full for caution in kind))
    doc.paragraph(
        "These data are simulated, and support no claim about people." if results.simulated else "",
        "The selected model is only the best of those compared, and its parameters may absorb "
        "mechanisms that it lacks.",
        "The correction for multiple tests costs power, so a test that did not survive it is no "
        "evidence of absence."
        if results.effects
        else "",
        "An exploratory effect that survived it is likely to be overestimated."
        if surviving(results)
        else "",
        "Differences between subjects are associations, and need not be causes."
        if any(row.asked.between and row.is_finding for row in results.effects)
        else "",
    )


def _method(doc: Document, task: TaskText | None, paper: PaperText | None) -> None:
    doc.heading("Method", 1, new_page=True)
    participants(doc)
    doc.heading("Task and Scores")
    if task:
        task.task(doc)
    else:
        method.any_task(doc)
    if paper:
        paper.task_figure(doc)
    doc.heading("Models")
    if task:
        task.models(doc)
    method.fitting(doc, task.SYMBOLS if task else {})
    method.statistics(doc)


def _results(doc: Document, paper: PaperText | None) -> None:
    doc.heading("Results", 1)
    if _has_hypotheses(doc):
        hypotheses.planned(doc)
    if paper:
        paper.results(doc)
    descriptives.behaviour(doc)
    models.modelling(doc, paper.comparison_note(doc) if paper else "")
    if _has_hypotheses(doc):
        doc.heading("Further Analyses")
        doc.paragraph(
            *_exploratory_in_brief(doc),
            "The supplement reports the exploratory tests"
            + (", and how earlier findings with this task fared here." if paper else "."),
        )
    with doc.part("supplement" if _has_hypotheses(doc) else "main"):
        effects.exploratory(doc)
    if paper:
        is_moot = all(each.why_untested for each in findings.findings_of(doc))
        with doc.part("supplement" if _has_hypotheses(doc) or is_moot else "main"):
            findings.published(doc, paper.ESTIMATES, paper.UNITS, paper.remarks(doc))


def _supplement(doc: Document, paper: PaperText | None) -> None:
    effects.all_tests(doc)
    models.further_comparisons(doc)
    hierarchy.hierarchical(doc)
    validation.all_checks(doc)
    if paper:
        findings.robustness(doc)
        paper.supplement(doc)
    left_out(doc)


def write(
    doc: Document, task: TaskText | None, paper: PaperText | None, versions: Mapping[str, str]
) -> None:
    found = cautions(doc)
    if paper and not _has_hypotheses(doc):
        found = [[*paper.cautions(doc), *of_findings(doc)], *found]
    _abstract(doc, paper)
    with doc.part("front"):
        doc.heading("What Is Fragile or Failed")
        doc.bullets(caution.brief for kind in found for caution in kind)
    with doc.part("supplement"):
        doc.heading("Supplement", 1, new_page=True)
    _method(doc, task, paper)
    method.software(doc, versions)
    _results(doc, paper)
    _limitations(doc, found)
    with doc.part("supplement"):
        _supplement(doc, paper)
