"""The texts and checkpoints that study.toml points at."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property

from explain.prompts import OPTIONS
from studyapp.errors import StudyError
from studyapp.folder.advice_columns import Prediction, advice_of_conditions, predictions
from studyapp.folder.changes import first_change
from studyapp.folder.columns import Table, read_test_table
from studyapp.folder.fixed_texts import fixed_texts
from studyapp.folder.options import ItemKey
from studyapp.folder.splits import SPLITS, Example, Splits, as_hashed, read_splits
from studyapp.folder.study import Study
from studyapp.folder.trained import (
    HELD_OUT_KEY,
    RETRAIN,
    model_folder,
    read_training,
    training_settings,
)
from studyapp.jobs.explaining.classifiers import Checkpoint, Server


@dataclass(frozen=True)
class Source:
    """One dataset's texts, in the order that the seed gives them, with its models."""

    name: str
    labels: dict[str, str]
    dev: list[Example]
    test: list[Example]
    test_origin: str
    checkpoints: dict[str, Checkpoint]
    part_names: list[str]
    as_typed: bool
    #: For each model that is only columns of the table, its prediction on each item.
    given: dict[str, dict[ItemKey, Prediction]] = field(default_factory=dict)
    #: The rows of `texts` phases, which `test` leaves out, each with its phase's name.
    fixed: dict[Example, str] = field(default_factory=dict)
    #: The columns that conditions take their advice from, as they are stored in the records.
    advice: dict[str, dict[ItemKey, str]] = field(default_factory=dict)
    #: The rows that `similar` may show, if that is among the methods.
    labelled: list[Example] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(self.labels.values())

    @cached_property
    def digest(self) -> str:
        fixed = [list(self.fixed.items())] if self.fixed else []
        labelled = [as_hashed(self.labelled)] if self.labelled else []
        return _digest([as_hashed(self.dev), as_hashed(self.test), *fixed, *labelled])

    def digest_of_given(self, model: str) -> str:
        return _digest(sorted(self.given[model].items()))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def read_sources(study: Study) -> list[Source]:
    datasets, models = study.file.datasets, study.file.predictors
    if datasets and study.file.models and not models:
        raise StudyError(
            f"{study.toml}: [models.{next(iter(study.file.models))}] needs a `prompt` that holds "
            "{text}, to ask the served model for a label."
        )
    if not datasets or not models:
        raise StudyError(
            f"{study.toml}: this command needs a [datasets.NAME] and a [models.NAME] table. "
            "`secondguess init DIR` writes an example."
        )
    for name, model in models.items():
        if not any(map(model.reads, datasets)):
            raise StudyError(
                f'{study.toml}: [models.{name}] needs checkpoints = {{ DATASET = "name" }}, or '
                'base = "name" for `train` to fine-tune, or an `endpoint`, a `function`, or '
                "`columns` that hold its predictions."
            )
    # Check the models first, since reading a dataset can mean downloading it.
    checkpoints = {name: _checkpoints(study, name) for name in datasets}
    return [read_source(study, name, checkpoints[name]) for name in datasets]


def _checkpoints(study: Study, dataset: str) -> dict[str, str]:
    models = [name for name, model in study.file.models.items() if model.reads(dataset)]
    if not models:
        raise StudyError(
            f"{study.toml}: [datasets.{dataset}] has no model. Add `{dataset}` to the "
            "`checkpoints` of one."
        )
    to_run = [model for model in models if not study.file.models[model].columns]
    return {model: checkpoint(study, model, dataset) for model in to_run}


