"""From the results of an analysis to the report's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.diagnostics import beside_people
from analysis.facts import StudyFacts
from analysis.measuring.results import Results
from analysis.paper.findings import opinion_findings
from analysis.paper.sections import accuracy, differences, hardest, opinions, participants
from analysis.paper.tables import Tables
from analysis.rendering import mixed_models
from analysis.rendering.blocks import DIAGNOSIS_PAGE, Report, Section
from analysis.rendering.folder import files, illustrated, save, with_stale_removed
from analysis.rendering.terminal import summary
from analysis.rendering.wording import counted
from analysis.report import appendix, further_sections, measure_sections, methods, sections
from analysis.report.findings import findings, levels
from analysis.report.notes import notes
from analysis.report.wording import RELIANCE, kind_of
from analysis.vocabulary import SCORED

Explanations = Sequence[Mapping[str, Any]]


def build(
    results: Results, out: Path, study: StudyFacts, explanations: Explanations, declared: bool
) -> str:
    """Write the report into `out`, and return its summary for a terminal."""
    protocol, measures = results.protocol, results.measures
    told = [name for name, question in protocol.questions.items() if not question.describe]
    is_told = measures["question"].isin(told)
    measures = measures[is_told & measures["measure"].map(kind_of).isin(measure_sections.KINDS)]
    declared = declared and protocol.analysis.primary is not None
    found = findings(results)
    paper = Tables(results) if protocol.analysis.paper else None
    if paper:
        title = "Do people understand the model’s explanations?"
        found += levels(measures[measures["question"].isin(SCORED)], protocol)
        found += opinion_findings(paper.rows)
        body = paper_sections(results, paper, study, explanations, declared)
    else:
        title = "Results of the experiment"
        # With nothing to compare, as in a study of one condition, the levels are the result.
        if results.comparisons["difference"].isna().all():
            found += levels(measures, protocol)
        body = general_sections(results, measures, study, declared)
    body.append(appendix.section(results, study))
    report = Report(
        title=study.title or title,
        size=size(results, paper),
        simulated=bool(results.everything["simulated"].any()),
        findings=found,
        notes=notes(results, paper, study, declared),
        sections=[
            methods.section(results, study, declared),
            *(replace(section, is_folded=True) for section in body),
            sections.files(results, "measures", "people", "trials"),
            sections.descriptions(results),
        ],
        links={DIAGNOSIS_PAGE: "Without people"} if (out / DIAGNOSIS_PAGE).exists() else {},
        declared=declared,
    )
    report = illustrated(report)
    contents = files(report) | {mixed_models.NAME: mixed_models.script(results).encode()}
    save(with_stale_removed(contents, out), out)
    return summary(report)


def general_sections(
    results: Results, measures: pd.DataFrame, study: StudyFacts, declared: bool
) -> list[Section]:
    outcomes = beside_people.protocol_outcomes(results.rows, results.protocol)
    people = [sections.flow(results, study), *sections.participants(results, study)]
    return [
        sections.comparisons(results, declared),
        *measure_sections.sections(
            measures, results.protocol, further_sections.statements(results)
        ),
        *further_sections.sections(results),
        further_sections.exploratory(results),
        beside_people.section(outcomes, study.item_measures),
        sections.remarks(results),
        Section("participants", "Participants", people),
    ]


def paper_sections(
    results: Results, paper: Tables, study: StudyFacts, explanations: Explanations, declared: bool
) -> list[Section]:
    """List the paper's sections, which show the five questions' measures, and any on reliance."""
    others = results.measures[results.measures["measure"].isin(RELIANCE)]
    people = [sections.flow(results, study), *participants.blocks(paper)]
    return [
        accuracy.section(paper),
        differences.section(paper, declared),
        *measure_sections.sections(others, results.protocol),
        opinions.ratings(paper, study),
        opinions.preferences(paper, study),
        opinions.agreement(paper),
        beside_people.section(beside_people.five_outcomes(paper.rows), study.item_measures),
        Section("participants", "Participants", people),
        hardest.section(paper.rows, study, explanations),
        sections.files(results, "comparisons", "exploratory"),
    ]


def size(results: Results, paper: Tables | None) -> str:
    rows = paper.rows if paper else results.rows[results.rows["answer"].ne("")]
    texts = counted(rows.loc[rows["text_id"].ne(""), "text"].nunique(), "text")
    people = counted(rows["person"].nunique(), "participant")
    if paper:
        items = counted(rows["item"].nunique(), "item")
        return f"{counted(len(rows), 'annotation')} of {items} ({texts}) by {people}"
    return f"{counted(len(rows), 'answer')} on {texts} by {people}"
