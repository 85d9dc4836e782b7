"""Which texts to explain. The same inputs always give the same draw, so a run can be replayed."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple, Protocol

from explain.record import item_id
from explain.text import Text, joined, parts_of
from studyapp.errors import StudyError
from studyapp.folder.job_settings import Explain
from studyapp.folder.options import ItemKey, Options, flaw_of, item_key
from studyapp.folder.splits import Example
from studyapp.words import count

BATCH = 32
# The search for a stratum gives up after this many texts for each example, and calls it empty.
SEARCHED_PER_EXAMPLE = 50


class Reader(Protocol):
    def prepare(self, text: Text) -> Text: ...

    def with_options(self, options: Mapping[str, str]) -> "Reader": ...


class Candidate(NamedTuple):
    text: Text
    label: str
    #: The text as its table has it, before cleaning and cutting.
    raw: Text
    options: Options = ()

    @property
    def key(self) -> ItemKey:
        return item_key(self.raw, self.options)

    @property
    def id(self) -> str:
        return item_id(joined(self.text), dict(self.options))


#: Takes texts, and maps each model's name to the label that it gives each, if any.
Predict = Callable[[list[Candidate]], dict[str, list[str | None]]]


class Stratum(NamedTuple):
    model: str
    predicted_label: str | None
    correct: bool


def common_cut(text: Text, readers: Sequence[Reader], options: Options = ()) -> Text:
    """Return the longest start of the text that every model reads whole; "" if there is none."""
    before = None
    try:
        # A shorter text can take more tokens, so a model may have to cut again.
        while text != before:
            before = text
            for reader in readers:
                text = reader.with_options(dict(options)).prepare(text)
    except ValueError:
        return ""
    return text if all(parts_of(text)) else ""


def candidates(examples: list[Example], readers: Sequence[Reader]) -> Iterator[Candidate]:
    """Yield each item once, as the models will see it, unless it has no one right answer."""
    labels = defaultdict(set)
    for text, label, options in examples:
        labels[text, options].add(label)
    seen = set()
    for (raw, options), (label, *others) in labels.items():
        if others or flaw_of(options, label):
            continue
        if (text := common_cut(raw, readers, options)) and (text, options) not in seen:
            seen.add((text, options))
            yield Candidate(text, label, raw, options)


class Tally:
    """A `Predict` that counts the texts that it is given, and those that each model gets right."""

    def __init__(self, predict: Predict) -> None:
        self._predict, self.texts = predict, 0
        self.right: dict[str, int] = {}

    def __call__(self, batch: list[Candidate]) -> dict[str, list[str | None]]:
        predicted = self._predict(batch)
        self.texts += len(batch)
        for model, labels in predicted.items():
            hits = sum(label == each.label for label, each in zip(labels, batch, strict=True))
            self.right[model] = self.right.get(model, 0) + hits
        return predicted


class PlainDraw:
    def __init__(self, pool: Iterator[Candidate]) -> None:
        self._pool = pool

    def take(self, place: int) -> Candidate | None:
        """Return the next text for one of the study's places, or None when there are no more."""
        return next(self._pool, None)


class StratifiedDraw:
    """Draws from the strata in turn. A replacement comes from the stratum that lost a text."""

    def __init__(
        self,
        pool: Iterator[Candidate],
        predict: Predict,
        models: list[str],
        labels: list[str],
        examples: int,
    ) -> None:
        self._pool, self._predict = pool, predict
        self._searched = islice(pool, SEARCHED_PER_EXAMPLE * examples)
        self._strata = [
            Stratum(model, label, correct)
            for model, correct, label in product(models, (True, False), labels)
        ]
        self._waiting: dict[Stratum, deque[Candidate]] = defaultdict(deque)
        self._taken: set[Candidate] = set()
        self.exhausted: list[Stratum] = []

    def take(self, place: int) -> Candidate | None:
        stratum = self._strata[place % len(self._strata)]
        while (example := self._next_in(stratum)) is None:
            if stratum not in self.exhausted:
                self.exhausted.append(stratum)
            if not (left := [each for each in self._strata if each not in self.exhausted]):
                return next(self._pool, None)
            stratum = left[len(self._taken) % len(left)]
        self._taken.add(example)
        return example

    def _next_in(self, stratum: Stratum) -> Candidate | None:
        waiting = self._waiting[stratum]
        while waiting or self._sort_a_batch():
            if waiting and (example := waiting.popleft()) not in self._taken:
                return example
        return None

    def _sort_a_batch(self) -> bool:
        batch = list(islice(self._searched, BATCH))
        for model, labels in self._predict(batch).items():
            for example, label in zip(batch, labels, strict=True):
                self._waiting[Stratum(model, label, label == example.label)].append(example)
        return bool(batch)


class RightShareDraw:
    """Draws `right_share` of the texts where every model is right, and the rest where none is."""

    def __init__(
        self, pool: Iterator[Candidate], predict: Predict, settings: Explain, origin: str
    ) -> None:
        self._pool, self._predict, self._settings, self._origin = pool, predict, settings, origin
        right = int((settings.right_share or 0) * settings.examples + 0.5)
        self._places = {True: right, False: settings.examples - right}
        self._waiting: dict[bool, deque[Candidate]] = {True: deque(), False: deque()}
        self._found: Counter[bool] = Counter()
        self._models: list[str] = []

    def take(self, place: int) -> Candidate:
        right = place < self._places[True]
        while not self._waiting[right]:
            if not self._sort_a_batch():
                raise StudyError(self._shortage(right))
        return self._waiting[right].popleft()

    def _sort_a_batch(self) -> bool:
        batch = list(islice(self._pool, BATCH))
        predicted = self._predict(batch)
        self._models = list(predicted)
        for example, *labels in zip(batch, *predicted.values(), strict=True):
            verdicts = {label == example.label for label in labels}
            # A model that abstains is neither right nor wrong.
            if len(verdicts) == 1 and None not in labels:
                self._waiting[right := verdicts.pop()].append(example)
                self._found[right] += 1
        return bool(batch)

    def _shortage(self, right: bool) -> str:
        settings, found, needed = self._settings, self._found[right], self._places[right]
        who = f"{self._models[0]} gets" if len(self._models) == 1 else "every model gets"
        lacking = ", but too many had to be replaced" if found >= needed else ""
        return (
            f"{self._origin}: [explain] right_share = {settings.right_share:g} of "
            f"{settings.examples} examples needs {count(needed, 'text')} that {who} "
            f"{'right' if right else 'wrong'}, and the table has {found:,}{lacking}. Add texts, "
            f"lower `examples` or {'lower' if right else 'raise'} `right_share`, then run "
            "`secondguess explain --restart`."
        )
