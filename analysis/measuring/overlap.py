"""Word F1 between the words that people marked, and against each method's top words."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.answers import replies
from analysis.answers.columns import parsed
from analysis.inference.estimates import Sample
from analysis.inference.jackknife import Floats
from analysis.vocabulary import in_order

Words = frozenset[int]
# Bounds the memory where thousands of people mark one text.
ROWS_AT_ONCE = 500


def overlaps(rows: pd.DataFrame) -> Iterator[tuple[str, Sample]]:
    marked = parsed(rows["answer"], lambda text: frozenset(json.loads(text))).tolist()
    yield "overlap", between_people(marked, rows)
    tops = parsed(rows["top_words"], replies.top_words).tolist()
    for method in in_order(method for top in tops for method in top):
        known = np.array([method in top for top in tops])
        scores = [f1(m, top[method]) for m, top in zip(marked, tops, strict=True) if method in top]
        yield f"overlap:{method}", Sample.of(scores, rows[known])


def f1(first: Words, second: Words) -> float:
    """Return the F1 of two sets of words. Two people who both mark nothing agree."""
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1.0


def between_people(marked: Sequence[Words], rows: pd.DataFrame) -> Sample:
    """Make the sample of F1 between people. Each pair who marked the same text counts once."""
    totals, counts = np.zeros(len(rows)), np.zeros(len(rows))
    for places in rows.groupby("text").indices.values():
        totals[places] = f1_with_others([marked[int(place)] for place in places])
        counts[places] = len(places) - 1
    return replace(Sample.of(totals, rows), counts=counts, in_pairs=True).where(counts > 0)


def f1_with_others(marked: Sequence[Words]) -> Floats:
    """Return each answer's F1, summed over the other answers."""
    times = Counter(marked)
    column = {word: place for place, word in enumerate(frozenset().union(*times))}
    chosen = np.zeros((len(times), len(column)))
    for row, words in enumerate(times):
        chosen[row, [column[word] for word in words]] = 1
    lengths, weights, sums = chosen.sum(axis=1), np.array(list(times.values())), []
    for start in range(0, len(times), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        both = lengths[some, None] + lengths
        scores = np.where(both > 0, 2 * chosen[some] @ chosen.T / np.maximum(both, 1), 1)
        sums += (scores @ weights - 1).tolist()
    by_answer = dict(zip(times, sums, strict=True))
    return np.array([by_answer[words] for words in marked]).clip(0)
