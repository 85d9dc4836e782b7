"""People's workloads, and the excluded and missing annotations."""

import pandas as pd

from analysis.measuring.attrition import exclusions
from analysis.paper.accuracy import accuracy
from analysis.paper.sections.accuracy import paper_layout
from analysis.paper.tables import Tables
from analysis.paper.wording import TOPICS
from analysis.rendering.blocks import Block, Grid, Paragraph, Table
from analysis.rendering.wording import counted, each, percent
from analysis.vocabulary import QUESTIONS


def blocks(tables: Tables) -> list[Block]:
    everything, rows = tables.everything, tables.rows
    any_excluded = len(rows) < len(everything)
    counts = [[q, rows[q].count(), rows[q].isna().sum()] for q in QUESTIONS]
    reasons, missing = (
        exclusions(everything),
        pd.DataFrame(counts, columns=["question", "answered", "missing"]),
    )
    any_missing = missing["missing"].any()
    with_excluded = accuracy(everything) if any_excluded else tables.accuracy
    reason_rows = [
        [r.reason.capitalize(), f"{r.annotations:,}", f"{r.participants:,}"] for r in each(reasons)
    ]
    missing_rows = [
        [TOPICS[m.question], f"{m.answered:,}", f"{m.missing:,}"] for m in each(missing)
    ]
    return [
        Paragraph(workload(rows) + ("" if any_excluded else " No annotation is excluded.")),
        Table(
            "exclusions",
            "Exclusions by reason. An annotation may have more than one.",
            reasons,
            Grid(["Reason"], ["Annotations", "People"], reason_rows if any_excluded else []),
            terminal="Exclusions",
        ),
        Table(
            "accuracy_with_excluded",
            "Human prediction performance (%) with the excluded annotations put back. The "
            "baseline is in parentheses.",
            with_excluded,
            paper_layout(with_excluded) if any_excluded else Grid([], [], []),
        ),
        Table(
            "missing",
            "Missing answers among the annotations analysed.",
            missing,
            Grid(["Question"], ["Answered", "Missing"], missing_rows if any_missing else []),
        ),
    ]


def workload(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "Nobody is left in the analysis."
    loads = rows["person"].value_counts()
    return (
        f"The median participant gave {counted(loads.median(), 'annotation').replace('.0 ', ' ')}; "
        f"the busiest gave {loads.max():,}, which is {percent(loads.max() / len(rows))} of all."
    )
