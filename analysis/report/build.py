"""From scored annotations to the report's folder."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.facts import StudyFacts
from analysis.report.blocks import DIAGNOSIS_PAGE, Report
from analysis.report.findings import findings
from analysis.report.folder import files, save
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


def build(
    rows: pd.DataFrame,
    out: str | PathLike[str],
    study: StudyFacts,
    explanations: Sequence[Mapping[str, Any]],
    primary: Contrast | None,
) -> str:
    results = Results.of(rows, primary)
    report = Report(
        title=study.title or "Do people understand the model’s explanations?",
        size=size(results.rows),
        simulated=bool(rows["simulated"].any()),
        findings=findings(results),
        notes=notes(results, primary),
        sections=[
            accuracy.section(results),
            differences.section(results),
            opinions.ratings(results, study),
            opinions.preferences(results, study),
            opinions.agreement(results),
            participants.section(results, study),
            hardest.section(results.rows, study, explanations),
            appendix.section(results, study),
        ],
        links={DIAGNOSIS_PAGE: "Without people"} if Path(out, DIAGNOSIS_PAGE).exists() else {},
    )
    save(files(report), Path(out))
    return summary(report)


def size(rows: pd.DataFrame) -> str:
    items, texts, people = rows[["item", "text", "person"]].nunique()
    return (
        f"{counted(len(rows), 'annotation')} of {counted(items, 'item')} "
        f"({counted(texts, 'text')}) by {counted(people, 'participant')}"
    )
