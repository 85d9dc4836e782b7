"""One dataset's usable texts in the order of the draw, and each model's predictions for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from explain.text import Text, joined, prepared
from studyapp.errors import StudyError
from studyapp.folder.job_settings import Explain
from studyapp.jobs.explaining.classifiers import Classifier, explainers
from studyapp.jobs.explaining.drawing import Candidate, Reader, candidates
from studyapp.jobs.explaining.labelled import labelled_texts
from studyapp.jobs.explaining.labels import item_logits
from studyapp.jobs.explaining.passing_over import why_passed_over
from studyapp.jobs.explaining.resuming import revision_key
from studyapp.jobs.explaining.run import Run
from studyapp.jobs.explaining.sources import Source


@dataclass(frozen=True)
class WordReader:
    """Cuts texts to `max_tokens` words, for a study that runs no model and has no tokenizer."""

    settings: Explain
    as_typed: bool

    def with_options(self, options: Mapping[str, str]) -> Self:
        return self

    def prepare(self, text: Text) -> Text:
        words, limit = self.settings.units.words, self.settings.max_tokens
        return prepared(
            text, words, limit, lambda part: len(joined(part).split()), as_typed=self.as_typed
        )


class Pool:
    def __init__(self, run: Run, source: Source, settings: Explain) -> None:
        self._source, self._settings = source, settings
        self.classifiers = [
            Classifier(
                model=calibration.model,
                checkpoint=source.checkpoints[calibration.model],
                revision=run.contents[revision_key(calibration.model, source.name)],
                labels=calibration.labels,
                temperature=calibration.temperature,
            )
            for calibration in run.calibrations
            if calibration.dataset == source.name
        ]
        self._explainers = explainers(self.classifiers, settings)
        self.readers: list[Reader] = [*self._explainers] or [WordReader(settings, source.as_typed)]

    @property
    def models(self) -> list[str]:
        return [*(classifier.model for classifier in self.classifiers), *self._source.given]

    @cached_property
    def fixed(self) -> list[Candidate]:
        """The rows of the protocol's `texts` phases, in the table's order."""
        for example, phase in self._source.fixed.items():
            if reason := why_passed_over(example, self.readers):
                raise StudyError(
                    f"{self._source.test_origin}: the phase `{phase}` takes the row "
                    f"{joined(example.text)[:40]!r}, which has {reason}. Mend that, or take the "
                    "row out of the phase."
                )
        return list(candidates(list(self._source.fixed), self.readers))

    @cached_property
    def labelled(self) -> list[tuple[Text, str]]:
        """The texts that `similar` chooses from, with their labels; empty without that method."""
        source, most = self._source, self._settings.similar_rows
        tested = [*source.test, *source.fixed]
        return (
            labelled_texts(source.labelled, tested, self.readers, most) if source.labelled else []
        )

    def texts(self) -> Iterator[Candidate]:
        """Yield the texts that can be drawn. Cleaning can turn another row into a fixed one."""
        fixed = {example.id for example in self.fixed}
        return (e for e in candidates(self._source.test, self.readers) if e.id not in fixed)

    def predict(self, batch: list[Candidate]) -> dict[str, list[str | None]]:
        found: dict[str, list[str | None]] = {}
        for classifier, explainer in zip(self.classifiers, self._explainers, strict=True):
            rows = item_logits(explainer, [(e.text, e.options) for e in batch])
            found[classifier.model] = [
                None if np.isnan(row[0]) else classifier.labels[row.argmax()] for row in rows
            ]
        for model, predictions in self._source.given.items():
            found[model] = [predictions[example.key].label for example in batch]
        return found
