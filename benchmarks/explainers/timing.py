"""Time a job whose cost is linear in tokens, by running the model on an even sample of batches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter as clock

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.explainers.inputs import Model
from explain import Explainer

BATCH_SIZES = (1, 2, 4, 8, 16, 32)
LARGEST_BATCH_TOKENS = 2600
TRIAL_TOKENS, TIMED_TOKENS = 1500, 10_000


@dataclass(frozen=True)
class PeerTime:
    seconds: float
    batch_size: int


class Peer:
    """The model as the peers' users call it: plain transformers, fp32, padded batches."""

    def __init__(self, model: Model) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model.source)
        self._model = AutoModelForSequenceClassification.from_pretrained(model.source).eval()

    def time(self, job: Callable[[Callable[[list[str]], np.ndarray]], object]) -> PeerTime:
        """Run the job without a model, for its own time and its texts; then time the texts."""
        asked: list[str] = []

        def recorder(texts: list[str]) -> np.ndarray:
            asked.extend(texts)
            return np.tile([0.4, 0.6], (len(texts), 1))

        start = clock()
        job(recorder)
        own = clock() - start
        lengths = np.array([len(ids) for ids in self._tokenizer(asked)["input_ids"]])
        self._run(asked[:1])
        sizes = [size for size in BATCH_SIZES if size * lengths.max() <= LARGEST_BATCH_TOKENS]
        best = min(sizes, key=lambda size: self._seconds(asked, lengths, size, TRIAL_TOKENS))
        return PeerTime(own + self._seconds(asked, lengths, best, TIMED_TOKENS), best)

    def _seconds(self, texts: list[str], lengths: np.ndarray, size: int, tokens: int) -> float:
        batches = [slice(start, start + size) for start in range(0, len(texts), size)]
        padded = np.array([lengths[batch].max() * len(lengths[batch]) for batch in batches])
        count = int(np.ceil(tokens / padded.mean()))
        quantiles = (np.arange(count) + 0.5) / count
        sample = np.argsort(padded)[(quantiles * len(batches)).astype(int)]
        start = clock()
        for index in sample:
            self._run(texts[batches[index]])
        return (clock() - start) * padded.sum() / padded[sample].sum()

    @torch.inference_mode()
    def _run(self, texts: list[str]) -> None:
        self._model(**self._tokenizer(texts, padding=True, return_tensors="pt")).logits.softmax(1)


@dataclass
class Tally:
    batches: int = 0
    run_tokens: int = 0
    skipped_tokens: int = 0
    model_seconds: float = 0


@contextmanager
def thinned(explainer: Explainer, every: int) -> Iterator[Tally]:
    """Run one batch in `every` through the model, and give the others random logits."""
    classifier, tally = vars(explainer._classifier), Tally()
    forward = classifier["_rough"]

    def sometimes(sequences: list[list[int]]) -> torch.Tensor:
        tally.batches += 1
        tokens = sum(map(len, sequences))
        if tally.batches % every != every // 2:
            tally.skipped_tokens += tokens
            return torch.randn(len(sequences), 2)
        start = clock()
        logits = forward(sequences)
        tally.model_seconds += clock() - start
        tally.run_tokens += tokens
        return logits

    classifier["_rough"] = sometimes
    try:
        yield tally
    finally:
        classifier["_rough"] = forward


def seconds(job: Callable[[], object]) -> float:
    start = clock()
    job()
    return clock() - start


def scaled_seconds(explainer: Explainer, text: str, method: str, every: int) -> float:
    with thinned(explainer, every) as tally:
        spent = seconds(lambda: explainer.explain(text, method))
    return spent + tally.model_seconds * tally.skipped_tokens / tally.run_tokens
