"""From scored annotations to the report's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.diagnostics import beside_people
from analysis.experiment.five_questions import answers_of, as_comparisons
from analysis.experiment.marking import analysed, marked_answers
from analysis.experiment.measures import all_measures, measures_table, people_table
from analysis.facts import StudyFacts
from analysis.report.blocks import DIAGNOSIS_PAGE, Grid, Report, Section, Table
from analysis.report.cautions import against_preregistration
from analysis.report.findings import findings
from analysis.report.folder import files, save, with_stale_removed
from analysis.report.notes import notes
from analysis.report.results import Results
from analysis.report.sections import (
    accuracy,
    appendix,
    differences,
    hardest,
    opinions,
    participants,
)
from analysis.report.terminal import summary
from analysis.report.wording import counted
from analysis.tables.contrasts import Contrast
from protocols import builtin


def build(
    rows: pd.DataFrame,
    out: str | PathLike[str],
    study: StudyFacts,
    explanations: Sequence[Mapping[str, Any]],
    primary: Contrast | None,
    declared: bool = True,
) -> str:
    results, declared = Results.of(rows, primary), declared and primary is not None
    report = Report(
        title=study.title or "Do people understand the model’s explanations?",
        size=size(results.rows),
        simulated=bool(rows["simulated"].any()),
        findings=findings(results),
        notes=[*against_preregistration(study.preregistration), *notes(results, primary, declared)],
        sections=[
            accuracy.section(results),
            differences.section(results, declared),
            opinions.ratings(results, study),
            opinions.preferences(results, study),
            opinions.agreement(results),
            beside_people.section(beside_people.five_outcomes(results.rows), study.item_measures),
            participants.section(results, study),
            hardest.section(results.rows, study, explanations),
            appendix.section(results, study),
            common_files(results),
        ],
        declared=declared,
    )
    return publish(report, Path(out))


def publish(report: Report, out: Path) -> str:
    if (out / DIAGNOSIS_PAGE).exists():
        report = replace(report, links={DIAGNOSIS_PAGE: "Without people"})
    save(with_stale_removed(files(report), out), out)
    return summary(report)


def common_files(results: Results) -> Section:
    """The three files that every protocol's report has. The page shows their figures elsewhere."""
    protocol = builtin("uncertainty")
    rows = analysed(marked_answers(answers_of(results.everything), protocol), protocol)
    measures = all_measures(rows, protocol)
    tables = {
        "measures": measures_table(measures),
        "comparisons": as_comparisons(results.contrasts),
        "people": people_table(measures, rows),
    }
    return Section("files", "", [Table(n, "", t, Grid([], [], [])) for n, t in tables.items()])


def size(rows: pd.DataFrame) -> str:
    items, texts, people = rows[["item", "text", "person"]].nunique()
    return (
        f"{counted(len(rows), 'annotation')} of {counted(items, 'item')} "
        f"({counted(texts, 'text')}) by {counted(people, 'participant')}"
    )
