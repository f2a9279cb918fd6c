"""The subjects behind a tested effect, and the exploratory effects at a glance."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from valearn.report.casing import capital
from valearn.report.lettering import LINE, height_of, width_of, wrapped
from valearn.report.names import effect_title, level_title, variable_title
from valearn.report.plots import individuals
from valearn.report.plots.associations import draw_estimate, interval_of
from valearn.report.plots.layout import (
    FULL,
    HALF,
    THIRD,
    X_AXIS,
    Y_AXIS,
    Band,
    Rows,
    counts_in_rows,
    in_batches,
    legend_below,
    named_columns,
    named_rows,
    panels,
    stack,
)
from valearn.report.results import Results
from valearn.report.style import BLUE, GREY, ORANGE, PALE, Pages, colours
from valearn.report.tested import Tested, leading
from valearn.stats.comparisons import Effect
from valearn.stats.disclosure import SMALLEST_GROUP
from valearn.stats.effect_keys import EFFECT
from valearn.stats.numbers import require

_MOST_PANELS = 6
_MOST_CONTRASTS = 12
_HEIGHT = 1.6
_MINUS = "\u2212"
_UNATTRIBUTED = "not attributed to this parameter"
_APPROACHES = {False: (BLUE, "o", "Two-step"), True: (ORANGE, "s", "Hierarchical")}


def _gathered(rows: Iterable[Tested], *fields: str) -> list[list[Tested]]:
    found: dict[tuple[str, ...], list[Tested]] = {}
    for row in rows:
        found.setdefault(tuple(getattr(row, field) for field in fields), []).append(row)
    return list(found.values())


def _contrast(results: Results, row: Tested) -> str:
    if row.is_overall:
        return "All levels"
    sides = [
        f" {_MINUS} ".join(level_title(results, str(column), label) for label in pair)
        for column, pair in ((row.asked.between, row.groups), (row.asked.within, row.change))
        if pair
    ]
    return f"({sides[0]}) \u00d7 ({sides[1]})" if len(sides) > 1 else "".join(sides)


def _estimate(results: Results, row: Tested, room: float) -> list[str]:
    """To two digits of the interval's width, on one line if there is room."""
    estimate = results[row.key["estimate"]]
    low, high = interval_of(results, row.key)
    if not 0 < high - low < math.inf:
        return [f"{estimate:.3g}".replace("-", _MINUS)]
    digits = min(6, max(0, 1 - math.floor(math.log10(high - low))))
    text = f"{estimate:z.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]".replace("-", _MINUS)
    return [text] if width_of(text) <= room else text.split(" ", 1)


def _p(p: float) -> str:
    if p < 0.001:
        return "p < .001"
    return "p > .999" if p > 0.999 else f"p = {p:.3f}".replace("0.", ".")


def _heading(results: Results, row: Tested, room: float) -> str:
    what = _contrast(results, row)
    if row.asked.squared:
        what = "Curvature per SD²"
    elif _is_number(results, row.asked.between) and not row.is_overall:
        what = "Slope per SD"  # of a change, which the axis names
    estimate = [] if row.is_overall else _estimate(results, row, room)
    lines = [what, *estimate, f"adjusted {_p(row.p_adjusted)}"]
    if row.hierarchical:
        lines.append("(hierarchical test)")
    if row.doubt:
        lines.append(capital(_UNATTRIBUTED))
    return "\n".join(wrapped(line, room) for line in lines)


def _is_number(results: Results, column: str | None) -> bool:
    return column is not None and pd.api.types.is_numeric_dtype(results.design[column])


def _by_level(results: Results, row: Tested) -> pd.DataFrame:
    """A row per subject, and a column for each condition or visit."""
    design = results.design
    values = individuals.by_session(results, row.key)
    wide = values.groupby([design["subject"], design[row.asked.within]], observed=True).mean()
    return wide.unstack().dropna(how="all")


