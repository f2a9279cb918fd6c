"""How the models were fitted and the effects tested, whatever the task."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import valearn
from valearn.base.text import listed
from valearn.estimation.model_selection import RULES
from valearn.report.casing import capital, words
from valearn.report.document import NONE, Document
from valearn.report.names import effect_title, model_named
from valearn.report.sections.wording import (
    count_or_none,
    named,
    per_session,
    quoted,
    task_name,
    variable,
)
from valearn.report.tested import by_effect
from valearn.spec import keys
from valearn.spec.model import Model
from valearn.spec.parameters import Parameter

_LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "pandas": "pandas",
    "statsmodels": "statsmodels",
    "pingouin": "Pingouin",
}


def compared(doc: Document) -> list[Model]:
    return doc.results.catalogue.compared(doc.results.variants[0])


def _rivals(doc: Document) -> list[Model]:
    """Those that a published finding was rerun with."""
    names = doc.results.each(keys.RIVAL_FINDING["holds"], "model")
    return [model_named(doc.results, name) for name in names]


def _has_two_rates(doc: Document, models: Sequence[Model]) -> bool:
    paper = doc.results.paper
    return paper is not None and any(paper.one_rate_twin(model.name) for model in models)


def any_task(doc: Document) -> None:
    """For a task that does not describe itself."""
    results = doc.results
    scores = listed([named(doc, each.label) for each in results.fitted.scores()])
    doc.paragraph(
        f"A session of the {task_name(doc)} had {per_session(doc, 'trials')} trials.",
        f"We scored {scores}." if scores else "",
    )


def built_in_parameters(doc: Document) -> set[str]:
    """Those of the compared and the rival models, but for the user's own."""
    own = {model.name for model in doc.results.catalogue.own}
    models = compared(doc) + _rivals(doc)
    return {name for model in models if model.name not in own for name in model.names}


def _declared(doc: Document, parameter: Parameter, symbols: Mapping[str, str]) -> list[str]:
    low, high = (
        f"{x:g}".replace("-", "\u2212").replace("inf", "∞")
        for x in (parameter.lower, parameter.upper)
    )
    bounds = "Unbounded" if math.isinf(parameter.lower) and high == "∞" else f"{low} to {high}"
    prior = NONE
    if parameter.prior:
        numbers = ", ".join(f"{x:g}" for x in astuple(parameter.prior))
        prior = doc.given(f"{type(parameter.prior).__name__}({numbers})")
    symbol = doc.math(symbols[parameter.name]) if parameter.name in symbols else NONE
    return [doc.given(capital(words(parameter.title))), symbol, doc.given(bounds), prior]


def _own_models(doc: Document) -> list[str]:
    sentences = []
    for model in doc.results.catalogue.own:
        titles = [named(doc, words(p.title)) for p in model.parameters]
        source = f", after {doc.given(model.citation.rstrip('.'))}" if model.citation else ""
        sentences.append(
            f"The model {quoted(doc, model.title)} was written for this study{source}; it is "
            f"defined by its own code, and has as free parameters {listed(titles) or 'none'}."
        )
    return sentences


def left_out_parameters(doc: Document) -> str:
    results = doc.results
    titles = {
        parameter.title: None
        for model in compared(doc)
        for parameter in results.catalogue.declared(model.name, results.variants[0]).parameters
        if parameter.name in model.left_out
    }
    if not titles:
        return ""
    names = listed([named(doc, title) for title in titles])
    return f"This design cannot inform {names}, which we therefore left out of the models."


def _further_models(doc: Document) -> list[str]:
    results = doc.results
    further = {m.name: m for variant, m in results.analysed if m.name != results.selected[variant]}
    sentences = []
    for name, model in further.items():
        why = "as the best model with a parameter that a hypothesis names"
        if name == results.task.standard_model:
            why = "which we call the standard model, for comparison with earlier work"
        sentences.append(
            f"Beside the selected model we analysed {quoted(doc, model.title)}, {why}."
        )
    return sentences


