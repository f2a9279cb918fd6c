"""The analyses that this cohort does not allow."""

import pandas as pd

from valearn.base.text import listed
from valearn.report.casing import capital
from valearn.report.document import Document
from valearn.report.names import code_titles, readable
from valearn.spec import keys
from valearn.stats.effect_keys import EFFECT, HIERARCHICAL_EFFECT

_MOST_NAMED = 2
_ANALYSES = {
    keys.SAMPLE.analysis: "description of the sample",
    keys.SUMMARY.analysis: "summaries",
    keys.TREND.analysis: "the paper's regressions",
    keys.TWO_LINES.analysis: "two-lines tests",
    keys.POPULATION.analysis: "hierarchical estimates",
    keys.ROBUSTNESS.analysis: "published findings",
    keys.RIVAL_FINDING.analysis: "published findings under a rival model",
    keys.PAPER_FINDING.analysis: "published findings by the paper's own choices",
    EFFECT.analysis: "two-step tests",
    HIERARCHICAL_EFFECT.analysis: "hierarchical tests",
}
_RELIABILITIES = {"split_half": "split-half reliability", "retest": "reliability between visits"}
# The manuscript does not report these in any cohort.
_UNREPORTED = (keys.POPULATION_EFFECT.analysis, keys.GROUP_DIFFERENCE.analysis)


def _kind(analysis: str, term: str) -> str:
    if analysis == keys.RELIABILITY.analysis:
        return _RELIABILITIES.get(term, "reliability over all visits")
    return _ANALYSES.get(analysis, analysis)


def _what(rows: pd.DataFrame, titles: dict[str, str]) -> str:
    kinds = "; ".join(dict.fromkeys(map(_kind, rows["analysis"], rows["term"])))
    measures = list(dict.fromkeys(titles[name] for name in rows["outcome"] if name in titles))
    if 0 < len(measures) <= _MOST_NAMED:
        return capital(f"{kinds} ({listed(measures)})")
    return capital(kinds)


def left_out(doc: Document) -> None:
    results = doc.results
    refused = results.table("not_possible")
    refused = refused[~refused["analysis"].isin(_UNREPORTED)]
    if not results.u_shapes:
        refused = refused[refused["analysis"] != keys.TWO_LINES.analysis]
    titles = code_titles(results)
    rows = [
        [doc.given(_what(own, titles)), doc.given(capital(readable(results, str(reason))))]
        for reason, own in refused.groupby("reason", sort=False)
    ]
    doc.heading("Analyses That Were Not Possible")
    doc.paragraph(f"{doc.ref('not possible')} lists what these data did not allow, and why.")
    doc.table("Analyses Left Out", ["Analysis", "Reason"], rows, key="not possible", text_columns=2)
