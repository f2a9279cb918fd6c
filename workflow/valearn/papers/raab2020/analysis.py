"""The analyses of Raab & Hartley (2020) beyond the trends that every cohort gets."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from valearn.papers.raab2020 import keys as paper_keys
from valearn.papers.raab2020.mixed_models import mixed_models
from valearn.spec import keys
from valearn.stats.analysis import Analysis, group_means
from valearn.stats.disclosure import described_levels, described_means
from valearn.stats.numbers import BEHAVIOUR, FITS, require
from valearn.stats.simple import correlation
from valearn.tasks.gonogo import TRIAL_TYPES
from valearn.tasks.gonogo.measures import is_correct, trial_types

NO_VALENCE = "The cues' valence is not known. Give `cue_types`, or a `valence` column."
NO_TYPES = (
    "The cues' types are not known. Give `cue_types`, or columns `valence` and `correct_action`."
)
_MOST_BLOCKS = 12


def _age_groups(subjects: pd.DataFrame) -> pd.Series:
    """Those that may be described; without two of them, everyone is shown as one."""
    if "age_group" in subjects:
        labels = subjects["age_group"]
        described = described_levels(labels)
        if len(described) > 1 or len(described) == labels.nunique() == 1:
            return labels.where(labels.isin(described))
    return pd.Series("All", subjects.index)


def _accuracy_means(analysis: Analysis) -> Iterator[pd.DataFrame]:
    subjects = analysis.subjects
    trials = analysis.trials
    require("accuracy_gw" in subjects, NO_TYPES)
    group = _age_groups(subjects).set_axis(subjects["subject"])
    scored = trials.filter(["subject", "block"])
    scored = scored.assign(condition=trial_types(trials), accuracy=is_correct(trials))

    def by_group(table: pd.DataFrame, figure: str, by: list[str], value: str) -> pd.DataFrame:
        grouped = table.assign(group=table["subject"].map(group))
        means = group_means(grouped, figure, ["group", "condition", *by], value)
        return described_means(means, len(subjects))

    def per_subject(*by: str) -> pd.DataFrame:
        means = scored.groupby(["subject", "condition", *by], observed=True)["accuracy"].mean()
        return means.reset_index().astype({"subject": str}).sort_values("subject", kind="stable")

    yield by_group(per_subject(), "accuracy", [], "accuracy")
    yield by_group(analysis.read("simulated_scores.tsv"), "accuracy", ["model"], "simulated")
    with analysis.numbers.attempt(paper_keys.BY_BLOCK):
        require(
            "block" in trials and trials["block"].nunique() <= _MOST_BLOCKS,
            "The trials have no column of up to twelve blocks.",
        )
        scored["bin"] = pd.factorize(scored["block"])[0] + 1
        yield by_group(per_subject("bin"), "accuracy_by_block", ["bin"], "accuracy")


def _bias_components(analysis: Analysis) -> None:
    subjects = analysis.subjects
    predictor = analysis.associations.variables.predictor
    require("performance_bias" in subjects, NO_VALENCE)
    pair = subjects["reward_invigoration"], subjects["punishment_suppression"]
    analysis.run(paper_keys.BIAS_COMPONENTS, correlation, *pair, False)
    with analysis.numbers.attempt(paper_keys.BIAS_COMPONENTS(term="partial")):
        require(predictor, "The cohort has no ages, and names no other predictor.")
        analysis.numbers.add(
            paper_keys.BIAS_COMPONENTS(term="partial"),
            correlation(*pair, False, subjects[[predictor]]),
        )


def _parameter_correlations(analysis: Analysis) -> None:
    for variant, model in analysis.analysed:
        outcomes = dict(zip(model.names, analysis.fitted.parameters(variant, model), strict=True))
        for first, (second, other) in ((a, b) for (_, a), b in combinations(outcomes.items(), 2)):
            analysis.run(
                paper_keys.WITH_PARAMETER.of(first.key, variable=second),
                correlation,
                first.values,
                other.values,
                True,
                flagged=first.flagged(),
            )
        if (bias := outcomes.get("pav_bias")) and "performance_bias" in analysis.subjects:
            score = analysis.subjects["performance_bias"]
            analysis.run(
                paper_keys.WITH_BIAS_SCORE.of(bias.key),
                correlation,
                bias.values,
                score,
                True,
                flagged=bias.flagged(score.dropna().index),
            )


def analyse(analysis: Analysis) -> list[pd.DataFrame]:
    """Add to the numbers, and return the rows of means.tsv."""
    numbers = analysis.numbers
    means = []
    measured = {outcome.id for outcome in analysis.fitted.scores()}
    for score, reason in {
        **{f"accuracy_{name.lower()}": NO_TYPES for name in TRIAL_TYPES},
        "performance_bias": NO_VALENCE,
    }.items():
        with numbers.attempt(keys.SUMMARY(outcome=score)):
            require(score in analysis.subjects, reason)
            require(score in measured, "No subject has the trials that this score needs.")
    with numbers.attempt(paper_keys.BY_TYPE):
        means += list(_accuracy_means(analysis))
    with numbers.attempt(paper_keys.BIAS_COMPONENTS), numbers.resting_on(*BEHAVIOUR):
        _bias_components(analysis)
    with numbers.resting_on(*FITS):
        _parameter_correlations(analysis)
    with numbers.attempt(paper_keys.MIXED), numbers.resting_on(*BEHAVIOUR):
        require("accuracy_gw" in analysis.subjects, NO_TYPES)
        mixed_models(analysis)
    return means
