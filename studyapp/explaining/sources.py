"""The texts and checkpoints that study.toml points at."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

from studyapp.errors import StudyError
from studyapp.folder.changes import first_change
from studyapp.folder.splits import Example, read_splits
from studyapp.folder.study import Study
from studyapp.folder.trained import (
    HELD_OUT_KEY,
    RETRAIN,
    model_folder,
    read_training,
    training_settings,
)


@dataclass(frozen=True)
class Source:
    """One dataset, its texts in the order that the seed gives them."""

    name: str
    labels: dict[str, str]
    dev: list[Example]
    test: list[Example]
    test_origin: str
    checkpoints: dict[str, str]

    @property
    def names(self) -> list[str]:
        return list(self.labels.values())

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.dev, self.test]).encode()).hexdigest()[:16]


def read_sources(study: Study) -> list[Source]:
    datasets, models = study.file.datasets, study.file.models
    if not datasets or not models:
        raise StudyError(
            f"{study.toml}: this command needs a [datasets.NAME] and a [models.NAME] table. "
            "`secondguess init DIR` writes an example."
        )
    for name, model in models.items():
        if not any(map(model.reads, datasets)):
            raise StudyError(
                f'{study.toml}: [models.{name}] needs checkpoints = {{ DATASET = "name" }}, or '
                'base = "name" for `train` to fine-tune.'
            )
    # Models first: reading a dataset can mean downloading it.
    checkpoints = {name: _checkpoints(study, name) for name in datasets}
    return [read_source(study, name, checkpoints[name]) for name in datasets]


def _checkpoints(study: Study, dataset: str) -> dict[str, str]:
    models = [name for name, model in study.file.models.items() if model.reads(dataset)]
    if not models:
        raise StudyError(
            f"{study.toml}: [datasets.{dataset}] has no model. Add `{dataset}` to the "
            "`checkpoints` of one."
        )
    return {model: checkpoint(study, model, dataset) for model in models}


def read_source(study: Study, name: str, checkpoints: dict[str, str]) -> Source:
    place = f"{study.toml}: [datasets.{name}]"
    splits = read_splits(study, name, ("dev", "test"))
    if "test" not in splits.origins:
        raise StudyError(f'{place} needs test = "FILE", the table to draw the examples from.')
    for model in checkpoints:
        keys, folder = study.file.models[model], model_folder(study, model, name)
        if not splits.rows["dev"] and keys.temperature is None:
            raise StudyError(
                f'{place} needs dev = "FILE" to calibrate on, or a `temperature` for each model.'
            )
        training = read_training(folder) if keys.trains_on(name) else None
        if training and (seen := set(splits.held_out) - set(training.inputs[HELD_OUT_KEY])):
            raise StudyError(
                f"{folder} has learnt from the texts that are now held out as {min(seen)}. Give "
                f"[datasets.{name}] its `{min(seen)}` table back, or {RETRAIN}."
            )
    return Source(
        name=name,
        labels=splits.labels,
        dev=splits.rows["dev"][: study.file.explain.calibration_rows],
        test=splits.rows["test"],
        test_origin=splits.origins["test"],
        checkpoints=checkpoints,
    )


def checkpoint(study: Study, model: str, dataset: str) -> str:
    if location := study.file.models[model].checkpoints.get(dataset):
        return study.model_source(location, f"[models.{model}] checkpoints.{dataset}")
    folder = model_folder(study, model, dataset)
    training = read_training(folder)
    if training is None:
        raise StudyError(f"{folder} has not been trained yet. Run `secondguess train` first.")
    if change := first_change(training.settings, training_settings(study, model)):
        raise StudyError(f"{folder} is out of date: {change}. Put that back, or {RETRAIN}.")
    return str(folder.resolve())
