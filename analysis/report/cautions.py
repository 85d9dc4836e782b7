"""Warnings that hold for the answers to any protocol."""

from collections.abc import Iterator

import pandas as pd

from analysis.facts import Preregistration
from analysis.jackknife import FEW_CLUSTERS
from analysis.report.wording import counted, percent

NONE_DECLARED = "No primary comparison was declared."
CHOSEN_LATE = (
    "The main comparison was not declared before the answers were collected, and its p is not "
    "corrected. Read it as exploratory."
)


def against_preregistration(plan: Preregistration | None) -> Iterator[str]:
    if plan and not plan.predates_answers:
        yield "The preregistration was written after people had begun to answer."
    if plan and plan.departures:
        yield (
            f"The study departs from its preregistration in {counted(len(plan.departures), 'way')}"
            ", listed under Methods and ethics."
        )


def dominance(rows: pd.DataFrame) -> Iterator[str]:
    """Kish's effective number says how many equal clusters would carry as much."""
    for column, noun in {"person": "participant", "text": "text"}.items():
        shares = rows[column].value_counts(normalize=True)
        effective = 1 / (shares**2).sum() if len(shares) else 0
        if effective < min(FEW_CLUSTERS, len(shares) / 2):
            yield (
                f"One {noun} accounts for {percent(shares.max())} of the answers, so the "
                f"{len(shares):,} {noun}s weigh like about {effective:.0f}. The intervals may be "
                "too narrow, and the p values too small."
            )


def confidence_ties(items: pd.DataFrame, question: str) -> Iterator[str]:
    if ties := int(items["confidence"].eq(items["confidence_after"]).sum()):
        yield (
            f"For {ties:,} of {counted(len(items), 'item')}, confidence and confidence_after are "
            f"equal, so the key to {question} is “no”. If they were rounded, some of these keys "
            "are wrong: give both in full."
        )
