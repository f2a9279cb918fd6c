"""Raab & Hartley (2020): Pavlovian bias from childhood to adulthood."""

from valearn.papers.raab2020.headlines import headlines, one_rate_twin
from valearn.spec.paper import Paper

PAPER = Paper(
    "raab2020",
    "Raab & Hartley (2020)",
    "10.1038/s41598-020-72628-w",
    "gonogo",
    headlines,
    one_rate_twin,
    predictions="simulated_scores.tsv",
)
