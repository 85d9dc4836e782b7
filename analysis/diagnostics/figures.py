"""Reliability diagrams, confidence after deletion, LMI, and a forest's weights."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from analysis.diagnostics import Forest
from analysis.diagnostics.calibration import PAIR
from analysis.diagnostics.words import KINDS, top_words
from analysis.rendering.figures import COLOURS, GREY, INK, MARKERS, blank, label_rows, short
from analysis.rendering.wording import each, method_name
from analysis.vocabulary import in_order

NAMED_WORDS, MOST_NAMED = 5, 12
FOREST_TITLES = {"global": "In the forest", "text": "In this text", "lime": "LIME, this text"}


def style(place: int) -> dict[str, str]:
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def panels(canvas: Canvas, table: pd.DataFrame) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """Make a panel for each model and dataset, two abreast."""
    parts = list(table.groupby(PAIR[::-1]))
    for place, ((dataset, model), part) in enumerate(parts, start=1):
        axes = canvas.add_subplot(-(-len(parts) // 2), min(len(parts), 2), place)
        axes.set_title(f"{short(str(model), 14)}, {short(str(dataset), 14)}")
        axes.grid(axis="y")
        yield axes, part


def panel_canvas(table: pd.DataFrame) -> Canvas:
    return blank(0.8 + 1.8 * -(-table.groupby(PAIR).ngroups // 2))


def add_legend(canvas: Canvas, columns: int) -> None:
    keys: dict[str, Artist] = {}
    for axes in canvas.axes:
        handles, names = axes.get_legend_handles_labels()
        keys |= dict(zip(names, handles, strict=True))
    canvas.legend(list(keys.values()), list(keys), loc="outside lower center", ncols=columns)


def reliability_plot(bins: pd.DataFrame) -> Canvas:
    canvas = panel_canvas(bins)
    for axes, part in panels(canvas, bins):
        start = np.floor(10 * part["confidence"].min()) * 10
        axes.plot([start, 100], [start, 100], ":", color=GREY, label="Perfect")
        for place, stage in enumerate(("after", "before")):
            line = part[part["stage"] == stage]
            x, y = 100 * line["confidence"], 100 * line["accuracy"]
            axes.plot(x, y, color=style(place)["color"], lw=1)
            area = 8 + 90 * line["n"] / line["n"].sum()
            axes.scatter(x, y, area, label=f"{stage.capitalize()} scaling", **style(place))  # type: ignore[arg-type]
        axes.set(xlabel="Confidence (%)", ylabel="Accuracy (%)")
    add_legend(canvas, 3)
    return canvas


def removal_plot(removal: pd.DataFrame) -> Canvas:
    canvas, methods = panel_canvas(removal), in_order(removal["method"])
    for axes, part in panels(canvas, removal):
        before = part.groupby("bin")["confidence"].mean()
        places = {name: place for place, name in enumerate(before.index)}
        edges = np.arange(len(before))
        axes.hlines(100 * before, edges - 0.45, edges + 0.45, INK, lw=1, label="Before")
        for place, method in enumerate(methods):
            rows = part[part["method"] == method]
            for side, prefix in enumerate(("", "random_")):
                axes.errorbar(
                    rows["bin"].map(places)
                    + 0.8 * ((2 * place + side + 0.5) / len(methods) - 1) / 2,
                    100 * (rows["confidence"] + rows[f"{prefix}change"]),
                    100 * (rows[f"{prefix}high"] - rows[f"{prefix}change"]),
                    label=f"As many as {method_name(method)}, at random"
                    if side
                    else method_name(method),
                    markerfacecolor="white" if side else None,
                    markersize=3.5,
                    linestyle="",
                    elinewidth=0.9,
                    **style(place),  # type: ignore[arg-type]
                )
        axes.set_xticks(edges, [name.replace("-", "–").replace("0.", ".") for name in places])
        axes.tick_params(axis="x", labelsize=7, rotation=45 * (len(places) > 5))
        # A bin of two texts has an interval that would flatten all the others.
        shown = 100 * part[["confidence", "confidence_after", "confidence_random"]].to_numpy()
        axes.set(xlabel="Confidence before", ylabel="Confidence (%)", ylim=(shown.min() - 10, 102))
    add_legend(canvas, 3)
    return canvas


def lmi_plot(table: pd.DataFrame) -> Canvas | None:
    """Draw one model and dataset's LMI, with a row of panels a method and a column a kind."""
    if table.empty:
        return None
    methods, labels = in_order(table["method"]), sorted(set(table["label"]))
    canvas = blank(0.7 + 2 * len(methods))
    grid = canvas.subplots(len(methods), len(KINDS), squeeze=False, sharex=True)
    for row, method in zip(grid, methods, strict=True):
        for axes, kind in zip(row, KINDS, strict=True):
            part = table[(table["method"] == method) & (table["kind"] == kind)]
            part = part.assign(frequency=part["frequency"].clip(lower=1))
            for place, label in enumerate(labels):
                dots = part[part["label"] == label]
                name = f" {short(label, 16)}"  # A legend leaves out names that start with "_".
                axes.scatter(dots["frequency"], dots["lmi"], 7, label=name, lw=0, **style(place))
            name_words(axes, top_words(part, NAMED_WORDS).nlargest(MOST_NAMED, "lmi"), labels)
            axes.set(title=f"{method_name(method)}, {kind}", xscale="log", ylabel="LMI")
            axes.set_xlim(0.8, max(10, 1.5 * table["frequency"].max()))
    for axes in grid[-1]:
        axes.set_xlabel("Occurrences in the test texts")
        # A log axis writes its ticks as mathematics, which the report's style does not parse.
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
    add_legend(canvas, 4)
    return canvas


def name_words(axes: Axes, words: pd.DataFrame, labels: list[str]) -> None:
    """Label the words in a column beside the panel, where no name can cover another."""
    for rank, word in enumerate(each(words)):
        axes.annotate(
            short(word.word, 12),
            (word.frequency, word.lmi),
            (1.04, 0.96 - rank / MOST_NAMED),
            textcoords="axes fraction",
            color=style(labels.index(word.label))["color"],
            fontsize=7,
            va="center",
            arrowprops={"arrowstyle": "-", "color": "#c3c8cf", "lw": 0.4, "relpos": (0, 0.5)},
        )


def forest_plot(forest: Forest) -> Canvas:
    canvas = blank(2.7)
    for axes, (kind, title) in zip(canvas.subplots(1, 3), FOREST_TITLES.items(), strict=True):
        weights = [weight for _, weight in forest.weights[kind]]
        colours = [COLOURS[0] if weight > 0 else COLOURS[2] for weight in weights]
        axes.barh(range(len(weights)), weights, color=colours if kind == "lime" else GREY)
        axes.axvline(0, color=INK, linewidth=0.8)
        label_rows(axes, [short(word, 12) for word, _ in forest.weights[kind]] or [""])
        across = f"For “{short(forest.predicted_label, 12)}”" if kind == "lime" else "Importance"
        axes.set(title=title, xlabel=across)
        axes.locator_params(axis="x", nbins=3)
    return canvas
