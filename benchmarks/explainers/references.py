"""What errors are measured against, and the peers' scores. Each is slow to compute, and cached.

The first release computes them, so they owe nothing to the code that they judge. It has no prompts,
so a prompted model's permutations are this checkout's.
"""

from contextlib import ExitStack
from functools import cached_property
from itertools import compress, product
from typing import Any

import numpy as np

from benchmarks.explainers import peers
from benchmarks.explainers.inputs import LONG, MEDIUM, SHORT, Model, cached
from benchmarks.explainers.versions import HERE, RELEASE, Version, released

REFERENCE_SAMPLES, REFERENCE_SEED = {SHORT: 1000, MEDIUM: 500}, 1000
PERMUTATIONS = {SHORT: 80, MEDIUM: 30, LONG: 12}
PROMPTED_PERMUTATIONS = 25
KERNEL_EVALUATIONS = 2048
ODDSHAP_EVALUATIONS_A_WORD = 42


class References(ExitStack):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model

    def reference(self, text: str) -> np.ndarray:
        """The scores and standard errors of a long run."""
        samples = REFERENCE_SAMPLES[len(text.split())]
        return self._run(text, samples=samples, seed=REFERENCE_SEED)

    def mean_squared_error(self, text: str, scores: np.ndarray) -> float:
        """Compare with the reference, less its own variance."""
        reference, std_errors = self.reference(text)
        return float(np.mean((scores - reference) ** 2 - std_errors**2))

    def promise(self, text: str) -> float:
        """The expected squared error of 200 permutations, from the spread among fewer."""
        count = PROMPTED_PERMUTATIONS if self._model.prompt else PERMUTATIONS[len(text.split())]
        _, std_errors = self._run(text, samples=count, estimator="permutation")
        return float(np.mean(std_errors**2) * count / 200)

    def kernel_error(self, text: str) -> float:
        scores = cached(
            (self._model.name, "KernelExplainer", KERNEL_EVALUATIONS, text),
            lambda: peers.kernel_shap(self._release.probabilities, text, KERNEL_EVALUATIONS),
        )
        return self.mean_squared_error(text, scores)

    def oddshap(self, text: str, seed: int) -> tuple[float, float]:
        """Its squared error, and the tokens that it evaluated."""
        budget = ODDSHAP_EVALUATIONS_A_WORD * len(text.split())

        def compute() -> np.ndarray:
            asked: list[str] = []

            def predict(texts: list[str]) -> np.ndarray:
                asked.extend(texts)
                return self._release.probabilities(texts)

            scores = peers.oddshap(predict, text, budget, seed)
            return np.append(scores, self._model.count_tokens(asked))

        found = cached((self._model.name, "OddSHAP", budget, seed, text), compute)
        return self.mean_squared_error(text, found[:-1]), found[-1]

    def table(self, text: str) -> dict[str, np.ndarray]:
        """Map the text of every coalition to its probabilities, in fp32."""
        words = text.split()
        variants = [" ".join(compress(words, row)) for row in product((0, 1), repeat=len(words))]
        rows = cached(
            (self._model.name, "all", text),
            lambda: self._release.probabilities(variants, rough=False),
        )
        return dict(zip(variants, rows, strict=True))

    @cached_property
    def _release(self) -> Version:
        return self.enter_context(Version(HERE if self._model.prompt else released(), self._model))

    def _run(self, text: str, **settings: Any) -> np.ndarray:
        def compute() -> list[np.ndarray]:
            run = self._release.explain(text, **settings)
            return [run.scores, run.std_errors]

        return cached((self._model.name, RELEASE, settings, text), compute)
