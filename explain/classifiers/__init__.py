"""Any classifier behind one interface. Only this folder imports torch, and only when needed."""

import os
from typing import Any, Protocol

import numpy as np

from explain.classifiers.function import FunctionClassifier
from explain.classifiers.pipeline import pipeline_classifier


class Classifier(Protocol):
    labels: list[str] | None
    token_limit: int | None
    provenance: dict[str, Any]

    def count_tokens(self, text: str) -> int: ...

    def logits(self, texts: list[str], rough: bool) -> np.ndarray:
        """Give a row a text. `rough` allows bf16 products."""


def load_classifier(model: Any, *, device: str, precision: str) -> Classifier:
    if isinstance(model, str | os.PathLike):
        from explain.classifiers.huggingface import HuggingFaceClassifier

        return HuggingFaceClassifier(os.fspath(model), device=device, precision=precision)
    if hasattr(model, "fit"):
        return pipeline_classifier(model)
    if callable(model) and not hasattr(model, "save_pretrained"):
        return FunctionClassifier(model, getattr(model, "__name__", type(model).__name__))
    raise ValueError(
        "model must be a Hub name, a folder made by save_pretrained, a fitted scikit-learn "
        f"pipeline, or a function from texts to probabilities, not {type(model).__name__}"
    )
