"""Simulated annotations with known accuracies, crossed effects and uneven workloads."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit

from analysis.inference.baseline import minus_baselines
from analysis.inference.estimates import Sample, signed_sum
from analysis.inference.jackknife import Codes, Estimate

METHODS = ["loo", "ss", "random"]
DATASETS = {
    "imdb": ("negative", "positive"),
    "politics": ("Republican", "Democrat"),
    "toxics": ("not toxic", "toxic"),
}


@dataclass(frozen=True)
class Scenario:
    """A design, in the words of `analysis.power`, and the spread of its effects in log odds."""

    texts: int
    crossed: bool
    models: int = 1
    methods: int = 2
    raters: int = 5
    participants: int | None = None
    items_per_person: int | None = None
    baseline: float = 0.7
    text: float = 1.0
    text_by_method: float = 0.6
    person: float = 0.6
    person_by_method: float = 0.3


class Clusters(NamedTuple):
    text: Codes
    person: Codes


@dataclass(frozen=True)
class Layout:
    clusters: Clusters
    model: NDArray[np.int64]
    method: NDArray[np.int64]


def sample(values: np.ndarray, clusters: Clusters) -> Sample:
    """Make the sample of the annotations whose value is not NaN, as the paper's analysis does."""
    totals = np.asarray(values, float)
    given = np.flatnonzero(~np.isnan(totals))
    text, person = (codes[given] for codes in clusters)
    return Sample(totals[given], np.ones(len(given)), person, text, given, trial=given)


def difference(
    first: np.ndarray,
    second: np.ndarray,
    clusters: Clusters,
    keys: tuple[Codes, Codes] | None = None,
    dataset: Codes | None = None,
) -> Estimate:
    """Test one side against the other, and net of their baselines if given `keys` and `dataset`."""
    sides, offset = [sample(first, clusters), -sample(second, clusters)], None
    if keys and dataset is not None:
        key = np.concatenate([own[side.place] for own, side in zip(keys, sides, strict=True)])
        offset = minus_baselines(sides, key, np.concatenate([dataset[s.place] for s in sides]))
    return signed_sum(sides, (-1, 1), offset, pools_clusters=True)


def lay_out(s: Scenario, rng: np.random.Generator) -> Layout:
    """Give every item its raters, none of whom sees a text twice."""
    shape = (s.texts, s.models, s.methods if s.crossed else 1, s.raters)
    text, model, turn, _ = np.indices(shape).reshape(4, -1)
    method = (text + model + turn) % s.methods
    per_text = len(text) // s.texts
    if s.participants:
        weights = np.ones(s.participants)
        weights[:10] = max(1, (s.participants - 10) / 10)
        draws = np.log(weights) + rng.gumbel(size=(s.texts, s.participants))
        chosen = np.argpartition(-draws, per_text - 1, axis=1)[:, :per_text]
        person = rng.permuted(chosen, axis=1).ravel()
    else:
        person = text // (s.items_per_person or 1) * per_text + np.arange(len(text)) % per_text
    return Layout(Clusters(text, person), model, method)


@cache
def intercept(accuracy: float, spread: float) -> float:
    """The log odds that give this accuracy on average over texts and people."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return brentq(lambda x: np.average(expit(x + spread * nodes), None, weights) - accuracy, -9, 9)


def latent(s: Scenario, layout: Layout, rng: np.random.Generator) -> NDArray[np.float64]:
    total = np.zeros(len(layout.method))
    spreads = [(s.text, s.text_by_method), (s.person, s.person_by_method)]
    for codes, (main, by_method) in zip(layout.clusters, spreads, strict=True):
        size = codes.max() + 1
        total += rng.normal(0, main, size)[codes]
        total += rng.normal(0, by_method, (size, s.methods))[codes, layout.method]
    return total


def marks(
    s: Scenario, layout: Layout, accuracies: list[float], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Right or wrong, where method i has a true accuracy of accuracies[i]."""
    spread = float(np.linalg.norm([s.text, s.text_by_method, s.person, s.person_by_method]))
    means = np.array([intercept(accuracy, spread) for accuracy in accuracies])[layout.method]
    return means + latent(s, layout, rng) + rng.logistic(size=len(means)) > 0


def annotations(s: Scenario, effect: float = 0, seed: int = 0, datasets: int = 3) -> pd.DataFrame:
    """A whole annotations.csv, in which `ss` is `effect` better than the rest on Q1."""
    rng = np.random.default_rng(seed)
    layout = lay_out(s, rng)
    text, person = layout.clusters
    dataset = text * datasets // s.texts
    labels = np.array(list(DATASETS.values()))
    predicted = rng.integers(2, size=(s.texts, s.models))[text, layout.model]
    confidence = rng.uniform(0.55, 0.85, (s.texts, s.models))[text, layout.model]
    shifts = rng.normal([0.05, 0.06, 0][: s.methods], 0.05, (s.texts, s.models, s.methods))
    shift = shifts[text, layout.model, layout.method].clip(-0.14, 0.14)
    q1 = marks(s, layout, [s.baseline, s.baseline + effect, s.baseline], rng)
    q3 = marks(s, layout, [s.baseline + effect / 2] * 3, rng)

    def opinion(centre: NDArray[np.float64] | float, cuts: list[float]) -> NDArray[np.int64]:
        return np.digitize(centre + latent(s, layout, rng) + rng.logistic(size=len(text)), cuts)

    return pd.DataFrame(
        {
            "participant": [f"p{number:03}" for number in person],
            "dataset": np.array(list(DATASETS))[dataset],
            "model": np.array(["bert", "roberta"])[layout.model],
            "method": np.array(METHODS)[layout.method],
            "text_id": [f"t{number:03}" for number in text],
            "predicted_label": labels[dataset, predicted],
            "confidence": confidence,
            "confidence_after": confidence + shift,
            "q1": labels[dataset, np.where(q1, predicted, 1 - predicted)],
            "q2": 1 + opinion(0, [-4, -2.5, -0.7, 1.3]),
            "q3": np.where(q3 == (shift > 0), "yes", "no"),
            "q4": 1 + opinion(20 * np.abs(shift), [0, 2]),
            "q5": np.array(["label", "uncertainty", "both"])[opinion(0, [-1.2, -0.3])],
            "simulated": True,
        }
    )
