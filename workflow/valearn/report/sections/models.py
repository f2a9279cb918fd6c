"""Which model fitted best, for whom, and how well."""

from collections.abc import Sequence
from functools import partial

from valearn.base.text import listed
from valearn.estimation.model_selection import RULES, winner
from valearn.report.casing import capital
from valearn.report.document import Document
from valearn.report.names import level_title, model_named
from valearn.report.second_rate import MIMICKED, UNESTABLISHED
from valearn.report.sections.descriptives import described, overall_table
from valearn.report.sections.method import compared
from valearn.report.sections.placing import place, shows
from valearn.report.sections.validation import predictive_check
from valearn.report.sections.wording import (
    IS,
    clauses,
    if_known,
    known,
    quoted,
    the_fit,
    variable,
)
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.levels import level_names

_THOROUGH_RULES = {
    "integrated_bic": "integrated BIC",
    "held_out_log_likelihood": "prediction of held-out trials",
}
_COLUMNS = {
    "k": ("k", "count"),
    "mean_aic": ("Mean AIC", ".2f"),
    "median_aic": ("Median AIC", ".2f"),
    "mean_aic_difference": ("ΔAIC", ".2f"),
    "sem_aic_difference": ("SE", ".2f"),
    "mean_bic": ("Mean BIC", ".2f"),
    "wins": ("Wins", "count"),
    "pxp": ("PXP", ".3f"),
    "integrated_bic": ("iBIC", ",.0f"),
    "held_out_log_likelihood": ("Held out", ".4f"),
}


def the_model(doc: Document, name: str) -> str:
    return quoted(doc, model_named(doc.results, name).title)


def dissent(doc: Document, variant: str) -> dict[str, list[str]]:
    """The other models that some criterion prefers, with those criteria."""
    table = doc.results.about("model_comparison", variant)
    others = dict[str, list[str]]()
    for name, words in (RULES | _THOROUGH_RULES).items():
        if name in table and table[name].notna().all():
            best = winner(table, name)
            if best != doc.results.selected[variant]:
                others.setdefault(best, []).append(words)
    return others


def _lead(doc: Document, variant: str) -> Key | None:
    """Over the model that came closest to the selected one."""
    key = keys.LEAD(variant=variant)
    closest = doc.results.each(key["reliable"], "model")
    return key(model=closest[0]) if closest else None


def _unreliable(doc: Document, variant: str) -> str:
    lead = _lead(doc, variant)
    if not lead or doc.results[lead["reliable"]]:
        return ""
    if (found := doc.results.reservations.get(variant)) and found.names(lead.model):
        return ""  # the next sentence says so
    return f", though it was not reliably better than {the_model(doc, lead.model)}"


def _lead_in_full(doc: Document, variant: str) -> str:
    lead = _lead(doc, variant)
    if not lead:
        return ""
    criterion = doc.results.settings["selection_rule"].split("_")[1].upper()
    numbers = f"mean lead in {criterion}{IS}{doc.number(lead['estimate'], '.2f')}"
    verdict = "The selected model was not reliably better than"
    if doc.results[lead["reliable"]]:
        verdict = "The selected model reliably beat every other in the table, least clearly"
    return f"{verdict} {the_model(doc, lead.model)} ({numbers}, {doc.p(lead['p'])})."


def second_rate(doc: Document, variant: str) -> str:
    """What follows any mention of a selected model whose two rates are not established."""
    found = doc.results.reservations.get(variant)
    if not found:
        return ""
    return found.words(partial(_contender, doc), partial(doc.number, style=",.2f"))


def _for(doc: Document, variants: Sequence[str]) -> str:
    titles = [f"the {doc.results.task.variant_titles[variant]}" for variant in variants]
    return f" for {' or '.join(titles)}" if doc.results.variants[1:] else ""


def _contender(doc: Document, name: str) -> str:
    if name in {model.name for model in compared(doc)}:
        return the_model(doc, name)
    return f"{the_model(doc, name)}, a rival outside that comparison,"


def _winner(doc: Document, variant: str) -> str:
    results = doc.results
    model = the_model(doc, results.selected[variant])
    best = "best of the compared models" if variant in results.reservations else "best model"
    sentence = f"the {best} by {RULES[results.settings['selection_rule']]} was {model}"
    if len(results.about("model_comparison", variant)) == 1:
        sentence = f"the only model fitted was {model}"
    if len(results.variants) > 1:
        sentence = f"for the {results.task.variant_titles[variant]}, {sentence}"
    return capital(sentence)


def best_models(doc: Document, variants: Sequence[str]) -> list[str]:
    results = doc.results
    best = {the_model(doc, results.selected[each]) + _unreliable(doc, each) for each in variants}
    is_shared = len(variants) > 1 and len(best) == 1 and len(compared(doc)) > 1
    if is_shared and not results.reservations:
        both = listed([f"the {results.task.variant_titles[variant]}" for variant in variants])
        rule = RULES[results.settings["selection_rule"]]
        return [f"For {both} alike, the best model by {rule} was {best.pop()}."]
    sentences = []
    mimicked = []
    for variant in variants:
        sentences.append(f"{_winner(doc, variant)}{_unreliable(doc, variant)}.")
        if (found := results.reservations.get(variant)) and found.values:
            sentences.append(second_rate(doc, variant))
        elif found:
            mimicked.append(variant)
    return [*sentences, f"{MIMICKED}{_for(doc, mimicked)}." if mimicked else ""]


