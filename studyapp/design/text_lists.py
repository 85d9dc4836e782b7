"""A protocol's lists: which texts one sitting takes, and under which model."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from explain import Record
from protocols import Protocol, is_five_questions
from studyapp.design.layout import item_lists
from studyapp.design.spreading import spread_evenly
from studyapp.errors import StudyError
from studyapp.folder.people_keys import Design


@dataclass(frozen=True)
class Text:
    dataset: str
    text_id: str
    #: Whose prediction is shown, unless a condition fixes another.
    model: str


class Catalogue:
    """Finds explanations by what they explain."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.places: dict[Text, dict[str | None, int]] = defaultdict(dict)
        texts, models = defaultdict(set), defaultdict(set)
        for place, record in enumerate(records):
            self.places[Text(record.dataset, record.text_id, record.model)][record.method] = place
            texts[record.dataset].add(record.text_id)
            models[record.dataset].add(record.model)
        self.texts = {dataset: sorted(texts[dataset]) for dataset in sorted(texts)}
        self.models = {dataset: sorted(names) for dataset, names in models.items()}

    def find(self, text: Text, method: str | None = None) -> int:
        """An index into the records. Without a method, any of them carries the prediction."""
        by_method = self.places.get(text, {})
        if not by_method or (method and method not in by_method):
            raise StudyError(
                f"explanations.jsonl: text {text.text_id} of {text.dataset} has no "
                f"{f'{method} explanation' if method else 'prediction'} for {text.model}. "
                "Every text needs one for each model and method."
            )
        return by_method[method or min(by_method, key=str)]

    def right_under(self, dataset: str, text_id: str, models: Sequence[str]) -> list[bool]:
        records = (self.records[self.find(Text(dataset, text_id, model))] for model in models)
        return [record.predicted_label == record.gold_label for record in records]


def text_lists(protocol: Protocol, catalogue: Catalogue, rng: random.Random) -> list[list[Text]]:
    """With [conditions]: lists of one size, the datasets taking turns."""
    size, by_dataset = protocol.texts_per_sitting, []
    for dataset in catalogue.texts:
        texts = _with_models(protocol, catalogue, dataset, rng)
        by_dataset.append([texts[start : start + size] for start in range(0, len(texts), size)])
    return [texts for turn in zip_longest(*by_dataset) for texts in turn if texts]


def _with_models(
    protocol: Protocol, catalogue: Catalogue, dataset: str, rng: random.Random
) -> list[Text]:
    ids, models = catalogue.texts[dataset], catalogue.models[dataset]
    # Sorted before the models take turns, so that each gets its own share of mistakes.
    ids = sorted(rng.sample(ids, len(ids)), key=lambda i: catalogue.right_under(dataset, i, models))
    own = {text_id: models[place % len(models)] for place, text_id in enumerate(ids)}
    fixed = dict.fromkeys(condition.model for condition in protocol.conditions.values())
    traits = {
        i: [*catalogue.right_under(dataset, i, [model or own[i] for model in fixed]), own[i]]
        for i in rng.sample(ids, len(ids))
    }
    return [Text(dataset, text_id, own[text_id]) for text_id in spread_evenly(traits)]


def method_lists(
    protocol: Protocol, catalogue: Catalogue, design: Design, seed: int
) -> list[list[int]]:
    """Without [conditions]: lists of records' indices, laid out by [design] methods."""
    sized = design.model_copy(update={"items_per_sitting": protocol.texts_per_sitting})
    lists = item_lists(catalogue.records, sized, seed)
    # A released study's seed must go on giving the lists that it gave.
    swaps = {} if is_five_questions(protocol) else _evening_swaps(lists, catalogue)

    def place(item: Record) -> int:
        text_id = swaps.get((item.dataset, item.text_id), item.text_id)
        return catalogue.find(Text(item.dataset, text_id, item.model), item.method)

    return [[place(item) for item in items] for items in lists]


def _evening_swaps(lists: list[list[Record]], catalogue: Catalogue) -> dict[tuple[str, str], str]:
    """The text to put in each one's place, so that lists share the model's mistakes evenly."""
    swaps = {}
    for dataset, models in catalogue.models.items():
        own = (item.text_id for items in lists for item in items if item.dataset == dataset)
        traits = {i: catalogue.right_under(dataset, i, models) for i in dict.fromkeys(own)}
        for old, new in zip(traits, spread_evenly(traits), strict=True):
            swaps[dataset, old] = new
    return swaps
