"""The unit of work: one text, under every model and method."""

import re
from dataclasses import dataclass, replace
from typing import Any

from explain import Explanation, Record, text_id
from explain.text import word_spans
from studyapp.explaining.classifiers import Classifier, explainers, one_at_a_time
from studyapp.explaining.drawing import Candidate
from studyapp.folder.columns import Prediction
from studyapp.folder.model_keys import Explain

# Cheapest first, so that a text fails before time is spent on it; `random` copies the others.
WORKING_ORDER = ("loo", "lime", "ss", "random")


@dataclass(frozen=True)
class Task:
    dataset: str
    labels: list[str]
    classifiers: list[Classifier]
    settings: Explain
    seed: int
    #: By method, the kinds of word that a text must have.
    words_needed: dict[str, list[str]]
    example: Candidate
    #: By model, the predictions that come from the table.
    given: dict[str, Prediction]


def method_options(method: str, settings: Explain) -> dict[str, Any]:
    options: dict[str, dict[str, Any]] = {
        "ss": {"samples": settings.samples, "estimator": settings.estimator},
        "lime": {"samples": settings.lime_samples, "num_features": settings.num_features},
    }
    return options.get(method, {})


def explain_text(task: Task) -> list[Record]:
    """Give no records for a text that lacks a needed kind of word under any model and method."""
    settings, text = task.settings, task.example.text
    spans = list(word_spans(text, re.compile(settings.word_pattern)))
    if len(spans) < max([1, *map(len, task.words_needed.values())]):
        return []
    if not settings.methods:
        return _predictions_alone(task, spans)
    done: list[dict[str, Explanation]] = [{} for _ in task.classifiers]
    with one_at_a_time:
        loaded = explainers(task.classifiers, settings)
        for method in sorted(settings.methods, key=WORKING_ORDER.index):
            for explainer, found in zip(loaded, done, strict=True):
                options = method_options(method, settings)
                if method == "random" and found:
                    options["counts"] = _counts(list(found.values()))
                found[method] = explanation = explainer.explain(
                    text, method, seed=task.seed, shown=settings.shown, **options
                )
                if not all(getattr(explanation, kind) for kind in task.words_needed[method]):
                    return []
    return [
        _record(task, classifier, found[method])
        for classifier, found in zip(task.classifiers, done, strict=True)
        for method in settings.methods
    ]


def _predictions_alone(task: Task, spans: list[tuple[int, int]]) -> list[Record]:
    text, made = task.example.text, {}
    with one_at_a_time:
        loaded = explainers(task.classifiers, task.settings)
        for classifier, explainer in zip(task.classifiers, loaded, strict=True):
            row = explainer.probabilities([text])[0]
            prediction = Prediction(classifier.labels[row.argmax()], float(row.max()))
            made[classifier.model] = prediction, explainer.provenance
    made |= {model: (prediction, {}) for model, prediction in task.given.items()}
    return [
        Record(
            dataset=task.dataset,
            model=model,
            method=None,
            text_id=text_id(text),
            text=text,
            spans=spans,
            labels=task.labels,
            gold_label=task.example.label,
            predicted_label=prediction.label,
            confidence=prediction.confidence,
            scores=None,
            important=[],
            uncertain=[],
            confidence_after=None,
            provenance=provenance,
        )
        for model, (prediction, provenance) in made.items()
    ]


def _counts(others: list[Explanation]) -> tuple[int, int]:
    """Where the methods show different numbers of words, the control matches each as often."""
    other = others[int(text_id(others[0].text), 16) % len(others)]
    return len(other.important), len(other.uncertain)


def _record(task: Task, classifier: Classifier, explanation: Explanation) -> Record:
    # Every model lists the labels in the dataset's order: Q1's options must not tell them apart.
    predicted = classifier.labels[explanation.labels.index(explanation.predicted_label)]
    renamed = replace(explanation, labels=task.labels, predicted_label=predicted)
    return renamed.record(
        dataset=task.dataset, model=classifier.model, gold_label=task.example.label
    )
