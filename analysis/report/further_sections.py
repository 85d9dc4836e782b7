"""Time, calibration, a grid's statements, the splits, and the exploratory comparisons."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.measuring.measures import SPLIT
from analysis.measuring.results import Results
from analysis.rendering.blocks import Block, Grid, Paragraph, Section, Table
from analysis.rendering.wording import each, number, p_value, with_interval
from analysis.report.calibration import calibration_figures
from analysis.report.effect_wording import level_name
from analysis.report.wording import asked_as, cell, comparison_label, condition_name, title, unit_of
from protocols import Protocol
from protocols.analysis_plan import SCREEN_MEASURES, WEIGHT_ON_ADVICE

MOST_ROWS = 150
#: By each table's name: its measures and its caption.
TABLES = {
    "confidence": (
        ["brier", "overconfidence"],
        "The Brier score is the mean squared error of stated confidence, so lower is better. "
        "Overconfidence is mean confidence minus accuracy, in percentage points.",
    ),
    WEIGHT_ON_ADVICE: (
        [WEIGHT_ON_ADVICE],
        "Weight on advice: how far the share on the advised label moved towards 1, as a part of "
        "the way.",
    ),
    "seconds": (["seconds"], "Mean seconds on each question’s screen."),
    "screens": (
        list(SCREEN_MEASURES),
        "The share (%) of trials in which the button was pressed, a link was clicked, or time ran "
        "out.",
    ),
}


def sections(results: Results) -> Iterator[Section]:
    def table(name: str) -> list[Block]:
        measures, caption = TABLES[name]
        part = results.measures[results.measures["measure"].isin(measures)]
        if name in ("seconds", "screens"):
            part = once_a_screen(part)
        return measure_table(name, caption, part, results.protocol)

    calibration = [*calibration_figures(results), *table("confidence")]
    yield Section("calibration", "Calibration", calibration)
    yield Section("weight", "Weight on advice", table(WEIGHT_ON_ADVICE))
    yield Section("time", "Time and screens", [*table("seconds"), *table("screens")])
    yield Section("splits", "Splits", splits(results))


def once_a_screen(part: pd.DataFrame) -> pd.DataFrame:
    """Keep the first of the questions that share a screen, and with it all its figures."""
    first = part.drop_duplicates(["measure", "phase", "condition", "n", "estimate", "low"])
    named = ["measure", "phase", "question"]
    return part.merge(first[named].drop_duplicates(), on=named)


def statements(results: Results) -> list[Block]:
    part = results.measures[~results.measures["question"].isin(results.protocol.questions)]
    caption = "The mean answer to each statement of a scale, as given: none is reversed here."
    return measure_table("statements", caption, part, results.protocol)


def splits(results: Results) -> list[Block]:
    """Tabulate accuracy, and whatever is tested by a split, at each value of each split."""
    table, by = results.split_measures, set(results.protocol.analysis.by)
    tested = {c.test.subject for c in results.tests if by & set(c.test.effect)}
    subjects = pd.MultiIndex.from_frame(table[["measure", "phase", "question"]])
    part = table[table["measure"].eq("accuracy") | subjects.isin(tested)]
    caption = "Measures by split; shares are in percent. measures.csv splits every measure."
    return measure_table("splits", caption, part, results.protocol)


def measure_table(name: str, caption: str, part: pd.DataFrame, protocol: Protocol) -> list[Block]:
    """Tabulate rows of measures.csv, with a leading column for whatever tells them apart."""
    if part.empty:
        return []
    is_split, has_median = part["by"].ne("").any(), part["median"].notna().any()

    def labels(row: Any) -> dict[str, str]:
        is_statement = row.question not in protocol.questions
        return {
            **({"Phase": row.phase} if part["phase"].nunique() > 1 else {}),
            "Question": asked_as(protocol, row.question) if is_statement else row.question,
            **({} if name in ("seconds", "statements") else {"Measure": title(row, protocol)}),
            "Condition": condition_name(protocol, row.condition),
            **({"Split": level_name(protocol, row.by, row.value)} if is_split else {}),
        }

    def figures(row: Any) -> list[str]:
        unit = unit_of(row, protocol)
        median = [number(row.median, unit.digits, unit.scale)] if has_median else []
        return [f"{row.n:,}", cell(row, unit), *median]

    rows = list(each(part))
    columns = [
        "Answers",
        "Mean" if name in ("seconds", "statements") else "Estimate",
        *(["Median"] if has_median else []),
    ]
    grid = Grid(list(labels(rows[0])), columns, [[*labels(r).values(), *figures(r)] for r in rows])
    data = part.drop(columns=[] if is_split else SPLIT).dropna(axis="columns", how="all")
    return [within_limit(Table(name, f"{caption} Brackets hold 95% intervals.", data, grid))]


def exploratory(results: Results) -> Section:
    protocol, table = results.protocol, results.exploratory
    by_phase = table.groupby("question")["phase"].nunique().gt(1).any()

    def line(c: Any) -> list[str]:
        unit = unit_of(c, protocol)
        return [
            *([c.phase] if by_phase else []),
            *(c.question or "both", title(c, protocol), comparison_label(c, protocol)),
            with_interval(c.difference, c.low, c.high, unit.digits, unit.scale, "+"),
            p_value(c.p),
        ]

    labels = [*(["Phase"] if by_phase else []), "Question", "Measure", "Comparison"]
    # Effects say more than pairs of conditions, so they are kept when the table is cut.
    shown = table.dropna(subset="difference")
    shown = shown.sort_values("effect", key=lambda names: names.eq(""), kind="stable")
    grid = Grid(labels, ["Difference", "Uncorrected p"], list(map(line, each(shown))))
    caption = (
        "Exploratory comparisons, with 95% intervals. They are unplanned, and no p is corrected. "
        "Shares differ in percentage points, and other measures on their own scale."
    )
    warning = Paragraph(
        "These are not findings. By chance alone, about one in twenty has p below 0.05. Use them "
        "to plan the next study."
    )
    blocks: list[Block] = [within_limit(Table("exploratory", caption, table, grid))]
    return Section(
        "exploratory", "Exploratory comparisons", [warning, *blocks] if grid.rows else blocks
    )


def within_limit(table: Table) -> Table:
    rows = table.grid.rows
    if len(rows) <= MOST_ROWS:
        return table
    cut = f" These are the first {MOST_ROWS} of {len(rows):,} rows; {table.name}.csv has all."
    grid = replace(table.grid, rows=rows[:MOST_ROWS])
    return replace(table, caption=table.caption + cut, grid=grid)
