"""What is fragile or failed: in brief for the first page, and in full for the Limitations."""

from collections.abc import Iterator
from typing import NamedTuple

from valearn.base.text import listed
from valearn.report.casing import capital
from valearn.report.document import Document
from valearn.report.sections import validation
from valearn.report.sections.effect_words import effect_of
from valearn.report.sections.findings import findings_of, the_findings
from valearn.report.sections.hierarchy import tests_withheld
from valearn.report.sections.hypotheses import robustness_key
from valearn.report.sections.method import left_out_parameters
from valearn.report.sections.models import dissent, two_rates_in
from valearn.report.sections.wording import (
    clauses,
    known,
    measures_of,
    named,
    out_of,
    reason,
    the_fit,
)
from valearn.report.tested import by_effect, hypotheses, leading
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.disclosure import SMALLEST_GROUP

_MANY_UNIDENTIFIED = 0.2


class Caution(NamedTuple):
    brief: str
    full: str


def _of_effects(doc: Document) -> Iterator[Caution]:
    results = doc.results
    if results[keys.SAMPLE["n"]] < SMALLEST_GROUP:
        text = "With under five subjects, these results describe individuals and not a population."
        yield Caution(text, text)
    for row in (leading(rows) for rows in hypotheses(results) if rows):
        key = robustness_key(row)
        if not row.is_finding or not known(doc, key["holding"]):
            continue
        if results[key["holding"]] < results[key["specifications"]]:
            effect = f"The effect of {effect_of(doc, row)} on {named(doc, row.title)}"
            yield Caution(
                f"{effect} held in only {out_of(doc, key, 'holding', 'specifications')} "
                "defensible analyses.",
                f"{effect} depends on choices that could have been made otherwise.",
            )
    for rows in by_effect(results.effects).values():
        notes = dict.fromkeys(row.note for row in rows if row.is_finding or row.planned)
        for note in filter(None, notes):
            text = f"On the effect of {effect_of(doc, rows[0])}: {reason(doc, note)}"
            yield Caution(text, text)


def of_findings(doc: Document) -> Iterator[Caution]:
    findings = findings_of(doc)
    standing = [each for each in findings if not each.lost_to]
    kinds = (
        (
            [each for each in findings if each.needs_papers_choices],
            "Supported only by the paper's own choices and test",
            "would hold by the paper's own choices and test, but not in the calibrated analysis",
        ),
        (
            [each for each in findings if each.lost_to],
            "Undone by a rival model",
            "may reflect a mechanism that the paper's models lack",
        ),
        (
            [each for each in standing if each.holds and each.is_unattributed],
            "Not attributable to its parameter",
            "may reflect a change in another parameter",
        ),
        (
            [each for each in standing if each.depends_on_choices],
            "Holding in only some defensible analyses",
            "can be overturned by other defensible choices",
        ),
        (
            [each for each in standing if each.depends_on_one_subject],
            "Overturned by leaving out a single subject",
            "can be overturned by a single subject",
        ),
    )
    for found, label, consequence in kinds:
        if found:
            yield Caution(
                f"{label}: {'; '.join(each.claim for each in found)}.",
                f"{capital(the_findings([each.that for each in found]))} {consequence}.",
            )


def _of_fits(doc: Document) -> Iterator[Caution]:
    results = doc.results
    fits = {the_fit(doc, *fit): fit for fit in results.analysed}
    if fact := two_rates_in(doc):
        yield Caution(
            f"{fact[:-1]}, though the selected model has two.",
            f"{fact} The selected model's two rates may be one rate and noise, or reflect another "
            "mechanism, and a difference between them should not be interpreted.",
        )
    if failed := [name for name, fit in fits.items() if validation.check_failed(doc, *fit)]:
        which = "every analysed model" if len(failed) == len(fits) > 1 else listed(failed)
        yield Caution(
            f"The predictive check failed for {which}.",
            f"For {which}, simulated choices did not match the observed ones, so the "
            "parameters describe behaviour only in part.",
        )
    many = []
    for name, (variant, model) in fits.items():
        key = keys.SUMMARY(variant=variant, model=model.name, outcome=model.names[0])["mean"]
        # The first page stays short: a selected model speaks for its variant.
        if known(doc, key) and (len(fits) <= 2 or model.name == results.selected[variant]):
            row = results.row(key)
            if row["n_unidentified"] > _MANY_UNIDENTIFIED * row["n"]:
                count = f"{doc.count(key, 'n_unidentified')} of {doc.count(key, 'n')}"
                many.append(f"{count} for {name}")
    if many:
        yield Caution(
            f"Many subjects' fits were unidentified: {clauses(many)}.",
            "Many fits were unidentified: those subjects' choices do not pin their parameters "
            "down, which adds noise to every test of a parameter.",
        )
    withheld = [name for name, fit in fits.items() if tests_withheld(doc, *fit)]
    if withheld and results.effects:
        yield Caution(
            f"Hierarchical tests were withheld for {listed(withheld)}.",
            f"The population of {listed(withheld)} did not settle, so no effect can be "
            "attributed to one of its parameters.",
        )
    if left_out := left_out_parameters(doc):
        yield Caution(left_out, left_out)
    if any(dissent(doc, variant) for variant in dict(results.analysed)):
        yield Caution("", "The criteria of model comparison did not agree on one best model.")


def _weak(doc: Document, what: str, found: list[Key], consequence: str) -> Iterator[Caution]:
    if not found:
        return
    fact = f"{what} was below {doc.given(validation.WEAK)} for {measures_of(doc, found)}."
    yield Caution(fact, f"{fact} {consequence}")


def cautions(doc: Document) -> list[list[Caution]]:
    """About the effects, the fits and the measures."""
    measures = [
        *_weak(
            doc,
            "Split-half reliability",
            validation.unreliable(doc, "split_half"),
            "Such noise within a session makes effects harder to find.",
        ),
        *_weak(
            doc,
            "Test-retest reliability",
            validation.unreliable(doc, "retest"),
            "Such a measure should not be read as a stable trait.",
        ),
        *_weak(
            doc,
            "Parameter recovery (the correlation of true with refitted values)",
            validation.poorly_recovered(doc),
            "Individual values of such a parameter mean little.",
        ),
    ]
    return [list(_of_effects(doc)), list(_of_fits(doc)), measures]
