"""The items that people most often got wrong, with their highlights."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.facts import StudyFacts
from analysis.paper.accuracy import hardest
from analysis.paper.scoring import explained
from analysis.rendering.blocks import KEY, Block, Example, Grid, Paragraph, Section, Table, pieces
from analysis.rendering.wording import each, method_name, percent
from analysis.vocabulary import ITEM


def section(
    rows: pd.DataFrame, study: StudyFacts, explanations: Sequence[Mapping[str, Any]]
) -> Section:
    items = hardest(explained(rows))
    lines = [
        [
            *(i.model, i.dataset, method_name(i.method), i.text_id),
            *(f"{i.q1_correct}/{i.q1_n}", f"{i.q3_correct}/{i.q3_n}"),
        ]
        for i in each(items)
    ]
    known = {identity(e[name] for name in ITEM): e for e in explanations}
    examples = [example(i, known[identity(i[:4])]) for i in each(items) if identity(i[:4]) in known]
    blocks: list[Block] = []
    if examples:
        warning = f"Content warning: {study.content_warning}" if study.content_warning else ""
        blocks += [Paragraph(f"{KEY} {warning}".strip()), *examples]
    table = Table(
        "hardest",
        "The items with the largest share of wrong answers to Q1 and Q3 together.",
        items,
        Grid(["Model", "Dataset", "Method", "Text"], ["Q1 correct", "Q3 correct"], lines),
        folded="The same items as a table" if examples else "",
    )
    return Section("hardest", "Hardest items", [*blocks, table])


def identity(names: Iterator[object] | Sequence[object]) -> tuple[str, ...]:
    return tuple(str(name).strip().casefold() for name in names)


def example(item: Any, explanation: Mapping[str, Any]) -> Example:
    kinds = {
        tuple(explanation["spans"][word]): kind
        for kind in ("important", "uncertain")
        for word in explanation[kind]
    }
    return Example(
        f"{item.model} on {item.dataset}, explained by {method_name(item.method)}",
        list(pieces(explanation["text"], kinds)),
        f"The model said “{item.predicted_label}” with confidence {percent(item.confidence)}, and "
        f"{percent(item.confidence_after)} without the uncertain words. Correct answers: "
        f"{item.q1_correct} of {item.q1_n} to Q1, {item.q3_correct} of {item.q3_n} to Q3.",
    )
