"""Whether the standard errors are honest, and whether `lime` agrees with the lime package."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.explainers import peers
from benchmarks.explainers.inputs import LONG, TINY, reviews, texts
from benchmarks.explainers.references import References
from benchmarks.explainers.versions import Version
from explain import Explainer

EXHAUSTIVE_SAMPLES, MANY_PERMUTATIONS = 100_000, 2000
TINY_TEXTS, LONG_LIME_TEXTS, SEEDS = 20, 8, 2
ON_TINY = f"DistilBERT, {TINY_TEXTS} texts of {TINY} words"


def exact_rows(references: References, versions: list[Version]) -> Iterator[list[str]]:
    """Judge each version's errors, its rounding included, by every coalition in fp32."""
    tiny, on_table = texts(TINY, TINY_TEXTS), Explainer(_look_up(references))
    exact = np.array([on_table.explain(text, samples=EXHAUSTIVE_SAMPLES).scores for text in tiny])
    permuted = partial(on_table.explain, samples=MANY_PERMUTATIONS, estimator="permutation")
    spread = np.array([permuted(text).std_errors for text in tiny])
    promise = np.mean(spread**2) * MANY_PERMUTATIONS / 200
    for version in {each.precision: each for each in versions}.values():
        runs = [version.explain(text, seed=seed) for seed in range(SEEDS) for text in tiny]
        errors = np.array([run.scores for run in runs]) - np.tile(exact, (SEEDS, 1))
        covered = np.abs(errors) <= 1.96 * np.array([run.std_errors for run in runs])
        setting, ratio = f"{ON_TINY}, {version.precision}", np.sqrt(np.mean(errors**2) / promise)
        name = f"Exact values within 1.96 standard errors ({setting})"
        yield [name, f"{covered.mean():.1%}", "93–98%"]
        yield [f"RMS error over the promise ({setting})", f"{ratio:.2f}", "at most 1.1"]


def lime_rows(references: References) -> Iterator[list[str]]:
    yield _lime_row(ON_TINY, _look_up(references), texts(TINY, TINY_TEXTS), 4)
    train = reviews("train")[:4000]
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    pipeline.fit(train["text"], train["label"])
    on_long = f"TF-IDF and logistic regression, {LONG_LIME_TEXTS} texts of {LONG} words"
    yield _lime_row(on_long, pipeline.predict_proba, texts(LONG, LONG_LIME_TEXTS), 10)


def _look_up(references: References) -> peers.Predict:
    tables = map(references.table, texts(TINY, TINY_TEXTS))
    table = {variant: row for each in tables for variant, row in each.items()}
    return lambda batch: np.array([table[" ".join(text.split())] for text in batch])


def _lime_row(setting: str, predict: peers.Predict, sample: list[str], top: int) -> list[str]:
    explainer = Explainer(predict)
    with_ours, with_itself = [], []
    for text in sample:
        package = partial(peers.lime_package, predict, text, num_features=top)
        first, second = (package(seed=seed) != 0 for seed in (0, 1))
        ours = np.array(explainer.explain(text, "lime", num_features=top).scores) != 0
        with_ours += [(ours & first).sum(), (ours & second).sum()]
        with_itself.append((first & second).sum())
    return [
        f"Top {top} words shared with the `lime` package ({setting})",
        f"{np.mean(with_ours) / top:.1%}",
        f"two of its seeds: {np.mean(with_itself) / top:.1%}",
    ]
