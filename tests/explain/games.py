"""Small classifiers written as functions, and Shapley values by their definition."""

from itertools import combinations
from math import factorial

import numpy as np

LEXICON = {"great": 2.0, "warm": 1.2, "funny": 0.8, "slow": -0.7, "dull": -1.5, "drags": -1.0}
REVIEW = "The cast is warm and not dull but the slow plot drags"


def sentiment(texts):
    """Not additive: "not" flips the next word that is kept, and a sigmoid saturates."""
    totals = []
    for words in map(str.split, texts):
        signs = [-1 if before == "not" else 1 for before in ["", *words]]
        total = sum(sign * LEXICON.get(word, 0) for sign, word in zip(signs, words, strict=False))
        totals.append(0.2 + 3 * total / (2 + len(words)) ** 0.5)
    positive = 1 / (1 + np.exp(-np.array(totals)))
    return np.column_stack([1 - positive, positive])


class Spy:
    """A classifier that remembers every call."""

    def __init__(self, predict=sentiment):
        self.predict, self.calls = predict, []

    def __call__(self, texts):
        self.calls.append(texts)
        return self.predict(texts)

    @property
    def texts(self):
        return [text for call in self.calls for text in call]


def shapley_by_definition(predict, text):
    words = text.split()
    n, label = len(words), predict([text])[0].argmax()
    subsets = [kept for size in range(n + 1) for kept in combinations(range(n), size)]
    values = predict([" ".join(words[i] for i in kept) for kept in subsets])[:, label]
    value = dict(zip(map(frozenset, subsets), values, strict=True))
    scores = np.zeros(n)
    for kept in value:
        for word in set(range(n)) - kept:
            weight = factorial(len(kept)) * factorial(n - len(kept) - 1) / factorial(n)
            scores[word] += weight * (value[kept | {word}] - value[kept])
    return scores
