"""A table and a figure for each kind of measure of each question."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any

import pandas as pd

from analysis.measuring.measures import BESIDE, SPLIT
from analysis.rendering.blocks import Block, Figure, Grid, Heading, Section, Table
from analysis.rendering.verdicts import sentence
from analysis.rendering.wording import NONE, each, method_name, number
from analysis.report.figures import estimates_plot
from analysis.report.wording import (
    asked_as,
    cell,
    condition_name,
    kind_of,
    phrase,
    question_name,
    title,
    unit_of,
)
from protocols import Protocol
from protocols.values import question_of

#: For each kind, in reading order: its section, its axis and its caption.
KINDS = {
    "accuracy": ("Accuracy", "Accuracy (%)", "Accuracy (%) on {asked}"),
    "gain": (
        "Gain",
        "Gain (percentage points)",
        "Accuracy on {asked} in phase {gain.after} minus that in phase {gain.before}, in "
        "percentage points",
    ),
    "reliance": ("Reliance", "Share (%)", "Reliance on the model (%) in answering {asked}"),
    "preference": (
        "Preference",
        "Preference (percentage points)",
        "The first method’s share of the answers to {asked} minus the second’s, in percentage "
        "points",
    ),
    "share": ("Choices", "Share (%)", "Shares (%) of the answers to {asked}"),
    "overlap": ("Marked words", "Word F1", "Mean F1 of the words marked for {asked}"),
    "mean": ("Ratings and numbers", "Mean", "The mean answer to {asked}{scale}"),
    "turns": ("Conversations", "Messages", "The mean number of messages sent in {asked}"),
}
DEFINITIONS = {
    "agreement": "Agreement: the answer is the model’s.",
    "over_reliance": "Over-reliance: agreement where the model is wrong.",
    "under_reliance": "Under-reliance: disagreement where it is right.",
    "switch": "Switch: agreement where the first answer differed.",
    "rair": "RAIR (relative AI reliance): ending right where only the model was right at first.",
    "rsr": "RSR (relative self-reliance): ending right where only the person was.",
    "overlap": "Each pair of people who marked a text counts once.",
}


def sections(
    measures: pd.DataFrame, protocol: Protocol, statements: Sequence[Block] = ()
) -> Iterator[Section]:
    """Yield a section for each kind. The table of a grid's `statements` follows the means."""
    kinds = measures["measure"].map(kind_of)
    for kind, (heading, _, _) in KINDS.items():
        blocks: list[Block] = []
        for question, part in measures[kinds == kind].groupby("question", sort=False):
            blocks.append(Heading(asked_as(protocol, str(question))))
            blocks += figure_and_table(part, kind, str(question), protocol)
        yield Section(kind, heading, [*blocks, *statements] if kind == "mean" else blocks)


def figure_and_table(
    part: pd.DataFrame, kind: str, question: str, protocol: Protocol
) -> tuple[Figure, Table]:
    rows, (_, axis, pattern) = list(each(part)), KINDS[kind]
    asked, unit = protocol.questions[question_of(question)], unit_of(rows[0], protocol)
    ends = asked.ends or asked.labels
    scale = f", from 1 to {asked.scale_points}" if asked.is_rating else ""
    scale += f" ({ends[0]} to {ends[-1]})" if ends else ""
    caption = pattern.format(
        asked=question_name(protocol, question), gain=protocol.analysis.gain, scale=scale
    )
    caption += ", with 95% intervals."
    if part["model_accuracy"].notna().any():
        caption += " The model’s accuracy is that on these texts."
    defined = [DEFINITIONS[m] for m in part["measure"].unique() if m in DEFINITIONS]
    if kind == "mean" and part["alpha"].notna().any():
        caption = f"{sentence(phrase(rows[0], protocol))[:-1]}{scale}, with 95% intervals."
    name = kind if kind in ("gain", "reliance") else f"{kind}_{question}"
    by_phase, by_measure = (part[column].nunique() > 1 for column in ("phase", "measure"))
    by_measure |= kind in ("share", "overlap", "reliance")
    panels: dict[str, dict[str, Any]] = {}
    for row in rows:
        heading = compress([row.phase, title(row, protocol)], [by_phase, by_measure])
        panels.setdefault(": ".join(heading), {})[row_name(row, protocol)] = row
    limits = {"%": (0.0, 100.0)}.get(unit.level, (0.0, 1.0) if kind == "overlap" else None)
    if kind == "mean" and asked.is_rating:
        limits = (1, asked.scale_points)
    draw = partial(estimates_plot, panels, unit.scale, axis, limits, unit.level == " points")
    alt = "Each estimate as a point, with its interval. The next table gives the figures."
    return (
        Figure(name, caption, alt, draw),
        Table(
            name,
            " ".join([caption, *defined]),
            part.drop(columns=[*SPLIT, *BESIDE]),
            grid(rows, by_phase, by_measure, protocol),
        ),
    )


def row_name(row: Any, protocol: Protocol) -> str:
    name = condition_name(protocol, row.condition)
    if row.measure != "preference":
        return name
    pair = " − ".join(map(method_name, protocol.condition(row.condition).methods))
    return f"{name}: {pair}" if len(protocol.conditions) > 1 else pair


def grid(rows: list[Any], by_phase: bool, by_measure: bool, protocol: Protocol) -> Grid:
    unit, kind = unit_of(rows[0], protocol), kind_of(rows[0].measure)
    references = {"baseline": "Constant answer", "model_accuracy": "Model"}
    references = {k: v for k, v in references.items() if any(getattr(r, k) >= 0 for r in rows)}
    has_text = not all(pd.isna(row.texts) for row in rows)
    lines = [
        [
            *compress([row.phase, title(row, protocol)], [by_phase, by_measure]),
            row_name(row, protocol),
            *(f"{row.n:,}", f"{row.participants:,}"),
            *([NONE if pd.isna(row.texts) else f"{row.texts:,}"] if has_text else []),
            cell(row, unit),
            *(number(getattr(row, key)) for key in references),
            *([number(row.median, unit.digits, unit.scale)] if kind == "mean" else []),
        ]
        for row in rows
    ]
    labels = compress(["Phase", "Answer" if kind == "share" else "Measure"], [by_phase, by_measure])
    estimate = {"share": "Share", "reliance": "Share", "overlap": "F1"}.get(kind, kind.capitalize())
    counts = ["Answers", "People", "Texts"] if has_text else ["Answers", "People"]
    return Grid(
        [*labels, "Methods" if kind == "preference" else "Condition"],
        [*counts, estimate, *references.values(), *(["Median"] if kind == "mean" else [])],
        lines,
    )
