"""Faithfulness and plausibility (DeYoung et al., ACL 2020): the table, the figure, the findings."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from analysis.diagnostics.calibration import PAIR
from analysis.diagnostics.figures import add_legend, style
from analysis.diagnostics.removal import TEXT, mean_over_texts
from analysis.rendering.blocks import Block, Figure, Finding, Grid, Section, Table
from analysis.rendering.figures import blank, label_rows, short
from analysis.rendering.wording import NONE, each, interval, method_name, number, with_interval
from analysis.vocabulary import CELL, CONTROL, ITEM, in_order

MEASURES = {
    "comprehensiveness": "Comprehensiveness",
    "sufficiency": "Sufficiency",
    "auprc": "Average precision",
    "f1": "F1",
}
LOWER_IS_BETTER = "sufficiency"
COLUMNS = [*CELL, "measure", "n", "estimate", "low", "high"]
ITEMS_TABLE = "faithfulness_items"
DEFINITION = (
    "Comprehensiveness is the confidence lost without the top words, and sufficiency (lower is "
    "better) that lost with only them, each averaged over the top 1, 5, 10, 20 and 50%."
)
PLAUSIBILITY = (
    " Average precision and F1 compare the scores with people's marks, where the model is right."
)


def faithfulness(measures: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each measure's mean over texts with its t interval, unless no text has it."""
    rows = [
        (model, dataset, method, measure, values.count(), *mean_over_texts(values, part))
        for (model, dataset), pair in measures.groupby(PAIR)
        for method in in_order(pair["method"])
        for part in [pair[pair["method"] == method]]
        for measure in MEASURES
        if (values := part[measure].astype(float)).notna().any()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def section(measures: pd.DataFrame, items: pd.DataFrame) -> Section:
    table = faithfulness(measures)
    present = [name for name in MEASURES if name in set(table["measure"])]
    rows = []
    for (model, dataset, method), part in table.groupby(CELL, sort=False):
        cells = {r.measure: with_interval(r.estimate, r.low, r.high) for r in each(part)}
        counts = " / ".join(f"{n:,}" for n in dict.fromkeys(part["n"]))
        names = [str(model), str(dataset), method_name(str(method))]
        rows.append([*names, counts, *(cells.get(name, NONE) for name in present)])
    meaning = DEFINITION + PLAUSIBILITY if "auprc" in present else DEFINITION
    blocks: list[Block] = [
        Figure(
            "faithfulness",
            f"Each method's mean over texts, with its 95% interval. {meaning}",
            "The measures of each method; the next table has the values.",
            partial(faithfulness_plot, table),
        ),
        Table(
            "faithfulness",
            f"Means over n texts (%), with 95% intervals. {meaning}",
            table,
            Grid(["Model", "Dataset", "Method"], ["n", *map(MEASURES.__getitem__, present)], rows),
            terminal="Faithfulness and plausibility (%)",
        ),
        Table(
            ITEMS_TABLE,
            "",
            items.reindex(columns=[*ITEM, "scores_id", *MEASURES]),
            Grid([], [], []),
        ),
    ]
    return Section("faithfulness", "Faithfulness and plausibility", blocks)


def findings(measures: pd.DataFrame) -> Iterator[Finding]:
    wide = measures.set_index([*TEXT, "model", "method"])["comprehensiveness"].unstack("method")
    for method in in_order(set(wide.columns) - {CONTROL}):
        gain, low, high = mean_over_texts(wide[method] - wide[CONTROL], wide.index.to_frame())
        verdict = "more" if low > 0 else "less" if high < 0 else "not detectably more or less"
        yield Finding(
            f"{method_name(method)} was {verdict} comprehensive than a random ranking.",
            f"{number(gain, sign='+')} points ({interval(low, high)}).",
        )


def faithfulness_plot(table: pd.DataFrame) -> Canvas:
    """Draw a panel a measure, a row a method, and a marker for each model and dataset."""
    methods, pairs = in_order(table["method"]), list(table.groupby(PAIR))
    present = [name for name in MEASURES if name in set(table["measure"])]
    canvas = blank(1.3 + len(methods) * (0.14 + 0.1 * len(pairs)))
    grid = canvas.subplots(1, len(present), sharey=True)
    for axes, measure in zip(grid, present, strict=True):
        for place, ((model, dataset), part) in enumerate(pairs):
            rows = part[part["measure"] == measure]
            axes.errorbar(
                100 * rows["estimate"],
                np.array([methods.index(name) for name in rows["method"]])
                + 0.7 * ((place + 0.5) / len(pairs) - 0.5),
                xerr=100 * (rows["high"] - rows["estimate"]),
                # A legend leaves out names that start with "_".
                label=f" {short(str(model), 14)}, {short(str(dataset), 14)}",
                markersize=4,
                linestyle="",
                elinewidth=0.9,
                **style(place),
            )
        better = "Lower" if measure == LOWER_IS_BETTER else "Higher"
        axes.set_title(MEASURES[measure], fontsize=8)
        axes.set_xlabel(f"{better} is better (%)", fontsize=7)
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="x")
    label_rows(grid[0], [method_name(name) for name in methods])
    add_legend(canvas, 3)
    return canvas
