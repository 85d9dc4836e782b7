"""Coverage, false positives and power of the analysis on simulated studies with known answers.

Run as `python -m benchmarks.coverage`. It fails if a figure misses its target.
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

import analysis
from analysis.inference.estimates import share, signed_sum
from analysis.inference.jackknife import ALPHA, Codes, Estimate
from benchmarks.simulation import Layout, Scenario, difference, latent, lay_out, marks, sample

PAPER = Scenario(90, crossed=False, models=2, participants=60)
SCENARIOS = {
    "Paper: 900, split": PAPER,
    "One model and dataset: 150, split": Scenario(30, crossed=False, participants=40),
    "Demo: 300, crossed": Scenario(30, crossed=True, participants=40),
    "900, crossed": Scenario(90, crossed=True, participants=60),
    "Sittings of 15: 1,800, crossed": Scenario(90, crossed=True, models=2, items_per_person=15),
    "One answer a person: 900, split": Scenario(180, crossed=False, items_per_person=1),
    "Three methods: 900, split": replace(PAPER, methods=3),
    "Paper, 15 participants": replace(PAPER, participants=15),
    "Paper, person effects doubled": replace(PAPER, person=1.2, person_by_method=0.6),
    "Paper, text effects doubled": replace(PAPER, text=2, text_by_method=1.2),
    "Paper, no effects": replace(PAPER, text=0, text_by_method=0, person=0, person_by_method=0),
}
DESIGN = ["texts", "models", "methods", "raters", "crossed", "participants", "items_per_person"]
# The shares of the keys in each dataset. Tied keys are the hard case: the larger of two equal
# shares is biased upwards.
MOSTLY, LEANING, TIED, FOUR = [0.8, 0.2], [0.6, 0.4], [0.5, 0.5], [0.25] * 4
SHARED_KEYS = {"same key": MOSTLY, "same, tied": TIED}
METHOD_KEYS = {"own keys": (MOSTLY, MOSTLY), "control": (MOSTLY, TIED), "own, tied": (TIED, TIED)}
Q1_KEYS = {"Q1 tied": TIED, "Q1 60%": LEANING, "Q1 four": FOUR}
NETS = [*SHARED_KEYS, *METHOD_KEYS, *Q1_KEYS, "habit"]
COVERAGES = ["accuracy", "difference", "rating", "Q3-Q1", *NETS]
# A net interval must hold with and without the correction for bias, which widens it on purpose.
MOST_COVERAGE = dict.fromkeys(NETS, 99.0) | dict.fromkeys(["same, tied", "own, tied"], 99.9)
# Symmetric about 0, so the true mean rating is 3.
CUTS = [-2.5, -0.8, 0.8, 2.5]

Study = Callable[[Scenario, float, np.random.Generator], dict[str, bool]]


def covers(estimate: Estimate, truth: float) -> bool:
    return estimate.low <= truth <= estimate.high


def sides(values: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    first, second = (np.where(layout.method == method, values, np.nan) for method in (1, 0))
    return first, second


def plain_study(s: Scenario, effect: float, rng: np.random.Generator) -> dict[str, bool]:
    layout = lay_out(s, rng)
    clusters, first = layout.clusters, layout.method == 1
    alike, q3 = (marks(s, layout, [s.baseline] * 3, rng) for _ in range(2))
    apart = marks(s, layout, [s.baseline, s.baseline + effect, s.baseline], rng)
    rating = 1 + np.digitize(latent(s, layout, rng) + rng.logistic(size=len(first)), CUTS)
    low, high = proportion_confint(alike[first].sum(), first.sum(), method="wilson")
    gap = difference(*sides(apart, layout), clusters)
    return {
        "naive": low <= s.baseline <= high,
        "accuracy": covers(share(sample(sides(alike, layout)[0], clusters)), s.baseline),
        "difference": covers(gap, effect),
        "rating": covers(signed_sum([sample(sides(rating, layout)[0], clusters)], (1, 5)), 3),
        "Q3-Q1": covers(difference(q3, alike, clusters), 0),
        "false positives": difference(*sides(alike, layout), clusters).p < ALPHA,
        "power": gap.p < ALPHA,
    }


def net_study(s: Scenario, effect: float, rng: np.random.Generator) -> dict[str, bool]:
    """Contrasts net of baselines: between methods, and then Q3 against Q1."""
    layout = lay_out(s, rng)
    text = layout.clusters.text
    dataset = text * min(3, s.texts // 30) // s.texts

    def net(marks: tuple[np.ndarray, np.ndarray], keys: tuple[Codes, Codes]) -> Estimate:
        return difference(*marks, layout.clusters, keys, dataset)

    def key(shares: list[float]) -> Codes:
        return rng.choice(len(shares), s.texts, p=shares)[text]

    q1, q3 = (marks(s, layout, [s.baseline] * 3, rng) for _ in range(2))
    apart = sides(marks(s, layout, [s.baseline, s.baseline + effect, s.baseline], rng), layout)
    found = {}
    for name, shares in SHARED_KEYS.items():
        same = key(shares)
        found[name] = covers(net(apart, (same, same)), effect)
    for name, (a, b) in METHOD_KEYS.items():
        found[name] = covers(net(apart, (key(a), key(b))), effect - max(a) + max(b))
    for name, shares in Q1_KEYS.items():
        found[name] = covers(net((q3, q1), (key(MOSTLY), key(shares))), max(shares) - max(MOSTLY))
    # People say yes out of habit, whatever the key, so that accuracy moves with its baseline.
    says_yes, rises = q3, key(MOSTLY)
    right = np.dot(MOSTLY, [s.baseline, 1 - s.baseline])
    truth = right - max(MOSTLY) - (s.baseline - max(TIED))
    return found | {"habit": covers(net((says_yes == (rises == 0), q1), (rises, key(TIED))), truth)}


def measure(s: Scenario, runs: int, study: Study = plain_study, seed: int = 0) -> dict[str, float]:
    """Percentages, with the planted difference set to the one planned to have 80% power."""
    effect = analysis.detectable_effect(**{name: asdict(s)[name] for name in DESIGN})
    rng = np.random.default_rng(seed)
    shares = pd.DataFrame([study(s, effect, rng) for _ in range(runs)]).mean()
    return {str(name): 100 * value for name, value in shares.items()} | {"planted": 100 * effect}


def misses(name: str, figures: dict[str, float]) -> list[str]:
    found = [
        f"{c} coverage"
        for c in COVERAGES
        if not 93 <= round(figures[c], 6) <= MOST_COVERAGE.get(c, 98)
    ]
    if figures["false positives"] > 6.5:
        found.append("false positives")
    s = SCENARIOS[name]
    as_planned = (s.text, s.person) == (PAPER.text, PAPER.person)
    if as_planned and abs(figures["power"] - 80) > 5:
        found.append("power")
    return [f"{name}: {what}" for what in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    results = {
        name: measure(s, runs) | measure(s, runs, net_study) for name, s in SCENARIOS.items()
    }
    print(f"Percentages over {runs:,} simulated studies a scenario")
    print(pd.DataFrame(results).T.round(1).to_string())
    if missed := [miss for name, figures in results.items() for miss in misses(name, figures)]:
        raise SystemExit("Off target: " + "; ".join(missed))


if __name__ == "__main__":
    main()
