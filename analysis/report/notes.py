"""What a reader must know before trusting the findings."""

from collections.abc import Iterator
from itertools import combinations, product

import pandas as pd

from analysis.jackknife import FEW_CLUSTERS
from analysis.report.cautions import CHOSEN_LATE, NONE_DECLARED, confidence_ties, dominance
from analysis.report.results import Results
from analysis.report.wording import counted, each, listed, method_name, percent
from analysis.tables.contrasts import Contrast
from analysis.vocabulary import CELL, CONTROL, QUESTIONS

ONE_SIDED_KEY = 0.9
# At this gap, datasets 30 points apart in difficulty move a contrast by 3 points.
UNEVEN_MIX = 0.1


def notes(results: Results, primary: Contrast | None, declared: bool) -> list[str]:
    rows, everything = results.rows, results.everything
    found = []
    if 0 < everything["simulated"].sum() < len(everything):
        simulated = everything["simulated"].sum()
        found.append(f"{simulated:,} of the {len(everything):,} annotations are simulated.")
    if rows.empty:
        return [*found, "Every annotation is excluded, so there are no results without them."]
    if len(rows) < len(everything):
        found.append(
            f"Excluded: {len(everything) - len(rows):,} of {len(everything):,} annotations. "
            "The report also gives Table 1 with them."
        )
    if not results.contrasts["primary"].any():
        primary = primary or Contrast()
        found.append(
            f"The primary contrast, {primary.first} against {primary.second}, cannot be made: "
            "no model and dataset has answers for both."
        )
    elif primary is None:
        found.append(f"{NONE_DECLARED} Q3 against Q1 stands in for one, with its p uncorrected.")
    elif not declared:
        found.append(CHOSEN_LATE)
    return [
        *found,
        *keys(results),
        *confidence_ties(rows.drop_duplicates("item"), "Q3"),
        *sizes(results),
        *dominance(rows),
        *gaps(rows),
        *design(rows),
        *unanimity(results),
    ]


def keys(results: Results) -> Iterator[str]:
    for question, cells in results.accuracy.groupby("question"):
        easy = cells[(cells["baseline"] >= ONE_SIDED_KEY) & (cells["method"] != CONTROL)]
        if len(easy):
            yield (
                f"A constant answer nearly wins {str(question).upper()}: it scores "
                f"{percent(easy['baseline'].min())} or more in {some(easy, cells)}. High accuracy "
                "there is no sign of understanding; read it against its baseline."
            )


def sizes(results: Results) -> Iterator[str]:
    rows, cells = results.rows, results.accuracy
    fewest = cells[["texts", "participants"]].min(axis="columns")
    size = (
        f"{counted(rows['person'].nunique(), 'participant')} and "
        f"{counted(rows['text'].nunique(), 'text')}"
    )
    overall = min(rows["person"].nunique(), rows["text"].nunique())
    if overall < 2:
        yield f"With {size} there are no intervals or tests: they need at least two of each."
        return
    if overall < FEW_CLUSTERS:
        yield f"With {size} the intervals are rough: they need about {FEW_CLUSTERS} of each."
    elif len(few := cells[fewest.between(2, FEW_CLUSTERS - 1)]):
        yield (
            f"Intervals are rough in {some(few, cells)}, with fewer than {FEW_CLUSTERS} texts or "
            "participants."
        )
    if len(single := cells[fewest < 2]):
        yield f"There is no interval in {some(single, cells)}, with one text or one participant."


def gaps(rows: pd.DataFrame) -> Iterator[str]:
    missing = [f"{n:,} to {q.upper()}" for q in QUESTIONS if (n := rows[q].isna().sum())]
    if missing:
        yield (
            f"Answers are missing: {listed(missing, 5)}, of {len(rows):,} each. A missing answer "
            "leaves its question’s denominator."
        )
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


def unanimity(results: Results) -> Iterator[str]:
    rows = results.rows
    if same := [q.upper() for q in QUESTIONS if rows[q].nunique() == 1]:
        yield f"Every answer to {listed(same, 5)} is the same, so agreement there is undefined."
    if not results.agreement["n"].any():
        yield "No item has two answers to a question, so agreement cannot be measured."
    if untested := results.contrasts["p"].isna().sum():
        yield (
            f"There is no interval or test for {counted(untested, 'contrast')}: a side has one "
            "text or one participant, or the answers do not vary."
        )


def some(part: pd.DataFrame, cells: pd.DataFrame) -> str:
    count, total = (len(table.drop_duplicates(CELL)) for table in (part, cells))
    return f"{count} of the design’s {counted(total, 'cell')}"
