"""What a manuscript says about Aberg, Doell & Schwartz (2016), whose data are not public."""

from valearn.base.text import listed
from valearn.papers.aberg2016 import keys as paper_keys
from valearn.papers.aberg2016 import own_tests, tables
from valearn.report.document import Document
from valearn.report.sections.cautions import Caution
from valearn.report.sections.findings import Finding
from valearn.report.sections.placing import panels
from valearn.report.sections.wording import as_in_paper, counted, known, one_value_each
from valearn.spec import keys
from valearn.tasks.selection import GROUPS

ESTIMATES = {
    "group_by_spsrq": "difference",
    "two_rates_train": "gain in AIC",
    "two_rates_test": "gain in AIC",
    "approach_rate_train": "difference",
    "group_by_rate_test": "difference",
}
UNITS = (
    "Approach learners are better at Select A than at Reject B, and avoidance learners the "
    "reverse. The estimates are, in turn: the difference between these groups in reward minus "
    "punishment sensitivity, as z-scores; the gain in AIC from a second rate, in each phase; the "
    "approach minus the avoid rate; and the difference between the groups in that."
)
_FIGURE2 = {
    "figure2a_learning_curves": "Learning curves.",
    "figure2b_test_choices": "Test choices, which define the groups.",
    "figure2c_bisbas": "The BIS/BAS scales.",
    "figure2d_spsrq": "The SPSRQ.",
    "figure2e_other_traits": "Traits that the paper did not use.",
}
_FIGURE3 = {
    "figure3a_training_fit": "Training choices (points) and the fitted model (lines).",
    "figure3b_training_rates": "The rates fitted to training.",
    "figure3c_test_fit": "Test choices (points) and the fitted model (lines).",
    "figure3d_test_rates": "The rates fitted to the test choices, which define the groups.",
}
_MARKS = "• p < .10, * p < .05, ** p < .01, *** p < .001, and otherwise ns"


def task_figure(doc: Document) -> None:
    doc.paragraph(
        f"{doc.ref('figure1_task')} shows the design.",
        f"Following {doc.narrative('aberg2016')}, we call subjects approach learners if Select A "
        "exceeds Reject B, and avoidance learners if the reverse holds."
        if doc.results.has_feature("test")
        else "",
    )
    doc.figure(
        ["figure1_task"],
        "The Probabilistic Selection Task",
        note=["(A) One trial. (B) The pairs of symbols.", as_in_paper(doc, "Figure 1")],
    )


def comparison_note(doc: Document) -> str:
    return ""


def remarks(doc: Document) -> dict[str, str]:
    rates = Finding(doc, "approach_rate_train")
    tests = [rates.main, *map(rates.with_rival, rates.lost_to + rates.reversal_lost_to)]
    if not any(known(doc, key["p"]) and doc.results[key["p"]] == 1 for key in tests):
        return {}
    return {
        rates.name: "Where two rates fit no better than one, a difference between them is no "
        f"evidence, and its {doc.italic('p')} is set to one whatever its interval."
    }


def abstract(doc: Document) -> list[str]:
    return []


def cautions(doc: Document) -> list[Caution]:
    return []


def results(doc: Document) -> None:
    """No cohort is this paper's own, so its analysis is always in the supplement."""


def _panels(doc: Document, captions: dict[str, str], title: str, item: str) -> None:
    note = [
        *panels(doc, captions),
        "Means ± standard errors; dots are subjects, and triangles the most extreme trait scores."
        if "figure2e_other_traits" in captions and doc.results.variables.traits
        else "Means ± standard errors; any dots are subjects.",
        f"Marks are the paper's own tests, neither calibrated nor corrected: {doc.given(_MARKS)}."
        if doc.results.has_feature("test")
        else "",
        as_in_paper(doc, item),
    ]
    doc.figure(list(captions), title, note=note, key=item)


def _learners(doc: Document) -> None:
    criterion = listed(
        [f"{symbol} on {share:.0%}" for symbol, share in doc.results.settings["criterion"].items()]
    )
    blocks = paper_keys.CRITERION(outcome="blocks")["mean"]
    took = f", after {doc.number(blocks, '.2f')} blocks on average" if known(doc, blocks) else ""
    groups = ""
    if known(doc, paper_keys.LEARNERS["tie"]):
        each = [counted(doc, paper_keys.LEARNERS[name], f"{name} learner") for name in GROUPS]
        groups = (
            f"The cohort had {listed(each)}; {doc.count(paper_keys.LEARNERS['tie'])} tied and "
            "joined neither group."
        )
    doc.paragraph(
        f"The paper's learning criterion is to choose {doc.given(criterion)} of their trials in "
        f"one block; {doc.count(paper_keys.CRITERION['met'])} of "
        f"{counted(doc, keys.SAMPLE['n'], 'subject')} met it{took}.",
        groups,
        f"Behaviour and traits are shown in {doc.ref('Figure 2', 'Table 1')}.",
    )
    _panels(doc, _FIGURE2, "Behaviour and Traits", "Figure 2")
    tables.group_scores(doc)


def _circularity(doc: Document) -> str:
    key = paper_keys.CALIBRATED["uncalibrated_false_positives"]
    if not known(doc, key):
        return ""
    return (
        "Its test of Group × Learning rate at test is partly circular, because the groups and the "
        f"rates come from the same choices: it was significant in {doc.number(key, '.0%')} of "
        "simulated cohorts whose members have a single rate."
    )


def supplement(doc: Document) -> None:
    doc.heading(f"The Analysis of {doc.narrative('aberg2016')}, Applied to This Cohort")
    doc.paragraph(
        "These tables and figures follow that paper, so that the two can be compared.",
        "Its tests are classical and mostly uncorrected, so we draw no conclusion from them.",
        one_value_each(doc),
        _circularity(doc),
        "The paper takes the fit to training to stand for working memory, and the fit to the test "
        "phase for habit."
        if doc.results.has_feature("test")
        else "",
    )
    _learners(doc)
    doc.paragraph(
        f"{doc.ref('Table 2')} gives the fits of the paper's models.",
        f"The model with two rates is shown in {doc.ref('Table 3', 'Figure 3')}.",
    )
    tables.model_fits(doc)
    tables.group_parameters(doc)
    _panels(doc, _FIGURE3, "The Model With Two Rates", "Figure 3")
    tables.correlations(doc)
    doc.paragraph(
        f"{doc.ref('main tests')} sets the paper's main tests beside those that it printed.",
        f"{doc.ref('follow-ups')} gives its follow-up tests.",
        f"{doc.ref('normality')} gives its tests of normality.",
    )
    own_tests.beside_the_paper(doc)
    own_tests.follow_ups(doc)
    own_tests.normality(doc)
