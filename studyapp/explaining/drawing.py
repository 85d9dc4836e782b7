"""Which texts to explain. The same inputs always give the same draw, so a run can be replayed."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from explain import Explainer
from studyapp.explaining.classifiers import Classifier
from studyapp.folder.splits import Example

BATCH = 32
# A stratum that is this rare counts as empty, which bounds the search for it.
SEARCHED_PER_EXAMPLE = 50


class Stratum(NamedTuple):
    model: str
    predicted_label: str
    correct: bool


def common_cut(text: str, explainers: list[Explainer]) -> str:
    """The longest start of the text that every model reads whole; "" if there is none."""
    before = None
    try:
        # A shorter text can take more tokens, so a model may have to cut again.
        while text != before:
            before = text
            for explainer in explainers:
                text = explainer.prepare(text)
    except ValueError:
        return ""
    return text


def candidates(examples: list[Example], explainers: list[Explainer]) -> Iterator[Example]:
    """Each text once, as the models will see it, unless the file labels it in two ways."""
    labels = defaultdict(set)
    for text, label in examples:
        labels[text].add(label)
    seen = {""}
    for raw, (label, *others) in labels.items():
        if not others and (text := common_cut(raw, explainers)) not in seen:
            seen.add(text)
            yield Example(text, label)


class PlainDraw:
    def __init__(self, pool: Iterator[Example]) -> None:
        self._pool = pool

    def take(self, place: int) -> Example | None:
        """The next text for one of the study's places, or None when there are no more."""
        return next(self._pool, None)


class StratifiedDraw:
    """Places go to the strata in turn, so a replacement comes from the stratum that lost a text."""

    def __init__(
        self,
        pool: Iterator[Example],
        models: list[tuple[Classifier, Explainer]],
        labels: list[str],
        examples: int,
    ) -> None:
        self._pool, self._models = pool, models
        self._searched = islice(pool, SEARCHED_PER_EXAMPLE * examples)
        self._strata = [
            Stratum(classifier.model, label, correct)
            for (classifier, _), correct, label in product(models, (True, False), labels)
        ]
        self._waiting: dict[Stratum, deque[Example]] = defaultdict(deque)
        self._taken: set[Example] = set()
        self.exhausted: list[Stratum] = []

    def take(self, place: int) -> Example | None:
        stratum = self._strata[place % len(self._strata)]
        while (example := self._next_in(stratum)) is None:
            if stratum not in self.exhausted:
                self.exhausted.append(stratum)
            if not (left := [each for each in self._strata if each not in self.exhausted]):
                return next(self._pool, None)
            stratum = left[len(self._taken) % len(left)]
        self._taken.add(example)
        return example

    def _next_in(self, stratum: Stratum) -> Example | None:
        waiting = self._waiting[stratum]
        while waiting or self._sort_a_batch():
            if waiting and (example := waiting.popleft()) not in self._taken:
                return example
        return None

    def _sort_a_batch(self) -> bool:
        batch = list(islice(self._searched, BATCH))
        for classifier, explainer in self._models:
            outputs = explainer.logits([text for text, _ in batch]).argmax(axis=1)
            for example, output in zip(batch, outputs, strict=True):
                label = classifier.labels[output]
                stratum = Stratum(classifier.model, label, label == example.label)
                self._waiting[stratum].append(example)
        return bool(batch)
