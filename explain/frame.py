"""Explanations as a table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from explain.explanation import Explanation
from explain.record import text_id

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = [
    *("explanation", "text_id", "method", "predicted_label", "confidence", "target"),
    *("part", "position", "word", "start", "end", "score", "std_error", "important", "uncertain"),
]


def to_frame(explanations: Iterable[Explanation] | Explanation) -> "pd.DataFrame":
    """Return `explanations`, one or several, as a DataFrame with a row for each word.

    `explanation` and `position` count the explanations and their words from 0. `target` is the
    class explained, and `part` is 1 in the second part of a pair. `start` and `end` point into the
    explanation's text. `important` and `uncertain` mark the words shown.

    >>> from explain import Explainer
    >>> def predict(texts):
    ...     return [[0.1, 0.9] if "fine" in text else [0.5, 0.5] for text in texts]
    >>> frame = to_frame(Explainer(predict).explain("fine film", "loo"))
    >>> frame[["word", "score", "important"]]
       word  score  important
    0  fine    0.4       True
    1  film    0.0      False
    """
    import pandas as pd

    several = [explanations] if isinstance(explanations, Explanation) else explanations
    rows = [row for number, each in enumerate(several) for row in _rows(number, each)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(number: int, found: Explanation) -> list[tuple[Any, ...]]:
    if not isinstance(found, Explanation):
        raise ValueError(f"to_frame takes explanations, not {type(found).__name__}")
    found.check_scored()
    shared = number, text_id(found.text), found.method, found.predicted_label
    second = found.parts[1][0] if found.parts else len(found.text)
    errors = found.std_errors or [float("nan")] * len(found.spans)
    return [
        (
            *(*shared, found.confidence, found.explained_label),
            *(int(start >= second), word, found.text[start:end], start, end),
            *(found.scores[word], errors[word], word in found.important, word in found.uncertain),
        )
        for word, (start, end) in enumerate(found.spans)
    ]
