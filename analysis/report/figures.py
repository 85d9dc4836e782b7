"""Estimates with their intervals, as points on a line."""

import textwrap
from collections.abc import Mapping, Sequence
from math import ceil, isnan
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from analysis.rendering.figures import (
    COLOURS,
    GREY,
    INK,
    MOST_ROWS,
    blank,
    label_rows,
    short,
    wrapped,
)

#: Rows of measures.csv, by the title of their panel and then by their own label.
Panels = Mapping[str, Mapping[str, Any]]
MOST_PANELS, PANELS_ACROSS = 6, 3
REFERENCES: dict[str, tuple[str, dict[str, Any]]] = {
    "baseline": ("Best constant answer", {"marker": "|", "markersize": 9, "color": INK}),
    "model_accuracy": ("The model", {"marker": "x", "markersize": 4.5, "color": COLOURS[1]}),
}


def estimates_plot(
    panels: Panels, scale: float, axis: str, limits: tuple[float, float] | None, zero: bool
) -> Canvas:
    labels = list(dict.fromkeys(label for rows in panels.values() for label in rows))
    if len(panels) > 1 and (len(panels) > MOST_PANELS or len(labels) == 1):
        panels = {"": in_one_panel(panels, with_labels=len(labels) > 1)}
        labels = list(panels[""])
    across = min(len(panels), 2 if len(panels) == 4 else PANELS_ACROSS)
    down = ceil(len(panels) / across)
    every = [row for rows in panels.values() for row in rows.values()]
    keys = [key for key in REFERENCES if any(not isnan(getattr(row, key)) for row in every)]
    titled = len(panels) > 1
    canvas = blank(0.75 + 0.25 * bool(keys) + down * (0.1 + 0.3 * titled + 0.28 * len(labels)))
    grid = canvas.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (title, rows) in zip(grid, panels.items(), strict=False):
        draw(axes, [rows.get(label) for label in labels], scale, keys)
        label_rows(axes, [wrapped(label, 26, lines=2) for label in labels])
        if titled:
            axes.set_title(textwrap.fill(short(title, 48), 66 // across))
        if zero:
            axes.axvline(0, color=INK, linewidth=0.8)
    for axes in grid[len(panels) :]:
        axes.remove()
    if limits:
        margin = 0.03 * (limits[1] - limits[0])
        grid[0].set_xlim(limits[0] - margin, limits[1] + margin)
    for axes in grid[len(panels) - across : len(panels)]:
        axes.set_xlabel(axis)
        axes.tick_params(labelbottom=True)
    if keys:
        marks = [Line2D([], [], linestyle="", **REFERENCES[key][1]) for key in keys]
        names = [REFERENCES[key][0] for key in keys]
        canvas.legend(marks, names, loc="outside lower center", ncols=2)
    return canvas


def in_one_panel(panels: Panels, with_labels: bool) -> dict[str, Any]:
    rows = [
        (f"{title}: {label}" if with_labels else title, row)
        for title, part in panels.items()
        for label, row in part.items()
    ]
    return dict(rows[:MOST_ROWS])


def draw(axes: Axes, rows: Sequence[Any], scale: float, keys: Sequence[str]) -> None:
    places = [place for place, row in enumerate(rows) if row is not None]

    def column(name: str) -> list[float]:
        return [scale * getattr(rows[place], name) for place in places]

    axes.hlines(places, column("low"), column("high"), color=COLOURS[0], linewidth=1.3)
    axes.plot(column("estimate"), places, "o", color=COLOURS[0], markersize=4.5)
    for key in keys:
        axes.plot(column(key), places, linestyle="", **REFERENCES[key][1])
    axes.grid(axis="x")
    axes.tick_params(color=GREY)
