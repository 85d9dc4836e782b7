"""The paper's forest plots and stacked bars. Shape or order repeats whatever colour says."""

import textwrap
from collections.abc import Sequence

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from analysis.paper.wording import TOPICS, measure_name, pair_name
from analysis.rendering.figures import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    MOST_ROWS,
    blank,
    label_rows,
    short,
)
from analysis.rendering.verdicts import detected
from analysis.rendering.wording import each, method_name
from analysis.vocabulary import CONTROL, SCORED, in_order

# ColorBrewer's purple-orange and blues.
FILLS = {
    "q2": ["#b35806", "#fdb863", "#e6e6e6", "#b2abd2", "#5e3c99"],
    "q4": ["#deebf7", "#9ecae1", "#2171b5"],
    "q5": ["#0072b2", "#7fd4b8", "#3b4252"],
}
MARKED = ["accuracy", "low", "baseline"]


def accuracy_plot(cells: pd.DataFrame, pooled: pd.DataFrame) -> Canvas | None:
    if cells.empty:
        return None
    methods = in_order(cells["method"])
    parts = [
        (f"{short(str(model))}\n{short(str(dataset))}", part)
        for (model, dataset), part in cells.groupby(["model", "dataset"])
    ]
    if len(parts) > 1:
        parts = [*(parts if len(parts) * len(methods) <= MOST_ROWS else []), ("Pooled", pooled)]
    canvas = blank(1.25 + len(parts) * (0.14 + 0.11 * len(methods)))
    styles = {
        method: {
            "color": GREY if method == CONTROL else COLOURS[place % len(COLOURS)],
            "marker": MARKERS[place % len(MARKERS)],
            "markersize": 4,
        }
        for place, method in enumerate(methods)
    }
    start = 20 * min(2, int(5 * pd.concat([cells, pooled])[MARKED].min().min()))
    for axes, question in zip(canvas.subplots(1, 2, sharey=True), SCORED, strict=True):
        for place, (_, part) in enumerate(parts):
            if place % 2:
                axes.axhspan(place - 0.5, place + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
            for row in each(part[part["question"] == question]):
                y = place + 0.8 * ((methods.index(row.method) + 0.5) / len(methods) - 0.5)
                style = styles[row.method]
                axes.plot([100 * row.low, 100 * row.high], [y, y], color=style["color"], lw=1.2)
                axes.plot(100 * row.accuracy, y, **style)
                axes.plot(100 * row.baseline, y, "|", color=INK, markersize=6)
        axes.set(title=TOPICS[question], xlabel="Accuracy (%)", xlim=(start - 3, 103))
        axes.set_xticks(range(start, 101, 20))
        axes.grid(axis="x")
        label_rows(axes, [label for label, _ in parts])
    keys = [Line2D([], [], **styles[method]) for method in methods]  # type: ignore[arg-type]
    keys.append(Line2D([], [], color=INK, marker="|", linestyle=""))
    names = [*(short(method_name(method), 16) for method in methods), "Baseline"]
    canvas.legend(keys, names, loc="outside lower center", ncols=4)
    return canvas


def contrast_plot(contrasts: pd.DataFrame, primary: str) -> Canvas | None:
    shown = list(each(contrasts[contrasts["measure"] != "rating"].head(MOST_ROWS)))
    if not shown:
        return None
    canvas = blank(0.85 + 0.2 * len(shown))
    axes = canvas.subplots()
    axes.axvline(0, color=INK, linewidth=0.8)
    for y, c in enumerate(shown):
        colour = COLOURS[0] if detected(c) else GREY
        axes.plot([100 * c.low, 100 * c.high], [y, y], color=colour, linewidth=1.3)
        face = colour if detected(c) else "white"
        axes.plot(100 * c.difference, y, "o", color=colour, markerfacecolor=face, markersize=5)
    names = [f"{short(pair_name(c), 26)}: {measure_name(c)}" for c in shown]
    if shown[0].primary:
        names[0] += f" ({primary})"
    label_rows(axes, names)
    axes.set_xlabel("Difference (percentage points)")
    axes.grid(axis="x")
    return canvas


def bars(shares: pd.DataFrame, question: str, names: Sequence[str]) -> Canvas | None:
    """Draw a bar for each method, divided among the question's options."""
    shares = shares[shares["question"] == question]
    if shares.empty:
        return None
    methods = shares["method"].unique()
    widths = 100 * shares["share"].to_numpy().reshape(len(methods), -1)
    lefts = widths.cumsum(axis=1) - widths
    canvas = blank(1.05 + 0.27 * len(methods))
    axes = canvas.subplots()
    keys = []
    for width, left, fill in zip(widths.T, lefts.T, FILLS[question], strict=True):
        bar = axes.barh(range(len(methods)), width, 0.72, left, color=fill, edgecolor="white")
        dark = sum(mpl.colors.to_rgb(fill)) < 1.5
        labels = [f"{w:.0f}" if w >= 4 else "" for w in width]
        axes.bar_label(bar, labels, label_type="center", color="white" if dark else INK)
        keys.append(bar[0])
    label_rows(axes, [short(method_name(method)) for method in methods])
    axes.set(xlim=(0, 100), xlabel="Share of answers (%)")
    wrapped = [textwrap.fill(short(name, 48), 70 // len(names)) for name in names]
    canvas.legend(keys, wrapped, loc="outside lower center", ncols=len(names), fontsize=7.5)
    return canvas
