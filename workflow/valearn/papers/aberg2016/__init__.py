"""Aberg, Doell & Schwartz (2016): approach and avoidance learners."""

from valearn.papers.aberg2016.headlines import headlines, one_rate_twin
from valearn.spec.paper import Paper

PAPER = Paper(
    "aberg2016",
    "Aberg, Doell & Schwartz (2016)",
    "10.1371/journal.pone.0166675",
    "selection",
    headlines,
    one_rate_twin,
    needs_null_pool=True,
    predictions="subject_curves.tsv",
    refitted_models=("one_rate", "two_rate"),
)
