"""The fewest words whose deletion changes the label, after Martens and Provost (2014)."""

import heapq

import numpy as np

from explain.classifiers.base import NoExplanation
from explain.game import WordGame
from explain.prose import Prediction, Prose, labelled, struck

Words = frozenset[int]
#: The new label must lead by this, so that another machine's rounding gives it too.
LEAD = 1e-4


def counterfactual(prediction: Prediction, max_deleted: int, max_tries: int) -> Prose:
    """Strike out the fewest words found to change the label, and give the label that results."""
    game = prediction.game
    search = Search(game, max_tries)
    words = search.shortest(min(max_deleted, game.size - 1))
    if words is None:
        raise NoExplanation(
            f"no deletion of up to {max_deleted} words was found to change the label of "
            f"{game.text[:40]!r}, in {len(search.leads):,} tries; raise max_deleted or max_tries",
            "no counterfactual",
        )
    deleted, label = sorted(words), search.labels[words]
    facts = {"tries": len(search.leads), "is_shortest": search.is_complete}
    name = prediction.names[label]
    if name in prediction.options:
        # People may be shown the options shuffled, and without their letters.
        name = prediction.options[name]
    return Prose(labelled(struck(game.text, game.spans, deleted), name), facts, deleted, label)


class Search:
    """Best first: always add a word to the deletion that leaves the label the smallest lead.

    Once the label has changed, the tries that are left go to shorter deletions.
    """

    def __init__(self, game: WordGame, max_tries: int) -> None:
        self._game, self._max_tries = game, max_tries
        #: For each deletion tried, the first label's lead over the best other, and the new label.
        self.leads: dict[Words, float] = {}
        self.labels: dict[Words, int] = {}
        #: Whether every shorter deletion was tried.
        self.is_complete = True

    def shortest(self, most: int) -> Words | None:
        best: Words | None = None
        waiting: list[tuple[float, int, list[int]]] = [(0.0, 0, [])]
        while waiting and self.is_complete:
            _, size, words = heapq.heappop(waiting)
            if size >= most:
                continue
            longer = [frozenset([*words, w]) for w in range(self._game.size) if w not in words]
            tried = self._try(longer)
            for each in tried:
                heapq.heappush(waiting, (self.leads[each], len(each), sorted(each)))
            if changing := self._strongest(tried):
                best = self._pruned(changing)
                most = len(best) - 1
        return best

    def _pruned(self, words: Words) -> Words:
        """Put back each word that the change of label does not need."""
        shorter = [words - {word} for word in sorted(words) if len(words) > 1]
        self._try(shorter)
        return self._pruned(found) if (found := self._strongest(shorter)) else words

    def _strongest(self, deletions: list[Words]) -> Words | None:
        changing = [each for each in deletions if self.leads.get(each, 0) < -LEAD]
        return min(changing, key=self.leads.__getitem__, default=None)

    def _try(self, deletions: list[Words]) -> list[Words]:
        """Measure those of `deletions` that are new, as far as the tries last, and return them."""
        new = [each for each in deletions if each not in self.leads]
        room = self._max_tries - len(self.leads)
        self.is_complete &= len(new) <= room
        if not (new := new[:room]):
            return []
        kept = np.ones((len(new), self._game.size), dtype=bool)
        for row, words in zip(kept, new, strict=True):
            row[list(words)] = False
        first = self._game.predicted
        for words, row in zip(new, self._game.probabilities(kept), strict=True):
            self.leads[words] = float(row[first] - np.delete(row, first).max())
            self.labels[words] = int(row.argmax())
        return new
