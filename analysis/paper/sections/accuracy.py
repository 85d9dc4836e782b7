"""How often people were right."""

import pandas as pd

from analysis.paper import accuracy
from analysis.paper.figures import accuracy_plot
from analysis.paper.tables import Tables
from analysis.paper.wording import TOPICS
from analysis.rendering.blocks import Figure, Grid, Section, Table
from analysis.rendering.wording import NONE, each, method_name, number, with_interval
from analysis.vocabulary import SCORED, in_order

SHORT = {"q1": "Label", "q3": "Unc"}
BASELINE = "the baseline, which is the score of the best constant answer"


def section(tables: Tables) -> Section:
    cells, pooled = tables.accuracy, accuracy.accuracy(tables.rows, ["method"])
    votes = accuracy.majority(tables.rows)
    main = Table(
        "table1",
        "Human prediction performance (%) on label explanations (Label, Q1) and uncertainty "
        f"explanations (Unc, Q3). In parentheses is {BASELINE}.",
        wide(cells),
        paper_layout(cells),
        terminal="Table 1. Accuracy in % on Q1 (Label) and Q3 (Unc), and (best constant answer)",
    )
    plot = Figure(
        "accuracy",
        "Accuracy with its 95% interval. A point to the left of its black tick did worse than "
        "giving the same answer every time.",
        "Forest plot of Q1 and Q3 accuracy. The tables that follow give its figures.",
        lambda: accuracy_plot(cells, pooled),
    )
    by_method = Table(
        "accuracy_by_method",
        "Accuracy (%) with its 95% interval, pooled over models and datasets.",
        pooled,
        detailed(pooled, []),
    )
    in_full = Table(
        "accuracy",
        "Accuracy (%) per annotation, with its 95% interval.",
        cells,
        detailed(cells, ["model", "dataset"]),
        folded="Every cell with its count and interval",
    )
    majority = Table(
        "majority",
        "Accuracy (%) of the majority vote on each item; a tie of two counts half. In parentheses "
        f"is {BASELINE}.",
        votes,
        paper_layout(votes),
        folded="Accuracy by majority vote",
    )
    return Section("accuracy", "Accuracy", [main, plot, by_method, in_full, majority])


def paper_layout(cells: pd.DataFrame) -> Grid:
    columns = [(method, q) for method in in_order(cells["method"]) for q in SCORED]
    rows = []
    for (model, dataset), part in cells.groupby(["model", "dataset"]):
        shown = {
            (c.method, c.question): f"{number(c.accuracy, 2)} ({number(c.baseline)})"
            for c in each(part)
        }
        rows.append([str(model), str(dataset), *(shown.get(column, NONE) for column in columns)])
    return Grid(["Model", "Dataset"], [(method_name(m), SHORT[q]) for m, q in columns], rows)


def wide(cells: pd.DataFrame) -> pd.DataFrame:
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for c in each(cells):
        row = rows.setdefault((c.model, c.dataset), {"model": c.model, "dataset": c.dataset})
        row[f"{c.method}_{c.question}"] = c.accuracy
        row[f"{c.method}_{c.question}_baseline"] = c.baseline
    return pd.DataFrame(list(rows.values()) or {"model": [], "dataset": []})


def detailed(cells: pd.DataFrame, leading: list[str]) -> Grid:
    rows = [
        [
            *(getattr(c, name) for name in leading),
            method_name(c.method),
            TOPICS[c.question],
            f"{c.correct:,}/{c.n:,}",
            with_interval(c.accuracy, c.low, c.high),
            number(c.baseline),
        ]
        for c in each(cells)
    ]
    labels = [*map(str.capitalize, leading), "Method", "Question"]
    return Grid(labels, ["Correct", "Accuracy", "Baseline"], rows)
