"""The figures of Raab & Hartley (2020). Their Figure S3 is the shared `trends_*`."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from valearn.papers.raab2020 import keys as paper_keys
from valearn.papers.raab2020.headlines import TRENDS
from valearn.report.lettering import LINE, height_of, wrapped
from valearn.report.plots import diagram, individuals
from valearn.report.plots.associations import draw_trend, has_trend, trends
from valearn.report.plots.layout import (
    HALF,
    X_AXIS,
    Y_AXIS,
    legend_below,
    named_columns,
    panel,
    panels,
)
from valearn.report.plots.models import model_titles
from valearn.report.results import Results
from valearn.report.style import BLUE, GREY, YELLOW, Pages, Parts, colours
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.comparisons import Effect
from valearn.stats.disclosure import shown_range
from valearn.stats.effect_keys import EFFECT
from valearn.stats.numbers import require
from valearn.tasks.gonogo import STANDARD_MODEL, TRIAL_TYPES

_CONGRUENT = ("GW", "NGAL")
_VALENCES = {"win": ("Win cue", "gain or nothing"), "avoid": ("Avoid cue", "nothing or loss")}
_ACTIONS = {"go": "Go is\ncorrect", "nogo": "No-Go is\ncorrect", "": "Neither is\ncorrect"}
_OUTCOMES = {"gains": "Gain", "neutral": "Nothing", "losses": "Loss"}
_ACCURACY = (-0.02, 1.04)


def _cues(results: Results) -> dict[tuple[str, str], str]:
    """The valence and correct action of each kind of cue that the cohort had, with its name."""
    cues = {kind: name for name, kind in TRIAL_TYPES.items() if results.has_feature(name.lower())}
    for valence in _VALENCES:
        if results.has_feature(f"uncontrolled_{valence}"):
            cues[valence, ""] = ""
    return cues


def _task(results: Results) -> Pages:
    valences = [valence for valence in _VALENCES if results.has_feature(valence)]
    require(valences, "The cues' valence is not known.")
    cues = _cues(results)
    actions = [action for action in _ACTIONS if action in {own for _, own in cues}]
    top = 0.55 + 0.68 * max(2, len(actions))
    pages, axes = diagram.canvas(top)
    diagram.letters(axes, top - 0.1, 0.15, 3.45)
    outcomes = [word for name, word in _OUTCOMES.items() if results.has_feature(name)]
    steps = [("◆", "Cue"), ("◎", "Press (Go)\nor wait (No-Go)"), ("\n".join(outcomes), "Outcome")]
    diagram.screens(axes, top - 0.85, steps)
    for column, valence in enumerate(valences):
        title = _VALENCES[valence] if results.has_feature("neutral") else _VALENCES[valence][:1]
        diagram.write(axes, 4.55 + 1.25 * column, top - 0.3, "\n".join(title))
    for row, action in enumerate(actions):
        diagram.write(axes, 3.64, top - 0.82 - 0.68 * row, _ACTIONS[action])
    for (valence, action), name in cues.items():
        x = 4.55 + 1.25 * valences.index(valence)
        y = top - 0.82 - 0.68 * actions.index(action)
        diagram.card(axes, x, y, (1.2, 0.62), "#BFDCEC" if name in _CONGRUENT else "#F2F2F2")
        if name:
            diagram.write(axes, x, y + 0.17, name, 9, "bold")
            diagram.write(axes, x, y - 0.01, results.task.curve_titles[name])
            diagram.write(axes, x, y - 0.17, "bias helps" if name in _CONGRUENT else "bias hinders")
        else:
            diagram.write(axes, x, y, "not scored")
    return pages


def _findings(results: Results) -> list[Key]:
    """The paper's trends that hold here. Each is a planned test, and needs no correction."""
    found = []
    for name, trend in TRENDS.items():
        holds = keys.MAIN_FINDING(term=name)["holds"]
        attributed = keys.ATTRIBUTED(term=name)["holds"]
        if results.offers(attributed) and not results[attributed]:
            continue
        if results.offers(holds) and results[holds]:
            key = EFFECT(outcome=trend.outcome, term=Effect("age", squared=trend.squared).name)
            if trend.outcome not in results.task.tested_scores:
                key = key(variant=results.settings["likelihood"], model=STANDARD_MODEL)
            found.append(key)
    return found


def _score(results: Results, name: str) -> Pages:
    require(name in results.outcomes, "The cohort has no such score.")
    pages, axes = panel()
    outcome = results.outcomes[name]
    room = (HALF - Y_AXIS, 2)
    if has_trend(results, outcome):
        draw_trend(axes, results, outcome, _findings(results), room)
        if name == "performance_bias":
            axes.axhline(0.5, color=GREY, linewidth=0.6, linestyle="--")
    else:
        axes.hist(outcome.values.dropna(), bins=15, color=BLUE)
        axes.set(xlabel=wrapped(outcome.label, room[0]), ylabel="Subjects")
        axes.locator_params("y", integer=True)
        if name == "performance_bias":
            axes.axvline(0.5, color=GREY, linewidth=0.6, linestyle="--")
    return pages


def _means(results: Results, figure: str) -> tuple[pd.DataFrame, list[str], list[str]]:
    """With the age groups and the trial types that they are of."""
    means = results.table("means")
    means = means[means["figure"] == figure]
    require(len(means), "The cues' types are not known.")
    means = means.astype({"group": str})
    ages = results.settings["age_groups"]
    groups = sorted(means["group"].unique(), key=lambda name: ages.get(name, 0))
    return means, groups, [name for name in TRIAL_TYPES if (means["condition"] == name).any()]