def _draw_slope(axes: Axes, results: Results, rows: Sequence[Tested], room: float) -> None:
    row = leading([row for row in rows if not row.is_overall] or rows)
    between, _, squared = row.asked
    y = individuals.by_subject(results, row.key)
    if row.change:
        wide = _by_level(results, row)
        y = wide[row.change[0]] - wide[row.change[1]]
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.set_ylabel(wrapped(f"{row.title}: {_contrast(results, row)}", _HEIGHT, 4))
    x = individuals.first_value(results, str(between))
    draw_estimate(axes, results, EFFECT.of(row.key), x, y, squared)
    axes.set_xlabel(individuals.axis_title(results, str(between), room))


def _draw_groups(axes: Axes, results: Results, row: Tested, levels: list[str]) -> None:
    values = individuals.by_subject(results, row.key)
    groups = individuals.in_groups(results, str(row.asked.between), values)
    placed = {float(i): groups[level] for i, level in enumerate(levels) if level in groups}
    individuals.strips(axes, placed, 0.55)


def _draw_changes(axes: Axes, results: Results, row: Tested, levels: list[str]) -> None:
    def shown(wide: pd.DataFrame) -> pd.DataFrame:
        fewest = min(SMALLEST_GROUP, len(results.fitted.subjects))
        return wide.loc[:, wide.count() >= fewest].reindex(columns=levels).dropna(how="all")

    wide = _by_level(results, row)
    column = row.asked.between
    if column is None:
        if len(wide := shown(wide)):
            individuals.paired_lines(axes, wide, 0, BLUE)
        return
    titles = individuals.shown_levels(results, column)
    groups = individuals.in_groups(results, column, wide)
    offsets = individuals.dodged(len(titles), 0.35)
    for level, offset, colour in zip(titles, offsets, colours(len(titles)), strict=True):
        if level in groups and len(own := shown(groups[level])):
            individuals.paired_lines(axes, own, offset, colour, label=titles[level])


def _along(results: Results, effect: Effect) -> str | None:
    """The column whose levels stand along the axis, unless a number does."""
    return None if _is_number(results, effect.between) else effect.within or effect.between


def subjects_behind(results: Results, rows: Sequence[Tested]) -> Pages:
    """Of rows that share their effect: a panel for each outcome, in their order."""
    require(rows, "This could not be tested.")
    outcomes = _gathered(rows, "variant", "model", "outcome")[:_MOST_PANELS]
    outcomes = [sorted(own, key=lambda row: row.p_adjusted) for own in outcomes]
    effect = rows[0].asked
    column = _along(results, effect)
    levels = individuals.shown_levels(results, column) if column else {}
    require(levels or not column, "No level has five subjects.")
    is_busy = len(levels) > 3 or (effect.between and effect.within)
    width = HALF if is_busy or len(outcomes) in (1, 2, 4) else THIRD
    if len(levels) > 12:
        width = FULL
    room = width - Y_AXIS - LINE
    names = named_columns(list(levels.values()) or [""], room)
    headings = [_heading(results, leading(own), room) for own in outcomes]
    margin = X_AXIS + names.depth + max(map(height_of, headings))
    pages, every = panels(len(outcomes), int(FULL / width), width, _HEIGHT, margin)
    for axes, own, heading in zip(every, outcomes, headings, strict=True):
        axes.set(title=heading, ylabel=wrapped(own[0].title, _HEIGHT))
        if column is None:
            _draw_slope(axes, results, own, room)
            continue
        draw = _draw_changes if effect.within else _draw_groups
        draw(axes, results, own[0], list(levels))
        names.name(axes)
        if column != "visit":
            axes.set_xlabel(individuals.axis_title(results, column, room))
    legend_below(pages, capital(variable_title(results, effect.between or "")))
    return pages


