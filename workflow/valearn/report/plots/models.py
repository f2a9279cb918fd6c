"""Model comparison, recovery, predictive checks and posteriors."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from valearn.report.casing import capital
from valearn.report.lettering import LINE, height_of, wrapped
from valearn.report.plots.individuals import dots
from valearn.report.plots.layout import (
    FULL,
    THIRD,
    X_AXIS,
    Y_AXIS,
    Band,
    Rows,
    legend_below,
    named_rows,
    panels,
    stack,
)
from valearn.report.results import Results
from valearn.report.style import BLUE, GREY, ORANGE, Pages, mark
from valearn.spec import keys
from valearn.spec.model import Model

_SIMULATED = "SIMULATED LEARNERS"
_MOST_INTERVALS = 120
_NAMES = 2.3  # inches for the models' titles
_CELL = 0.21  # the narrowest that holds "100"
_MATRICES = {"confusion": "Confusion (% of each row)", "inversion": "Inversion (% of each column)"}


def model_titles(results: Results, variant: str, names: Iterable[str]) -> dict[str, str]:
    return {name: results.catalogue.get(name, variant).title for name in names}


def comparison(results: Results) -> Pages:
    tables = {
        variant: results.about("model_comparison", variant).set_index("model")
        for variant in results.variants
    }
    lots = []
    for variant, table in tables.items():
        titles = model_titles(results, variant, table.index)
        doubt = "; two rates not established" if variant in results.reservations else ""
        titles[results.selected[variant]] += f" (selected{doubt})"
        lots += [(variant, rows) for rows in named_rows(titles, _NAMES, least=0.17)]
    bands = [Band(2, [rows.height], X_AXIS + 2.5 * LINE) for _, rows in lots]
    pages, grid = stack(bands, shares=[2, 1])
    for (left, right), (variant, rows) in zip(grid, lots, strict=True):
        table = tables[variant].loc[rows.items]
        place = list(rows.places.values())
        left.axvline(0, color=GREY, linewidth=0.6)
        left.errorbar(
            table["mean_aic_difference"],
            place,
            xerr=table["sem_aic_difference"],
            fmt="o",
            color=BLUE,
            label="Mean ± SEM",
        )
        left.plot(table["median_aic_difference"], place, "d", color=ORANGE, label="Median")
        left.set_xlabel("AIC minus the selected model's\n(lower is better)")
        if len(tables) > 1:
            left.set_title(capital(results.task.variant_titles[variant]))
        right.barh(place, table["pxp"], 0.12, color=BLUE)
        right.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Protected exceedance\nprobability")
        rows.name([left, right])
    legend_below(pages)
    return pages


def parameter_recovery(results: Results, variant: str, model: Model) -> Pages:
    points = results.about("recovery_points", variant, model)
    titles = []
    for parameter in model.parameters:
        title = wrapped(parameter.title, THIRD - Y_AXIS, 2)
        r = keys.RECOVERY(variant=variant, model=model.name, outcome=parameter.name)["pearson_r"]
        if results.offers(r) and np.isfinite(results[r]):
            title += f"\nr = {results[r]:z.2f}".replace("0.", ".").replace("-", "\u2212")
        titles.append(title)
    pages, axes = panels(len(titles), margin=X_AXIS + max(map(height_of, titles)))
    for own, name, title in zip(axes, model.names, titles, strict=True):
        pairs = points[points["parameter"] == name]
        dots(own, pairs["true"], pairs["recovered"], BLUE)
        if len(pairs):
            own.axline((pairs["true"].min(),) * 2, slope=1, color=GREY, linewidth=0.7)
        own.set(title=title, xlabel="True", ylabel="Recovered")
    mark(pages, _SIMULATED)
    return pages


def _draw_matrix(axes: Axes, matrix: np.ndarray, rows: Rows, room: float) -> None:
    count = matrix.shape[1]
    axes.pcolormesh(np.arange(count + 1) + 0.5, rows.edges, matrix, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(1, count + 1, math.ceil(0.16 * count / room)))
    if room < _CELL * count:
        return
    places = list(rows.places.values())
    for row, column in np.argwhere(matrix >= 0.005):
        share = matrix[row, column]
        axes.text(
            column + 1,
            places[row],
            f"{100 * share:.0f}",
            ha="center",
            va="center_baseline",
            color="white" if share > 0.55 else "black",
            in_layout=False,
        )


def model_recovery(results: Results, variant: str) -> Pages:
    """The two matrices stand side by side where there is room, and else one below the other."""
    table = results.about("model_recovery", variant)
    titles = model_titles(results, variant, table["generating_model"].unique())
    numbered = {name: f"{title} ({i})" for i, (name, title) in enumerate(titles.items(), 1)}
    lots = named_rows(numbered, _NAMES, least=2 * LINE if len(titles) < 12 else 0.17)
    names = max(rows.width for rows in lots) + 0.45
    room = max(1.6, 0.25 * len(titles))
    sets = [list(_MATRICES)] if names + 2 * room <= FULL else [[name] for name in _MATRICES]
    room = min(room, FULL - names)
    lines = [(columns, rows) for columns in sets for rows in lots]
    bands = [Band(len(columns), [rows.height], X_AXIS + 1.5 * LINE) for columns, rows in lines]
    pages, grid = stack(bands, names + room * len(sets[0]))
    for row, (columns, rows) in zip(grid, lines, strict=True):
        among = [list(titles).index(name) for name in rows.items]
        for axes, column in zip(row, columns, strict=True):
            _draw_matrix(axes, table[column].to_numpy().reshape(len(titles), -1)[among], rows, room)
            axes.set(title=_MATRICES[column], xlabel="Model picked by AIC")
        rows.name(row)
        row[0].set_ylabel("Generating\nmodel")
    mark(pages, _SIMULATED)
    return pages


def predictive_check(results: Results, variant: str, model: Model) -> Pages:
    table = results.about("predictive_checks", variant, model)
    curves = dict(list(table.groupby("condition", sort=False)))
    titles = [
        wrapped(results.task.curve_titles.get(name, name), 1.25, 2) for name in map(str, curves)
    ]
    margin = X_AXIS + max(map(height_of, titles))
    pages, axes = panels(len(curves), 4, 1.6, 1.3, margin, y_label=table["measure"].iloc[0])
    for own, curve, title in zip(axes, curves.values(), titles, strict=True):
        single = len(curve) == 1
        x, spread = ([0.8, 1.2], curve.iloc[[0, 0]]) if single else (curve["bin"], curve)
        own.fill_between(
            x,
            spread["low"],
            spread["high"],
            color=BLUE,
            alpha=0.2,
            linewidth=0,
            label="95% of simulated cohorts",
        )
        own.plot(x, spread["simulated"], color=BLUE, label="Simulated mean")
        own.plot(curve["bin"], curve["observed"], "o", color="black", label="Observed")
        own.set_title(title)
        if single:
            own.set(xticks=[], xlim=(0.6, 1.4))
        else:
            own.set(xticks=[1, 5, 10], xlabel="Tenth of the trials")
    legend_below(pages)
    return pages


def posteriors(results: Results, variant: str, model: Model) -> Pages:
    curves = results.about("population_curves", variant, model)
    subjects = results.about("hierarchical", variant, model)
    pages, axes = panels(len(model.parameters), 3, 1.95, 1.3, X_AXIS + LINE, "Cumulative share")
    for own, parameter in zip(axes, model.parameters, strict=True):
        each = (
            subjects[subjects["parameter"] == parameter.name]
            .drop_duplicates("subject")
            .sort_values("mean", kind="stable")
        )
        ranks = np.unique(np.linspace(0, len(each) - 1, _MOST_INTERVALS).round().astype(int))
        shown = each.iloc[ranks]
        share = (ranks + 0.5) / len(each)
        own.hlines(
            share,
            shown["q05"],
            shown["q95"],
            color=BLUE,
            alpha=0.35,
            linewidth=0.6,
            label="Subject's 90% interval",
        )
        own.plot(
            shown["mean"], share, "o", color=BLUE, markersize=1.6, label="Subject's posterior mean"
        )
        curve = curves[curves["parameter"] == parameter.name]
        own.plot(curve["x"], curve["share"], color=ORANGE, label="Population")
        own.set_xlabel(wrapped(parameter.title, 1.7, 2))
    legend_below(pages)
    return pages
