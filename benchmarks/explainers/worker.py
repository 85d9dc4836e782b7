"""Explain with whichever checkout is first on the path: pickled requests in, replies out.

It runs as a script, so it must work with every version that the benchmark compares.
"""

import os
import pickle
import sys
from pathlib import Path
from time import perf_counter as clock
from typing import Any

import numpy as np
import torch

from explain import Explainer

# The texts of one call to the model, and whether reduced precision was allowed.
Call = tuple[list[str], bool]


class Worker:
    def load(self, source: str, hide_bf16: bool, **settings: Any) -> str:
        if hide_bf16:
            torch.cpu._is_avx512_bf16_supported = lambda: False
            torch.cpu._is_amx_tile_supported = lambda: False
        self._explainer = Explainer(source, device="cpu", **settings)
        self._logits = self._explainer._logits
        # The first products compile their kernels.
        self._explainer.explain("A warm cast, but the plot drags on and on. " * 3, samples=10)
        return self._explainer.provenance["model"]["precision"]

    def explain(self, text: str, method: str, dry: bool, **options: Any) -> dict[str, Any]:
        """A `dry` run gets random logits: enough for a method whose work never depends on them."""
        calls: list[Call] = []
        model_seconds, rng = 0.0, np.random.default_rng(0)

        def recorded(texts: list[str], rough: bool) -> np.ndarray:
            nonlocal model_seconds
            calls.append((texts, rough))
            start = clock()
            logits = rng.normal(size=(len(texts), 2)) if dry else self._logits(texts, rough)
            model_seconds += clock() - start
            return logits

        vars(self._explainer)["_logits"] = recorded
        start = clock()
        found = self._explainer.explain(text, method, **options)
        seconds = clock() - start
        return {
            "scores": np.array(found.scores),
            "std_errors": np.array(found.std_errors or []),
            "seconds": seconds,
            "own_seconds": seconds - model_seconds,
            "calls": calls,
        }

    def logits(self, texts: list[str], rough: bool) -> np.ndarray:
        starts = range(0, len(texts), 512)
        return np.concatenate([self._logits(texts[at : at + 512], rough) for at in starts])

    def seconds(self, texts: list[str], rough: bool) -> float:
        start = clock()
        self._logits(texts, rough)
        return clock() - start

    def peak_gigabytes(self) -> float:
        # getrusage would not do: on Linux a child starts with its parent's peak.
        kibibytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        return int(kibibytes) * 1024 / 1e9


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    worker = Worker()
    while request := pickle.load(sys.stdin.buffer):
        name, arguments = request
        pickle.dump(getattr(worker, name)(**arguments), replies)
        replies.flush()


if __name__ == "__main__":
    serve()
