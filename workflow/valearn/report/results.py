"""The result tables, as figures and the manuscript look things up in them."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, Protocol

import pandas as pd
import yaml

from valearn.base.errors import NotPossible
from valearn.base.locations import CONFIG
from valearn.estimation.catalogue import Catalogue
from valearn.estimation.outcomes import Fitted, Outcome
from valearn.report.casing import capital, words
from valearn.report.second_rate import Reservation, reservation
from valearn.report.tested import Tested, read_tested
from valearn.spec import keys
from valearn.spec.keys import NAMING, Key
from valearn.spec.model import Model
from valearn.spec.paper import Paper
from valearn.spec.variables import Variables
from valearn.stats.cohort_effects import described_sessions

_LABELS = (
    "effect",
    "contrast",
    "numbered_contrast",
    "note",
    "printed",
    "variable",
    "level",
    "term",
)


class Inputs(Protocol):
    """The files that a step was given."""

    def has(self, name: str) -> bool: ...
    def read(self, name: str, **options: Any) -> pd.DataFrame: ...
    def variables(self) -> Variables: ...
    def subjects(self) -> pd.DataFrame: ...
    def is_simulated(self) -> bool: ...


class Results:
    def __init__(self, job: Inputs, catalogue: Catalogue, paper: Paper | None) -> None:
        self.job = job
        self.catalogue = catalogue
        self.paper = paper
        self.task = catalogue.task
        self.settings = catalogue.settings
        self.table: Callable[[str], pd.DataFrame] = cache(
            lambda name: job.read(f"{name}.tsv", text=["reason", *_LABELS])
        )
        statistics = job.read("statistics.tsv", text=NAMING)
        self.rows = {row["id"]: row for row in statistics.to_dict("records")}
        self.reasons: dict[str, str] = {}
        if job.has("not_possible.tsv"):
            self.reasons = dict(self.table("not_possible")[["id", "reason"]].to_numpy())

    def why_not(self, key: Key) -> str | None:
        """Why this cohort cannot give a result. One with no value and no reason is our fault."""
        if key.id in self.rows:
            return None
        pieces = key.id.split(".")
        for depth in range(len(pieces), 0, -1):
            if reason := self.reasons.get(".".join(pieces[:depth])):
                return reason
        raise LookupError(f"{key.id} has neither a value nor a recorded reason.")

    def __contains__(self, key: Key) -> bool:
        return self.why_not(key) is None

    def row(self, key: Key) -> Mapping[Any, Any]:
        if reason := self.why_not(key):
            raise NotPossible(reason)
        return self.rows[key.id]

    def __getitem__(self, key: Key) -> float:
        return float(self.row(key)["value"])

    def offers(self, key: Key) -> bool:
        """For a statistic that only some analyses of its kind have."""
        return key.id in self.rows

    def each(self, key: Key, field: str) -> list[str]:
        """The values of a field, among the results that match the rest of the key."""
        given = {name: getattr(key, name) for name in NAMING if getattr(key, name)}
        found = (row[field] for row in self.rows.values() if given.items() <= row.items())
        return list(dict.fromkeys(found))

    @cached_property
    def simulated(self) -> bool:
        return self.job.has("origin.json") and self.job.is_simulated()

    @cached_property
    def variables(self) -> Variables:
        return self.job.variables()

    @cached_property
    def sessions(self) -> Fitted:
        return Fitted(self.task, self.job.subjects(), self.table("fits"))

    @property
    def fitted(self) -> Fitted:
        """A row per subject."""
        return self.sessions.averaged

    @cached_property
    def design(self) -> pd.DataFrame:
        """The sessions, with visits and conditions as categories in their order."""
        order = self.settings.get("conditions") or ()
        return described_sessions(self.sessions.subjects, self.variables, order)

    def has_feature(self, name: str) -> bool:
        """Whether any session had such trials. Each task's design.py names its features."""
        return self.offers(keys.DESIGN(outcome=name)["max"])

    @cached_property
    def dataset(self) -> str | None:
        """The name of the public data set that the cohort comes from."""
        name: str | None = self.settings.get("download", {}).get("dataset")
        return name

    @cached_property
    def dataset_notes(self) -> dict[str, Any]:
        notes = yaml.safe_load((CONFIG / "dataset_notes.yaml").read_bytes())
        return dict(notes.get(self.dataset, {}))

    @property
    def reproduces(self) -> bool:
        """Whether these are the paper's own data."""
        return self.paper is not None and self.dataset == self.paper.name

    @cached_property
    def headlines(self) -> dict[str, str]:
        return self.paper.headlines(self.variables) if self.paper else {}

    @cached_property
    def analysed(self) -> list[tuple[str, Model]]:
        """Within each variant, the selected model comes first."""
        return sorted(
            self.catalogue.analysed(self.table("model_comparison")),
            key=lambda fit: (self.variants.index(fit[0]), fit[1].name != self.selected[fit[0]]),
        )

    @cached_property
    def variants(self) -> list[str]:
        return list(self.table("model_comparison")[self.task.variant].unique())

    @cached_property
    def selected(self) -> dict[str, str]:
        """The name of each variant's selected model."""
        table = self.table("model_comparison")
        return dict(table.loc[table["selected"], [self.task.variant, "model"]].to_numpy())

    @cached_property
    def reservations(self) -> dict[str, Reservation]:
        """For each variant whose selected model has two rates that are not established."""
        found = {
            variant: reservation(self.paper, variant, name, self.rows.values())
            for variant, name in self.selected.items()
        }
        return {variant: each for variant, each in found.items() if each}

    def score_title(self, name: str) -> str:
        return str(self.dataset_notes.get("titles", {}).get(name, self.task.tested_scores[name]))

    def role(self, variant: str, model: Model) -> str:
        """A short name for an analysed model."""
        if model.name == self.selected[variant]:
            return "selected model"
        return "standard model" if model.name == self.task.standard_model else model.title

    def which_fit(self, variant: str, model: Model) -> str:
        """What tells this fit from the other analysed ones: ' (test phase)', or nothing."""
        which = []
        if len(dict(self.analysed)) > 1:
            which.append(self.task.variant_titles[variant])
        if [own for own, _ in self.analysed].count(variant) > 1:
            which.append(self.role(variant, model))
        return f" ({', '.join(which)})" if which else ""

    @cached_property
    def titles(self) -> dict[tuple[str, str, str], str]:
        """Of each tested score and parameter, by its variant, model and name."""
        titles = {("", "", name): self.score_title(name) for name in self.task.tested_scores}
        for variant, model in self.analysed:
            which = self.which_fit(variant, model)
            titles |= {
                (variant, model.name, p.name): capital(words(p.title)) + which
                for p in model.parameters
            }
        return titles

    def title_of(self, key: Key) -> str:
        return self.titles[key.variant, key.model, key.outcome]

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """Scores, then parameters, whose labels name their fit if there are several."""
        found = self.fitted.scores()
        for variant, model in self.analysed:
            found += self.fitted.parameters(variant, model)
        return {each.id: each._replace(label=self.title_of(each.key)) for each in found}

    @cached_property
    def effects(self) -> list[Tested]:
        return read_tested(self, "effects")

    @cached_property
    def u_shapes(self) -> list[Outcome]:
        """The outcomes for which a squared term suggests a U: by the paper's test on its data."""
        if not self.reproduces:
            bent = [row.key for row in self.effects if row.asked.squared and row.is_finding]
            ids = {keys.SUMMARY.of(key, term="", statistic="").id for key in bent}
            return [outcome for id_, outcome in self.outcomes.items() if id_ in ids]
        known = [o for o in self.outcomes.values() if keys.TREND.of(o.key)["is_quadratic"] in self]
        return [o for o in known if self[keys.TREND.of(o.key)["is_quadratic"]]]

    def about(self, name: str, variant: str, model: Model | None = None) -> pd.DataFrame:
        """A table's rows for one variant, and for one model if given."""
        table = self.table(name)
        for column, wanted in {
            self.task.variant: variant,
            **({"model": model.name} if model else {}),
        }.items():
            table = table[table[column] == wanted] if column in table else table.iloc[:0]
        if table.empty:
            raise NotPossible("The cohort is too small for this.")
        return table
