"""Coverage, false equivalence and power: effects on accuracy, reliance, times and scales.

Run as `python -m benchmarks.effect_coverage`. It fails if a figure misses its target.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from analysis import Forecast
from analysis.inference.estimates import Sample, equivalence, signed_sum
from analysis.inference.jackknife import ALPHA
from analysis.inference.power import SKEW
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
    "Over-reliance, between people": FINAL | {"measure": "over_reliance", "effect": "forcing"},
    "Over-reliance, by trial": FINAL | {"measure": "over_reliance", "effect": "reason"},
    "Times, between people": FINAL | {"measure": "seconds", "effect": "forcing"},
    "Times, by trial": FINAL | {"measure": "seconds", "effect": "reason"},
    "Scale": {"question": "trust", "measure": "mean", "effect": "forcing"},
    "Brier": {"question": "sure", "measure": "brier", "effect": "forcing"},
}
#: The primary comparisons whose planned power is checked, and whether each is an equivalence.
SIZED = [(name, False) for name in ENTRIES if name != "Brier"]
SIZED += [(name, True) for name in ("Main effect, between people", "Main effect, by trial")]
SIZED += [("Interaction", True)]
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
        if tests()[name].measure == "over_reliance":
            at["advice"] = "false"
        found.append((cell.weight, {column: LEVELS[level] for column, level in at.items()}))
    return found


def samples(name: str, trials: pd.DataFrame, ratings: np.ndarray) -> list[Sample]:
    """A test's weighted cells, straight from the numbers, which is far quicker.

    A test holds the result equal to what `analysis.comparisons` finds in the same answers.
    """
    measure, t = tests()[name].measure, {key: c.to_numpy() for key, c in trials.items()}
    values = {
        "accuracy": t["final"],
        # With two labels, whoever is wrong has followed the wrong advice.
        "over_reliance": 1 - t["final"],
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
        slopes = {"accuracy": 1, "over_reliance": -1, "brier": -0.5}
        return slopes[tests()[name].measure] * right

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


def with_effect(design: MixedDesign, name: str, forecast: Forecast, effect: float) -> MixedDesign:
    """Plant only this effect, in the units that `forecast` gives it."""
    accuracy = np.full((2, 2, 2), forecast.baseline)
    design = replace(design, accuracy=accuracy, seconds=(10, 10), trust=(0, 0))
    if tests()[name].measure == "mean":
        opinions = np.linspace(0, 2, 11)
        rng = np.random.default_rng(1)
        scores = [
            replace(design, trust=(0, o)).ratings(np.ones(50_000, int), rng).mean(axis=1)
            for o in opinions
        ]
        gaps = [(s.mean() - 3) / np.sqrt((s.var() + scores[0].var()) / 2) for s in scores]
        return replace(design, trust=(0, np.interp(effect, gaps, opinions)))
    if tests()[name].measure == "seconds":
        # A log-normal time's deviation is this share of its mean. The two means' is averaged.
        gap = effect * np.sqrt(np.expm1(SKEW**2))
        ratio = (2 + gap) / (2 - gap)
        if tests()[name].effect == ("forcing",):
            return replace(design, slowing=ratio)
        return replace(design, seconds=(10, 10 * ratio))
    gain = -effect if tests()[name].measure == "over_reliance" else effect
    for weight, at in cells(name):
        place = at["reason"], at["forcing"], at.get("advice", slice(None))
        accuracy[place] += gain / forecast.raised_cells if weight > 0 else 0
    return design


def power(design: MixedDesign, name: str, is_equivalence: bool, runs: int) -> tuple[float, float]:
    """The effect or margin that is planned to have 80% power, and the percentage that find it."""
    primary = ENTRIES[name] | ({"margin": 0.1} if is_equivalence else {})
    size = {"texts": design.texts, "raters": design.raters, "model_accuracy": 0.5}
    forecast = Forecast(protocol=protocol(primary=primary), **size)
    planned, rng = forecast.detectable(), np.random.default_rng(0)
    design = with_effect(design, name, forecast, 0 if is_equivalence else planned)

    def p() -> float:
        parts = samples(name, *study(design, rng))
        if is_equivalence:
            return equivalence(parts, planned)
        return signed_sum(parts, (-np.inf, np.inf)).p

    return planned, 100 * np.mean([p() < ALPHA for _ in range(runs)])


def misses(figures: dict[str, float]) -> Iterator[str]:
    if not 93 <= round(figures["coverage"], 6) <= 98:
        yield "coverage"
    if figures["false equivalence"] > 6.5:
        yield "false equivalence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--power-runs", type=int, default=1000, help="of each primary comparison")
    options, missed = parser.parse_args(), []
    for name, is_equivalence in SIZED if options.power_runs else ():
        planned, found = power(MixedDesign(), name, is_equivalence, options.power_runs)
        kind = "margin" if is_equivalence else "effect"
        print(f"{name:30} {kind} {planned:.3f}  power {found:5.1f}", flush=True)
        missed += [f"{name}: power for its {kind}"] if abs(found - 80) > 5 else []
    for name, figures in measure(MixedDesign(), options.runs).items() if options.runs else ():
        print(f"{name:30}", *(f"{key} {value:5.1f} " for key, value in figures.items()))
        missed += [f"{name}: {what}" for what in misses(figures)]
    if missed:
        raise SystemExit("Off target: " + "; ".join(missed))


if __name__ == "__main__":
    main()
