"""The comparisons, people's own words, and who took part."""

from typing import Any

import pandas as pd

from analysis.facts import StudyFacts
from analysis.measuring.attrition import as_assigned, attrition, exclusions
from analysis.measuring.results import Results
from analysis.rendering.blocks import Block, Grid, Heading, Paragraph, Remarks, Section, Table
from analysis.rendering.wording import counted, each, p_value, with_interval
from analysis.report.wording import comparison_label, condition_name, title, unit_of
from analysis.vocabulary import WITHHELD

UNSHOWN = Grid([], [], [])
MOST_REMARKS = 200


def files(results: Results, *names: str) -> Section:
    """Save these tables of the results as CSV files, without showing them on the page."""
    tables = {
        "measures": results.measures_file,
        "people": results.people_file,
        "comparisons": results.comparisons_file,
        "exploratory": results.exploratory,
        "trials": results.trials.table,
    }
    return Section("files", "", [Table(name, "", tables[name], UNSHOWN) for name in names])


def descriptions(results: Results) -> Section:
    """Save those of the describing tables that the protocol has."""
    tables = {"scales": results.scales, "confidence_bins": results.calibration}
    saved = [Table(name, "", table, UNSHOWN) for name, table in tables.items() if len(table)]
    return Section("descriptions", "", list(saved))


def comparisons(results: Results, declared: bool) -> Section:
    protocol, table = results.protocol, results.comparisons
    by_phase = table.groupby("question")["phase"].nunique().gt(1).any()
    has_margin = table["margin"].notna().any()
    is_told = all(c.test.primary or c.test.is_declared for c in results.tests)
    columns = ["Difference", "p", "Holm’s p", *(["Equivalence p"] if has_margin else [])]

    def line(c: Any) -> list[str]:
        unit, pair = unit_of(c, protocol), comparison_label(c, protocol)
        return [
            *([c.phase] if by_phase else []),
            *(c.question or "both", title(c, protocol), pair),
            with_interval(c.difference, c.low, c.high, unit.digits, unit.scale, "+"),
            p_value(c.p),
            ("primary" if declared else "main") if c.primary else p_value(c.p_holm),
            *([p_value(c.p_equivalence_holm)] if has_margin else []),
        ]

    labels = [*(["Phase"] if by_phase else []), "Question", "Measure", "Comparison"]
    shown = Table(
        "comparisons",
        "Differences with their 95% intervals: shares in percentage points, and other measures on "
        "their own scale. Holm’s correction applies to p, not to the intervals.",
        results.comparisons_file,
        Grid(labels, columns, list(map(line, each(table)))),
        terminal="" if is_told else "Comparisons [95% interval]",
        is_on_page=not is_told,
    )
    return Section("comparisons", "All planned comparisons", [shown])


def remarks(results: Results) -> Section:
    protocol, rows = results.protocol, results.rows
    typed = [name for name, question in protocol.questions.items() if question.is_free_text]
    written = rows[rows["question"].isin(typed) & rows["answer"].ne("")]
    blocks: list[Block] = []
    if withheld := int(written["answer"].eq(WITHHELD).sum()):
        blocks.append(Paragraph(f"Withheld for privacy: {counted(withheld, 'free-text answer')}."))
        written = written[written["answer"].ne(WITHHELD)]
    for name, part in written.groupby("question", sort=False):
        blocks.append(Heading(protocol.questions[str(name)].prompt))
        if protocol.questions[str(name)].conversation:
            blocks.append(Paragraph(f"free_text.csv has {counted(len(part), 'transcript')}."))
            continue
        for condition in dict.fromkeys([*results.conditions, *part["condition"].unique()]):
            texts = part.loc[part["condition"].eq(condition), "answer"]
            times = texts.value_counts(sort=False)
            shown = [f"{text} (×{n:,})" if n > 1 else str(text) for text, n in times.items()]
            heading = f"{condition_name(protocol, condition)}: {counted(len(texts), 'answer')}"
            if len(shown) > MOST_REMARKS:
                heading += f"; the first {MOST_REMARKS} are here, and all are in free_text.csv"
            blocks += [Remarks(heading, shown[:MOST_REMARKS])] if shown else []
    if typed and (len(written) or not withheld):
        columns = ["participant", "condition", "phase", "question", "text_id", "answer"]
        blocks.append(Table("free_text", "", written[columns], UNSHOWN))
    return Section("remarks", "In their words", blocks)


def participants(results: Results, study: StudyFacts) -> list[Block]:
    protocol = results.protocol
    everything, conditions = as_assigned(results.everything, results.conditions, protocol)
    people = attrition(everything, conditions, study)
    lines = [
        [condition_name(protocol, r.condition), *(f"{n:,}" for n in r[1:])] for r in each(people)
    ]
    is_between = protocol.groups != ("",)
    reasons = by_reason(everything, list(conditions) if is_between else [])
    reason_lines = [
        [
            r.reason.capitalize(),
            condition_name(protocol, r.condition),
            f"{r.answers:,}",
            f"{r.participants:,}",
        ]
        for r in each(reasons)
    ]
    blocks: list[Block] = [
        Table(
            "attrition",
            "People by condition. Those who dropped out never finished a sitting; those excluded "
            "finished one, and are left out for another reason."
            + ("" if is_between else " A person counts under every condition that they met."),
            people,
            Grid(["Condition"], ["Started", "Dropped out", "Excluded", "Analysed"], lines),
            terminal="People by condition",
        ),
        Table(
            "exclusions",
            "Exclusions by reason. An answer may have more than one.",
            reasons,
            Grid(["Reason", "Condition"], ["Answers", "People"], reason_lines),
        ),
    ]
    if not everything["excluded"].any():
        blocks.insert(0, Paragraph("No answer is excluded."))
    return blocks


def by_reason(rows: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    parts = [
        exclusions(rows[rows["condition"].eq(name)] if name else rows).assign(condition=name)
        for name in conditions or [""]
    ]
    table = pd.concat(parts).rename(columns={"annotations": "answers"})
    table = table.loc[table["answers"] > 0, ["reason", "condition", "answers", "participants"]]
    return table.sort_values("reason", kind="stable", key=lambda r: r.replace("any reason", "~"))


def flow(results: Results, study: StudyFacts) -> Table:
    known = study.flow or {"Gave answers": results.everything["person"].nunique()}
    people = {**known, "In the analysis": results.rows["person"].nunique()}
    # Where unfinished sittings are kept, more people are analysed than finished.
    stages = sorted(people.items(), key=lambda stage: -stage[1])
    return Table(
        "flow",
        "Participant flow: the number of people at each stage.",
        pd.DataFrame(stages, columns=["stage", "count"]),
        Grid(["Stage"], ["People"], [[stage, f"{n:,}"] for stage, n in stages]),
    )
