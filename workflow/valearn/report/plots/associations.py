"""Outcomes against the predictor, and by group."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from valearn.estimation.outcomes import Outcome
from valearn.report.lettering import LINE, height_of, wrapped
from valearn.report.plots import individuals
from valearn.report.plots.layout import (
    FULL,
    THIRD,
    X_AXIS,
    Y_AXIS,
    Band,
    counts_in_rows,
    named_rows,
    panels,
    stack,
)
from valearn.report.results import Results
from valearn.report.style import BLUE, ORANGE, Pages
from valearn.spec import keys
from valearn.spec.keys import Key
from valearn.stats.comparisons import Effect
from valearn.stats.disclosure import TOO_FEW_GROUPS
from valearn.stats.effect_keys import EFFECT
from valearn.stats.numbers import require

_ROOM = (THIRD - Y_AXIS, 1.4)  # for the labels of a small panel


def interval_of(results: Results, key: Key, prefix: str = "") -> tuple[float, float]:
    """With too few subjects an interval may have no end."""
    low, high = (key[prefix + end] for end in ("low", "high"))
    return (
        results[low] if results.offers(low) else -np.inf,
        results[high] if results.offers(high) else np.inf,
    )


def draw_estimate(
    axes: Axes, results: Results, key: Key, x: pd.Series, y: pd.Series, squared: bool
) -> None:
    """The points, and the tested term at its estimate and interval, with lower terms refitted."""
    limits = individuals.scatter(axes, x, y)
    if not results.offers(key["estimate"]):
        return
    x, y = x.astype(float).align(y.dropna(), join="inner")
    grid = np.linspace(*limits, 101)
    z, along = ((values - x.mean()) / x.std() for values in (x, grid))
    power = 2 if squared else 1

    def curve(weight: float) -> np.ndarray:
        lower = np.polyfit(z, y - weight * z**power, power - 1)
        return np.asarray(weight * along**power + np.polyval(lower, along))

    low, high = interval_of(results, key)
    if np.isfinite([low, high]).all():
        axes.fill_between(grid, curve(low), curve(high), color=BLUE, alpha=0.2, linewidth=0)
    axes.plot(grid, curve(results[key["estimate"]]), color=BLUE, linewidth=1.6)


def _draw_curves(axes: Axes, results: Results, outcome: Outcome, lines: Sequence[str]) -> None:
    individuals.scatter(axes, results.fitted.subjects[results.variables.predictor], outcome.values)
    curves = results.table("curves")
    for line in lines:
        own = curves[(curves["outcome"] == outcome.id) & (curves["line"] == line)]
        if line == "trend":
            axes.fill_between(own["x"], own["low"], own["high"], color=BLUE, alpha=0.2, linewidth=0)
        axes.plot(own["x"], own["y"], color=ORANGE if line == "above" else BLUE, linewidth=1.6)


def _draw_found(axes: Axes, results: Results, outcome: Outcome, planned: Collection[Key]) -> None:
    predictor = str(results.variables.predictor)
    x = individuals.first_value(results, predictor)
    y = individuals.by_subject(results, outcome.key)
    found = {*planned, *(EFFECT.of(row.key) for row in results.effects if row.is_finding)}
    for squared in (True, False):
        key = EFFECT.of(outcome.key, term=Effect(predictor, squared=squared).name)
        if key in found:
            draw_estimate(axes, results, key, x, y, squared)
            return
    individuals.scatter(axes, x, y)


def _label(axes: Axes, results: Results, outcome: Outcome, room: tuple[float, float]) -> None:
    predictor = individuals.axis_title(results, str(results.variables.predictor), room[0])
    axes.set(xlabel=predictor, ylabel=wrapped(outcome.label, room[1]))


def has_trend(results: Results, outcome: Outcome) -> bool:
    return results.offers(keys.TREND.of(outcome.key)["is_quadratic"])


def draw_trend(
    axes: Axes,
    results: Results,
    outcome: Outcome,
    planned: Collection[Key] = (),
    room: tuple[float, float] = _ROOM,
) -> None:
    """A reproduction has the paper's line, and other cohorts one only where a trend was found.

    `planned` are the effects that count as found without the correction.
    """
    if results.reproduces:
        _draw_curves(axes, results, outcome, ["trend"])
    else:
        _draw_found(axes, results, outcome, planned)
    _label(axes, results, outcome, room)


def trends(results: Results, outcomes: Sequence[Outcome], planned: Collection[Key] = ()) -> Pages:
    shown = [outcome for outcome in outcomes if has_trend(results, outcome)]
    require(shown, "There is no trend to draw.")
    pages, axes = panels(len(shown))
    for own, outcome in zip(axes, shown, strict=True):
        draw_trend(own, results, outcome, planned)
    return pages


def two_lines(results: Results) -> Pages:
    shown = [o for o in results.u_shapes if results.offers(keys.TWO_LINES.of(o.key)["break_point"])]
    require(shown, "There is no trend to draw.")
    pages, axes = panels(len(shown))
    for own, outcome in zip(axes, shown, strict=True):
        _draw_curves(own, results, outcome, ["below", "above"])
        _label(own, results, outcome, _ROOM)
    return pages


def by_group(results: Results, column: str) -> Pages:
    levels = individuals.shown_levels(results, column)
    require(len(levels) > 1, TOO_FEW_GROUPS)
    lots = named_rows(levels, 1.4, least=0.35 if len(levels) < 5 else 0.2)
    outcomes = list(results.outcomes.values())
    counts = counts_in_rows(len(outcomes), 4)
    room = (FULL - max(rows.width for rows in lots)) / counts[0] - 0.25
    titles = [wrapped(outcome.label, room) for outcome in outcomes]
    margin = X_AXIS - LINE + max(map(height_of, titles)) + 0.05
    pages, grid = stack([Band(n, [rows.height], margin) for rows in lots for n in counts])
    for lot, rows in enumerate(lots):
        own_grid = grid[lot * len(counts) :][: len(counts)]
        every = [axes for row in own_grid for axes in row]
        for axes, outcome, title in zip(every, outcomes, titles, strict=True):
            values = individuals.by_subject(results, outcome.key)
            groups = individuals.in_groups(results, column, values)
            placed = {
                place: groups[level] for level, place in rows.places.items() if level in groups
            }
            individuals.strips(axes, placed, 0.65 * min(rows.heights), lying=True)
            axes.set_xlabel(title)
            axes.locator_params("x", nbins=3)
        for row in own_grid:
            rows.name(row)
    return pages
