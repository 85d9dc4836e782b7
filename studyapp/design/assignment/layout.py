"""Deal items into lists and order each sitting, where the protocol has no [conditions]."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest

from explain import Record
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design

#: A step of a sitting: ("item", its place in the list) or ("check", the option that it asks for).
Entry = tuple[str, int]


def item_lists(records: Sequence[Record], design: Design, seed: int) -> list[list[Record]]:
    """Deal items into lists: one dataset each, no text twice, methods and models balanced."""
    rng = random.Random(seed)
    lists = []
    for number, dataset in enumerate(sorted({record.dataset for record in records})):
        of_dataset = [record for record in records if record.dataset == dataset]
        for row in latin_rows(of_dataset, design, rng, first_method=number):
            parts = math.ceil(len(row) / design.items_per_sitting)
            edges = [len(row) * part // parts for part in range(parts + 1)]
            lists += [row[edges[part] : edges[part + 1]] for part in range(parts)]
    rng.shuffle(lists)
    return lists


def latin_rows(
    records: Sequence[Record], design: Design, rng: random.Random, first_method: int
) -> Iterator[list[Record]]:
    """Yield rows that hold every text once, with method and model rotating along the row."""
    grid = {(record.text_id, record.model, record.method): record for record in records}
    texts, models, methods = (sorted(set(names)) for names in zip(*grid, strict=True))
    for text, model, method in product(texts, models, methods):
        if (text, model, method) not in grid:
            raise StudyError(
                f"explanations.jsonl: text {text} of {records[0].dataset} has no {method} "
                f"explanation for {model}. Every text needs one for each model and method."
            )
    rng.shuffle(texts)
    count, crossed = len(methods), design.methods == "crossed"

    def item(place: int, method_turn: int, model_turn: int) -> Record:
        # A text changes method with its model, so that even a split design compares within texts.
        method = (place + method_turn + model_turn) % count
        # A split design keeps one model for each run of methods, so each model has them evenly.
        model = (place // count + model_turn + crossed * (place % count)) % len(models)
        return grid[texts[place], models[model], methods[method]]

    for turns in product(range(count) if crossed else [first_method], range(len(models))):
        yield [item(place, *turns) for place in range(len(texts))]


def sitting_order(items: Sequence[Record], checks: int, rng: random.Random) -> list[Entry]:
    """Shuffle a list in blocks that hold each method once, and hide the checks among them."""
    by_method = defaultdict(list)
    for place in rng.sample(range(len(items)), len(items)):
        by_method[items[place].method].append(place)
    order = [
        ("item", place)
        for block in zip_longest(*by_method.values())
        for place in rng.sample(block, len(block))
        if place is not None
    ]
    for _ in range(checks):
        order.insert(rng.randint(1, len(order)), ("check", rng.randint(1, 5)))
    return order
