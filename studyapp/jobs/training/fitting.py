"""Training one model on one dataset. Its folder appears only once it is whole."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from explain.text import joined
from studyapp.folder.model_settings import Forest as ForestKeys
from studyapp.folder.study import Study
from studyapp.folder.trained import HELD_OUT_KEY, Training, model_folder, training_settings
from studyapp.jobs.explaining.progress import progress_bar
from studyapp.jobs.training.data import Data
from studyapp.storage.files import replacing

if TYPE_CHECKING:
    from explain.classifiers.finetuning import FineTuning

SAVE_SECONDS = 120


@dataclass(frozen=True)
class Fitting:
    study: Study
    model: str
    dataset: str
    data: Data

    @property
    def folder(self) -> Path:
        return model_folder(self.study, self.model, self.dataset)

    @property
    def workshop(self) -> Path:
        return self.folder.parent / ".unfinished" / self.folder.name

    @property
    def settings(self) -> dict[str, Any]:
        return training_settings(self.study, self.model)

    @property
    def inputs(self) -> dict[str, Any]:
        return {
            "[study] seed": self.study.file.study.seed,
            f"[datasets.{self.dataset}] labels": self.data.labels,
            HELD_OUT_KEY: self.data.held_out,
            "the hash of the train and dev texts": self.data.digest,
        }

    @property
    def state(self) -> Path:
        """The resume file, named by a hash of the inputs so that a run resumes only its own."""
        digest = hashlib.sha256(json.dumps([self.settings, self.inputs]).encode())
        return self.workshop / f"{digest.hexdigest()[:16]}.pt"

    def tuning(self) -> "FineTuning":
        from explain.classifiers.finetuning import FineTuning, Recipe

        file, base = self.study.file, self.study.file.models[self.model].base or ""
        recipe = Recipe(seed=file.study.seed, **file.train.model_dump(exclude={"rows", "dev_rows"}))
        source = self.study.model_source(base, f"[models.{self.model}] base")
        train = [(each.text, each.label) for each in self.data.train]
        dev = [(each.text, each.label) for each in self.data.dev]
        return FineTuning(source, self.data.labels, train, dev, recipe)

    def fit(self) -> None:
        self.workshop.mkdir(parents=True, exist_ok=True)
        try:
            if forest := self.study.file.models[self.model].forest:
                self._grow(forest)
            else:
                self._fine_tune()
        finally:
            shutil.rmtree(self.workshop / "draft", ignore_errors=True)
        shutil.rmtree(self.workshop)

    def _fine_tune(self) -> None:
        tuning, state, saved = self.tuning(), self.state, monotonic()
        if state.exists():
            tuning.load_state(state)
        total = len(self.data.train) * self.study.file.train.epochs
        title = f"Training {self.model} on {self.dataset}"
        with progress_bar(title, total, tuning.texts_seen) as bar:
            while not tuning.finished:
                tuning.step()
                if tuning.steps % tuning.steps_an_epoch == 0:
                    bar.set_postfix_str(f"{tuning.accuracies[-1]:.1%} on dev", refresh=False)
                if monotonic() - saved >= SAVE_SECONDS and not tuning.finished:
                    with replacing(state) as draft:
                        tuning.save_state(draft)
                    saved = monotonic()
                bar.update(tuning.texts_seen - bar.n)
        self._deliver(
            tuning.save_best,
            dev_accuracies=tuning.accuracies,
            seconds=tuning.seconds,
            hardware=tuning.hardware,
            parameters=tuning.parameters,
        )

    def _grow(self, keys: ForestKeys) -> None:
        from analysis.diagnostics.calibration import f1_score
        from explain.forest import Forest

        labels, start = self.data.labels, monotonic()
        forest = Forest.fit(
            [joined(each.text) for each in self.data.train],
            [labels.index(each.label) for each in self.data.train],
            labels,
            seed=self.study.file.study.seed,
            **keys.model_dump(),
        )
        seconds = monotonic() - start
        texts, gold, _ = map(list, zip(*self.data.dev, strict=True))
        predicted = [labels[output] for output in forest.probabilities(texts).argmax(axis=1)]
        self._deliver(
            forest.save,
            dev_accuracies=[sum(map(str.__eq__, gold, predicted)) / len(gold)],
            dev_f1=f1_score(gold, predicted, labels),
            seconds=seconds,
            hardware="cpu",
        )

    def _deliver(self, save: Callable[[Path], None], **measured: Any) -> None:
        draft, former = self.workshop / "draft", self.workshop / "former"
        for leftover in (draft, former):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        save(draft)
        rows = len(self.data.train)
        Training(rows=rows, settings=self.settings, inputs=self.inputs, **measured).save(draft)
        if self.folder.exists():
            self.folder.rename(former)
        draft.rename(self.folder)