def read_source(study: Study, name: str, checkpoints: dict[str, str]) -> Source:
    place = f"{study.toml}: [datasets.{name}]"
    needs_labelled = study.file.explain.needs_labelled
    dataset = study.file.datasets[name]
    splits = read_splits(study, name, SPLITS if needs_labelled else ("dev", "test"))
    labelled = (splits.rows["train"] or splits.rows["dev"]) if needs_labelled else []
    if needs_labelled and not labelled:
        raise StudyError(f'{place} needs train = "FILE" or dev = "FILE", for `similar` to show.')
    if "test" not in splits.origins:
        raise StudyError(f'{place} needs test = "FILE", the table to draw the examples from.')
    for model in checkpoints:
        keys, folder = study.file.models[model], model_folder(study, model, name)
        if not splits.rows["dev"] and keys.temperature is None:
            raise StudyError(
                f'{place} needs dev = "FILE" to calibrate on, or a `temperature` for each model.'
            )
        if OPTIONS in (keys.prompt or "") and not dataset.options:
            raise StudyError(f"{place} needs `options`, for the prompt of [models.{model}].")
        training = read_training(folder) if keys.trains_on(name) else None
        if training and (seen := set(splits.held_out) - set(training.inputs[HELD_OUT_KEY])):
            raise StudyError(
                f"{folder} has learnt from the texts that are now held out as {min(seen)}. Give "
                f"[datasets.{name}] its `{min(seen)}` table back, or {RETRAIN}."
            )
    source = Source(
        name=name,
        labels=splits.labels,
        dev=splits.rows["dev"][: study.file.explain.calibration_rows],
        test=splits.rows["test"],
        test_origin=splits.origins["test"],
        checkpoints={
            model: _with_keys(study, location, model, splits, name)
            for model, location in checkpoints.items()
        },
        part_names=dataset.part_names,
        as_typed=dataset.is_as_typed,
        labelled=labelled,
    )
    has_advice = any(model.columns for model in study.file.models.values())
    if has_advice or (study.protocol and study.protocol.columns):
        return _with_columns(study, source, read_test_table(study, name))
    return source


def _with_keys(study: Study, location: str, model: str, splits: Splits, dataset: str) -> Checkpoint:
    keys, as_typed = study.file.models[model], study.file.datasets[dataset].is_as_typed
    labels, server = None, None
    if keys.endpoint:
        server = Server(keys.endpoint, keys.concurrency, keys.max_requests, study.replies(model))
    if keys.function or keys.prompt:
        labels = tuple(keys.labels.get(dataset) or splits.labels.values())
    function = keys.function and keys.function.rpartition(":")[2]
    return Checkpoint(
        location,
        function,
        keys.prompt,
        keys.target,
        labels,
        keys.chat,
        keys.reply,
        as_typed,
        server,
    )


def _with_columns(study: Study, source: Source, table: Table) -> Source:
    """Return `source` with what its test table says: predictions, advice and fixed texts."""
    fixed = fixed_texts(study, table)
    items = list(dict.fromkeys([*fixed, *(example.key for example in source.test)]))
    given = {}
    for name, model in study.file.models.items():
        if model.columns and len(source.labels) < 2:
            raise StudyError(
                f"{table.path}: has one label only. List all of them as `labels` in "
                f"[datasets.{source.name}]."
            )
        if model.columns:
            given[name] = predictions(table, items, model.columns, source.labels, model.abstains)
    return replace(
        source,
        test=[example for example in source.test if example.key not in fixed],
        given=given,
        fixed={table.rows[item].example: phase for item, phase in fixed.items()},
        advice=advice_of_conditions(study, table, items, source.labels),
    )


def checkpoint(study: Study, model: str, dataset: str) -> str:
    if name := study.file.models[model].served_as:
        return name
    if function := study.file.models[model].function:
        return str(study.path(function.rpartition(":")[0]).resolve())
    if location := study.file.models[model].checkpoints.get(dataset):
        return study.model_source(location, f"[models.{model}] checkpoints.{dataset}")
    folder = model_folder(study, model, dataset)
    training = read_training(folder)
    if training is None:
        raise StudyError(f"{folder} has not been trained yet. Run `secondguess train` first.")
    if change := first_change(training.settings, training_settings(study, model)):
        raise StudyError(f"{folder} is out of date: {change}. Put that back, or {RETRAIN}.")
    return str(folder.resolve())
