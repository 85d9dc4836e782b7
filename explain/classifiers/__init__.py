"""Any classifier behind one interface. Only this folder imports torch, and only when needed."""

import os
from typing import Any

from explain.classifiers.base import Classifier
from explain.classifiers.function import FunctionClassifier
from explain.classifiers.pipeline import pipeline_classifier
from explain.classifiers.served import ServedModel
from explain.prompts import Prompt
from explain.served.replies import Replies


def load_classifier(
    model: Any, *, tokenizer: Any, prompt: Prompt | None, labels: Any, device: str, precision: str
) -> Classifier:
    if isinstance(model, Replies):
        return ServedModel(model, prompt, labels)
    if hasattr(model, "fit"):
        classifier: Classifier = pipeline_classifier(model)
    elif isinstance(model, str | os.PathLike) or hasattr(model, "save_pretrained"):
        from explain.classifiers.huggingface import load_transformer

        return load_transformer(model, tokenizer, prompt, labels, device, precision)
    elif callable(model):
        classifier = FunctionClassifier(model, getattr(model, "__name__", type(model).__name__))
    else:
        raise ValueError(
            "model must be a Hub name, a folder made by save_pretrained, a transformers model or "
            "pipeline, a fitted scikit-learn pipeline, or a function from texts to probabilities, "
            f"not {type(model).__name__}"
        )
    if tokenizer is not None or prompt is not None:
        raise ValueError(
            "`tokenizer` and `prompt` are for a transformers model, and "
            f"{classifier.provenance['name']} is called with the texts themselves"
        )
    return classifier
