"""The texts and checkpoints that study.toml points at."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from studyapp.errors import StudyError
from studyapp.folder.study import Study


class Example(NamedTuple):
    text: str
    label: str


@dataclass(frozen=True)
class Source:
    """One dataset, its texts in the order that the seed gives them."""

    name: str
    labels: dict[str, str]
    dev: list[Example]
    test: list[Example]
    test_path: Path
    checkpoints: dict[str, str]

    @property
    def names(self) -> list[str]:
        return list(self.labels.values())

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.dev, self.test]).encode()).hexdigest()


def read_sources(study: Study) -> list[Source]:
    if not study.file.datasets or not study.file.models:
        raise StudyError(
            f"{study.toml}: `explain` needs a [datasets.NAME] and a [models.NAME] table. "
            "`secondguess init DIR` writes an example."
        )
    for name, model in study.file.models.items():
        if not model.checkpoints:
            raise StudyError(
                f'{study.toml}: [models.{name}] needs checkpoints = {{ DATASET = "name" }}.'
            )
    return [_source(study, name) for name in study.file.datasets]


def _source(study: Study, name: str) -> Source:
    dataset, place = study.file.datasets[name], f"{study.toml}: [datasets.{name}]"
    models = {key: model for key, model in study.file.models.items() if name in model.checkpoints}
    if not models:
        raise StudyError(f"{place} has no model. Add `{name}` to the `checkpoints` of one.")
    if dataset.test is None:
        raise StudyError(f'{place} needs test = "FILE", the table to draw the examples from.')
    if dataset.dev is None and any(model.temperature is None for model in models.values()):
        raise StudyError(
            f'{place} needs dev = "FILE" to calibrate on, or a `temperature` for each model.'
        )
    dev = _shuffled(study, name, dataset.dev) if dataset.dev else []
    test = _shuffled(study, name, dataset.test)
    return Source(
        name=name,
        labels=dataset.labels or {each: each for each in sorted({e.label for e in dev + test})},
        dev=dev[: study.file.explain.calibration_rows],
        test=test,
        test_path=_path(study, dataset.test),
        checkpoints={key: _checkpoint(study, key, name) for key in models},
    )


def _path(study: Study, location: str) -> Path:
    return study.folder / Path(location).expanduser()


def _shuffled(study: Study, name: str, location: str) -> list[Example]:
    """Order by hash, so that neither the file's order nor a library's version affects the draw."""
    # Importing pandas would slow every command that only loads explanations.
    from studyapp.folder.texts import read_texts

    rows = read_texts(_path(study, location), study.file.datasets[name]).rows
    seed = study.file.study.seed
    return sorted(
        map(Example, rows["text"].tolist(), rows["label"].tolist()),
        key=lambda each: (hashlib.sha256(f"{seed} {each.text}".encode()).digest(), each.label),
    )


def _checkpoint(study: Study, model: str, dataset: str) -> str:
    location = study.file.models[model].checkpoints[dataset]
    path = _path(study, location)
    if path.is_dir():
        return str(path.resolve())
    if location.startswith((".", "~")) or Path(location).is_absolute():
        raise StudyError(
            f"{study.toml}: [models.{model}] checkpoints.{dataset}: there is no folder {path}. "
            "Give one written by `save_pretrained`, or a Hugging Face Hub name."
        )
    return location
