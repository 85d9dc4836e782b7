"""Time a peer, whose cost is linear in tokens, by running an even sample of its batches."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter as clock

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.explainers.inputs import Model

BATCH_SIZES = (1, 2, 4, 8, 16, 32)
LARGEST_BATCH_TOKENS = 2600
TRIAL_TOKENS, TIMED_TOKENS = 1200, 8000


@dataclass(frozen=True)
class PeerTime:
    seconds: float
    batch_size: int


class Peer:
    """The model as the peers' users call it: plain transformers, fp32, padded batches.

    A prompted model makes one pass a text, and computes the next token's logits alone.
    """

    def __init__(self, model: Model) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model.source)
        kind = AutoModelForCausalLM if model.prompt else AutoModelForSequenceClassification
        self._model = kind.from_pretrained(model.source).eval()
        self._prompt = model.prompt or "{text}"
        self._options = {"logits_to_keep": 1, "use_cache": False} if model.prompt else {}
        if model.prompt:
            self._tokenizer.pad_token = self._tokenizer.eos_token
            self._tokenizer.padding_side = "left"

    def time(self, job: Callable[[Callable[[list[str]], np.ndarray]], object]) -> PeerTime:
        """Run the job without a model, for its own time and its texts; then time the texts."""
        asked: list[str] = []

        def recorder(texts: list[str]) -> np.ndarray:
            asked.extend(self._prompt.format(text=text) for text in texts)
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
        inputs = self._tokenizer(texts, padding=True, return_tensors="pt")
        self._model(**inputs, **self._options).logits.softmax(-1)
