"""Specification curves, influence and reliability."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from valearn.report.lettering import LINE, height_of, wrapped
from valearn.report.names import choice_title
from valearn.report.plots.individuals import dots, spread
from valearn.report.plots.layout import (
    FULL,
    Band,
    Rows,
    in_batches,
    legend_below,
    named_rows,
    stack,
)
from valearn.report.results import Results
from valearn.report.style import BLUE, GREY, ORANGE, PALE, RED, Pages
from valearn.stats.numbers import SIGNIFICANT, require

_NO_FINDING = "No headline finding can be tested."
_NAMES = 2.4  # inches for the names of rows
_P_TICKS = {1e-6: "≤ .000001", 1e-4: ".0001", 1e-3: ".001", 0.01: ".01", SIGNIFICANT: ".05", 1: "1"}


def _options(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """Each choice that varies, with each of its options."""
    choices = [
        name for name in table.columns[1 : list(table).index("n")] if table[name].nunique() > 1
    ]
    return {
        f"{choice}={option}": (choice, option)
        for choice in choices
        for option in table[choice].dropna().unique()
    }


def _draw_curve(top: Axes, bottom: Axes, table: pd.DataFrame, rows: Rows) -> None:
    is_contest = "rule" in table and table["rule"].notna().any()
    height = "estimate" if is_contest else "t"
    table = table.sort_values(height, kind="stable").reset_index(drop=True)
    top.axhline(0, color=GREY, linewidth=0.6)
    size = min(3.5, np.sqrt(500 / len(table)))
    for among, label, look in (
        (table["holds"], "Holds", {"color": BLUE, "ms": size, "mew": 0}),
        (~table["holds"], "Does not hold", {"color": PALE, "ms": size, "mew": 0}),
        (table["paper"], "The paper's choices", {"color": RED, "ms": 5, "mfc": "none"}),
        (table["main"], "This cohort's main analysis", {"color": "k", "ms": 8, "mfc": "none"}),
    ):
        top.plot(table.loc[among, height], "o", label=label, **{"mew": 0.8} | look)
    top.set_ylabel("Lead in AIC" if is_contest else "t value")
    top.margins(y=0.2)
    top.locator_params("y", nbins=3)
    options = _options(table)
    marks = [
        (column, place, BLUE if table["holds"][column] else PALE)
        for name, place in rows.places.items()
        if name in options
        for column in table.index[table[options[name][0]] == options[name][1]]
    ]
    if marks:
        x, y, colour = zip(*marks, strict=True)
        bottom.scatter(x, y, 30, colour, marker="|", linewidths=min(3, 90 / len(table)))
    choices = [name.partition("=")[0] for name in rows.items]
    breaks = [rows.edges[i] for i in range(1, len(choices)) if choices[i] != choices[i - 1]]
    limits = (-0.5 - 0.04 * len(table), 1.04 * len(table) - 0.5)
    bottom.hlines(breaks, *limits, color=PALE, linewidth=0.4)
    for axes in (top, bottom):
        axes.set(xticks=[], xlim=limits)


def specification_curves(results: Results) -> Pages:
    """Two findings side by side share the names of their choices."""
    table = results.table("robustness")
    require(len(table), _NO_FINDING)
    findings = {str(name): own for name, own in table.groupby("finding", sort=False)}
    room = (FULL - _NAMES - 0.9) / 2
    titles = {name: wrapped(results.headlines[name], room, 6) for name in findings}
    lines = []
    for pair in in_batches(list(findings), 2):
        varied = {name for finding in pair for name in _options(findings[finding])}
        names = {
            name: choice_title(results, choice, str(option))
            for name, (choice, option) in _options(table).items()
            if name in varied
        }
        lines += [(pair, rows) for rows in named_rows(names or {"": "No choices"}, _NAMES, LINE)]
    bands = [
        Band(len(pair), [0.6, rows.height], 0.32 + max(height_of(titles[name]) for name in pair))
        for pair, rows in lines
    ]
    pages, grid = stack(bands)
    for tops, bottoms, (pair, rows) in zip(grid[::2], grid[1::2], lines, strict=True):
        for top, bottom, finding in zip(tops, bottoms, pair, strict=True):
            _draw_curve(top, bottom, findings[finding], rows)
            top.set_title(titles[finding])
        rows.name(bottoms)
    legend_below(pages)
    return pages


def influence(results: Results) -> Pages:
    table = results.table("influence").dropna(subset=["p"])
    require(len(table), _NO_FINDING)
    titles = {name: results.headlines[name] for name in table["finding"].unique()}
    lots = named_rows(titles, _NAMES, least=0.42, most_lines=4)
    pages, grid = stack([Band(1, [rows.height]) for rows in lots])
    for (axes,), rows in zip(grid, lots, strict=True):
        own = table[table["finding"].isin(rows.items)]
        y = own["finding"].map(rows.places) + spread(own["p"], 0.25)
        for holds, colour, label in ((True, BLUE, "Holds"), (False, GREY, "Does not hold")):
            among = own["holds"] == holds
            p = own.loc[among, "p"].clip(lower=min(_P_TICKS))
            dots(axes, p, y[among], colour, len(own))
            axes.plot([], [], "o", color=colour, label=label)
        axes.axvline(SIGNIFICANT, color=RED, linewidth=0.8)
        axes.set(xscale="log", xlim=(6e-7, 1.3), xlabel="p with one subject left out")
        axes.set_xticks(list(_P_TICKS), _P_TICKS.values())
        axes.minorticks_off()
        rows.name([axes])
    legend_below(pages)
    return pages


def reliability(results: Results) -> Pages:
    table = results.table("reliability")
    require(len(table), "No reliability can be measured.")
    known = {".".join(filter(None, about)): title for about, title in results.titles.items()}
    measured = set(table["outcome"])
    lots = named_rows({name: known[name] for name in known if name in measured}, _NAMES, 0.18)
    width = max(rows.width for rows in lots) + 3.4
    pages, grid = stack([Band(1, [rows.height]) for rows in lots], width)
    shift = 0.04 if table["kind"].nunique() > 1 else 0
    for (axes,), rows in zip(grid, lots, strict=True):
        own = table.assign(y=table["outcome"].map(rows.places)).dropna(subset="y")
        if len(halves := own[own["kind"] == "split_half"]):
            y = halves["y"] - shift
            axes.plot(halves["corrected"], y, "o", color=BLUE, label="Split-half, corrected")
        if len(retest := own[own["kind"] == "retest"]):
            y = retest["y"] + shift
            axes.hlines(y, retest["low"], retest["high"], color=ORANGE, linewidth=0.8)
            axes.plot(retest["icc"], y, "s", color=ORANGE, label="Test-retest ICC, 95% interval")
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.hlines(rows.edges[1:-1], 0, 1, PALE, lw=0.25, transform=axes.get_yaxis_transform())
        axes.set(xlabel="Reliability", xlim=(None, 1.02))
        axes.locator_params("x", nbins=7)
        rows.name([axes])
    legend_below(pages)
    return pages
