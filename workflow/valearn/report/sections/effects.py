"""The exploratory effects: those that survived the correction, and the tables of all tests."""

from collections.abc import Sequence

from pandas.api.types import is_numeric_dtype

from valearn.base.text import listed, slug
from valearn.report.casing import capital
from valearn.report.document import Document
from valearn.report.names import effect_title, variable_title
from valearn.report.results import Results
from valearn.report.sections.descriptives import level_table, scores
from valearn.report.sections.effect_words import contrast_of, effect_of, sentence
from valearn.report.sections.placing import ENDS, place, shows
from valearn.report.sections.wording import if_known, interval, named, reason, title_case
from valearn.report.tested import Tested, by_effect, leading, surviving, unattributed
from valearn.stats.panel import WITHIN

_MOST_SENTENCES = 3
_MOST_CONTRASTS = 4
_UNATTRIBUTED = (
    "† Significant, but not attributed to this parameter: it may have leaked in from another one."
)


def _units(doc: Document, rows: Sequence[Tested]) -> list[str]:
    design = doc.results.design
    sentences = ["Estimates are in the measure's own unit."]
    if any(row.asked.between and is_numeric_dtype(design[row.asked.between]) for row in rows):
        sentences.append("The effect of a numeric variable is per standard deviation of it.")
    return sentences


def by_measure(rows: Sequence[Tested]) -> list[Tested]:
    """One row for each score or parameter, whichever fits and approaches tested it."""
    names = dict.fromkeys(row.outcome for row in rows)
    return [leading([row for row in rows if row.outcome == name]) for name in names]


def notes_of(doc: Document, rows: Sequence[Tested]) -> list[str]:
    return [reason(doc, note) for note in dict.fromkeys(row.note for row in rows) if note]


def _line(doc: Document, row: Tested) -> list[str]:
    return [
        doc.given(row.title) + (", hierarchical" if row.hierarchical else ""),
        contrast_of(doc, row),
        doc.count(row.key["p"], "n"),
        if_known(doc, row.key["estimate"]),
        interval(doc, row.key),
        if_known(doc, row.key["standardised"], ".2f"),
        doc.number(row.key["p"], "p"),
        doc.number(row.key["p_adjusted"], "p") + ("\u00a0†" if row.doubt else ""),
    ]


def effects_table(doc: Document, rows: Sequence[Tested], title: str, name: str) -> None:
    p = doc.italic("p")
    header = ["Effect and measure", "Contrast", doc.italic("n"), "Estimate", "95% CI", "In SDs"]
    header += [p, f"Adjusted {p}"]
    lines = []
    for own in by_effect(rows).values():
        effect = doc.bold(capital(effect_title(doc.results, own[0].asked)))
        lines.append([effect, *("" for _ in header[1:])])
        lines += [_line(doc, row) for row in own]
    which = ", and for a parameter only that of its hierarchical test"
    note = [
        *_units(doc, rows),
        f"Only the adjusted {p} counts as evidence{which if any(r.model for r in rows) else ''}.",
        _UNATTRIBUTED if any(row.doubt for row in rows) else "",
        *notes_of(doc, rows),
    ]
    doc.table(title, header, lines, note=note, key=name, text_columns=2)


def nothing_survived(doc: Document) -> str:
    """Of the effects with no surviving row."""
    results = doc.results
    exploratory = by_effect(row for row in results.effects if not row.planned).values()
    others = [effect_of(doc, rows[0]) for rows in exploratory if not leading(rows).survives]
    if not others:
        return ""
    return f"No exploratory test of {listed(others).replace(' and ', ' or ')} survived correction."


def design_contrasts(doc: Document, within: str) -> list[str]:
    """A study's conditions or visits are its point, so they get a number even if none survives."""
    results = doc.results
    if within in surviving(results) or not scores(doc):
        return []
    rows = [
        row
        for row in results.effects
        if (row.effect, row.outcome, row.model) == (within, scores(doc)[0].outcome, "")
        and not row.planned
    ]
    rows = [row for row in rows if row.is_overall] or rows
    return [
        f"{sentence(doc, row)[:-1]} in {doc.count(row.key['p'], 'n')} subjects." for row in rows
    ]


def individuals(doc: Document, row: Tested) -> list[str]:
    """The note of a figure that shows the subjects behind an effect."""
    between, within, _ = row.asked
    if between and is_numeric_dtype(doc.results.design[between]):
        marks = [
            "Points are each subject's change." if within else "Points are subjects.",
            "The line is the two-step estimate, and the band spans the 95% interval of its slope "
            "or curvature.",
            "" if between == "age" else ENDS,
        ]
    elif within:
        marks = ["Thin lines join a subject's sessions; thick lines are means ± standard errors."]
    else:
        marks = ["Points are subjects, with the mean ± standard error."]
    return [
        *marks,
        "Above each panel is the estimate with its 95% interval, adjusted for any covariates and "
        "for order; the points are not adjusted.",
    ]


