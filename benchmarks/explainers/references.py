"""What errors are measured against. Each is slow to compute, and cached."""

from itertools import compress, product
from typing import Any

import numpy as np

from benchmarks.explainers import peers
from benchmarks.explainers.inputs import LONG, Model, cached, texts
from explain import Explainer
from explain.calibration import calibrate

SHORT, TINY, TINY_TEXTS = 35, 10, 20
REFERENCE_SAMPLES, REFERENCE_SEED = 1000, 1000
KERNEL_EVALUATIONS = 2048
LONG_SAMPLES = 50
PERMUTATIONS = {SHORT: 50, LONG: 6}


class References:
    def __init__(self, model: Model, explainer: Explainer) -> None:
        self._name, self._explainer = model.name, explainer
        self.short, self.long = texts(SHORT, model.short_texts), texts(LONG, 1)[0]

    def mean_squared_error(self, text: str, scores: np.ndarray) -> float:
        """Compare with a long independent run, less that run's own variance."""
        reference, std_errors = self._run(text, samples=REFERENCE_SAMPLES, seed=REFERENCE_SEED)
        return float(np.mean((scores - reference) ** 2 - std_errors**2))

    def permutation_variance(self, text: str) -> float:
        """The expected squared error of 200 permutations, from the spread among fewer."""
        count = PERMUTATIONS[len(text.split())]
        _, std_errors = self._run(text, samples=count, estimator="permutation")
        return float(np.mean(std_errors**2) * count / 200)

    def kernel_error(self, text: str) -> float:
        scores = cached(
            (self._name, "KernelExplainer", KERNEL_EVALUATIONS, text),
            lambda: peers.kernel_shap(self._rough_probabilities, text, KERNEL_EVALUATIONS),
        )
        return self.mean_squared_error(text, scores)

    def long_variance(self) -> float:
        """A reference for 230 words would take hours, so this trusts the standard errors."""
        std_errors = self._run(self.long, samples=LONG_SAMPLES)[1]
        return float(np.mean(std_errors**2) * LONG_SAMPLES / 200)

    def table(self, text: str) -> dict[str, np.ndarray]:
        """Map the text of every coalition to its probabilities, in fp32."""
        words = text.split()
        variants = [" ".join(compress(words, row)) for row in product((0, 1), repeat=len(words))]
        rows = cached((self._name, "all", text), lambda: self._explainer.probabilities(variants))
        return dict(zip(variants, rows, strict=True))

    def _run(self, text: str, **settings: Any) -> np.ndarray:
        def compute() -> list[list[float] | None]:
            found = self._explainer.explain(text, "ss", **settings)
            return [found.scores, found.std_errors]

        return cached((self._name, settings, text), compute)

    def _rough_probabilities(self, batch: list[str]) -> np.ndarray:
        return calibrate(self._explainer._logits(batch, rough=True), self._explainer.temperature)
