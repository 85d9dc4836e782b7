"""One dataset's usable texts in the order of the draw, and each model's predictions for them."""

from collections.abc import Iterator
from dataclasses import dataclass

from explain.text import Text, clean_parts, cut, joined
from studyapp.folder.model_settings import Explain
from studyapp.jobs.explaining.classifiers import Classifier, explainers
from studyapp.jobs.explaining.drawing import Candidate, Reader, candidates
from studyapp.jobs.explaining.resuming import revision_key
from studyapp.jobs.explaining.run import Run
from studyapp.jobs.explaining.sources import Source


@dataclass(frozen=True)
class WordReader:
    """Cuts texts to `max_tokens` words, for a study that runs no model and has no tokenizer."""

    settings: Explain

    def prepare(self, text: Text) -> Text:
        words, limit = self.settings.units.words, self.settings.max_tokens
        return cut(clean_parts(text), words, limit, lambda part: len(joined(part).split()))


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

    @property
    def models(self) -> list[str]:
        return [*(classifier.model for classifier in self.classifiers), *self._source.given]

    def texts(self) -> Iterator[Candidate]:
        readers: list[Reader] = [*self._explainers] or [WordReader(self._settings)]
        return candidates(self._source.test, readers)

    def predict(self, batch: list[Candidate]) -> dict[str, list[str]]:
        found = {}
        for classifier, explainer in zip(self.classifiers, self._explainers, strict=True):
            outputs = explainer.logits([example.text for example in batch]).argmax(axis=1)
            found[classifier.model] = [classifier.labels[output] for output in outputs]
        for model, predictions in self._source.given.items():
            found[model] = [predictions[example.raw].label for example in batch]
        return found
