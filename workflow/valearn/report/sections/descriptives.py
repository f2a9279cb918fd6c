"""Tables of means, and what the task itself did to everyone."""

from collections.abc import Sequence

from valearn.report.casing import capital
from valearn.report.document import NONE, Document
from valearn.report.names import level_title, variable_title
from valearn.report.sections.effect_words import statistics_of
from valearn.report.sections.wording import IS, clauses, if_known, interval, known, named
from valearn.report.tested import read_tested
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.levels import level_names

_WIDEST = 4  # columns of levels


def described(doc: Document, of_models: bool) -> list[Key]:
    found = [
        keys.DESCRIPTION(variant=variant, model=model, outcome=outcome)
        for variant, model, outcome in doc.results.titles
        if bool(model) == of_models
    ]
    return [key for key in found if known(doc, key["mean"])]


def _mean_and_sd(doc: Document, key: Key) -> str:
    if not known(doc, key["sd"]):
        return if_known(doc, key["mean"])
    return f"{doc.number(key['mean'])} ({doc.number(key['sd'])})"


def _levels(doc: Document, column: str, outcomes: Sequence[Key]) -> dict[str, str]:
    results = doc.results
    return {
        name: doc.given(capital(level_title(results, column, label)))
        for name, label in level_names(results.design[column]).items()
        if any(known(doc, key(variable=column, level=name)["mean"]) for key in outcomes)
    }


def overall_table(doc: Document, outcomes: Sequence[Key], title: str, name: str, note: str) -> None:
    rows = [
        [
            doc.given(doc.results.title_of(key)),
            doc.count(key["mean"], "n"),
            *(if_known(doc, key[each]) for each in ("mean", "sd", "median", "q1", "q3")),
        ]
        for key in outcomes
    ]
    repeated = ""
    if doc.results.design["subject"].duplicated().any():
        repeated = "Each subject enters with the mean of their sessions."
    header = ["Measure", *map(doc.italic, ("n", "M", "SD", "Mdn"))]
    header += ["Lower quartile", "Upper quartile"]
    doc.table(title, header, rows, note=[repeated, note], key=name)


def level_table(doc: Document, column: str) -> None:
    """Every score and parameter in each level of a group, condition or visit."""
    results = doc.results
    outcomes = described(doc, False) + described(doc, True)
    levels = list(_levels(doc, column, outcomes).items())
    by = doc.given(capital(variable_title(results, column)))
    parts = [levels[i : i + _WIDEST] for i in range(0, len(levels), _WIDEST)]
    names = [f"means by {column}, {i}" for i in range(len(parts))]
    doc.paragraph(
        f"The means by {named(doc, variable_title(results, column))} are in {doc.ref(*names)}."
    )
    for name, part in zip(names, parts, strict=True):
        rows = [
            [
                doc.given(results.title_of(key)),
                *(_mean_and_sd(doc, key(variable=column, level=level)) for level, _ in part),
            ]
            for key in outcomes
        ]
        means = [outcomes[0](variable=column, level=level)["mean"] for level, _ in part]
        rows.insert(0, ["Subjects", *(if_known(doc, key, "count", "n") for key in means)])
        doc.table(
            f"Scores and Parameters by {by}",
            ["Measure", *(title for _, title in part)],
            [row for row in rows if set(row[1:]) != {NONE}],
            note=[
                "Means, with standard deviations in brackets. A level with under five subjects "
                "is not described.",
                "A level holds everyone who had it, whereas a test compares only those who had "
                "both levels."
                if any(row.asked.within == column for row in results.effects)
                else "",
            ],
            key=name,
        )


def _task_effects(doc: Document) -> None:
    tested = read_tested(doc.results, "task_effects")
    found = [
        f"{named(doc, row.title)} ({statistics_of(doc, row)})" for row in tested if row.survives
    ]
    if not tested:
        return
    doc.paragraph(
        f"{doc.ref('contrasts')} compares the kinds of trial within subjects.",
        f"These contrasts differed from zero: {clauses(found)}."
        if found
        else "None of these contrasts differed significantly from zero.",
    )
    rows = [
        [
            doc.given(row.title),
            doc.count(row.key["p"], "n"),
            doc.number(row.key["estimate"]),
            interval(doc, row.key),
            if_known(doc, row.key["standardised"], ".2f"),
            doc.number(row.key["p_adjusted"], "p"),
        ]
        for row in tested
    ]
    doc.table(
        "Contrasts Between Kinds of Trial",
        ["Contrast", doc.italic("n"), "Mean", "95% CI", "In SDs", f"Adjusted {doc.italic('p')}"],
        rows,
        note="These describe the task rather than differences between subjects or sessions, so "
        "their permutation tests were adjusted as a family of their own.",
        key="contrasts",
    )


def scores(doc: Document) -> list[Key]:
    """Overall accuracy first, where there is one."""
    found = [key for key in described(doc, False) if key.outcome not in doc.results.task.contrasts]
    return sorted(found, key=lambda key: key.outcome != "accuracy")


def main_score(doc: Document) -> str:
    if not scores(doc):
        return ""
    key = scores(doc)[0]
    title = doc.given(doc.results.title_of(key))
    if not known(doc, key["sd"]):
        return f"{title} was {doc.number(key['mean'])}."
    spread = f"{doc.italic('SD')}{IS}{doc.number(key['sd'])}"
    return f"{title} averaged {doc.number(key['mean'])} ({spread})."


def behaviour(doc: Document) -> None:
    doc.heading("Behaviour")
    doc.paragraph(main_score(doc), f"{doc.ref('scores')} describes each score.")
    overall_table(doc, scores(doc), "Behavioural Scores", "scores", "")
    _task_effects(doc)
