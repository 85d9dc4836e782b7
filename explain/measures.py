"""Faithfulness and plausibility, after DeYoung et al., ACL 2020 (ERASER)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explain import arguments
from explain.game import WordGame

if TYPE_CHECKING:
    from explain.explanation import Explanation
    from explain.record import Record

PERCENTAGES = np.array([1, 5, 10, 20, 50])


class Faithfulness(NamedTuple):
    """The confidence lost without the top words (high is good), and with only them (low is)."""

    comprehensiveness: float
    sufficiency: float


class Plausibility(NamedTuple):
    """How well the scores find the words that people marked. High is good."""

    auprc: float
    f1: float


def measure_faithfulness(game: WordGame, scores: ArrayLike) -> Faithfulness:
    counts = -(-PERCENTAGES * game.size // 100)
    top = _ranks(scores) < counts[:, None]
    without, only = game.values(np.concatenate([~top, top])).reshape(2, -1).mean(axis=1)
    return Faithfulness(float(game.confidence - without), float(game.confidence - only))


def plausibility(explanation: "Explanation | Record", marked: ArrayLike) -> Plausibility:
    """Return how well the scores of `explanation` find the words that people `marked`.

    `marked` has one boolean a word. In the result, `auprc` is the average precision, which is not
    ERASER's AUPRC: that is a trapezoid area. `f1` is that of as many top words as were marked.
    """
    from sklearn.metrics import average_precision_score

    scores = arguments.per_word("scores", explanation.scores or [], len(explanation.spans))
    marks = arguments.per_word("marked", marked, len(scores))
    if not np.isin(marks, (0, 1)).all():
        raise ValueError("marked: give true or false for each word")
    if not marks.any():
        raise ValueError("marked: no word is marked, so there is nothing to compare with")
    # With as many words chosen as marked, precision, recall and F1 are one number.
    f1 = marks[_ranks(scores) < marks.sum()].mean()
    return Plausibility(float(average_precision_score(marks, scores)), float(f1))


def _ranks(scores: ArrayLike) -> np.ndarray:
    """Rank the scores from 0 for the highest. Of equal scores, the earlier word comes first."""
    return np.argsort(np.argsort(-np.asarray(scores), kind="stable"))
