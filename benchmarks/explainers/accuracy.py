"""Whether the standard errors are honest, and whether `lime` agrees with the lime package."""

from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.explainers import peers
from benchmarks.explainers.inputs import DISTILBERT, LONG, reviews, texts
from benchmarks.explainers.references import TINY, TINY_TEXTS, References
from explain import Explainer

EXHAUSTIVE_SAMPLES = 100_000
LONG_LIME_TEXTS = 8


def accuracy_rows() -> list[list[str]]:
    explainer, tiny = DISTILBERT.explainer(), texts(TINY, TINY_TEXTS)
    references = References(DISTILBERT, explainer)
    table = {variant: row for text in tiny for variant, row in references.table(text).items()}

    def look_up(batch: list[str]) -> np.ndarray:
        return np.array([table[" ".join(text.split())] for text in batch])

    exact = [
        Explainer(look_up, labels=explainer.labels).explain(text, samples=EXHAUSTIVE_SAMPLES).scores
        for text in tiny
    ]
    found = [explainer.explain(text) for text in tiny]
    errors = np.abs(np.array([each.scores for each in found]) - exact)
    covered = errors <= 1.96 * np.array([each.std_errors for each in found])
    train = reviews("train")[:4000]
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    pipeline.fit(train["text"], train["label"])
    on_tiny = f"DistilBERT, {TINY_TEXTS} texts of {TINY} words"
    on_long = f"TF-IDF and logistic regression, {LONG_LIME_TEXTS} texts of {LONG} words"
    return [
        [
            f"Exact values within 1.96 standard errors ({on_tiny})",
            f"{covered.mean():.1%}",
            "90–98%",
        ],
        _lime_row(on_tiny, look_up, tiny, 4),
        _lime_row(on_long, pipeline.predict_proba, texts(LONG, LONG_LIME_TEXTS), 10),
    ]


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
