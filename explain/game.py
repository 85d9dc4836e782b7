"""The confidence in one class, as a function of which words are kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from explain.text import PAIR_BREAK, Span

# Coalitions are turned into texts, tokens or floats this many at a time, to bound memory.
BLOCK = 512
# Reduced precision is checked against fp32 on so many coalitions, but at most one in so many.
AUDITED, AUDIT_STRIDE = 16, 12


@dataclass(frozen=True)
class Scores:
    values: np.ndarray
    std_errors: np.ndarray | None = None
    # What the method found out on the way, for the explanation's provenance.
    facts: dict[str, Any] = field(default_factory=dict)


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, count, BLOCK))


class WordGame:
    """A text's confidence in one class, for any coalition of its words.

    A coalition is a row of booleans, true for each word that is kept. The class is `target`, or
    else the one predicted for the whole text. `rounds` says that the model's rough arithmetic is
    coarser than fp32.
    """

    def __init__(
        self,
        text: str,
        spans: list[Span],
        predict: Callable[[list[str], bool], np.ndarray],
        target: int | None = None,
        rounds: bool = False,
    ) -> None:
        self._rounds = rounds
        self.text = text
        self.spans = spans
        self.size = len(spans)
        self._predict = predict
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        self._pieces = list(map(text.__getitem__, map(slice, edges, edges[1:])))
        probabilities = predict([text], False)[0]
        self.predicted = int(probabilities.argmax())
        self.target = self.predicted if target is None else target
        self.confidence = float(probabilities[self.target])

    def texts(self, coalitions: np.ndarray) -> list[str]:
        """Return each coalition's text, with the other words deleted and what is between kept."""
        kept = np.ones((len(coalitions), len(self._pieces)), dtype=bool)
        kept[:, 1::2] = coalitions
        return [_tidied("".join(compress(self._pieces, row))) for row in kept.tolist()]

    def values(self, coalitions: np.ndarray, *, rough: bool = False) -> np.ndarray:
        """Measure each coalition. A method that averages many may allow `rough` arithmetic."""
        _, first, inverse = np.unique(
            np.packbits(coalitions, axis=1), axis=0, return_index=True, return_inverse=True
        )
        # Texts of one length batch best.
        order = np.argsort(coalitions.sum(axis=1)[first], kind="stable")
        values = np.empty(len(first))
        for block in blocks(len(order)):
            values[order[block]] = self._measure(self.texts(coalitions[first[order[block]]]), rough)
        return values[inverse.ravel()]

    def probabilities(self, coalitions: np.ndarray) -> np.ndarray:
        """Measure every class, with a row for each coalition."""
        tables = [self._predict(self.texts(coalitions[b]), False) for b in blocks(len(coalitions))]
        return np.concatenate(tables)

    def rounding_variance(self, coalitions: np.ndarray, rough_values: np.ndarray) -> float:
        """Return the variance that rough arithmetic adds to a score, and no averaging removes.

        A few coalitions of all sizes are measured again in fp32. Their mean squared error is shared
        among the words. That is ample: with int8, a quarter to a half of it reached the scores.
        """
        if not self._rounds:
            return 0.0
        stride = max(len(coalitions) // AUDITED, min(AUDIT_STRIDE, len(coalitions)))
        rows = np.argsort(coalitions.sum(axis=1), kind="stable")[stride // 2 :: stride]
        return float(np.mean((self.values(coalitions[rows]) - rough_values[rows]) ** 2) / self.size)

    def without(self, words: list[int] | range) -> float:
        return float(self.values(~np.isin(np.arange(self.size), words)[None])[0])

    def _measure(self, texts: list[str], rough: bool) -> list[float]:
        known = {self.text: self.confidence}
        # Different coalitions of repeated words can spell the same text.
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._predict(new, rough)[:, self.target], strict=True))
        return [known[text] for text in texts]


def _tidied(text: str) -> str:
    return PAIR_BREAK.join(" ".join(part.split()) for part in text.split(PAIR_BREAK))
