"""A dataset's train, dev and test texts, wherever they come from."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

from explain.text import Text, joined
from studyapp.folder.options import ItemKey, Options, item_key
from studyapp.folder.study import Study
from studyapp.words import count

if TYPE_CHECKING:
    import pandas as pd

SPLITS = ("train", "dev", "test")
# The lots, of 100, held out of train for a split that has no table. A text's lot comes from its
# hash alone, so a new seed cannot move a text that was trained on into a test.
HELD_OUT = {"dev": range(10), "test": range(75, 100)}


class Example(NamedTuple):
    text: Text
    label: str
    options: Options = ()

    @property
    def key(self) -> ItemKey:
        return item_key(self.text, self.options)


def examples_in(rows: "pd.DataFrame") -> list[Example]:
    """Return an example for each of the `rows` that `read_texts` gives."""
    return list(map(Example, *(rows[column].tolist() for column in rows)))


def as_hashed(examples: Iterable[Example]) -> list[tuple[Any, ...]]:
    """Return examples for a stored hash, which covers options only where there are some."""
    return [example if example.options else example[:2] for example in examples]


@dataclass(frozen=True)
class Splits:
    """A dataset's examples by split, in the seed's order. A missing split is empty."""

    labels: dict[str, str]
    rows: dict[str, list[Example]]
    origins: dict[str, str]
    held_out: list[str]


def read_splits(study: Study, name: str, wanted: Collection[str] = SPLITS) -> Splits:
    # Importing pandas would slow every command that only loads explanations.
    from studyapp.folder.hub import hub_splits
    from studyapp.folder.texts import read_texts

    keys = study.file.datasets[name]
    paths = {split: study.path(file) for split in SPLITS if (file := getattr(keys, split))}
    tables: dict[str, Any] = {}
    labels = keys.labels
    if keys.hub and not paths.keys() >= set(wanted):
        tables, labels = hub_splits(study, name)
        keys = keys.model_copy(update={"labels": labels})
    origins = {split: f"{keys.hub} ({split})" for split in tables}
    origins |= {split: str(path) for split, path in paths.items()}
    held_out = [split for split in HELD_OUT if split not in origins and "train" in origins]
    for split, path in paths.items():
        if split in wanted or held_out:
            tables[split] = read_texts(path, keys).rows
    rows: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for split, table in tables.items():
        for example in examples_in(table):
            rows[_home(example.text, held_out) if split == "train" else split].append(example)
    origins |= {split: f"{origins['train']} (the part held out as {split})" for split in held_out}
    examples = [example for split in rows.values() for example in split]
    found = sorted({name for each in examples for name in dict(each.options) or [each.label]})
    if isinstance(keys.options, dict):
        found = list(keys.options)
    return Splits(
        labels=labels or {each: each for each in found},
        rows={split: _shuffled(each, study.file.study.seed) for split, each in rows.items()},
        origins=origins,
        held_out=held_out,
    )


def shared_texts(name: str, splits: Splits) -> list[str]:
    """Return a warning for each pair of splits that share texts, case and spacing aside."""
    texts = {split: {_plain(each.text) for each in rows} for split, rows in splits.rows.items()}
    return [
        f"{name}: {first} and {second} share {count(len(both), 'text')}, which flatters the model"
        for first, second in combinations(SPLITS, 2)
        if (both := texts[first] & texts[second])
    ]


def _plain(text: Text) -> str:
    return " ".join(joined(text).casefold().split())


def _home(text: Text, held_out: list[str]) -> str:
    lot = int(hashlib.sha256(_plain(text).encode()).hexdigest(), 16) % 100
    return next((split for split in held_out if lot in HELD_OUT[split]), "train")


def _shuffled(examples: list[Example], seed: int) -> list[Example]:
    """Order by hash, so that neither the file's order nor a library's version affects a draw."""
    return sorted(
        examples,
        key=lambda each: (
            hashlib.sha256(f"{seed} {joined(each.text)}".encode()).digest(),
            each.options,
            each.label,
        ),
    )
