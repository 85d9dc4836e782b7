"""A comparison's cells over people's own values, with the difference below, a column wide."""

from collections.abc import Sequence
from math import isfinite, isnan
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from analysis.inference.jackknife import Estimate, Floats
from analysis.rendering.figures import COLOURS, COLUMN, FAINT, GREY, INK, MARKERS, blank, wrapped

MOST_DOTS = 150
#: In inches: a row's least height, and that of a line of its label.
ROW, LINE = 0.26, 0.125
#: In characters.
LABEL, HEADING = 15, 30


class Row(NamedTuple):
    group: str
    label: str
    series: int | None
    """0 for the reference, 1 for what is set against it, and None for any other condition."""
    estimate: Estimate
    people: Floats
    before: "Row | None" = None


class Scale(NamedTuple):
    name: str
    factor: float
    bounds: tuple[float, float]
    stages: tuple[str, str]
    """The legend's words for a row's `before`, and for the row itself."""


class Difference(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    margin: float


def estimation_plot(rows: Sequence[Row], scale: Scale, difference: Difference) -> Canvas:
    labels = [wrapped(row.label, LABEL) for row in rows]
    has_before, (least, most) = any(row.before for row in rows), limits(rows, scale.bounds)
    places, headings, height = [], {}, 0.0
    for row, label in zip(rows, labels, strict=True):
        if row.group and (heading := wrapped(row.group, HEADING)) not in headings:
            headings[heading] = height + 0.04
            height += 0.05 + LINE * len(heading.splitlines())
        room = max(ROW + 0.18 * has_before, 0.1 + LINE * len(label.splitlines()))
        places.append(height + room / 2)
        height += room
    below = wrapped(difference.name, HEADING + 2, lines=6)
    canvas = blank(height + 1.1 + LINE * len(below.splitlines()) + 0.2 * has_before, COLUMN)
    cells, gap = canvas.subplots(2, height_ratios=[height, 0.22])
    span = scale.factor * least, scale.factor * most
    for row, place in zip(rows, places, strict=True):
        draw_row(cells, row, row.series, place + 0.09 * has_before, scale.factor, span, True)
        if row.before:
            draw_row(cells, row.before, row.series, place - 0.09, scale.factor, span, False)
    for heading, place in headings.items():
        paper = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        cells.text(0, place, heading, va="top", bbox=paper, transform=cells.get_yaxis_transform())
    edge = 0.04 * (span[1] - span[0]) or 1
    cells.set(xlim=(span[0] - edge, span[1] + edge), ylim=(height, 0))
    cells.set_xlabel(wrapped(scale.name, HEADING + 2))
    cells.set_yticks(places, labels)
    cells.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    cells.grid(axis="x")
    draw_difference(gap, difference._replace(name=below), scale.factor)
    if has_before:
        keys = [Line2D([], [], color=INK, marker="o", ls="", mfc=face) for face in ("white", INK)]
        canvas.legend(keys, scale.stages, loc="outside lower center", ncols=2)
    return canvas


def limits(rows: Sequence[Row], bounds: tuple[float, float]) -> tuple[float, float]:
    """Return the measure's own bounds, or where it has none, ones that outliers do not stretch."""
    usual = np.quantile(np.concatenate([row.people for row in rows]), [0.025, 0.975])
    ends = [*usual, *(value for row in rows for value in row.estimate[:3] if not isnan(value))]
    low, high = bounds
    return low if isfinite(low) else min(ends), high if isfinite(high) else max(ends)


def draw_row(
    axes: Axes,
    row: Row,
    series: int | None,
    place: float,
    factor: float,
    span: tuple[float, float],
    is_filled: bool,
) -> None:
    """Draw one estimate. Shape repeats whatever colour says, for grey print."""
    colour, marker = (GREY, "D") if series is None else (COLOURS[series], MARKERS[series])
    ranked = np.sort(row.people)
    ranks = np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_DOTS)).round().astype(int)
    # Steps of the golden ratio spread equal values evenly, and the same way every time.
    spread = 0.15 * (np.arange(len(ranks)) * 0.618 % 1 - 0.5)
    dots = np.clip(factor * ranked[ranks], *span)
    axes.plot(dots, place + spread, "o", color=colour, markersize=2.2, mew=0, alpha=0.35)
    value, low, high = (factor * number for number in row.estimate[:3])
    axes.plot([low, high], [place, place], color=INK, linewidth=1.1)
    face = colour if is_filled else "white"
    axes.plot(value, place, marker, mfc=face, mec=INK, mew=0.7, markersize=5.5)


def draw_difference(axes: Axes, difference: Difference, factor: float) -> None:
    value, low, high, margin = (factor * number for number in difference[1:])
    if not isnan(margin):
        axes.axvspan(-margin, margin, color=FAINT, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.plot([low, high], [0, 0], color=INK, linewidth=1.1)
    axes.plot(value, 0, "^", color=INK, markersize=5.5)
    reach = 1.15 * np.nanmax(np.abs([value, low, high, margin])) or 1
    axes.set(xlim=(-reach, reach), ylim=(-1, 1), xlabel=difference.name)
    axes.set_yticks([0], ["Difference"])
    axes.xaxis.set_major_locator(MaxNLocator(4, symmetric=True))
