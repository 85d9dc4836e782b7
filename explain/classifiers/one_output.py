"""One sigmoid output of a model, as two classes: its absence and its presence."""

import re
from dataclasses import replace

import numpy as np

from explain.classifiers.base import Aim, Classifier, Internals, Need
from explain.text import Span, Text


class OneOutput(Classifier):
    def __init__(self, whole: Classifier, output: int, name: str) -> None:
        self._whole, self._output = whole, output
        is_unnamed = len(whole.labels or ()) == 1 and re.fullmatch(r"LABEL_\d+", name)
        self.labels = ["0", "1"] if is_unnamed else [f"not {name}", name]
        self.token_limit = whole.token_limit
        self.provenance = whole.provenance | {"output": name}

    def count_tokens(self, text: Text) -> int:
        return self._whole.count_tokens(text)

    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        """Return 0 beside the output's logit, since their softmax is that logit's sigmoid."""
        return np.pad(self._whole.logits(texts, rough)[:, [self._output]], ((0, 0), (1, 0)))

    def lacks(self, need: Need) -> str | None:
        return self._whole.lacks(need)

    def internals(self, text: Text, spans: list[Span], aim: Aim) -> Internals:
        return self._whole.internals(text, spans, replace(aim, output=self._output))
