"""A prompted model on one item, whose options fill the prompt and are its only classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explain.classifiers.base import Classifier, Need, Written
from explain.prompts import listed
from explain.text import Text


class OneItem(Classifier):
    def __init__(self, whole: Classifier, options: Mapping[str, str]) -> None:
        if not whole.takes_options:
            raise ValueError("options need a language model with {options} in its `prompt`")
        own = whole.labels or []
        if len(options) < 2 or not set(options) <= set(own):
            raise ValueError(f"options must have two or more of the labels {own} as their keys")
        self._whole, self._listing = whole, listed(options)
        self._outputs = [own.index(label) for label in options]
        self.labels = list(options)
        self.token_limit = whole.token_limit
        self.provenance = whole.provenance
        self.has_probabilities = whole.has_probabilities

    def count_tokens(self, text: Text) -> int:
        with self._whole.offering(self._listing):
            return self._whole.count_tokens(text)

    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        with self._whole.offering(self._listing):
            return self._whole.logits(texts, rough)[:, self._outputs]

    def answered(self, text: Text, labels: Sequence[str] = ()) -> dict[str, Any]:
        with self._whole.offering(self._listing):
            return self._whole.answered(text, self.labels or ())

    def write(self, text: Text, request: str, max_tokens: int) -> Written:
        with self._whole.offering(self._listing):
            return self._whole.write(text, request, max_tokens)

    def lacks(self, need: Need) -> str | None:
        if need == "prompt":
            return None
        return "these are not read for items with options of their own"
