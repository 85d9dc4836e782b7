"""Reading a model's train and dev texts, and refusing those that are too few or mislabelled."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass

from explain.text import clean_parts
from studyapp.errors import StudyError
from studyapp.folder.splits import Example, Splits, as_hashed, read_splits, shared_texts
from studyapp.folder.study import Study
from studyapp.words import some

FEWEST_ROWS = {"train": 20, "dev": 10}
FEWEST_OF_A_LABEL = 2


@dataclass(frozen=True)
class Data:
    """A model's train and dev texts. Test texts are left out, so no choice can depend on them."""

    labels: list[str]
    train: list[Example]
    dev: list[Example]
    held_out: list[str]
    warnings: list[str]

    @property
    def digest(self) -> str:
        examples = [as_hashed(self.train), as_hashed(self.dev)]
        return hashlib.sha256(json.dumps(examples).encode()).hexdigest()[:16]


def read_data(study: Study, name: str) -> Data:
    splits, settings = read_splits(study, name), study.file.train
    if "train" not in splits.origins:
        raise StudyError(
            f'{study.toml}: [datasets.{name}] needs train = "FILE" or hub = "NAME" to learn from.'
        )
    used = splits.rows | {
        "train": splits.rows["train"][: settings.rows],
        "dev": splits.rows["dev"][: settings.dev_rows],
    }
    _check_sizes(splits, used)
    _check_labels(splits, used)
    return Data(
        labels=list(splits.labels.values()),
        train=_cleaned(used["train"], splits.origins["train"]),
        dev=_cleaned(used["dev"], splits.origins["dev"]),
        held_out=splits.held_out,
        warnings=shared_texts(name, splits),
    )


def _check_sizes(splits: Splits, used: dict[str, list[Example]]) -> None:
    for split, fewest in FEWEST_ROWS.items():
        if (found := len(used[split])) < fewest:
            fix = "Raise [train] rows" if found < len(splits.rows[split]) else "Add texts"
            raise StudyError(
                f"{splits.origins[split]}: too few rows. Training needs at least {fewest} in "
                f"{split}, and has {found}. {fix}."
            )


def _check_labels(splits: Splits, used: dict[str, list[Example]]) -> None:
    found = {split: {each.label for each in rows} for split, rows in splits.rows.items()}
    for split, labels in found.items():
        if len(labels) == 1:
            raise StudyError(
                f"{splits.origins[split]}: has one class only ({min(labels)}). A classifier needs "
                "two or more: check the label column, or add texts of the others."
            )
        if strangers := sorted(labels - found["train"]):
            raise StudyError(
                f"{splits.origins[split]}: the labels differ between splits: it has "
                f"{some(strangers)}, but train has {some(sorted(found['train']))}. Use the same "
                "labels in each, and check the label column."
            )
    counts = Counter(each.label for each in used["train"])
    if scarce := [each for each in splits.labels.values() if counts[each] < FEWEST_OF_A_LABEL]:
        raise StudyError(
            f"{splits.origins['train']}: too few rows of {some(scarce)} among the "
            f"{len(used['train']):,} to train on; a label needs at least {FEWEST_OF_A_LABEL}. Add "
            "texts, raise [train] rows, or correct `labels`."
        )


def _cleaned(examples: list[Example], origin: str) -> list[Example]:
    """Clean the texts as `explain` does, so that the model learns from the kind it will see."""
    try:
        return [Example(clean_parts(each.text), each.label) for each in examples]
    except ValueError as error:
        raise StudyError(f"{origin}: {error}. Remove that row.") from None
