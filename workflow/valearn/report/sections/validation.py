"""Checks of whether the models and measures can be trusted."""

from valearn.report.document import NONE, Document
from valearn.report.names import model_named
from valearn.report.sections.placing import place, sheets
from valearn.report.sections.wording import (
    fit_heading,
    if_known,
    interval,
    known,
    measures_of,
    quoted,
    the_fit,
)
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.spec.model import Model

WEAK = 0.5  # a correlation, reliability or hit rate below this is called out
RELIABILITIES = {"split_half": "corrected", "retest": "icc"}


def _below_weak(doc: Document, found: list[Key]) -> list[Key]:
    return [key for key in found if known(doc, key) and doc.results[key] < WEAK]


def _recoveries(doc: Document) -> list[Key]:
    outcomes = doc.results.outcomes.values()
    return [keys.RECOVERY.of(each.key)["pearson_r"] for each in outcomes if each.key.model]


def poorly_recovered(doc: Document) -> list[Key]:
    return _below_weak(doc, _recoveries(doc))


def unreliable(doc: Document, kind: str) -> list[Key]:
    outcomes = doc.results.outcomes.values()
    return _below_weak(
        doc, [keys.RELIABILITY.of(each.key, term=kind)[RELIABILITIES[kind]] for each in outcomes]
    )


def check_failed(doc: Document, variant: str, model: Model) -> bool:
    key = keys.PREDICTIVE(variant=variant, model=model.name)["failed"]
    return known(doc, key) and bool(doc.results[key])


def predictive_check(doc: Document, variant: str, model: Model) -> None:
    key = keys.PREDICTIVE(variant=variant, model=model.name)
    if not known(doc, key["inside"]):
        return
    figure = f"predictive_check_{variant}_{model.name}"
    verdict = "failed" if check_failed(doc, variant, model) else "passed"
    worst = ""
    if known(doc, key["worst_miss"]):
        worst = (
            f", and the worst miss was {doc.number(key['worst_miss'], '.1f')} standard deviations"
        )
    doc.paragraph(
        f"The predictive check of {the_fit(doc, variant, model)} {verdict}"
        f"{doc.see(*sheets(doc, figure))}: "
        f"{doc.count(key['inside'])} of {doc.count(key['points'])} observed means lay within the "
        f"95% range of cohorts simulated from the fits{worst}."
    )
    place(
        doc,
        figure,
        f"Observed Choices and Those Simulated From {fit_heading(doc, variant, model)}",
        note="The simulated cohorts had each subject's fitted parameters and own sequence of "
        "trials. A check fails if more means lie outside their range than chance would give, or "
        "if one misses by four standard deviations.",
    )


def _parameter_recovery(doc: Document) -> None:
    results = doc.results
    found = [key for key in _recoveries(doc) if known(doc, key)]
    if not found:
        return
    figures = {f"recovery_{variant}_{m.name}": (variant, m) for variant, m in results.analysed}
    weak = poorly_recovered(doc)
    doc.paragraph(
        f"We simulated {doc.count(found[0], 'n')} learners on this cohort's design, drawing each "
        f"parameter from the cohort's fits, and refitted them"
        f"{doc.see('recovery', *sheets(doc, *figures))}.",
        f"True and refitted values correlated below {doc.given(WEAK)} for {measures_of(doc, weak)}."
        if weak
        else f"True and refitted values correlated at {doc.given(WEAK)} or more for every "
        "parameter.",
    )
    doc.table(
        "Parameter Recovery",
        ["Parameter", doc.italic("r"), "Root mean squared error"],
        [
            [doc.given(results.title_of(key)), doc.number(key, ".2f"), doc.number(key["rmse"])]
            for key in found
        ],
        key="recovery",
    )
    for name, fit in figures.items():
        place(
            doc,
            name,
            f"Parameter Recovery for {fit_heading(doc, *fit)}",
            note="The learners are simulated. The line marks equality.",
        )


def _model_recovery(doc: Document, variant: str) -> None:
    results = doc.results
    model = model_named(results, results.selected[variant])
    key = keys.MODEL_RECOVERY(variant=variant, model=model.name, term=model.name)
    if not known(doc, key["confusion"]) or len(results.about("model_comparison", variant)) == 1:
        return
    figure = f"model_recovery_{variant}"
    which = results.task.variant_titles[variant] if len(dict(results.analysed)) > 1 else ""
    picked = ""
    trusted = False
    if known(doc, key["inversion"]):
        picked = (
            f", and {doc.number(key['inversion'], '.0%')} of those for whom it was picked did use "
            "it"
        )
        trusted = min(results[key["confusion"]], results[key["inversion"]]) > WEAK
    doc.paragraph(
        f"{f'For the {which}, ' if which else ''}AIC picked the model {quoted(doc, model.title)} "
        f"for {doc.number(key['confusion'], '.0%')} of the simulated learners who used it"
        f"{picked}{doc.see(*sheets(doc, figure))}.",
        "One subject's data thus tell it from the other models more often than not."
        if trusted
        else "One subject's data thus do not reliably tell it from the other models.",
        "Those are only the models compared, so this is no evidence for two learning rates."
        if variant in results.reservations
        else "",
    )
    place(
        doc,
        figure,
        f"Model Recovery, {which.title()}" if which else "Model Recovery",
        note=f"Percentages, from {doc.count(key['confusion'], 'n')} simulated learners for each "
        "model. The columns are the models of the rows, by number.",
    )


def _reliability(doc: Document) -> None:
    rows = []
    for outcome in doc.results.outcomes.values():
        split, retest, all_visits = (
            keys.RELIABILITY.of(outcome.key, term=kind) for kind in (*RELIABILITIES, "retest_all")
        )
        cells = [
            *(if_known(doc, key, ".2f") for key in (split["r"], split["corrected"], retest["icc"])),
            interval(doc, retest, ".2f"),
            if_known(doc, retest["icc"], "count", "n"),
            if_known(doc, all_visits["icc"], ".2f"),
        ]
        if set(cells) != {NONE}:
            rows.append([doc.given(outcome.label), *cells])
    has_retest = any(row[3] != NONE for row in rows)
    doc.paragraph(
        f"Reliability is shown in {doc.ref('reliabilities', *sheets(doc, 'reliability'))}.",
        "The odd and the even trials share one history of learning, so split-half values are an "
        "upper limit on what a second visit would show."
        if rows
        else "",
    )
    header = ["Measure", f"Split-half {doc.italic('r')}", "Corrected", "Test-retest ICC", "95% CI"]
    doc.table(
        "Reliability of the Scores and Parameters",
        [*header, doc.italic("n"), "ICC, all visits"],
        rows,
        note=[
            "The correction is that of Spearman and Brown.",
            f"The intraclass correlation (ICC; {doc.cite('shrout1979', brackets=False)}) is for "
            "absolute agreement between the first two visits in the same condition."
            if has_retest
            else "",
        ],
        key="reliabilities",
    )
    place(doc, "reliability", "Reliability of Each Score and Parameter")


def all_checks(doc: Document) -> None:
    results = doc.results
    doc.heading("Predictive Checks of Further Models")
    for variant, model in results.analysed:
        if model.name != results.selected[variant]:
            predictive_check(doc, variant, model)
    doc.heading("Parameter Recovery")
    _parameter_recovery(doc)
    doc.heading("Model Recovery")
    for variant in dict(results.analysed):
        _model_recovery(doc, variant)
    doc.heading("Reliability")
    _reliability(doc)