def _agreement(doc: Document, variant: str) -> str:
    others = [
        f"{the_model(doc, name)} was best by {listed(rules)}"
        for name, rules in dissent(doc, variant).items()
    ]
    return f"The criteria disagree: {clauses(others)}." if others else "All criteria agreed."


def _preferences(doc: Document, variant: str) -> list[str]:
    """The test stands outside the corrected families, so it is never called a finding."""
    results = doc.results
    sentences = []
    for column in results.each(keys.PREFERENCE(variant=variant), "variable"):
        key = keys.PREFERENCE(variant=variant, variable=column)
        by = variable(doc, column)
        if not known(doc, key["p"]):
            continue
        if not results[key["differ"]]:
            sentences.append(f"The same model was best at every level of {by}.")
            continue
        best = [
            f"{the_model(doc, model)} for {quoted(doc, level_title(results, column, label))}"
            for name, label in level_names(results.design[column]).items()
            for model in results.each(keys.PREFERRED.of(key, level=name), "model")
        ]
        verdict = "chance often gives such a difference"
        if doc.is_significant(key["p"]):
            verdict = "this test is not corrected for the others, so it is only a lead"
        sentences.append(
            f"By {by}, the best model was {listed(best)}; {verdict} (permutation "
            f"{doc.p(key['p'])})."
        )
    return sentences


def comparison(doc: Document, variant: str, note: str = "") -> None:
    results = doc.results
    table = results.about("model_comparison", variant)
    columns = {name: look for name, look in _COLUMNS.items() if name in table}
    rows = []
    for model, selected in table[["model", "selected"]].to_numpy():
        key = keys.COMPARISON(variant=variant, model=model)
        title = doc.given(capital(model_named(results, model).title))
        cells = [if_known(doc, key[name], style) for name, (_, style) in columns.items()]
        rows.append([f"{title}\u00a0*" if selected else title, *cells])
    if len(rows) == 1:
        doc.paragraph(f"{_winner(doc, variant)}.", second_rate(doc, variant))
        return
    doc.paragraph(
        f"{_winner(doc, variant)}{doc.see(f'comparison {variant}')}.",
        second_rate(doc, variant),
        _lead_in_full(doc, variant),
        _agreement(doc, variant),
        *_preferences(doc, variant),
    )
    which = f", {results.task.variant_titles[variant].title()}" if results.variants[1:] else ""
    doc.table(
        f"Model Comparison{which}",
        ["Model", *(title for title, _ in columns.values())],
        rows,
        note=[
            "The selected model is starred.",
            second_rate(doc, variant),
            "k is the number of free parameters; ΔAIC is the mean paired difference from the "
            "selected model, with its standard error; wins are the subjects whom the model fits "
            "best; PXP is the protected exceedance probability.",
            "iBIC is the integrated BIC, and the last column is the log likelihood per held-out "
            "trial."
            if "integrated_bic" in columns
            else "",
            note,
        ],
        key=f"comparison {variant}",
    )


def unidentified(doc: Document) -> str:
    counts = []
    for variant, model in doc.results.analysed:
        key = keys.SUMMARY(variant=variant, model=model.name, outcome=model.names[0])["mean"]
        if known(doc, key):
            counts.append(
                f"{doc.count(key, 'n_unidentified')} of {doc.count(key, 'n')} for "
                f"{the_fit(doc, variant, model)}"
            )
    return f"Subjects with unidentified fits: {clauses(counts)}." if counts else ""


def two_rates_in(doc: Document) -> str:
    """For a table or figure that shows the two rates of a selected model."""
    variants = list(doc.results.reservations)
    return f"{capital(UNESTABLISHED)}{_for(doc, variants)}." if variants else ""


def modelling(doc: Document, note: str) -> None:
    """`note` says which of a paper's tables the comparison corresponds to."""
    results = doc.results
    doc.heading("Models")
    for variant in dict(results.analysed) or results.variants:
        comparison(doc, variant, note)
    doc.paragraph(f"{doc.ref('parameters')} describes the fitted parameters.")
    note = " ".join(filter(None, [unidentified(doc), two_rates_in(doc)]))
    overall_table(doc, described(doc, True), "Fitted Parameters", "parameters", note)
    for variant, model in results.analysed:
        if model.name == results.selected[variant]:
            predictive_check(doc, variant, model)


def further_comparisons(doc: Document) -> None:
    results = doc.results
    if len(results.about("model_comparison", results.variants[0])) == 1:
        return
    doc.heading("Model Comparison in Detail")
    for variant in results.variants:
        if results.analysed and variant not in dict(results.analysed):
            comparison(doc, variant)
    doc.paragraph(shows(doc, "model_comparison", "how far each model lay from the best"))
    place(
        doc,
        "model_comparison",
        "Differences in AIC, and Random-Effects Model Selection",
        note=[
            "Differences are paired within subjects, from the selected model.",
            *best_models(doc, list(results.reservations)),
        ],
    )
