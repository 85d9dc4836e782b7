"""Coverage, false positives and power of the analysis on simulated studies with known answers.

Run as `python -m benchmarks.coverage`. It fails if a figure misses its target.
"""

import argparse
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

import analysis
from analysis.jackknife import ALPHA, Estimate, difference, mean, share
from benchmarks.simulation import Scenario, latent, lay_out, marks

PAPER = Scenario(90, crossed=False, models=2, participants=60)
SCENARIOS = {
    "Paper: 900, split": PAPER,
    "One model and dataset: 150, split": Scenario(30, crossed=False, participants=40),
    "Demo: 300, crossed": Scenario(30, crossed=True, participants=40),
    "900, crossed": Scenario(90, crossed=True, participants=60),
    "Sittings of 15: 1,800, crossed": Scenario(90, crossed=True, models=2, items_per_person=15),
    "One answer a person: 900, split": Scenario(180, crossed=False, items_per_person=1),
    "Paper, 15 participants": replace(PAPER, participants=15),
    "Paper, person effects doubled": replace(PAPER, person=1.2, person_by_method=0.6),
    "Paper, text effects doubled": replace(PAPER, text=2, text_by_method=1.2),
    "Paper, no effects": replace(PAPER, text=0, text_by_method=0, person=0, person_by_method=0),
}
DESIGN = ["texts", "models", "methods", "raters", "crossed", "participants", "items_per_person"]
COVERAGES = ["accuracy", "difference", "rating", "net", "net, tied", "Q3-Q1", "Q3-Q1 net"]
# Symmetric about 0, so the true mean rating is 3.
CUTS = [-2.5, -0.8, 0.8, 2.5]


def covers(estimate: Estimate, truth: float) -> bool:
    return estimate.low <= truth <= estimate.high


def one_study(s: Scenario, effect: float, rng: np.random.Generator) -> dict[str, bool]:
    layout = lay_out(s, rng)
    clusters, first = layout.clusters, layout.method == 1

    def compared(values: np.ndarray) -> Estimate:
        return difference(
            np.where(first, values, np.nan), np.where(first, np.nan, values), clusters
        )

    alike = marks(s, layout, [s.baseline] * 2, rng)
    apart = marks(s, layout, [s.baseline, s.baseline + effect], rng)
    rating = 1 + np.digitize(latent(s, layout, rng) + rng.logistic(size=len(first)), CUTS)

    def constant(yes: float, groups: np.ndarray) -> np.ndarray:
        """The marks of each group's best constant answer, when this share of keys is yes."""
        key = (rng.random(s.texts) < yes)[clusters.text]
        best = np.bincount(groups, key) >= np.bincount(groups) / 2
        return (key == best[groups]).astype(float)

    # Balanced classes are the hard case: the larger of two equal shares is biased upwards.
    datasets = clusters.text * min(3, s.texts // 30) // s.texts
    q3 = marks(s, layout, [s.baseline] * 2, rng)
    net_questions = difference(
        q3 - constant(0.8, datasets), alike - constant(0.5, datasets), clusters
    )
    low, high = proportion_confint(alike[first].sum(), first.sum(), method="wilson")
    gap = compared(apart)
    return {
        "naive": low <= s.baseline <= high,
        "accuracy": covers(share(np.where(first, alike, np.nan), clusters), s.baseline),
        "difference": covers(gap, effect),
        "rating": covers(mean(np.where(first, rating, np.nan), clusters, (1, 5)), 3),
        "net": covers(compared(apart - constant(0.8, layout.method)), effect),
        "net, tied": covers(compared(apart - constant(0.5, layout.method)), effect),
        "Q3-Q1": covers(difference(q3, alike, clusters), 0),
        "Q3-Q1 net": covers(net_questions, 0.5 - 0.8),
        "false positives": compared(alike).p < ALPHA,
        "power": gap.p < ALPHA,
    }


def measure(s: Scenario, runs: int, seed: int = 0) -> dict[str, float]:
    """Percentages, with the planted difference set to the one planned to have 80% power."""
    effect = analysis.detectable_effect(**{name: asdict(s)[name] for name in DESIGN})
    rng = np.random.default_rng(seed)
    shares = pd.DataFrame([one_study(s, effect, rng) for _ in range(runs)]).mean()
    return {str(name): 100 * value for name, value in shares.items()} | {"planted": 100 * effect}


def misses(name: str, figures: dict[str, float]) -> list[str]:
    found = [f"{c} coverage" for c in COVERAGES if not 93 <= round(figures[c], 6) <= 98]
    found += ["false positives"] * (figures["false positives"] > 6.5)
    s = SCENARIOS[name]
    as_planned = (s.text, s.person) == (PAPER.text, PAPER.person)
    found += ["power"] * (as_planned and abs(figures["power"] - 80) > 5)
    return [f"{name}: {what}" for what in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    results = {name: measure(scenario, runs) for name, scenario in SCENARIOS.items()}
    print(f"Percentages over {runs:,} simulated studies a scenario")
    print(pd.DataFrame(results).T.round(1).to_string())
    if missed := [miss for name, figures in results.items() for miss in misses(name, figures)]:
        raise SystemExit("Off target: " + "; ".join(missed))


if __name__ == "__main__":
    main()
