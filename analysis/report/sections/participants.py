"""The participant flow, exclusions and missing answers."""

import pandas as pd

from analysis.facts import StudyFacts
from analysis.report.blocks import Block, Grid, Paragraph, Section, Table
from analysis.report.results import Results
from analysis.report.sections.accuracy import paper_layout
from analysis.report.wording import TOPICS, counted, each, percent
from analysis.tables import counts
from analysis.tables.accuracy import accuracy


def section(results: Results, study: StudyFacts) -> Section:
    everything, rows = results.everything, results.rows
    any_excluded = len(rows) < len(everything)
    reasons, missing = counts.exclusions(everything), counts.missing(rows)
    any_missing = missing["missing"].any()
    with_excluded = accuracy(everything) if any_excluded else results.accuracy
    reason_rows = [
        [r.reason.capitalize(), f"{r.annotations:,}", f"{r.participants:,}"] for r in each(reasons)
    ]
    missing_rows = [
        [TOPICS[m.question], f"{m.answered:,}", f"{m.missing:,}"] for m in each(missing)
    ]
    blocks: list[Block] = [
        Paragraph(workload(rows) + ("" if any_excluded else " No annotation is excluded.")),
        flow(everything, rows, study),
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
    return Section("participants", "Participants", blocks)


def flow(everything: pd.DataFrame, rows: pd.DataFrame, study: StudyFacts) -> Table:
    known = study.flow or {"Gave answers": everything["person"].nunique()}
    people = {**known, "In the analysis": rows["person"].nunique()}
    # Where unfinished sittings are kept, more people are analysed than finished.
    stages = sorted(people.items(), key=lambda stage: -stage[1])
    return Table(
        "flow",
        "Participant flow: the number of people at each stage.",
        pd.DataFrame(stages, columns=["stage", "count"]),
        Grid(["Stage"], ["People"], [[stage, f"{n:,}"] for stage, n in stages]),
    )


def workload(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "Nobody is left in the analysis."
    loads = rows["person"].value_counts()
    return (
        f"The median participant gave {counted(loads.median(), 'annotation').replace('.0 ', ' ')}; "
        f"the busiest gave {loads.max():,}, which is {percent(loads.max() / len(rows))} of all."
    )
