"""One row of effects.tsv in words. A direction is named only where the adjusted p supports it."""

from valearn.report.document import NONE, Document
from valearn.report.names import effect_title, level_title, model_named
from valearn.report.sections.wording import IS, interval, known, named, quoted, variable
from valearn.report.tested import Pair, Tested
from valearn.stats.attribution import Doubt

# A curve's turning point this many SDs off centre makes one arm about twice as tall as the other.
_OFF_CENTRE = 0.3
DOUBTS = {
    Doubt.UNTESTED: "with no hierarchical test it may have leaked in from another parameter",
    Doubt.UNSUPPORTED: "the hierarchical test, which frees each parameter from the others, did not",
    Doubt.MAY_BE_A_LEAK: "a larger effect on another parameter may have leaked into them",
    Doubt.OTHER_MODEL: "the selected model did not confirm it",
}


def _level(doc: Document, column: str | None, label: str) -> str:
    title = level_title(doc.results, str(column), label)
    return doc.given(title) if column == "visit" else quoted(doc, title)


def _from_to(doc: Document, row: Tested, change: Pair) -> str:
    later, earlier = (_level(doc, row.asked.within, label) for label in change)
    return f"from {earlier} to {later}"


def contrast_of(doc: Document, row: Tested) -> str:
    """For a table: 'drug − placebo'."""
    if row.is_overall:
        return "all levels"
    parts = [
        " \u2212 ".join(level_title(doc.results, str(column), label) for label in pair)
        for column, pair in ((row.asked.between, row.groups), (row.asked.within, row.change))
        if pair
    ]
    if len(parts) > 1:
        parts = [f"({part})" for part in parts]
    return doc.given(" × ".join(parts)) if parts else NONE


def effect_of(doc: Document, row: Tested) -> str:
    return doc.given(effect_title(doc.results, row.asked))


def statistics_of(doc: Document, row: Tested) -> str:
    key = row.key
    parts = ["hierarchical test"] if row.hierarchical else []
    if not row.is_overall:
        name = "difference" if row.groups or not row.asked.between else doc.italic("b")
        parts += [f"{name}{IS}{doc.number(key['estimate'])}", f"95% CI {interval(doc, key)}"]
    return ", ".join([*parts, f"adjusted {doc.p(key['p_adjusted'])}"])


def _curve(doc: Document, row: Tested) -> str:
    """The shape of the fitted parabola, from its squared term and the straight line's slope."""
    results = doc.results
    x = variable(doc, str(row.asked.between))
    bend = results[row.key["estimate"]]
    line = row.key(term=str(row.asked.between))["estimate"]
    slope = results[line] if known(doc, line) else 0
    if abs(slope) < 2 * _OFF_CENTRE * abs(bend):
        return f"followed a curve over {x}, {'lowest' if bend > 0 else 'highest'} near the middle"
    course = "rose" if slope > 0 else "fell"
    end = "low" if slope * bend < 0 else "high"
    return f"followed a curve over {x} that mostly {course}, fastest at the {end} end"


def _overall(doc: Document, row: Tested) -> str:
    between, within, _ = row.asked
    if between and within:
        return f"changed between {within}s in a way that depended on {variable(doc, between)}"
    return f"differed by {variable(doc, str(between or within))}"


def _predicate(doc: Document, row: Tested) -> str:
    if row.is_overall:
        return _overall(doc, row)
    between, within, squared = row.asked
    if squared:
        return _curve(doc, row)
    is_positive = doc.results[row.key["estimate"]] > 0
    groups = ""
    if row.groups:
        level, reference = (_level(doc, between, label) for label in row.groups)
        groups = f"for {variable(doc, str(between))} {level} than for {reference}"
    if row.change and between:
        whom = groups or f"at higher {variable(doc, between)}"
        sign = "positively" if is_positive else "negatively"
        return f"changed more {sign} {_from_to(doc, row, row.change)} {whom}"
    higher = "higher" if is_positive else "lower"
    rose = "rose" if is_positive else "fell"
    if row.change and within == "condition":
        level, reference = (_level(doc, within, label) for label in row.change)
        return f"was {higher} in the condition {level} than in {reference}"
    if row.change:
        return f"{rose} {_from_to(doc, row, row.change)}"
    if groups:
        return f"was {higher} {groups}"
    return f"{rose} with {variable(doc, str(between))}"


def sentence(doc: Document, row: Tested) -> str:
    """Which fit a parameter comes from is said in the brackets."""
    results = doc.results
    which = results.which_fit(row.variant, model_named(results, row.model)) if row.model else ""
    title = row.title.removesuffix(which)
    details = [doc.given(which[2:-1])] if which else []
    if not row.is_finding and contrast_of(doc, row) != NONE:
        details.append(contrast_of(doc, row))
    numbers = "; ".join([*details, statistics_of(doc, row)])
    if row.doubt:
        effect = "An effect" if row.planned else "An exploratory effect"
        corrected = " after correction" if row.doubt is Doubt.UNSUPPORTED else ""
        return (
            f"{effect} of {effect_of(doc, row)} on {named(doc, title)} is not established: the "
            f"estimates showed one ({numbers}), but {DOUBTS[row.doubt]}{corrected}."
        )
    if row.survives:
        return f"{doc.given(title)} {_predicate(doc, row)} ({numbers})."
    return (
        f"There was no significant effect of {effect_of(doc, row)} on {named(doc, title)} "
        f"({numbers})."
    )


def ruled_out(doc: Document, row: Tested) -> str:
    """What a test that found nothing still says."""
    if row.survives or row.is_overall:
        return ""
    key = row.key
    limits = f"below {doc.number(key['low'])} or above {doc.number(key['high'])}"
    if known(doc, key["standardised_low"]):
        low, high = (doc.number(key[f"standardised_{end}"], ".2f") for end in ("low", "high"))
        limits += f", that is, outside {low} to {high} standard deviations"
    caution = ""
    if doc.is_significant(key["p"]):
        caution = " It leaves out zero only because it is not adjusted for the other planned tests."
    return f"The interval rules out effects {limits}.{caution}"
