"""A protocol's lists: which texts one sitting takes, and under which model."""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from typing import NamedTuple

from explain import Record
from protocols import Protocol, is_five_questions
from protocols.values import column_in
from studyapp.design.assignment.layout import item_lists
from studyapp.design.assignment.spreading import spread_evenly, spread_with_labels
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design
from studyapp.jobs.explaining.replacements import as_first_drawn


@dataclass(frozen=True)
class Text:
    dataset: str
    text_id: str
    #: The model whose prediction is shown, unless a condition fixes another.
    model: str


class Adviser(NamedTuple):
    """Where a trial's advice comes from: a model, or a column that takes its place."""

    model: str
    column: str | None = None


class Catalogue:
    """An index of a study's explanations by dataset, text, model and method."""

    def __init__(self, records: Sequence[Record], protocol: Protocol) -> None:
        self.as_shown = records
        # A replacement is dealt as the text that it replaced, so that a skip moves no other.
        self.records = as_first_drawn(records)
        #: The records that are dealt into lists: all but those of fixed texts.
        self.examples: list[Record] = []
        #: By dataset and phase, the ids of the texts that everyone gets, in the file's order.
        self.fixed: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self.places: dict[Text, dict[str | None, int]] = defaultdict(dict)
        texts, models = defaultdict(set), defaultdict(set)
        for place, record in enumerate(self.records):
            self.places[Text(record.dataset, record.text_id, record.model)][record.method] = place
            models[record.dataset].add(record.model)
            if phase := protocol.fixed_phase_of(record.columns):
                self.fixed[record.dataset, phase][record.text_id] = None
            else:
                self.examples.append(record)
                texts[record.dataset].add(record.text_id)
        self.texts = {dataset: sorted(texts[dataset]) for dataset in sorted(models)}
        self.models = {dataset: sorted(names) for dataset, names in models.items()}

    def fixed_texts(self, dataset: str, phase: str) -> list[Text]:
        """Return the texts that a phase gives everyone. The dataset's models take turns."""
        ids, models = self.fixed[dataset, phase], self.models[dataset]
        return [Text(dataset, i, models[place % len(models)]) for place, i in enumerate(ids)]

    def find(self, text: Text, method: str | None = None) -> int:
        """Return the index of a text's record under `method`, or under any method if None."""
        by_method = self.places.get(text, {})
        if not by_method or (method and method not in by_method):
            raise StudyError(
                f"explanations.jsonl: text {text.text_id} of {text.dataset} has no "
                f"{f'{method} explanation' if method else 'prediction'} for {text.model}. "
                "Every text needs one for each model and method."
            )
        return by_method[method or min(by_method, key=str)]

    def outcomes(self, dataset: str, text_id: str, advisers: Sequence[Adviser]) -> list[int]:
        """Give each adviser 1 if it is right on the text, 0 if wrong, and -1 if it abstains."""
        pairs = (self._advised_and_gold(dataset, text_id, adviser) for adviser in advisers)
        return [int(label == gold) if label else -1 for label, gold in pairs]

    def advice(self, dataset: str, text_id: str, advisers: Sequence[Adviser]) -> tuple[str, ...]:
        """Return the label that each adviser gives the text, or "" if it abstains."""
        return tuple(self._advised_and_gold(dataset, text_id, adviser)[0] for adviser in advisers)

    def _advised_and_gold(self, dataset: str, text_id: str, adviser: Adviser) -> tuple[str, str]:
        place = self.find(Text(dataset, text_id, adviser.model))
        if adviser.column:
            # A replacement's note does not keep the columns of the text that it replaced.
            return self.as_shown[place].columns[adviser.column], self.as_shown[place].gold_label
        return self.records[place].predicted_label or "", self.records[place].gold_label


def text_lists(protocol: Protocol, catalogue: Catalogue, rng: random.Random) -> list[list[Text]]:
    """Deal texts into lists of one size, for a protocol with [conditions]."""
    size, by_dataset = protocol.texts_per_sitting, []
    for dataset in catalogue.texts:
        texts = _with_models(protocol, catalogue, dataset, rng)
        by_dataset.append([texts[start : start + size] for start in range(0, len(texts), size)])
    return [texts for turn in zip_longest(*by_dataset) for texts in turn if texts]


