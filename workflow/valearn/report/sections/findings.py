"""A paper's headline findings in this cohort. Each is one planned test, on its calibrated p."""

from collections.abc import Mapping
from dataclasses import dataclass

from valearn.base.text import listed
from valearn.report.casing import capital
from valearn.report.document import NONE, Document
from valearn.report.sections.effect_words import DOUBTS
from valearn.report.sections.models import the_model
from valearn.report.sections.placing import place, sheets, shows
from valearn.report.sections.validation import WEAK
from valearn.report.sections.wording import (
    IS,
    clauses,
    if_known,
    interval,
    known,
    named,
    one_value_each,
    out_of,
    reason,
)
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.attribution import Doubt

HOLDS = "Holds"
_CONTEST = "winning_model"  # judged by its score, with no test


@dataclass(frozen=True)
class Finding:
    doc: Document
    name: str
    estimate: str = "estimate"  # what its estimate is

    def _holds(self, key: Key) -> bool:
        own = key(term=self.name)["holds"]
        return known(self.doc, own) and bool(self.doc.results[own])

    @property
    def main(self) -> Key:
        return keys.MAIN_FINDING(term=self.name)

    @property
    def claim(self) -> str:
        return named(self.doc, self.doc.results.headlines[self.name])

    @property
    def that(self) -> str:
        return f"that {self.claim}"

    @property
    def why_untested(self) -> str | None:
        return self.doc.results.why_not(self.main["holds"])

    @property
    def holds(self) -> bool:
        return self._holds(keys.MAIN_FINDING)

    @property
    def needs_papers_choices(self) -> bool:
        return not self.why_untested and not self.holds and self._holds(keys.PAPER_FINDING)

    @property
    def rivals(self) -> list[str]:
        return self.doc.results.each(keys.RIVAL_FINDING(term=self.name)["holds"], "model")

    def with_rival(self, name: str) -> Key:
        return keys.RIVAL_FINDING(term=self.name, model=name)

    @property
    def lost_to(self) -> list[str]:
        """The rival models that a finding which holds does not survive."""
        if not self.holds:
            return []
        return [name for name in self.rivals if not self._holds(self.with_rival(name))]

    @property
    def is_unattributed(self) -> bool:
        """Its fitted values show an effect, but that may be another parameter's."""
        key = keys.ATTRIBUTED(term=self.name)["holds"]
        return known(self.doc, key) and not self.doc.results[key]

    def _is_opposite(self, key: Key) -> bool:
        return self.is_tested and self.doc.is_significant(key["p"]) and not self._holds(key)

    @property
    def reversal_lost_to(self) -> list[str]:
        """The opposite of a finding is a claim too, and must survive the same rivals."""
        if not self._is_opposite(self.main):
            return []
        return [name for name in self.rivals if not self._is_opposite(self.with_rival(name))]

    def _is_overturned(self, key: Key, part: str, total: str) -> bool:
        own = key(term=self.name)
        return self.holds and self.doc.results[own[part]] < self.doc.results[own[total]]

    @property
    def depends_on_choices(self) -> bool:
        return self._is_overturned(keys.ROBUSTNESS, "holding", "specifications")

    @property
    def depends_on_one_subject(self) -> bool:
        return self._is_overturned(keys.LEAVE_ONE_OUT, "holding_calibrated", "fits")

    @property
    def specifications(self) -> str:
        return out_of(self.doc, keys.ROBUSTNESS(term=self.name), "holding", "specifications")

    @property
    def reruns(self) -> str:
        return out_of(self.doc, keys.LEAVE_ONE_OUT(term=self.name), "holding_calibrated", "fits")

    @property
    def is_tested(self) -> bool:
        return self.name != _CONTEST and known(self.doc, self.main["p"])

    def numbers(self, key: Key) -> str:
        """In brackets, after a space; nothing where there was no test."""
        doc = self.doc
        if not self.is_tested or not known(doc, key["p"]):
            return ""
        parts = [f"{self.estimate}{IS}{doc.number(key['estimate'])}"]
        if key == self.main and known(doc, key["low"]):
            parts.append(f"95% CI {interval(doc, key)}")
        return f" ({', '.join([*parts, doc.p(key['p'])])})"

    @property
    def with_numbers(self) -> str:
        return self.that + self.numbers(self.main)

    @property
    def verdict(self) -> str:
        if self.why_untested:
            return "Not testable"
        if self.lost_to:
            return "Fails with a rival"
        if self.holds:
            return "Not attributable" if self.is_unattributed else HOLDS
        if self._is_opposite(self.main) and not (self.reversal_lost_to or self.is_unattributed):
            return "Reversed"
        return "Not supported"


