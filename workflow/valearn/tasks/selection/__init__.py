"""Probabilistic selection: three pairs trained with feedback, then recombined without it."""

from valearn.tasks import Task

TASK = Task(
    title="Probabilistic selection",
    paper="Aberg, Doell & Schwartz (2016)",
    paper_model="two_rate",
    variant="phase",
    variant_titles={"train": "training phase", "test": "test phase"},
)
SYMBOLS = "ABCDEF"
PAIRS = ("AB", "CD", "EF")
GROUPS = ("approach", "avoidance")
