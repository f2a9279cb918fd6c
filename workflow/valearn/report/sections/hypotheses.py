"""The lab's planned tests."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from valearn.base.text import slug
from valearn.report.casing import words
from valearn.report.document import Document
from valearn.report.names import code_titles, variable_title
from valearn.report.sections.effect_words import ruled_out, sentence, statistics_of
from valearn.report.sections.effects import effects_table, individuals, notes_of
from valearn.report.sections.models import best_models
from valearn.report.sections.placing import place, shows
from valearn.report.sections.wording import known, out_of, reason
from valearn.report.tested import Tested, hypotheses, leading
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.comparisons import Effect
from valearn.stats.effect_keys import EFFECT

_MOST_SENTENCES = 4


def _question(doc: Document, hypothesis: Mapping[str, Any]) -> str:
    """From the cohort file's words, since a hypothesis that failed has no row to go by."""
    results = doc.results
    titles = code_titles(results)
    predictor = results.variables.predictor
    if predictor:
        titles[Effect(predictor, squared=True).name] = (
            f"{variable_title(results, predictor)} squared"
        )
    parts = [*hypothesis["effect"].split(":"), hypothesis["outcome"]]
    *effect, outcome = (doc.given(titles.get(slug(part), words(part))) for part in parts)
    return f"effect of {' × '.join(effect)} on {outcome}"


def _why_untested(doc: Document, hypothesis: Mapping[str, Any]) -> str:
    refused = doc.results.table("not_possible")
    own = refused[
        (refused["analysis"] == EFFECT.analysis)
        & (refused["outcome"] == slug(hypothesis["outcome"]))
        & (refused["term"].fillna("").map(slug) == slug(hypothesis["effect"]))
    ]
    if own.empty:
        return "No analysed model has this parameter, or these data do not give this score."
    return reason(doc, own["reason"].iloc[0])


def robustness_key(row: Tested) -> Key:
    return keys.HYPOTHESIS.of(row.key)


def _stands_alone(doc: Document, row: Tested) -> bool:
    key = robustness_key(row)["specifications"]
    return known(doc, key) and doc.results[key] == 1


def _robustness(doc: Document, row: Tested) -> str:
    key = robustness_key(row)
    if not known(doc, key["specifications"]) or _stands_alone(doc, row):
        return ""
    span = ""
    if known(doc, key["lowest"]):
        span = (
            f", and the estimate ranged from {doc.number(key['lowest'], '.2f')} to "
            f"{doc.number(key['highest'], '.2f')} standard deviations"
        )
    sign = "" if row.is_overall else f" with {'its' if row.model else 'this'} sign"
    choices = "models, priors and exclusions" if row.model else "exclusions"
    test = "two-step test" if row.model else "test"
    return (
        f"Over other choices of {choices}, the unadjusted {test} was significant{sign} in "
        f"{out_of(doc, key, 'holding', 'specifications')} analyses{span}."
    )


def _approaches(row: Tested, rows: Sequence[Tested]) -> list[Tested]:
    """The two-step and any hierarchical test of what this row tests."""
    return [each for each in rows if robustness_key(each) == robustness_key(row)]


def _told(rows: Sequence[Tested]) -> list[Tested]:
    """A row for each contrast in the first fit of each variant, and any other that differs."""
    first = {row.variant: row.model for row in reversed(rows)}
    told = [leading(_approaches(row, rows)) for row in rows if row.model == first[row.variant]]
    told = list(dict.fromkeys(told))[:_MOST_SENTENCES]
    return told if leading(rows) in told else [leading(rows), *told]


def _in_words(doc: Document, row: Tested, rows: Sequence[Tested]) -> list[str]:
    both = _approaches(row, rows)
    sentences = [sentence(doc, row), ruled_out(doc, row)]
    for other in (each for each in both if each is not row):
        name = "hierarchical" if other.hierarchical else "two-step"
        verdict = "significant" if other.survives else "not significant"
        numbers = statistics_of(doc, replace(other, hierarchical=False))
        sentences.append(f"The {name} test was {verdict} ({numbers}).")
    return sentences + [_robustness(doc, each) for each in both if not each.hierarchical]


def _agreement(rows: Sequence[Tested], told: Sequence[Tested]) -> str:
    others = [row for row in rows if not set(_approaches(row, rows)) & set(told)]
    if not others:
        return ""
    if not any(row.survives for row in others):
        return "No other test of this hypothesis was significant."
    if not any(row.is_finding for row in others):
        return "No other test of this hypothesis showed an effect on this parameter itself."
    if all(row.is_finding for row in others):
        return "The other tests of this hypothesis were significant too."
    return "Of the other tests of this hypothesis, only some were significant."


def verdicts(doc: Document) -> list[str]:
    """A sentence for each hypothesis."""
    asked = doc.results.settings.get("hypotheses") or ()
    return [
        sentence(doc, leading(rows))
        if rows
        else f"The planned {_question(doc, hypothesis)} could not be tested."
        for hypothesis, rows in zip(asked, hypotheses(doc.results), strict=True)
    ]


def planned(doc: Document) -> None:
    results = doc.results
    asked = results.settings.get("hypotheses") or ()
    doc.heading("Planned Hypotheses")
    fits = dict.fromkeys(row.variant for row in results.effects if row.planned and row.model)
    doc.paragraph(
        f"{doc.ref('planned')} gives every test of the planned hypotheses.",
        *best_models(doc, list(fits)),
    )
    effects_table(doc, [row for row in results.effects if row.planned], "Planned Tests", "planned")
    for i, (hypothesis, rows) in enumerate(zip(asked, hypotheses(results), strict=True), 1):
        question = _question(doc, hypothesis)
        doc.heading(f"Hypothesis {doc.given(i)}: The {question}", 3)
        if not rows:
            doc.paragraph("This could not be tested.", _why_untested(doc, hypothesis))
            continue
        told = _told(rows)
        figure = f"hypothesis_{i}"
        paragraphs = [_in_words(doc, row, rows) for row in told]
        paragraphs[-1] += [
            "No other choice of model, priors or exclusions bears on this test."
            if all(_stands_alone(doc, row) for row in told)
            else "",
            _agreement(rows, told),
            *notes_of(doc, rows),
            shows(doc, figure, "the individual subjects"),
        ]
        for sentences in paragraphs:
            doc.paragraph(*sentences)
        note = [f"The {question}.", *individuals(doc, rows[0])]
        place(doc, figure, f"Individual Subjects for Hypothesis {doc.given(i)}", note)
