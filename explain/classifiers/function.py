"""A function from a list of texts to probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explain.arguments import numbers
from explain.calibration import are_probabilities
from explain.classifiers.base import Classifier
from explain.text import Text, joined

# A forest can give a class exactly 0, whose logarithm no temperature could move.
SMALLEST_PROBABILITY = 1e-15
TEXTS_A_CALL = 256


class FunctionClassifier(Classifier):
    def __init__(self, predict: Callable[[list[Any]], Any], name: str) -> None:
        self._predict = predict
        self.provenance = {"name": name, "revision": None, "libraries": {}}

    def count_tokens(self, text: Text) -> int:
        return len(joined(text).split())

    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        starts = range(0, len(texts), TEXTS_A_CALL)
        tables = [self._probabilities(texts[start : start + TEXTS_A_CALL]) for start in starts]
        return np.log(np.maximum(np.concatenate(tables), SMALLEST_PROBABILITY))

    def _probabilities(self, texts: list[Text]) -> np.ndarray:
        returned = self._predict(texts)
        wanted = f"it must return a row for each of {len(texts)} texts and a column for each class"
        try:
            table = numbers(returned)
        except (TypeError, ValueError, RuntimeError) as error:
            raise ValueError(
                f"the model returned no table of numbers ({error}); {wanted}"
            ) from None
        if table.ndim != 2 or len(table) != len(texts) or table.shape[1] < 2:
            raise ValueError(f"the model returned the shape {table.shape}; {wanted}")
        for text, row in zip(texts, table, strict=True) if not are_probabilities(table) else ():
            start = joined(text)[:60]
            if not np.isfinite(row).all():
                raise ValueError(f"the model returned NaN or infinity for the text {start!r}")
            if not are_probabilities(row[None]):
                raise ValueError(
                    f"the model returned {row.round(3).tolist()} for the text {start!r}, which "
                    "are not probabilities that sum to 1; if they are logits, apply a softmax"
                )
        return table