def findings_of(doc: Document, estimates: Mapping[str, str] | None = None) -> list[Finding]:
    names = estimates or {}
    return [Finding(doc, name, names.get(name, "estimate")) for name in doc.results.headlines]


def _paper(doc: Document) -> str:
    assert doc.results.paper
    return doc.narrative(doc.results.paper.name)


def overview(doc: Document, estimates: Mapping[str, str]) -> list[str]:
    """What the abstract says of them."""
    tested = [each for each in findings_of(doc, estimates) if not each.why_untested]
    if not tested:
        return []
    held = [each.with_numbers for each in tested if each.verdict == HOLDS]
    undone = [each.that for each in tested if each.lost_to]
    unattributed = [
        each.that for each in tested if each.holds and each.is_unattributed and not each.lost_to
    ]
    if not held:
        considered = ["rival models"] if undone else []
        considered += ["the other parameters"] if unattributed else []
        return [
            f"Of the findings of {_paper(doc)} that could be tested here, none was supported"
            + (f" once {listed(considered)} were considered." if considered else ".")
        ]
    failed = [each.that for each in tested if not each.holds]
    return [
        "Planned tests, which were not corrected for their number, supported the "
        f"{'findings' if held[1:] else 'finding'} of {_paper(doc)} {clauses(held)}.",
        f"They did not support the claim {clauses(failed, 'or')}." if failed else "",
        f"{capital(the_findings(undone))} did not survive rival models." if undone else "",
        f"{capital(the_findings(unattributed))} may reflect a change in another parameter."
        if unattributed
        else "",
    ]


def the_findings(claims: list[str]) -> str:
    """The subject of a sentence."""
    return f"the findings {clauses(claims)}," if claims[1:] else f"the finding {claims[0]}"


def _against_rivals(doc: Document, finding: Finding) -> str:
    lost = [
        the_model(doc, name) + finding.numbers(finding.with_rival(name))
        for name in finding.lost_to or finding.reversal_lost_to
    ]
    if not lost:
        return "It survived the rival models." if finding.holds and finding.rivals else ""
    rivals = f"the {'rivals' if lost[1:] else 'rival'} {listed(lost)}"
    if not finding.holds:
        return f"Nor is the opposite established, as it did not survive {rivals}."
    return f"It held in the main analysis{finding.numbers(finding.main)}, but not with {rivals}."


def _attribution(doc: Document, finding: Finding) -> str:
    key = keys.ATTRIBUTED(term=finding.name)
    if not known(doc, key["holds"]) or finding.lost_to or finding.reversal_lost_to:
        return ""
    if not finding.is_unattributed:
        return (
            f"The hierarchical test attributed the effect to this parameter{finding.numbers(key)}."
        )
    shown = f"The fitted values showed it{finding.numbers(finding.main)}"
    if not finding.holds:
        shown = "Nor is the opposite established: the fitted values showed it"
    if not known(doc, key["p"]):
        return f"{shown}, but {DOUBTS[Doubt.UNTESTED]}."
    if doc.is_significant(key["p"]):
        return f"{shown}, but it cannot be told from a change in another parameter."
    return f"{shown}, but {DOUBTS[Doubt.UNSUPPORTED]}{finding.numbers(key)}."


def _against_likings(doc: Document, finding: Finding) -> str:
    key = keys.LIKINGS(term=finding.name)
    # Those learners do not perseverate, so passing them says nothing once a rival has undone it.
    if not known(doc, key["p"]) or finding.lost_to:
        return ""
    stood_out = doc.is_significant(key["p"])
    sentence = (
        f"The result {'stood' if stood_out else 'did not stand'} out from those of simulated "
        "learners with one rate, with or without their own likings for the symbols "
        f"({doc.p(key['p'])}); the interval does not allow for such learners."
    )
    if stood_out or not known(doc, key["power"]):
        return sentence
    power = (
        f"{sentence} Were the fits with two rates true, that test would have a power of "
        f"{doc.number(key['power'], '.0%')}"
    )
    if doc.results[key["power"]] < WEAK:
        return f"{power}, so its failure says little against the finding."
    return f"{power}."


def _steadiness(finding: Finding) -> str:
    if finding.verdict != HOLDS:
        return ""
    reruns = f"{finding.reruns} reruns without one subject."
    if finding.doc.results[keys.ROBUSTNESS(term=finding.name)["specifications"]] == 1:
        return f"It held in {reruns}"
    return f"It held in {finding.specifications} defensible analyses, and in {reruns}"