def _draw_fit(
    axes: Axes,
    means: pd.DataFrame,
    model: str,
    place: pd.Series,
    width: float,
    colour: str,
    label: str | None = None,
) -> None:
    """One group's bars, with what the model makes of them. `place` is by trial type."""
    observed, simulated = (
        means[rows].set_index("condition").reindex(place.index)
        for rows in (means["measure"] == "accuracy", means["model"] == model)
    )
    individuals.bars(axes, place, observed, width, colour, label=label)
    look: dict[str, Any] = {"color": YELLOW, "mec": "black", "mew": 0.5, "ms": 2.8, "zorder": 4}
    axes.plot(place + width / 4, simulated["mean"], "D", label="Simulated from the fits", **look)
    axes.set_ylim(_ACCURACY)


def _accuracy(results: Results) -> Pages:
    means, groups, types = _means(results, "accuracy")
    subjects = results.sessions.first.subjects
    width = (HALF - Y_AXIS) / min(3, len(groups))
    titles = [wrapped(group, width - 0.05, 2) for group in groups]
    names = named_columns(types, width - 0.12)
    margin = names.depth + max(map(height_of, titles)) + 0.25
    height = 2.18 - margin if len(groups) <= 6 else 0.9  # as tall as panel A, with the legend
    pages, every = panels(len(groups), 6, width, height, margin, "Accuracy")
    place = pd.Series(range(len(types)), types)
    model = results.selected[results.settings["likelihood"]]
    for axes, group, title, colour in zip(every, groups, titles, colours(len(groups)), strict=True):
        own = means[means["group"] == group]
        _draw_fit(axes, own, model, place, 0.8, colour)
        members = subjects if len(groups) == 1 else subjects[subjects["age_group"] == group]
        for name in own.loc[own["measure"] == "accuracy", "condition"]:
            values = members[f"accuracy_{name.lower()}"].dropna()
            x = place[name] + individuals.spread(values, 0.6)
            individuals.dots(axes, x, values, colour, 5 * len(subjects))
        names.name(axes)
        if len(groups) > 1:
            axes.set_title(title)
    legend_below(pages)
    return pages


def _every_model(results: Results) -> Pages:
    means, groups, types = _means(results, "accuracy")
    variant = results.settings["likelihood"]
    models = model_titles(results, variant, results.about("model_comparison", variant)["model"])
    titles = [wrapped(title, 1.8) for title in models.values()]
    margin = X_AXIS - LINE + max(map(height_of, titles))
    pages, every = panels(len(models), 3, 2, 0.95, margin, "Accuracy")
    offsets = individuals.dodged(len(groups))
    for axes, model, title in zip(every, models, titles, strict=True):
        for group, offset, colour in zip(groups, offsets, colours(len(groups)), strict=True):
            place = pd.Series(np.arange(len(types)) + offset, types)
            label = group if len(groups) > 1 else "Observed"
            _draw_fit(
                axes, means[means["group"] == group], model, place, 0.8 / len(groups), colour, label
            )
        named_columns(types, 1.8).name(axes)
        axes.set(title=title, yticks=[0, 0.5, 1])
    legend_below(pages)
    return pages


def _by_block(results: Results) -> Pages:
    means, groups, types = _means(results, "accuracy_by_block")
    pages, every = panels(len(types), 4, 1.5, 1.4, X_AXIS + LINE, "Accuracy")
    blocks = sorted(means["bin"].astype(int).unique())
    offsets = individuals.dodged(len(groups), 0.2)
    for axes, name in zip(every, types, strict=True):
        for group, offset, colour in zip(groups, offsets, colours(len(groups)), strict=True):
            curve = means[(means["group"] == group) & (means["condition"] == name)]
            x = curve["bin"] + offset
            axes.plot(
                x, curve["mean"], "o-", color=colour, label=group if len(groups) > 1 else None
            )
            individuals.error_bars(axes, x, curve["mean"], curve["sem"], color=colour, lw=0.7)
        ticks = blocks[::2] if len(blocks) > 6 else blocks
        title = results.task.curve_titles[name]
        axes.set(title=title, xlabel="Block", xticks=ticks, ylim=_ACCURACY)
    legend_below(pages)
    return pages


def _bias_components(results: Results) -> Pages:
    results.row(paper_keys.BIAS_COMPONENTS["r"])
    subjects = results.fitted.subjects
    predictor = results.variables.predictor
    pages, axes = panel(3.5, 2.1)
    x = subjects["reward_invigoration"]
    y = subjects["punishment_suppression"]
    known = subjects[predictor].notna() if predictor else pd.Series(False, subjects.index)
    individuals.dots(axes, x[~known], y[~known], crowd=len(x))
    if predictor and known.any():
        shade = subjects.loc[known, predictor].clip(*shown_range(subjects[predictor]))
        points = individuals.dots(axes, x[known], y[known], shade, len(x))
        opaque = ScalarMappable(points.norm, points.cmap)
        pages[0].colorbar(opaque, ax=axes, label=individuals.axis_title(results, predictor, 2))
    axes.set(xlabel="Reward invigoration", ylabel="Punishment suppression")
    return pages


def figures(results: Results) -> list[Parts]:
    drawn: list[Parts] = [
        {"figureS4_all_models": partial(_every_model, results)},
        {
            "figure2a_tickets": partial(_score, results, "tickets"),
            "figure2b_accuracy": partial(_accuracy, results),
        },
        {"figureS1_accuracy_by_block": partial(_by_block, results)},
        {"figureS2_bias_components": partial(_bias_components, results)},
        {"figure3_performance_bias": partial(_score, results, "performance_bias")},
        {"figure1_task": partial(_task, results)},
    ]
    for variant, model in results.analysed:
        parameters = results.fitted.parameters(variant, model)
        drawing = partial(trends, results, parameters, _findings(results))
        drawn.append({f"trends_{variant}_{model.name}": drawing})
    return drawn
