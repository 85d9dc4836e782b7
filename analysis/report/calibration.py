"""How well people's stated confidence matches being right."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from analysis.measuring.results import Results
from analysis.rendering.blocks import Figure
from analysis.rendering.figures import COLOURS, COLUMN, GREY, MARKERS, blank, wrapped
from analysis.rendering.wording import each, number
from analysis.report.wording import condition_name, question_name

FEWEST_JOINED = 5


def calibration_figures(results: Results) -> Iterator[Figure]:
    protocol, measures = results.protocol, results.measures
    table = results.calibration
    asked = list(each(table[["phase", "question"]].drop_duplicates()))
    for phase, question in asked:
        bins = table[table["phase"].eq(phase) & table["question"].eq(question)]
        own = measures[measures["phase"].eq(phase) & measures["question"].eq(question)]
        curves = {
            f"{wrapped(condition_name(protocol, row.condition), 44)}\n"
            f"ECE {number(row.ece, 3, 1)}, AUC {number(row.auc, 3, 1)}": bins[
                bins["condition"].eq(row.condition)
            ]
            for row in each(own[own["measure"].eq("brier")])
        }
        is_repeated = sum(name == question for _, name in asked) > 1
        yield Figure(
            f"calibration_{question}" + (f"_{phase}" if is_repeated else ""),
            f"Calibration of {question_name(protocol, question, phase)}: accuracy in "
            f"ten bins of stated confidence. Lines join bins of {FEWEST_JOINED} answers or more. A "
            "larger mark has more answers, and one below the diagonal is overconfident. ECE, the "
            "expected calibration error, is the mean gap between the two (0 is best). AUC is the "
            "chance that a right answer has more confidence than a wrong one (0.5 is chance).",
            f"Accuracy against confidence. {'; '.join(' '.join(c.split()) for c in curves)}.",
            partial(calibration_plot, curves),
        )


def calibration_plot(curves: dict[str, pd.DataFrame]) -> Canvas:
    canvas = blank(2.5 + sum(0.05 + 0.125 * len(name.splitlines()) for name in curves), COLUMN)
    axes, keys = canvas.subplots(), []
    axes.plot([0, 100], [0, 100], color=GREY, linewidth=0.8, linestyle="--")
    most = max(bins["n"].max() for bins in curves.values())
    for place, bins in enumerate(curves.values()):
        colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
        x, y = 100 * bins["confidence"], 100 * bins["accuracy"]
        is_joined = bins["n"] >= FEWEST_JOINED
        axes.plot(x[is_joined], y[is_joined], color=colour, linewidth=0.8)
        axes.scatter(x, y, 3 + 27 * bins["n"] / most, colour, marker=marker, linewidths=0, zorder=3)
        keys.append(Line2D([], [], color=colour, marker=marker, markersize=4, linewidth=0.8))
    axes.set(xlim=(-3, 103), ylim=(-3, 103), xlabel="Confidence (%)", ylabel="Accuracy (%)")
    axes.grid()
    canvas.legend(keys, list(curves), loc="outside lower center")
    return canvas
