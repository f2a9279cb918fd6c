"""What each result is about. The step that computes it and the text that cites it share its key."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

NAMING = ("analysis", "variant", "model", "outcome", "variable", "level", "term", "statistic")


@dataclass(frozen=True)
class Key:
    analysis: str
    template: str  # of the id, from which empty fields drop out
    variant: str = ""
    model: str = ""
    outcome: str = ""
    variable: str = ""
    level: str = ""
    term: str = ""
    statistic: str = ""

    def __call__(self, **fields: str) -> "Key":
        return replace(self, **fields)

    def __getitem__(self, statistic: str) -> "Key":
        return replace(self, statistic=statistic)

    def of(self, other: "Key", **fields: str) -> "Key":
        """This analysis, of what the other key is about."""
        return other(analysis=self.analysis, template=self.template, **fields)

    @property
    def id(self) -> str:
        pieces = [*self.template.format_map(vars(self)).split("."), self.statistic]
        return ".".join(filter(None, pieces))


_OUTCOME = "{variant}.{model}.{outcome}"  # a score has no variant and no model

SAMPLE = Key("sample", "sample.{variable}.{level}.{outcome}")
DESIGN = Key("design", "design.{variable}.{level}.{outcome}")
FLOW = Key("flow", "flow.{variable}.{level}")
TRAIT = Key("trait", "traits.{variable}")
TRAIT_RELIABILITY = Key("trait reliability", "traits.{variable}.reliability")
FITS = Key("fits", "fits")
COMPARISON = Key("model comparison", "models.{variant}.{model}")
LEAD = Key("lead of the selected model", "model_lead.{variant}.{model}")
SECOND_RATE = Key("second rate of the selected model", "second_rate.{variant}.{model}")
SUMMARY = Key("summary", _OUTCOME + ".{variable}.{level}")
DESCRIPTION = Key("description", "described." + _OUTCOME + ".{variable}.{level}")
TREND = Key("trend", _OUTCOME + ".trend")
LINEAR = Key("linear trend", _OUTCOME + ".trend.linear.{term}")
QUADRATIC = Key("quadratic trend", _OUTCOME + ".trend.quadratic.{term}")
ADDED_SQUARE = Key("added square", _OUTCOME + ".trend.quadratic.added")
TWO_LINES = Key("two lines", _OUTCOME + ".trend.two_lines")
GROUP_DIFFERENCE = Key("group difference", _OUTCOME + ".by.{variable}")
CORRELATION = Key("correlation", _OUTCOME + ".with.{variable}")
POPULATION = Key("population", "hierarchical.{variant}.{model}.{level}.{outcome}")
POPULATION_EFFECT = Key(
    "population effect", "hierarchical.{variant}.{model}.effect.{term}.{outcome}"
)
RECOVERY = Key("parameter recovery", "recovery." + _OUTCOME)
MODEL_RECOVERY = Key("model recovery", "model_recovery.{variant}.{model}.{term}")
PREDICTIVE = Key("predictive check", "predictive.{variant}.{model}")
RELIABILITY = Key("reliability", "reliability." + _OUTCOME + ".{term}")
ROBUSTNESS = Key("robustness", "robustness.{term}")
MAIN_FINDING = Key("finding", "robustness.{term}.main")
LEAVE_ONE_OUT = Key("leave one out", "robustness.{term}.main.leave_one_out")
PAPER_FINDING = Key("finding, by the paper's own test", "robustness.{term}.paper")
RIVAL_FINDING = Key("finding, with a rival model", "robustness.{term}.rival.{model}")
ATTRIBUTED = Key("finding, by the hierarchical test", "robustness.{term}.hierarchical")
LIKINGS = Key("finding, against learners with likings", "robustness.{term}.likings")
HYPOTHESIS = Key("robustness of a hypothesis", "hypothesis." + _OUTCOME + ".{term}.{level}")
PREFERENCE = Key("preference for models", "model_preference.{variant}.{variable}")
PREFERRED = Key("preferred model", "model_preference.{variant}.{variable}.{level}.{model}")
CLAIMS = Key("claims", "claims")


def flow_key(step: int, row: Mapping[Any, Any]) -> Key:
    """Of a row of flow.tsv, counted from 1."""
    return FLOW(variable=row["level"], level="kept" if row["reason"] == "kept" else f"step{step}")