def fitting(doc: Document, symbols: Mapping[str, str]) -> None:
    results = doc.results
    parameters = {p.name: p for model in compared(doc) + _rivals(doc) for p in model.parameters}
    priors = [p.prior for p in parameters.values() if p.prior]
    aim = "the posterior where a parameter has a prior, and otherwise the likelihood"
    if len(priors) in (0, len(parameters)):
        aim = "the posterior density" if priors else "the likelihood"
    unit = "session" if results.design["subject"].duplicated().any() else "subject"
    converged = doc.count(keys.FITS["converged"])
    if results[keys.FITS["converged"]] == results[keys.FITS["count"]]:
        converged = "all"
    doc.paragraph(*_own_models(doc), left_out_parameters(doc))
    doc.heading("Model Fitting and Selection")
    doc.paragraph(
        f"We fitted each model to each {unit} separately, maximising {aim} by Newton's method "
        f"from many starting points, within fixed bounds{doc.see('bounds')}.",
        f"Of {doc.count(keys.FITS['count'])} fits, {converged} converged, "
        f"{count_or_none(doc, keys.FITS['on_bound'])} ended on a bound, and "
        f"{count_or_none(doc, keys.FITS['single_start'])} had an optimum that only one start "
        "reached.",
        "We call a fit unidentified if it beats chance by less than its number of parameters, "
        "ends on an arbitrary bound, or leaves a parameter's 95% interval wider than its range. "
        "Such fits stayed in the analyses.",
    )
    has_gamma = any(type(prior).__name__ == "Gamma" for prior in priors)
    doc.table(
        "Free Parameters of the Models",
        ["Parameter", "Symbol", "Bounds", "Prior"],
        [_declared(doc, parameter, symbols) for parameter in parameters.values()],
        note="A Gamma prior is given by its shape and scale." if has_gamma else "",
        key="bounds",
    )
    if len(compared(doc)) > 1:
        doc.paragraph(
            "We compared the models by the Akaike information criterion "
            f"(AIC; {doc.cite('akaike1974', brackets=False)}), the Bayesian information "
            f"criterion (BIC; {doc.cite('schwarz1978', brackets=False)}) and random-effects "
            f"selection {doc.cite('stephan2009', 'rigoux2014')}, and selected the best by "
            f"{RULES[results.settings['selection_rule']]}.",
            "We call it reliably better than another model if its mean lead passes a two-sided "
            "paired permutation test at 5%."
            if results.each(keys.LEAD["p"], "model")
            else "",
            "A selected model with two learning rates was also held against its twin with one, "
            "whether or not that was among the models compared."
            if _has_two_rates(doc, [model_named(results, n) for n in results.selected.values()])
            else "",
            "Each subject counted once: by the mean over their sessions, and in "
            "random-effects selection by their summed evidence."
            if unit == "session"
            else "",
            *_further_models(doc),
        )
    doc.paragraph(
        "We checked the models by simulating from the fits, and by recovering known parameters "
        f"and models on this cohort's own design {doc.cite('wilson2019')}.",
        "These checks, and split-half reliability, used each subject's first session."
        if unit == "session"
        else "",
    )


def _adjustments(doc: Document) -> list[str]:
    results = doc.results
    sentences = []
    if covariates := results.variables.covariates:
        names = listed([variable(doc, column) for column in covariates])
        sentences.append(f"Tests between subjects were adjusted for {names}.")
    if results.design["subject"].duplicated().any():
        sentences.append(
            "Tests between subjects used all of a subject's sessions and counted that subject "
            "once; a test within subjects included everyone who had both of the levels compared."
        )
    if {"condition", "visit"} <= {row.asked.within for row in results.effects}:
        sentences.append("Condition and visit were each adjusted for the other, and so for order.")
    return sentences


def statistics(doc: Document) -> None:
    results = doc.results
    if not results.effects:
        return
    effects = [rows[0].asked for rows in by_effect(results.effects).values()]
    titles = listed([doc.given(effect_title(results, effect)) for effect in effects])
    doc.heading("Statistical Analysis")
    doc.paragraph(
        f"We tested the behavioural scores and the fitted parameters for effects of {titles}.",
        "A numeric predictor was standardised, so that its effect is per standard deviation.",
        *_adjustments(doc),
        f"Each test was a two-sided permutation test {doc.cite('freedman1983')} of a "
        f"{doc.italic('t')} value with heteroskedasticity-consistent errors "
        f"{doc.cite('mackinnon1985')}, and each 95% confidence interval (CI) comes from the same "
        "permutations.",
        "Parameters were tested in two ways: in two steps, on the individual fits, and "
        "hierarchically, as a shift in a population distribution learnt from the cohort."
        if any(row.hierarchical for row in results.effects)
        else "",
    )
    family = "These tests were exploratory, and formed one family."
    if any(row.planned for row in results.effects):
        family = (
            "The tests of the planned hypotheses formed one family, and all other tests, which "
            "were exploratory, a second."
        )
    doc.paragraph(
        family,
        f"We adjusted the {doc.italic('p')} values for the family-wise error rate by a step-down "
        "permutation method that allows for their correlation, and report an effect only where "
        f"the adjusted {doc.italic('p')} is under 5%.",
        "The intervals are not adjusted.",
        "A change in one parameter leaks into the fits of the others, so we attribute an effect "
        "to a parameter only where its hierarchical test shows it, also in the selected model. "
        "Beside a larger standardised effect on another parameter, its interval must also "
        "exclude a third of that effect."
        if any(row.model for row in results.effects)
        else "",
        f"Each headline finding of {doc.narrative(results.paper.name)} was one further planned "
        "test, outside that correction."
        if results.paper and results.each(keys.MAIN_FINDING["holds"], "term")
        else "",
        _rerun_with(doc),
    )


def _rerun_with(doc: Document) -> str:
    titles = [quoted(doc, model.title) for model in _rivals(doc)]
    if not titles:
        return ""
    twins = ", each against its twin with one rate" if _has_two_rates(doc, _rivals(doc)) else ""
    return f"A finding about a model or a parameter was also rerun with {listed(titles)}{twins}."


def software(doc: Document, versions: Mapping[str, str]) -> None:
    libraries = [
        f"{title} {doc.given(versions[name])} {doc.cite(name)}"
        for name, title in _LIBRARIES.items()
    ]
    doc.heading("Software")
    doc.paragraph(
        f"The analysis ran in valearn {doc.given(valearn.__version__)}, a Snakemake workflow "
        f"{doc.cite('snakemake')}, with Python {doc.given(versions['python'])}, "
        f"{listed(libraries)}.",
        f"Models were compiled with Numba {doc.cite('numba')}, and figures drawn with Matplotlib "
        f"{doc.cite('matplotlib')}; the records of the run give the version of every package.",
        f"The random seed was {doc.given(doc.results.settings['seed'])}.",
    )
