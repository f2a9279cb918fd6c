"""Raab & Hartley (2020): Pavlovian bias from childhood to adulthood."""

from valearn.papers.raab2020.headlines import headlines
from valearn.spec.paper import Paper

PAPER = Paper(
    "raab2020",
    "Raab & Hartley (2020)",
    "10.1038/s41598-020-72628-w",
    "gonogo",
    headlines,
    predictions="simulated_scores.tsv",
)
