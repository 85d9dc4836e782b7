"""The units of work: predicting a batch of texts, and probing one text's explanations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explain import Explainer, Explanation, NoExplanation, Record
from explain.calibration import calibrate
from explain.explainer import strongest
from explain.methods.registry import REGISTRY
from studyapp.folder.job_settings import Explain
from studyapp.folder.splits import Example
from studyapp.jobs.diagnosing.journal import Rows
from studyapp.jobs.diagnosing.measuring import as_explanation, measures
from studyapp.jobs.explaining.classifiers import Classifier, explainers, in_turn
from studyapp.jobs.explaining.drawing import Candidate, common_cut
from studyapp.jobs.explaining.labels import item_logits

LMI_WORDS, EXAMPLE_WORDS = 5, 2
RANDOM_DRAWS = 3


@dataclass(frozen=True)
class Setting:
    """The dataset, models and [explain] settings that all of one dataset's tasks share."""

    dataset: str
    classifiers: list[Classifier]
    explain: Explain

    @property
    def inputs(self) -> object:
        models = [
            (c.model, c.revision, c.labels, c.temperature, *c.checkpoint.choices)
            for c in self.classifiers
        ]
        explain = self.explain
        words = explain.word_pattern if explain.unit == "word" else {"unit": explain.unit}
        return self.dataset, models, explain.max_tokens, words

    @property
    def methods(self) -> dict[str, dict[str, Any]]:
        """The methods to measure, each with its options. `random` is always among them."""
        scoring = [name for name in self.explain.methods if name not in self.explain.prose_methods]
        return {name: self.explain.options(name) for name in [*scoring, "random"]}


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
    example: Candidate
    marks: list[bool] | None
    seed: int
    most_deleted: int
    known: dict[tuple[str, str], Record]  # by model and method

    @property
    def inputs(self) -> object:
        text = self.example.text, self.example.label, self.marks
        return self.setting.inputs, self.setting.methods, text, self.seed, self.most_deleted


def predict(batch: Batch) -> Rows:
    setting, rows = batch.setting, []
    with in_turn(setting.classifiers):
        loaded = explainers(setting.classifiers, setting.explain)
        for classifier, explainer in zip(setting.classifiers, loaded, strict=True):
            usable = [
                (t, e.label) for e in batch.examples if (t := common_cut(e.text, [explainer]))
            ]
            logits = item_logits(explainer, [(text, ()) for text, _ in usable])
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
                if not np.isnan(before[0])
            ]
    return rows


def probe(task: Probe) -> Rows:
    """Explain one text by every model and method, and return a row of measures for each."""
    try:
        return _probed(task)
    except NoExplanation:
        return []


def _probed(task: Probe) -> Rows:
    setting, rows = task.setting, []
    with in_turn(setting.classifiers):
        loaded = explainers(setting.classifiers, setting.explain)
        for classifier, explainer in zip(setting.classifiers, loaded, strict=True):
            for method in setting.methods:
                found = _explanation(task, classifier, explainer, method)
                label = classifier.name_of(found.explained_label, found.labels)
                row = {"model": classifier.model, "dataset": setting.dataset, "method": method}
                row |= {"text_id": task.example.id, "predicted_label": label}
                row |= measures(explainer, found, task.marks, is_right=label == task.example.label)
                # The deletion test needs uncertain words, and has a random control of its own.
                if REGISTRY[method].signed and not REGISTRY[method].control:
                    row |= _delete(task, explainer, found)
                rows.append(row | {"warned": bool(found.warning)})
    return rows


def _explanation(
    task: Probe, classifier: Classifier, explainer: Explainer, method: str
) -> Explanation:
    text = task.example.text
    if REGISTRY[method].control:
        # Have the control rank every word: by default it ranks only the few that are shown.
        everything = task.setting.explain.units.count(text), 0
        return explainer.explain(text, method, seed=task.seed, counts=everything)
    if record := task.known.get((classifier.model, method)):
        return as_explanation(classifier, explainer, record)
    return explainer.explain(text, method, seed=task.seed, **task.setting.methods[method])


def _delete(task: Probe, explainer: Explainer, found: Explanation) -> dict[str, Any]:
    """Measure the confidence without the uncertain words, and without as many random ones."""
    scores, name = np.array(found.scores), task.example.id
    deleted = strongest(-scores, task.most_deleted)
    uncertain = strongest(-scores, LMI_WORDS)
    rng = np.random.default_rng([task.seed, int(name, 16)])
    controls = [rng.permutation(len(scores))[: len(deleted)].tolist() for _ in range(RANDOM_DRAWS)]
    before, after, example, *at_random = explainer.confidence_without(
        task.example.text, [[], deleted, uncertain[:EXAMPLE_WORDS], *controls]
    )
    return {
        "text": found.text,
        "important": [found.spans[word] for word in strongest(scores, LMI_WORDS)],
        "uncertain": [found.spans[word] for word in uncertain],
        "deleted": len(deleted),
        "confidence": before,
        "confidence_after": after,
        "confidence_example": example,
        "confidence_random": float(np.mean(at_random)),
    }
