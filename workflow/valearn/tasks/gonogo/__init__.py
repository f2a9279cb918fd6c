"""Pavlovian Go/No-Go: valence crossed with the correct action."""

from valearn.tasks import Task

TASK = Task(
    title="Pavlovian Go/No-Go",
    paper="Raab & Hartley (2020)",
    paper_model="go_pav_rho",
    variant="likelihood",
    variant_titles={"printed": "printed likelihood", "authors_code": "authors' likelihood"},
)
TRIAL_TYPES = {
    "GW": ("win", "go"),
    "GAL": ("avoid", "go"),
    "NGW": ("win", "nogo"),
    "NGAL": ("avoid", "nogo"),
}