def _effect(doc: Document, rows: Sequence[Tested]) -> None:
    measures = by_measure(rows)
    figure = f"effect_{slug(rows[0].effect)}"
    further = [named(doc, row.title) for row in measures[_MOST_SENTENCES:]]
    doc.paragraph(
        *(sentence(doc, row) for row in measures[:_MOST_SENTENCES]),
        f"The effect of {effect_of(doc, rows[0])} also survived for {listed(further)}."
        if further
        else "",
        *notes_of(doc, rows),
        "A squared term does not by itself show that a trend reverses."
        if rows[0].asked.squared
        else "",
        shows(doc, figure, "the individual subjects"),
    )
    title = title_case(doc, effect_title(doc.results, rows[0].asked))
    note = ["At most the six clearest are shown.", *individuals(doc, rows[0])]
    place(doc, figure, f"Measures With an Effect of {title}", note)


def _not_attributed(doc: Document, rows: Sequence[Tested]) -> None:
    measures = by_measure(rows)
    further = [named(doc, row.title) for row in measures[_MOST_SENTENCES:]]
    doc.paragraph(
        *(sentence(doc, row) for row in measures[:_MOST_SENTENCES]),
        f"Nor is one established for {listed(further)}, though a test survived." if further else "",
    )


def exploratory(doc: Document) -> None:
    results = doc.results
    found = surviving(results)
    doubted = any(row.doubt and not row.planned for row in results.effects)
    doc.heading("Exploratory Effects")
    if not results.effects:
        doc.paragraph(no_tests(doc))
        return
    doc.paragraph(
        f"{doc.ref('survivors')} lists the exploratory effects that survived correction"
        + (", but for those that cannot be attributed to their parameter." if doubted else "."),
        *(text for within in WITHIN for text in design_contrasts(doc, within)),
        nothing_survived(doc),
        "That does not show that there is no such effect; the supplement gives every test with "
        "its interval."
        if nothing_survived(doc)
        else "The supplement gives every test.",
    )
    rows = [row for row in results.effects if row.is_finding and not row.planned]
    effects_table(doc, rows, "Exploratory Effects That Survived Correction", "survivors")
    for effect in by_effect(rows):
        _effect(doc, found[effect])
    for rows in by_effect(unattributed(results)).values():
        _not_attributed(doc, rows)


def no_tests(doc: Document) -> str:
    variables = doc.results.variables
    repeated = doc.results.design["subject"].duplicated().any()
    if variables.predictor or variables.groups or variables.traits or repeated:
        return "The data allowed no test of differences between subjects or sessions."
    return "There were no ages, groups, traits or repeated sessions whose effects could be tested."


def _kind(results: Results, row: Tested) -> str:
    variables = results.variables
    if row.asked.within:
        return "interactions" if row.asked.between else "changes within subjects"
    if row.asked.between == variables.predictor:
        return variable_title(results, str(variables.predictor))
    return "traits" if row.asked.between in variables.traits else "groups"


def _listed_tests(doc: Document) -> dict[str, list[Tested]]:
    """By the title of their table. Of many levels, only the contrasts that survive."""
    tables: dict[str, list[Tested]] = {}
    for rows in by_effect(row for row in doc.results.effects if not row.planned).values():
        many = len({row.contrast for row in rows}) > _MOST_CONTRASTS
        shown = [row for row in rows if row.is_overall or row.survives or not many]
        tables.setdefault(_kind(doc.results, rows[0]), []).extend(shown)
    return tables


def all_tests(doc: Document) -> None:
    results = doc.results
    tables = _listed_tests(doc)
    is_cut = sum(map(len, tables.values())) < sum(not row.planned for row in results.effects)
    doc.heading("Every Exploratory Test")
    doc.paragraph(
        shows(doc, "effects_overview", "the exploratory effects side by side"),
        f"The tests are in {doc.ref(*(f'tests of {kind}' for kind in tables))}.",
        "Where a variable has many levels, single contrasts are listed only if they survived."
        if is_cut
        else "",
    )
    place(
        doc,
        "effects_overview",
        "Exploratory Effects, in Standard Deviations",
        "Lines are unadjusted 95% intervals. Filled marks survive the correction and, for a "
        "parameter, are attributed to it. A test over three or more levels has no estimate, and "
        "is not drawn. Of more than twelve contrasts, the clearest are shown.",
    )
    for kind, rows in tables.items():
        effects_table(doc, rows, f"Exploratory Tests: {title_case(doc, kind)}", f"tests of {kind}")
    doc.heading("Means by Group and Session")
    for column in dict.fromkeys([*results.variables.groups, *WITHIN]):
        if column in results.design:
            level_table(doc, column)
            by = variable_title(results, column)
            doc.paragraph(shows(doc, f"groups_{column}", f"the subjects by {doc.given(by)}"))
            place(
                doc,
                f"groups_{column}",
                f"Individual Subjects by {title_case(doc, by)}",
                "Points are subjects, with the mean ± standard error. A group of under five is "
                "not shown.",
            )
