"""The populations that the hierarchical fits learnt."""

from valearn.report.document import Document
from valearn.report.sections.placing import place, sheets
from valearn.report.sections.wording import counted, fit_heading, known, the_fit
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.spec.model import Model
from valearn.stats.effect_keys import HIERARCHICAL_EFFECT


def _population(variant: str, model: Model) -> Key:
    return keys.POPULATION(variant=variant, model=model.name)


def _converged(variant: str, model: Model) -> Key:
    return _population(variant, model)(outcome=model.names[0])["converged"]


def tests_withheld(doc: Document, variant: str, model: Model) -> bool:
    """With repeated sessions, the tests have a population of their own, which holds them all."""
    key = HIERARCHICAL_EFFECT(variant=variant, model=model.name)
    return known(doc, _converged(variant, model)) and key.id in doc.results.reasons


def _fit(doc: Document, variant: str, model: Model) -> None:
    key = _population(variant, model)
    figure = f"posteriors_{variant}_{model.name}"
    enough = "every subject had enough"
    if doc.results[key["n_unreliable"]]:
        enough = f"{counted(doc, key['n_unreliable'], 'subject')} had too few"
    doc.paragraph(
        f"For {the_fit(doc, variant, model)}{doc.see(*sheets(doc, figure))}, the smallest "
        f"effective number of draws was {doc.number(key['smallest_ess'], ',.0f')}, and {enough}.",
        "This population did not settle, so these estimates are provisional."
        if not doc.results[_converged(variant, model)]
        else "",
        "The hierarchical tests were withheld, as the population of all sessions did not settle."
        if tests_withheld(doc, variant, model)
        else "",
    )
    place(
        doc,
        figure,
        f"Population and Individual Posteriors of {fit_heading(doc, variant, model)}",
        note="Subjects are in the order of their posterior means. A large cohort is shown by an "
        "even selection.",
    )


def hierarchical(doc: Document) -> None:
    results = doc.results
    fits = [fit for fit in results.analysed if known(doc, _population(*fit)["smallest_ess"])]
    if not fits:
        return
    doc.heading("Hierarchical Estimates")
    doc.paragraph(
        "We learnt a population distribution for each parameter by empirical Bayes: a Beta for a "
        f"bounded parameter, a Gamma for a positive one, and otherwise a Normal"
        f"{doc.see('populations')}.",
        "Each subject's posterior under it was found by adaptive importance sampling, which takes "
        "the population as known.",
    )
    parameters = [_population(v, model)(outcome=name) for v, model in fits for name in model.names]
    rows = [
        [
            doc.given(results.title_of(key)),
            *(doc.number(key[name]) for name in ("mean", "sd", "q05", "q95")),
        ]
        for key in parameters
    ]
    header = ["Parameter", doc.italic("M"), doc.italic("SD"), "5% quantile", "95% quantile"]
    note = ""
    if results.design["subject"].duplicated().any():
        note = (
            "Each visit and condition has its own population. This is the largest at a first "
            f"visit, of {doc.count(parameters[0]['mean'], 'n')} subjects."
        )
    doc.table("The Population Distributions", header, rows, note=note, key="populations")
    for fit in fits:
        _fit(doc, *fit)
