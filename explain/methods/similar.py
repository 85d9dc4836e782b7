"""The labelled texts that are nearest to this one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from explain import prose
from explain.classifiers.base import Classifier, NoExplanation
from explain.prose import Prediction, Prose, quoted
from explain.text import Text, joined
from explain.units import Units


class LabelledTexts:
    """Prepared texts with their labels, and a vector of length 1 for each."""

    def __init__(self, classifier: Classifier, examples: Sequence[tuple[Text, str]]) -> None:
        from sklearn.preprocessing import normalize

        self.texts, self.labels = [text for text, _ in examples], [label for _, label in examples]
        self.space = "last layer" if classifier.has_layers else "TF-IDF"
        vectors = classifier.last_layer if classifier.has_layers else _tf_idf(self.texts)
        self._vectors = lambda texts: normalize(vectors(texts))
        self._known = self._vectors(self.texts)

    def cosines(self, text: Text) -> np.ndarray:
        from sklearn.metrics.pairwise import linear_kernel

        return linear_kernel(self._vectors([text]), self._known)[0]


def similar(prediction: Prediction, labelled: LabelledTexts, neighbours: int) -> Prose:
    """List the nearest texts by cosine, each with its label, leaving out the text and repeats."""
    cosines, seen = labelled.cosines(prediction.text), {spelling(prediction.text)}
    nearest: list[int] = []
    for row in np.argsort(-cosines, kind="stable").tolist():
        if len(nearest) == neighbours or cosines[row] <= 0:
            break
        if (key := spelling(labelled.texts[row])) not in seen:
            seen.add(key)
            nearest.append(row)
    if not nearest:
        raise NoExplanation(
            f"no other labelled text is at all like {joined(prediction.text)[:40]!r}",
            "no similar text",
        )
    entries = [
        prose.labelled(quoted(joined(labelled.texts[row])), labelled.labels[row]) for row in nearest
    ]
    return Prose(
        "\n\n".join(f"- {entry}".replace("\n", "\n  ") for entry in entries),
        {"space": labelled.space, "cosines": cosines[nearest].tolist()},
    )


def spelling(text: Text) -> str:
    """Return what is the same for two texts that differ only in letter case and spacing."""
    return " ".join(joined(text).casefold().split())


def _tf_idf(texts: list[Text]) -> Callable[[list[Text]], Any]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    def words(text: Text) -> list[str]:
        # ICU finds the words of scripts that have no spaces.
        whole = spelling(text)
        found = (whole[start:end] for start, end in Units("word", None).words(whole))
        return ["".join(filter(str.isalnum, word)) or word for word in found]

    return TfidfVectorizer(analyzer=words, sublinear_tf=True).fit(texts).transform