def _opening(finding: Finding) -> str:
    if finding.holds and finding.verdict != HOLDS:
        return f"The finding {finding.that} is not established."
    if finding.holds:
        return f"The main analysis supported the finding {finding.with_numbers}."
    if finding.verdict == "Reversed":
        return f"The data ran opposite to the finding {finding.with_numbers}."
    return f"The data did not support the finding {finding.with_numbers}."


def _told(doc: Document, finding: Finding, remarks: Mapping[str, str]) -> list[str]:
    return [
        _opening(finding),
        "It would hold under the paper's own choices and test."
        if finding.needs_papers_choices
        else "",
        _steadiness(finding),
        _against_rivals(doc, finding),
        _attribution(doc, finding),
        _against_likings(doc, finding),
        remarks.get(finding.name, ""),
    ]


def _row(doc: Document, finding: Finding) -> list[str]:
    main = finding.main
    by_paper = keys.PAPER_FINDING(term=finding.name)["p"]
    tests = [NONE] * 3
    if finding.is_tested:
        tests = [interval(doc, main), doc.number(main["p"], "p"), if_known(doc, by_paper, "p")]
    return [
        doc.given(doc.results.headlines[finding.name]),
        finding.verdict,
        if_known(doc, main["estimate"]),
        *tests,
        finding.specifications,
        finding.reruns,
    ]


def published(
    doc: Document, estimates: Mapping[str, str], units: str, remarks: Mapping[str, str]
) -> None:
    """`estimates` names each finding's estimate, and `units` explains them."""
    findings = findings_of(doc, estimates)
    tested = [each for each in findings if not each.why_untested]
    doc.heading(f"The Findings of {_paper(doc)}")
    if tested:
        doc.paragraph(
            f"We put each headline finding of that paper to one planned test{doc.see('findings')}.",
            "These tests use calibrated methods in place of the paper's own, and stand apart "
            "from the correction of the exploratory tests.",
            "Each has its own 5% chance of a false positive, so the chance of at least one among "
            "them is higher."
            if tested[1:]
            else "",
            one_value_each(doc),
        )
    told = [list(filter(None, _told(doc, each, remarks))) for each in tested]
    for sentences in told:
        if sentences[1:]:
            doc.paragraph(*sentences)
    doc.paragraph(*(sentences[0] for sentences in told if not sentences[1:]))
    untested: dict[str, list[str]] = {}
    for finding in findings:
        if finding.why_untested:
            untested.setdefault(finding.why_untested, []).append(finding.claim)
    for why, claims in untested.items():
        these = "These findings are" if claims[1:] else "This finding is"
        doc.paragraph(f"{these} not testable here: {'; '.join(claims)}.", reason(doc, why))
    if tested:
        p = doc.italic("p")
        header = ["Finding", "Verdict", "Estimate", "95% CI", p, f"The paper's {p}"]
        doc.table(
            "The Published Findings in This Cohort",
            [*header, "Analyses", "Reruns"],
            [_row(doc, finding) for finding in findings],
            note=[
                units,
                f"A finding holds if it has the published sign and a calibrated {p} under 5%, "
                f"also with each rival model; no {p} is corrected for the others.",
                "One about an effect on a parameter must also pass the hierarchical test."
                if doc.results.each(keys.ATTRIBUTED, "term")
                else "",
                f"The paper's {p} comes from its own choices and test, applied to this cohort, "
                "and is not evidence.",
                "The last two columns count the defensible analyses, and the reruns without each "
                "subject in turn, in which the finding holds by its main test alone.",
            ],
            key="findings",
            text_columns=2,
        )


def robustness(doc: Document) -> None:
    doc.heading("Robustness of the Published Findings")
    doc.paragraph(
        "Each finding was rerun over every combination of the choices that bear on it "
        f"({doc.ref(*sheets(doc, 'specification_curves'))}; "
        f"{doc.cite('steegen2016', brackets=False)}), not counting choices that change nothing "
        "in this cohort.",
        shows(doc, "influence", "the main analysis without each subject in turn"),
    )
    place(
        doc,
        "specification_curves",
        "Specification Curves",
        note="Each column is one analysis, and the marks below it show its choices. Here a "
        "finding holds by its main test alone, before any rival model or hierarchical test.",
    )
    place(
        doc,
        "influence",
        "The Findings Without Each Subject in Turn",
        note=f"Each point is the {doc.italic('p')} of one rerun. The line marks the 5% level.",
    )
