"""The unit of work: one text, under every model and method."""

from dataclasses import dataclass, replace
from typing import Any

from explain import Explanation, Record, text_id
from studyapp.explaining.classifiers import Classifier, explainers, one_at_a_time
from studyapp.folder.model_keys import Explain
from studyapp.folder.splits import Example

# Cheapest first, so that a text fails before time is spent on it; `random` copies the others.
WORKING_ORDER = ("loo", "lime", "ss", "random")


@dataclass(frozen=True)
class Task:
    dataset: str
    labels: list[str]
    classifiers: list[Classifier]
    settings: Explain
    seed: int
    example: Example


def method_options(method: str, settings: Explain) -> dict[str, Any]:
    options: dict[str, dict[str, Any]] = {
        "ss": {"samples": settings.samples, "estimator": settings.estimator},
        "lime": {"samples": settings.lime_samples, "num_features": settings.num_features},
    }
    return options.get(method, {})


def explain_text(task: Task) -> list[Record]:
    """Give no records for a text that lacks either kind of word under any model and method."""
    settings, text = task.settings, task.example.text
    done: list[dict[str, Explanation]] = [{} for _ in task.classifiers]
    with one_at_a_time:
        loaded = explainers(task.classifiers, settings)
        if len(loaded[0].words(text)) < 2:
            return []
        for method in sorted(settings.methods, key=WORKING_ORDER.index):
            for explainer, found in zip(loaded, done, strict=True):
                options = method_options(method, settings)
                if method == "random" and found:
                    options["counts"] = _counts(list(found.values()))
                found[method] = explanation = explainer.explain(
                    text, method, seed=task.seed, shown=settings.shown, **options
                )
                if not (explanation.important and explanation.uncertain):
                    return []
    return [
        _record(task, classifier, found[method])
        for classifier, found in zip(task.classifiers, done, strict=True)
        for method in settings.methods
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
