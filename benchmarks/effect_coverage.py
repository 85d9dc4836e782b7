"""Coverage of main effects, interactions, splits, times, scales and Brier, and false equivalence.

Run as `python -m benchmarks.effect_coverage`. It fails if a figure misses its target.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from analysis.inference.estimates import Sample, equivalence, signed_sum
from analysis.inference.jackknife import ALPHA
from analysis.measuring.planned import PlannedTest, expected, planned_tests
from benchmarks.coverage import covers
from benchmarks.mixed_design import MixedDesign, protocol
from protocols import Protocol

FINAL = {"question": "final"}
ENTRIES = {
    "Main effect, between people": FINAL | {"effect": "forcing"},
    "Main effect, by trial": FINAL | {"effect": "reason"},
    "Interaction": FINAL | {"effect": ["reason", "forcing"]},
    "Split": FINAL | {"effect": "advice_right"},
    "Factor by split": FINAL | {"effect": ["reason", "advice_right"]},
    "Times, between people": FINAL | {"measure": "seconds", "effect": "forcing"},
    "Times, by trial": FINAL | {"measure": "seconds", "effect": "reason"},
    "Scale": {"question": "trust", "measure": "mean", "effect": "forcing"},
    "Brier": {"question": "sure", "measure": "brier", "effect": "forcing"},
}
LEVELS = {"none": 0, "given": 1, "wait": 1, "false": 0, "true": 1}


@cache
def declaring() -> Protocol:
    return protocol(secondary=list(ENTRIES.values()))


@cache
def tests() -> dict[str, PlannedTest]:
    planned = planned_tests(declaring(), expected(declaring(), []))
    return dict(zip(ENTRIES, planned, strict=True))


@cache
def cells(name: str) -> list[tuple[float, dict[str, int]]]:
    """Each cell's weight, and its place in the simulation's columns."""
    found = []
    for cell in tests()[name].cells:
        at = declaring().levels(cell.condition) | (
            {"advice": cell.values[0][1]} if cell.values else {}
        )
        found.append((cell.weight, {column: LEVELS[level] for column, level in at.items()}))
    return found


def samples(name: str, trials: pd.DataFrame, ratings: np.ndarray) -> list[Sample]:
    """A test's weighted cells, straight from the numbers, which is far quicker.

    A test holds the result equal to what `analysis.comparisons` finds in the same answers.
    """
    measure, t = tests()[name].measure, {key: c.to_numpy() for key, c in trials.items()}
    values = {
        "accuracy": t["final"],
        "seconds": t["seconds"].round(3),
        "brier": (t["sure"] / 100 - t["final"]) ** 2,
        "mean": ratings.mean(axis=1)[t["person"]],
    }[measure]
    is_once, found = measure == "mean", []
    rows = np.unique(t["person"], return_index=True)[1] if is_once else np.arange(len(values))
    for weight, at in cells(name):
        own = rows[np.all([t[column][rows] == level for column, level in at.items()], axis=0)]
        text = None if is_once else t["text"][own]
        found.append(
            Sample(1.0 * values[own], np.ones(len(own)), t["person"][own], text, own, weight)
        )
    return found


def study(design: MixedDesign, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    trials = design.trials(rng)
    return trials, design.ratings(trials.drop_duplicates("person")["forcing"].to_numpy(), rng)


def truth(design: MixedDesign, name: str) -> float:
    """The true effect, from the planted means. The scale's are counted on a million people."""
    accuracy, rng = np.array(design.accuracy), np.random.default_rng(1)

    def mean(at: dict[str, int]) -> float:
        if tests()[name].measure == "mean":
            return design.ratings(np.full(1_000_000, at["forcing"]), rng).mean()
        if tests()[name].measure == "seconds":
            return design.seconds[at["reason"]]
        right = accuracy[at["reason"], at["forcing"], at.get("advice", slice(None))].mean()
        # With a confidence c that averages 0.75, Brier's mean is E[c²] + (1 − 2 × 0.75) × right.
        return right if tests()[name].measure == "accuracy" else -0.5 * right

    return sum(weight * mean(at) for weight, at in cells(name))


def measure(design: MixedDesign, runs: int, seed: int = 0) -> dict[str, dict[str, float]]:
    """Percentages: of intervals that cover, and of studies that find equivalence at the margin."""
    rng, true = np.random.default_rng(seed), {name: truth(design, name) for name in ENTRIES}
    found: dict[str, list[tuple[bool, bool]]] = {name: [] for name in ENTRIES}
    for _ in range(runs):
        trials, ratings = study(design, rng)
        for name, outcomes in found.items():
            parts = samples(name, trials, ratings)
            # Move one cell by a constant, so that the true effect equals a wide margin. Only one of
            # the two tests can then fail, which is when a false claim is likeliest.
            margin = 100.0
            moved = parts[0].totals + (margin - true[name]) / parts[0].sign
            is_alike = equivalence([replace(parts[0], totals=moved), *parts[1:]], margin) < ALPHA
            outcomes.append((covers(signed_sum(parts, (-np.inf, np.inf)), true[name]), is_alike))
    names = ["coverage", "false equivalence"]
    return {n: dict(zip(names, 100 * np.mean(o, axis=0), strict=True)) for n, o in found.items()}


def misses(figures: dict[str, float]) -> Iterator[str]:
    if not 93 <= round(figures["coverage"], 6) <= 98:
        yield "coverage"
    if figures["false equivalence"] > 6.5:
        yield "false equivalence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs, missed = parser.parse_args().runs, []
    for name, figures in measure(MixedDesign(), runs).items():
        print(f"{name:28}", *(f"{key} {value:5.1f} " for key, value in figures.items()))
        missed += [f"{name}: {what}" for what in misses(figures)]
    if missed:
        raise SystemExit("Off target: " + "; ".join(missed))


if __name__ == "__main__":
    main()
