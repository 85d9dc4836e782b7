"""The way in: a classifier, its calibration, and every method."""

import copy
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explain import arguments
from explain.calibration import calibrate
from explain.classifiers import load_classifier
from explain.explanation import Explanation
from explain.game import Scores, WordGame, blocks
from explain.methods.lime import lime
from explain.methods.loo import leave_one_out
from explain.methods.random import random_scores
from explain.methods.shapley import ESTIMATORS, shapley
from explain.record import text_id
from explain.text import clean, cut, word_spans

METHODS = ("loo", "ss", "lime", "random")
DEFAULT_SAMPLES = {"ss": 200, "lime": 5000}
MAX_SAMPLES = 100_000
MAX_WORDS = 1024
# Below this a score is rounding error, and its sign must not earn a word a highlight.
NEGLIGIBLE = 1e-12
# Looking one up reads the disk, and every explanation records three.
version = cache(metadata.version)


class Explainer:
    """Explain a Hub model, a folder, a fitted scikit-learn pipeline, or a function.

    The function takes a list of texts and returns probabilities, a row a text. `labels` names the
    classes in the model's own order. `precision="fp32"` keeps `ss` and `lime` from using bf16.
    """

    def __init__(
        self,
        model: Any,
        *,
        temperature: float = 1.0,
        labels: Sequence[str] | None = None,
        max_tokens: int = 256,
        word_pattern: str = r"\S+",
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        self.temperature = temperature
        self._pattern: re.Pattern[str] = arguments.pattern(word_pattern)
        max_tokens = arguments.whole("max_tokens", max_tokens, 1)
        arguments.one_of("precision", precision, ("auto", "fp32"))
        self._classifier = load_classifier(model, device=device, precision=precision)
        self._max_tokens = min(max_tokens, self._classifier.token_limit or max_tokens)
        own = self._classifier.labels
        self._labels = own if labels is None else arguments.label_names(labels, own)

    @property
    def temperature(self) -> float:
        return self._temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        self._temperature = arguments.positive("temperature", value)

    @property
    def labels(self) -> list[str]:
        """The name of each class, in the order of the columns of `probabilities`."""
        if self._labels is None:
            self._logits(["a text"], rough=False)
        return list(self._labels or ())

    @property
    def provenance(self) -> dict[str, Any]:
        """All that decides this explainer's results, ready for JSON."""
        model = copy.deepcopy(self._classifier.provenance)
        libraries = {name: version(name) for name in ("secondguess", "numpy", "scipy")}
        return {
            "libraries": libraries | model.pop("libraries"),
            "model": model,
            "temperature": self.temperature,
            "max_tokens": self._max_tokens,
            "word_pattern": self._pattern.pattern,
        }

    def prepare(self, text: str) -> str:
        """Clean the text and cut it at a word boundary. Preparing it again changes nothing."""
        return cut(clean(text), self._pattern, self._max_tokens, self._classifier.count_tokens)

    def words(self, text: str) -> list[str]:
        """List the words of the prepared text: each gets one score."""
        text = self.prepare(text)
        return [text[start:end] for start, end in word_spans(text, self._pattern)]

    def logits(self, texts: Iterable[str]) -> np.ndarray:
        """Prepare each text and give its uncalibrated logits, never computed in bf16."""
        if isinstance(texts, str):
            raise ValueError("texts must be a list of strings; put a single text in a list")
        prepared = [self.prepare(text) for text in texts]
        tables = [self._logits(prepared[block], rough=False) for block in blocks(len(prepared))]
        return np.concatenate(tables) if tables else np.empty((0, len(self.labels)))

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """Prepare each text and give its calibrated probabilities."""
        return calibrate(self.logits(texts), self.temperature)

    def explain(
        self,
        text: str,
        method: str = "ss",
        *,
        seed: int = 0,
        samples: int | None = None,
        estimator: str = "regression",
        num_features: int = 10,
        shown: int = 3,
        counts: tuple[int, int] | None = None,
    ) -> Explanation:
        """Score each word, and pick up to `shown` important and `shown` uncertain ones.

        `samples` is the number of permutations whose accuracy `ss` matches (200), or of deletions
        for `lime` (5,000). `estimator` is for `ss`, and `num_features` for `lime`. `counts` tells
        `random` how many important and uncertain words to show. Other methods ignore each.
        """
        arguments.one_of("method", method, METHODS)
        shown = arguments.whole("shown", shown, 1)
        seed = arguments.whole("seed", seed, 0)
        game = self._game(text)
        # With the seed alone, all texts of one length would share their random draws.
        rng = np.random.default_rng([seed, int(text_id(game.text), 16)])
        if method == "loo":
            return self._explanation(game, method, leave_one_out(game), shown)
        if method == "random":
            pair = arguments.highlight_counts(counts, shown, game.size)
            scores = random_scores(game, rng, *pair)
            return self._explanation(game, method, scores, max(pair), seed=seed)
        samples = DEFAULT_SAMPLES[method] if samples is None else samples
        samples = arguments.whole("samples", samples, 2, MAX_SAMPLES)
        settings: dict[str, Any] = {"samples": samples}
        if method == "ss":
            settings["estimator"] = arguments.one_of("estimator", estimator, ESTIMATORS)
            scores = shapley(game, rng, **settings)
        else:
            settings["num_features"] = arguments.whole("num_features", num_features, 1)
            scores = lime(game, rng, **settings)
        return self._explanation(game, method, scores, shown, seed=seed, **settings)

    def from_scores(
        self,
        text: str,
        scores: ArrayLike,
        *,
        method: str,
        std_errors: ArrayLike | None = None,
        shown: int = 3,
    ) -> Explanation:
        """Make an explanation of your own scores for the predicted label, one for each of `words`.

        `method` is the name that they go by in a study. The confidences are measured here.
        """
        shown = arguments.whole("shown", shown, 1)
        game = self._game(text)
        own = Scores(
            arguments.per_word("scores", scores, game.size),
            None if std_errors is None else arguments.per_word("std_errors", std_errors, game.size),
        )
        return self._explanation(game, method, own, shown)

    def confidence_without(self, text: str, deletions: Sequence[Sequence[int]]) -> list[float]:
        """The confidence in the whole text's label after each deletion: indices into `words`."""
        game = self._game(text)
        kept = np.ones((len(deletions), game.size), dtype=bool)
        for row, words in zip(kept, deletions, strict=True):
            row[[arguments.whole("a word's index", each, 0, game.size - 1) for each in words]] = 0
        return game.values(kept).tolist() if len(kept) else []

    def _game(self, text: str) -> WordGame:
        text = self.prepare(text)
        spans = list(word_spans(text, self._pattern))
        if not spans:
            cause = (
                f"nothing matches word_pattern {self._pattern.pattern}" if text else "it is empty"
            )
            raise ValueError(f"the text has no words: {cause}")
        if len(spans) > MAX_WORDS:
            raise ValueError(
                f"the text has {len(spans):,} words, and at most {MAX_WORDS:,} can be explained; "
                "lower max_tokens"
            )
        return WordGame(
            text,
            spans,
            lambda texts, rough: calibrate(self._logits(texts, rough), self.temperature),
        )

    def _logits(self, texts: list[str], rough: bool) -> np.ndarray:
        logits = self._classifier.logits(texts, rough)
        classes = logits.shape[1]
        # A function shows how many classes it has only when it is called.
        self._labels = self._labels or [str(index) for index in range(classes)]
        if classes != len(self._labels):
            raise ValueError(f"the model returned {classes} classes for the labels {self._labels}")
        if not np.isfinite(logits).all():
            raise ValueError("the model returned NaN or infinity; its weights may be damaged")
        return logits

    def _explanation(
        self, game: WordGame, method: str, scores: Scores, shown: int, **settings: Any
    ) -> Explanation:
        values = np.where(np.abs(scores.values) < NEGLIGIBLE, 0.0, scores.values)
        uncertain = strongest(-values, shown)
        return Explanation(
            method=method,
            text=game.text,
            spans=game.spans,
            labels=self.labels,
            predicted_label=self.labels[game.predicted],
            confidence=game.confidence,
            scores=values.tolist(),
            std_errors=None if scores.std_errors is None else scores.std_errors.tolist(),
            important=strongest(values, shown),
            uncertain=uncertain,
            confidence_after=game.without(uncertain),
            provenance=self.provenance | settings,
        )


def strongest(scores: np.ndarray, count: int) -> list[int]:
    return [int(word) for word in np.argsort(-scores, kind="stable")[:count] if scores[word] > 0]