def _draw_forest(axes: Axes, results: Results, tests: Sequence[Tested], rows: Rows) -> None:
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.hlines(rows.edges[1:-1], 0, 1, PALE, lw=0.25, transform=axes.get_yaxis_transform())
    places = rows.places
    tests = [row for row in tests if _outcome_id(row) in places]
    twice = {_outcome_id(row) for row in tests if row.hierarchical}
    for own in _gathered(tests, "hierarchical"):
        colour, marker, label = _APPROACHES[own[0].hierarchical]
        shift = 0.035 if own[0].hierarchical else -0.035
        y = [places[name] + (shift if name in twice else 0) for name in map(_outcome_id, own)]
        x = np.array([results[row.key["standardised"]] for row in own])
        ends = np.array([interval_of(results, row.key, "standardised_") for row in own])
        axes.hlines(y, *ends.clip(-1e3, 1e3).T, color=colour, linewidth=0.7)
        faces = [colour if row.is_finding else "white" for row in own]
        axes.scatter(x, y, 11, faces, marker=marker, edgecolors=colour, linewidths=0.7, zorder=3)
        axes.plot([], [], marker, color=colour, markerfacecolor="white", mew=0.7, label=label)
        if any(doubted := [bool(row.doubt) for row in own]):
            label = f"Significant, but {_UNATTRIBUTED}"
            places_of = (x[doubted], np.array(y)[doubted])
            axes.plot(*places_of, "x", color="black", ms=5, mew=0.6, zorder=4, label=label)
    if any(row.is_finding for row in tests):
        axes.plot([], [], "o", color=GREY, label="Filled: survives correction")


def _reach(results: Results, tests: Sequence[Tested]) -> float:
    """Of the scale that all panels share. One long interval must not flatten the rest."""
    largest = max(abs(results[row.key["standardised"]]) for row in tests)
    ends = np.abs([interval_of(results, row.key, "standardised_") for row in tests])
    return float(1.1 * np.clip(ends.max(), max(0.1, largest), largest + 1.5))


def _outcome_id(row: Tested) -> str:
    return f"{row.variant}.{row.model}.{row.outcome}"


def overview(results: Results) -> Pages:
    tests = [
        row
        for row in results.effects
        if not row.planned and results.offers(row.key["standardised"])
    ]
    require(tests, "No exploratory effect could be estimated.")
    contrasts = _gathered(tests, "effect", "contrast")
    clearest = sorted(contrasts, key=lambda own: min(row.p_adjusted for row in own))
    contrasts = [own for own in contrasts if own in clearest[:_MOST_CONTRASTS]]
    present = set(map(_outcome_id, tests))
    titles = {".".join(about): title for about, title in results.titles.items()}
    lots = named_rows({name: titles[name] for name in titles if name in present}, 2.1, least=0.16)
    names = max(rows.width for rows in lots)
    columns = counts_in_rows(len(contrasts), 4)[0]
    width = min(FULL, names + 1.8 * columns)
    room = (width - names) / columns - 0.15
    headings = [
        "\n".join(
            wrapped(line, room)
            for line in (capital(effect_title(results, own[0].asked)), _contrast(results, own[0]))
            if line
        )
        for own in contrasts
    ]
    batches = in_batches(list(zip(contrasts, headings, strict=True)), columns)
    lines = [(batch, rows) for batch in batches for rows in lots]
    bands = [
        Band(len(batch), [rows.height], X_AXIS + max(height_of(heading) for _, heading in batch))
        for batch, rows in lines
    ]
    pages, grid = stack(bands, width)
    reach = _reach(results, tests)
    for row, (batch, rows) in zip(grid, lines, strict=True):
        for axes, (own, heading) in zip(row, batch, strict=True):
            _draw_forest(axes, results, own, rows)
            axes.set(title=heading, xlabel="Effect (SDs)", xlim=(-reach, reach))
            axes.locator_params("x", nbins=4, symmetric=True)
        rows.name(row)
    legend_below(pages)
    return pages
