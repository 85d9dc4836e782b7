"""What deleting uncertain words does, and which they are: the paper's figures, Tables 7 and 8."""

from functools import partial
from typing import Any

import pandas as pd

from analysis.diagnostics import figures
from analysis.diagnostics.calibration import PAIR
from analysis.diagnostics.removal import removal
from analysis.diagnostics.words import KINDS, TOP, top_words
from analysis.rendering.blocks import (
    KEY,
    Block,
    Example,
    Figure,
    Grid,
    Paragraph,
    Section,
    Table,
    pieces,
)
from analysis.rendering.wording import NONE, each, method_name, number, percent, with_interval
from analysis.vocabulary import CELL, in_order

CELL_HEADINGS = ["Model", "Dataset", "Method"]
EXAMPLE_WORDS = 2
EXAMPLES = (
    "For each model, dataset and method, the text with the median change in confidence when its "
    "top two uncertain words are deleted."
)


def cell(row: Any) -> list[str]:
    return [row.model, row.dataset, method_name(row.method)]


def deletion(explanations: pd.DataFrame, contrasts: pd.DataFrame) -> Section:
    by_bin, overall = removal(explanations), removal(explanations, CELL)
    headings: list[str | tuple[str, str]] = ["n", "Words", "Before"]
    headings += [("Change", "Uncertain"), ("Change", "Random")]

    def figures_of(r: Any) -> list[str]:
        return [
            *(f"{r.n:,}", f"{r.deleted:.1f}", number(r.confidence)),
            with_interval(r.change, r.low, r.high, sign="+"),
            with_interval(r.random_change, r.random_low, r.random_high, sign="+"),
        ]

    caption = (
        "Mean confidence (%), and its change with the uncertain words deleted, or as many random "
        "words, with 95% intervals"
    )
    blocks: list[Block] = [
        Table(
            "removal_overall",
            f"{caption}.",
            overall,
            Grid(CELL_HEADINGS, headings, [cell(r) + figures_of(r) for r in each(overall)]),
            terminal="Confidence (%), and its change after deleting words",
        ),
        Figure(
            "removal",
            "Mean confidence after deleting words, by bin of the confidence before, with the 95% "
            "interval of the change.",
            "Confidence after deleting uncertain and random words; the next table has the values.",
            partial(figures.removal_plot, by_bin),
        ),
        Table(
            "removal",
            f"{caption}, by bin of the confidence before.",
            by_bin,
            Grid(
                [*CELL_HEADINGS, "Bin"],
                headings,
                [[*cell(r), r.bin, *figures_of(r)] for r in each(by_bin)],
            ),
            folded="The figure as a table",
        ),
        Table("removal_contrasts", "", contrasts, Grid([], [], [])),
    ]
    return Section("removal", "Deleting uncertain words", blocks)


def words(lmi: pd.DataFrame, crossover: pd.DataFrame, negations: pd.DataFrame) -> Section:
    lines = []
    for names, part in top_words(lmi).groupby([*PAIR, "label"]):
        lists = part.groupby(["method", "kind"])["word"].agg(", ".join)
        lines += [
            [*map(str, names), method_name(method), *(lists.get((method, k), NONE) for k in KINDS)]
            for method in in_order(lmi["method"])
        ]
    headings = [kind.capitalize() for kind in KINDS]
    shares = [
        [
            *cell(r),
            *(number(r.important), number(r.uncertain)),
            with_interval(r.difference, r.low, r.high, sign="+"),
        ]
        for r in each(negations)
    ]
    blocks: list[Block] = [
        Table(
            "lmi",
            f"The {TOP} words with the highest local mutual information with each predicted label. "
            "A list is shorter where words tie for its last places.",
            lmi,
            Grid(["Model", "Dataset", "Label", "Method"], headings, lines, prose=True),
        ),
        Table("crossover", "", crossover, Grid([], [], [])),
        Table(
            "negations",
            "English negations as a share (%) of each kind of word, with 95% intervals.",
            negations,
            Grid(CELL_HEADINGS, ["Important", "Uncertain", "Difference"], shares),
            folded="Negations",
        ),
    ]
    for place, ((model, dataset), part) in enumerate(lmi.groupby(PAIR), start=1):
        blocks.append(
            Figure(
                f"lmi_{place}",
                f"{model} on {dataset}: each word's LMI with each label, against its frequency.",
                "Scatter plots of LMI; lmi.csv holds their values.",
                partial(figures.lmi_plot, part),
            )
        )
    return Section("words", "Which words", blocks)


def example(row: Any) -> Example:
    marked = [getattr(row, kind)[:EXAMPLE_WORDS] for kind in KINDS]
    kinds = {tuple(span): kind for kind, spans in zip(KINDS, marked, strict=True) for span in spans}
    return Example(
        f"{row.model} on {row.dataset}, explained by {method_name(row.method)}",
        list(pieces(row.text, kinds)),
        f"“{row.predicted_label}” with confidence {percent(row.confidence)}, and "
        f"{percent(row.confidence_example)} without the uncertain words.",
    )


def examples(rows: pd.DataFrame) -> Section:
    table = rows[[*CELL, "text_id", "text", "predicted_label", "confidence"]].assign(
        confidence_after=rows["confidence_example"],
        **{
            kind: [
                " ".join(r.text[start:end] for start, end in getattr(r, kind)[:EXAMPLE_WORDS])
                for r in each(rows)
            ]
            for kind in KINDS
        },
    )
    blocks: list[Block] = [Paragraph(f"{EXAMPLES} {KEY}")] if len(rows) else []
    blocks += [*map(example, each(rows)), Table("examples", "", table, Grid([], [], []))]
    return Section("examples", "Examples", blocks)
