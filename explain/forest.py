"""TF-IDF and a random forest, saved in a form that runs no code when it is loaded."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.tree import DecisionTreeClassifier

from explain.explainer import Explainer
from explain.text import Text, joined

TREES, WORDS = "forest.skops", "words.json"
RARE = "<oov>"


@dataclass(frozen=True)
class Forest:
    labels: list[str]
    common: frozenset[str]
    vectorizer: TfidfVectorizer
    trees: RandomForestClassifier

    @classmethod
    def fit(
        cls,
        texts: list[str],
        gold: list[int],
        labels: list[str],
        *,
        trees: int,
        depth: int,
        rare: int,
        seed: int,
    ) -> Self:
        """Fit TF-IDF and a forest. A word seen at most `rare` times is replaced, later too."""
        counts = Counter(word for text in texts for word in text.lower().split())
        common = frozenset(word for word, count in counts.items() if count > rare)
        if not common:
            raise ValueError(f"no word occurs more than {rare} times; add texts, or lower `rare`")
        vectorizer = TfidfVectorizer()
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=seed % 2**32)
        forest.fit(vectorizer.fit_transform(_without_rare(texts, common)), gold)
        return cls(labels, common, vectorizer, forest)

    def probabilities(self, texts: list[Text]) -> np.ndarray:
        """Return each text's probabilities. A pair is read as one bag of words."""
        return self.trees.predict_proba(self._vectors([joined(text) for text in texts]))

    def importances(self, text: str | None = None) -> dict[str, float]:
        """Each term's Gini importance; within a text, times its TF-IDF there. Greatest first."""
        weights = self.trees.feature_importances_
        if text is not None:
            weights = weights * self._vectors([text]).toarray()[0]
        terms = self.vectorizer.get_feature_names_out()
        order = np.argsort(-weights, kind="stable")
        return {str(terms[i]): float(weights[i]) for i in order if weights[i] > 0}

    def _vectors(self, texts: list[str]) -> Any:
        return self.vectorizer.transform(_without_rare(texts, self.common))

    def save(self, folder: Path) -> None:
        import skops.io

        words = {
            "labels": self.labels,
            "common": sorted(self.common),
            "terms": self.vectorizer.get_feature_names_out().tolist(),
            "idf": self.vectorizer.idf_.tolist(),
        }
        (folder / WORDS).write_text(json.dumps(words), encoding="utf-8")
        skops.io.dump(self.trees, folder / TREES)

    @classmethod
    def load(cls, folder: Path) -> Self:
        import skops.io

        try:
            words = json.loads((folder / WORDS).read_bytes())
            vectorizer = TfidfVectorizer(vocabulary=words["terms"])
            vectorizer.idf_ = np.array(words["idf"])
            trees = skops.io.load(folder / TREES, trusted=["sklearn.tree._tree.Tree"])
            _check(trees, len(words["terms"]))
            return cls(words["labels"], frozenset(words["common"]), vectorizer, trees)
        except Exception as error:  # Zip, JSON and skops each have errors of their own.
            cause = str(error).strip().split("\n")[0]
            raise ValueError(
                f"{folder}: cannot be loaded as a forest ({cause}); delete it and train it again"
            ) from error


def _without_rare(texts: list[str], common: frozenset[str]) -> list[str]:
    return [" ".join(w if w in common else RARE for w in text.lower().split()) for text in texts]


def _check(forest: Any, terms: int) -> None:
    """Refuse a forest with damaged trees, whose indices scikit-learn would follow unchecked."""
    if type(forest) is not RandomForestClassifier or not all(
        type(each) is DecisionTreeClassifier and _is_sound(each.tree_, terms)
        for each in forest.estimators_
    ):
        raise ValueError("its trees are damaged")


def _is_sound(tree: Any, terms: int) -> bool:
    if not 0 < tree.node_count <= tree.capacity or tree.n_features != terms:
        return False
    forks = np.flatnonzero(tree.children_left != -1)
    children = np.array([tree.children_left[forks], tree.children_right[forks]])
    features = tree.feature[forks]
    inside = (forks < children) & (children < tree.node_count)
    return bool((inside & (features >= 0) & (features < terms)).all())


class ForestExplainer(Explainer):
    """The explainer of a saved forest, whose revision is the hash of its files."""

    def __init__(self, folder: Path, **options: Any) -> None:
        self.forest = Forest.load(folder)
        digest = hashlib.sha256((folder / TREES).read_bytes() + (folder / WORDS).read_bytes())
        self._model = {"name": folder.name, "revision": f"sha256:{digest.hexdigest()}"}
        super().__init__(self.forest.probabilities, labels=self.forest.labels, **options)

    @property
    def provenance(self) -> dict[str, Any]:
        found = super().provenance
        found["model"] |= self._model | {"device": "cpu", "precision": "fp32"}
        found["libraries"]["scikit-learn"] = version("scikit-learn")
        return found