def _with_models(
    protocol: Protocol, catalogue: Catalogue, dataset: str, rng: random.Random
) -> list[Text]:
    """Give each of a dataset's texts a model, and put them in the order that lists are cut from."""
    ids, models = catalogue.texts[dataset], catalogue.models[dataset]
    # Sorted before the models take turns, so that each gets its own share of mistakes and labels.
    ids = rng.sample(ids, len(ids))
    own = [Adviser(model) for model in models]
    if protocol.balance_predictions:
        ids.sort(key=lambda i: catalogue.advice(dataset, i, own))
    ids.sort(key=lambda i: catalogue.outcomes(dataset, i, own))
    model_of = {text_id: models[place % len(models)] for place, text_id in enumerate(ids)}
    conditions = map(protocol.condition, protocol.conditions)
    sources = dict.fromkeys((each.model, column_in(each.prediction)) for each in conditions)
    shown = {
        i: [Adviser(model or model_of[i], column) for model, column in sources]
        for i in rng.sample(ids, len(ids))
    }
    traits = {i: [*catalogue.outcomes(dataset, i, shown[i]), model_of[i]] for i in shown}
    labels = {i: catalogue.advice(dataset, i, shown[i]) for i in shown}
    sizes = [protocol.texts_per_sitting] * (len(ids) // protocol.texts_per_sitting)
    return [Text(dataset, i, model_of[i]) for i in _spread(protocol, traits, labels, sizes)]


def method_lists(
    protocol: Protocol, catalogue: Catalogue, design: Design, seed: int
) -> list[list[int]]:
    """Deal records' indices into lists by [design] methods, where there are no [conditions]."""
    sized = design.model_copy(update={"items_per_sitting": protocol.texts_per_sitting})
    lists = item_lists(catalogue.examples, sized, seed)
    # The five questions are not rebalanced: a published study's seed must keep giving its lists.
    stays_as_dealt = is_five_questions(protocol) and not protocol.balance_predictions
    swaps = {} if stays_as_dealt else _evening_swaps(protocol, lists, catalogue)

    def place(item: Record) -> int:
        text_id = swaps.get((item.dataset, item.text_id), item.text_id)
        return catalogue.find(Text(item.dataset, text_id, item.model), item.method)

    return [[place(item) for item in items] for items in lists]


def _evening_swaps(
    protocol: Protocol, lists: list[list[Record]], catalogue: Catalogue
) -> dict[tuple[str, str], str]:
    """Map each dataset and text id to the text that takes its place, so that lists are balanced."""
    swaps: dict[tuple[str, str], str] = {}
    for dataset, models in catalogue.models.items():
        # Lists that differ only in their methods and models hold the same texts.
        distinct_lists = dict.fromkeys(
            tuple(item.text_id for item in items) for items in lists if items[0].dataset == dataset
        )
        ids = [text_id for texts in distinct_lists for text_id in texts]
        advisers = [Adviser(model) for model in models]
        traits = {i: catalogue.outcomes(dataset, i, advisers) for i in ids}
        labels = {i: catalogue.advice(dataset, i, advisers) for i in ids}
        order = _spread(protocol, traits, labels, map(len, distinct_lists))
        swaps |= {(dataset, old): new for old, new in zip(ids, order, strict=True)}
    return swaps


def _spread(
    protocol: Protocol,
    traits: Mapping[str, Sequence[Hashable]],
    labels: Mapping[str, Hashable],
    list_sizes: Iterable[int],
) -> list[str]:
    """Order texts so that lists of these sizes, and their phases and blocks, are balanced."""
    if not protocol.balance_predictions:
        return spread_evenly(traits)
    block_sizes: list[int] = []
    for phase in protocol.phases:
        shares = (len(protocol.conditions_open_to(group, phase)) for group in protocol.groups)
        blocks = math.lcm(*filter(None, shares))
        block_sizes += [((phase.items or 0) + block) // blocks for block in range(blocks)]
    cuts = [0]
    for size in list_sizes:
        start = cuts[-1]
        cuts += [start + size * n // protocol.texts_per_sitting for n in accumulate(block_sizes)]
    return spread_with_labels(traits, labels, cuts)
