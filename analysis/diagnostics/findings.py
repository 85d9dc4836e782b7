"""The paper's claims that need no people, each as it came out here."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.diagnostics.removal import NOTHING
from analysis.rendering.blocks import Finding
from analysis.rendering.wording import each, interval, method_name, number, percent
from analysis.vocabulary import CONTROL


def of_calibration(table: pd.DataFrame) -> Finding:
    lowered = int((table["ece_after"] < table["ece_before"]).sum())
    return Finding(
        f"Temperature scaling lowered ECE for {lowered} of {len(table)} classifiers.",
        f"Mean ECE on test texts: {percent(table['ece_before'].mean())} before, "
        f"{percent(table['ece_after'].mean())} after.",
    )


def of_removal(contrasts: pd.DataFrame) -> Iterator[Finding]:
    for c in each(contrasts):
        other = {NOTHING: "deleting nothing", CONTROL: "deleting as many random words"}.get(
            c.second, f"deleting {method_name(c.second)}’s"
        )
        result = verdict(c, "higher confidence than", "lower confidence than")
        yield Finding(
            f"Deleting {method_name(c.first)}’s uncertain words gave "
            f"{result or 'no detectable difference in confidence from'} {other}.",
            f"{points(c)}.",
        )


def of_crossover(table: pd.DataFrame) -> Iterator[Finding]:
    for row in each(table.groupby("method", as_index=False).sum(numeric_only=True)):
        yield Finding(
            f"Under {method_name(row.method)}, {row.of_another_label} of {row.important} top "
            "important words were top uncertain words of another label.",
            f"Among the same label’s top uncertain words: {row.of_the_same_label}.",
        )


def of_negations(table: pd.DataFrame) -> Iterator[Finding]:
    for row in each(table[table["important"] + table["uncertain"] > 0]):
        result = verdict(row, "commoner", "rarer") or "not detectably commoner or rarer"
        yield Finding(
            f"Under {method_name(row.method)}, English negations were {result} among uncertain "
            "words than among important words.",
            f"{percent(row.uncertain)} against {percent(row.important)}: {points(row)}.",
        )


def verdict(row: Any, above: str, below: str) -> str:
    return above if row.low > 0 else below if row.high < 0 else ""


def points(row: Any) -> str:
    return f"{number(row.difference, sign='+')} points ({interval(row.low, row.high)})"
