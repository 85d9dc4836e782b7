"""From marked answers to the report's folder."""

from os import PathLike
from pathlib import Path

import pandas as pd

from analysis.diagnostics import beside_people
from analysis.facts import StudyFacts
from analysis.report.blocks import Report
from analysis.report.build import publish
from analysis.report.cautions import against_preregistration
from analysis.report.experiment import appendix, measure_sections, sections
from analysis.report.experiment.findings import findings
from analysis.report.experiment.notes import notes
from analysis.report.experiment.results import Results
from analysis.report.wording import counted
from protocols import Protocol


def build(
    rows: pd.DataFrame,
    protocol: Protocol,
    out: str | PathLike[str],
    study: StudyFacts,
    declared: bool,
) -> str:
    results = Results.of(rows, protocol, study)
    outcomes = beside_people.protocol_outcomes(results.rows, protocol)
    report = Report(
        title=study.title or "Results of the experiment",
        size=size(results.rows),
        simulated=bool(rows["simulated"].any()),
        findings=findings(results),
        notes=[*against_preregistration(study.preregistration), *notes(results, declared)],
        sections=[
            sections.comparisons(results, declared),
            *measure_sections.sections(results),
            beside_people.section(outcomes, study.item_measures),
            sections.remarks(results),
            sections.participants(results, study),
            appendix.section(results, study),
        ],
        declared=declared,
    )
    return publish(report, Path(out))


def size(rows: pd.DataFrame) -> str:
    answered = rows[rows["answer"].ne("")]
    texts = answered.loc[answered["text_id"].ne(""), "text"].nunique()
    return (
        f"{counted(len(answered), 'answer')} on {counted(texts, 'text')} by "
        f"{counted(answered['person'].nunique(), 'participant')}"
    )
