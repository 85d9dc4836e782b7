"""The units of work: predicting a batch of texts, and probing one text's explanations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explain import Explainer, Explanation, Record, text_id
from explain.calibration import calibrate
from explain.explainer import strongest
from studyapp.diagnosing.journal import Rows
from studyapp.explaining.classifiers import Classifier, explainers, one_at_a_time
from studyapp.explaining.drawing import common_cut
from studyapp.explaining.task import method_options
from studyapp.folder.model_keys import Explain
from studyapp.folder.splits import Example

LMI_WORDS, EXAMPLE_WORDS = 5, 2
RANDOM_DRAWS = 3


@dataclass(frozen=True)
class Setting:
    """What all of a dataset's tasks share."""

    dataset: str
    classifiers: list[Classifier]
    explain: Explain

    @property
    def inputs(self) -> object:
        models = [(c.model, c.revision, c.labels, c.temperature) for c in self.classifiers]
        return self.dataset, models, self.explain.max_tokens, self.explain.word_pattern

    @property
    def methods(self) -> dict[str, dict[str, Any]]:
        """Each with its options. Every method has a random control of its own here."""
        names = [method for method in self.explain.methods if method != "random"]
        return {method: method_options(method, self.explain) for method in names}


@dataclass(frozen=True)
class Batch:
    setting: Setting
    examples: list[Example]

    @property
    def inputs(self) -> object:
        return self.setting.inputs, self.examples


@dataclass(frozen=True)
class Probe:
    setting: Setting
    text: str
    seed: int
    most_deleted: int
    known: dict[tuple[str, str], Record]  # by model and method

    @property
    def inputs(self) -> object:
        return self.setting.inputs, self.setting.methods, self.text, self.seed, self.most_deleted


def predict(batch: Batch) -> Rows:
    setting, rows = batch.setting, []
    with one_at_a_time:
        loaded = explainers(setting.classifiers, setting.explain)
        for classifier, explainer in zip(setting.classifiers, loaded, strict=True):
            usable = [
                (t, e.label) for e in batch.examples if (t := common_cut(e.text, [explainer]))
            ]
            logits = explainer.logits([text for text, _ in usable])
            raw, scaled = (calibrate(logits, each) for each in (1, classifier.temperature))
            rows += [
                {
                    "model": classifier.model,
                    "dataset": setting.dataset,
                    "gold_label": gold,
                    "predicted_label": classifier.labels[before.argmax()],
                    "uncalibrated": before.max(),
                    "confidence": after.max(),
                    "temperature": classifier.temperature,
                }
                for (_, gold), before, after in zip(usable, raw, scaled, strict=True)
            ]
    return rows


def probe(task: Probe) -> Rows:
    setting, rows = task.setting, []
    with one_at_a_time:
        loaded = explainers(setting.classifiers, setting.explain)
        for classifier, explainer in zip(setting.classifiers, loaded, strict=True):
            for method, options in setting.methods.items():
                found: Explanation | Record | None = task.known.get((classifier.model, method))
                if found is None:
                    found = explainer.explain(task.text, method, seed=task.seed, **options)
                    label = classifier.labels[found.labels.index(found.predicted_label)]
                else:
                    label = found.predicted_label
                names = {"model": classifier.model, "dataset": setting.dataset, "method": method}
                rows.append(names | {"predicted_label": label} | _delete(task, explainer, found))
    return rows


def _delete(task: Probe, explainer: Explainer, found: Explanation | Record) -> dict[str, Any]:
    scores, name = np.array(found.scores), text_id(task.text)
    deleted = strongest(-scores, task.most_deleted)
    uncertain = strongest(-scores, LMI_WORDS)
    rng = np.random.default_rng([task.seed, int(name, 16)])
    controls = [rng.permutation(len(scores))[: len(deleted)].tolist() for _ in range(RANDOM_DRAWS)]
    before, after, example, *at_random = explainer.confidence_without(
        task.text, [[], deleted, uncertain[:EXAMPLE_WORDS], *controls]
    )
    return {
        "text_id": name,
        "text": task.text,
        "important": [found.spans[word] for word in strongest(scores, LMI_WORDS)],
        "uncertain": [found.spans[word] for word in uncertain],
        "deleted": len(deleted),
        "confidence": before,
        "confidence_after": after,
        "confidence_example": example,
        "confidence_random": float(np.mean(at_random)),
    }
