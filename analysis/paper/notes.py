"""What a reader must know of the models, datasets and methods behind the paper's tables."""

from collections.abc import Iterator
from itertools import combinations, product

import pandas as pd

from analysis.inference.jackknife import FEW_CLUSTERS
from analysis.paper.tables import Tables
from analysis.rendering.wording import counted, each, listed, method_name
from analysis.vocabulary import CELL, QUESTIONS

# At this gap, datasets 30 points apart in difficulty move a contrast by 3 points.
UNEVEN_MIX = 0.1


def notes(tables: Tables) -> Iterator[str]:
    rows, cells = tables.rows, tables.accuracy
    small = cells[cells[["texts", "participants"]].min(axis="columns") < FEW_CLUSTERS]
    count, total = (len(table.drop_duplicates(CELL)) for table in (small, cells))
    if count and total > cells["method"].nunique():
        yield (
            f"Intervals are rough or missing in {count} of the design’s {counted(total, 'cell')}, "
            f"with fewer than {FEW_CLUSTERS} texts or participants."
        )
    yield from empty_cells(rows)
    yield from design(rows)
    if same := [q.upper() for q in QUESTIONS if rows[q].nunique() == 1]:
        yield f"Every answer to {listed(same, 5)} is the same, so agreement there is undefined."
    if not tables.agreement["n"].any():
        yield "No item has two answers to a question, so agreement cannot be measured."


def empty_cells(rows: pd.DataFrame) -> Iterator[str]:
    methods = sorted(rows["method"].unique())
    if len(methods) == 1:
        yield f"There is one method, {method_name(methods[0])}, so no methods are compared."
    present = set(each(rows[CELL].drop_duplicates()))
    planned = product(sorted({cell[:2] for cell in present}), methods)
    empty = [
        f"{method_name(method)} with {model} on {dataset}"
        for (model, dataset), method in planned
        if (model, dataset, method) not in present
    ]
    if empty:
        yield (
            f"There are no annotations for {listed(empty)}. Each contrast uses only the models and "
            "datasets that have both of its sides."
        )
    pairs = rows[["model", "dataset"]].drop_duplicates()
    if absent := pairs["model"].nunique() * pairs["dataset"].nunique() - len(pairs):
        yield f"There are no annotations for {counted(absent, 'pairing')} of model and dataset."


def design(rows: pd.DataFrame) -> Iterator[str]:
    if again := rows.duplicated(["person", "text"]).sum():
        yield (
            f"In {counted(again, 'annotation')} a participant met a text again, under another "
            "model or method. Q2 shows the label, so Q1 may be too easy there."
        )
    counts = rows.groupby([*CELL]).size().unstack("method")
    shared = (counts[list(pair)].dropna() for pair in combinations(counts.columns, 2))
    mixes = (pair / pair.sum() for pair in shared)
    if any(mix.diff(axis="columns").abs().sum().sum() / 2 > UNEVEN_MIX for mix in mixes):
        yield (
            "The methods’ annotations are spread differently over the models and datasets, so an "
            "easy dataset can pass for a good method. The regression adjusts for this."
        )
