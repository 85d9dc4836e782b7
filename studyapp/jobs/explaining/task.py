"""The unit of work: one text, under every model and method."""

from dataclasses import dataclass, replace

from explain import Explainer, Explanation, NoExplanation, Record, text_id
from explain.methods.registry import row_of, working_order
from explain.record import Part
from explain.text import Text, joined, parts_of
from studyapp.folder.advice_columns import Prediction
from studyapp.folder.job_settings import Explain
from studyapp.folder.study import Study
from studyapp.jobs.explaining.classifiers import Classifier, explainers, in_turn
from studyapp.jobs.explaining.drawing import Candidate
from studyapp.jobs.explaining.needs import words_needed
from studyapp.jobs.explaining.pool import Pool
from studyapp.jobs.explaining.run import Reason
from studyapp.jobs.explaining.sources import Source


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
    part_names: list[str]
    as_typed: bool
    labelled: list[tuple[Text, str]]


def task_for(study: Study, source: Source, pool: Pool, example: Candidate) -> Task:
    settings = study.file.explain
    return Task(
        dataset=source.name,
        labels=list(dict(example.options)) or source.names,
        classifiers=pool.classifiers,
        settings=settings,
        seed=study.file.study.seed,
        words_needed={method: words_needed(study, method) for method in settings.methods},
        example=example,
        given={model: each[example.key] for model, each in source.given.items()},
        part_names=source.part_names,
        as_typed=source.as_typed,
        labelled=pool.labelled,
    )


def explain_text(task: Task) -> list[Record] | Reason:
    """Return a text's records under every model and method, or else why it must be replaced."""
    spans = task.settings.units.spans(task.example.text)
    if len(spans) < max([1, *map(len, task.words_needed.values())]):
        return "lacking words"
    try:
        return _explained(task) if task.settings.methods else _predictions_alone(task, spans)
    except NoExplanation as error:
        return error.reason


def _explained(task: Task) -> list[Record] | Reason:
    settings, text = task.settings, task.example.text
    by_model: list[dict[str, Explanation]] = [{} for _ in task.classifiers]
    with in_turn(task.classifiers):
        models = list(zip(task.classifiers, _explainers(task), by_model, strict=True))
        for method in working_order(settings.methods):
            for classifier, explainer, by_method in models:
                options, needed = settings.options(method), task.words_needed[method]
                if row_of(method).control:
                    scored = [e for e in by_method.values() if e.scores and _has(e, needed)]
                    options["counts"] = _counts(scored)
                own = explainer.labels
                options["names"] = [_name(task, classifier, label, own) for label in own]
                by_method[method] = explanation = explainer.explain(
                    text,
                    method,
                    seed=task.seed,
                    shown=settings.shown,
                    labelled=task.labelled,
                    **options,
                )
                if not _has(explanation, needed):
                    return "lacking words"
    return [
        _record(task, classifier, by_method[method])
        for classifier, by_method in zip(task.classifiers, by_model, strict=True)
        for method in settings.methods
    ]


def _predictions_alone(task: Task, spans: list[tuple[int, int]]) -> list[Record]:
    text, made = task.example.text, {}
    with in_turn(task.classifiers):
        loaded = _explainers(task)
        for classifier, explainer in zip(task.classifiers, loaded, strict=True):
            provenance = explainer.provenance_of(text)
            if explainer.has_probabilities:
                row = explainer.probabilities([text])[0]
                label, confidence = explainer.labels[row.argmax()], float(row.max())
            else:
                label, confidence = explainer.predict([text])[0] or "", None
            label = _name(task, classifier, label, explainer.labels)
            made[classifier.model] = Prediction(label, confidence), provenance
    made |= {model: (prediction, {}) for model, prediction in task.given.items()}
    return [
        Record(
            dataset=task.dataset,
            model=model,
            method=None,
            text_id=task.example.id,
            text=joined(text),
            parts=_parts(task),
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
            options=dict(task.example.options),
            as_typed=task.as_typed,
        )
        for model, (prediction, provenance) in made.items()
    ]


def _explainers(task: Task) -> list[Explainer]:
    options = dict(task.example.options)
    return [each.with_options(options) for each in explainers(task.classifiers, task.settings)]


def _name(task: Task, classifier: Classifier, label: str, own_labels: list[str]) -> str:
    """Return the dataset's name for a model's `label`. The keys of options are that already."""
    return label if task.example.options else classifier.name_of(label, own_labels)


def _parts(task: Task) -> tuple[Part, Part] | None:
    if not task.part_names:
        return None
    first, second = map(len, parts_of(task.example.text))
    return (
        Part(name=task.part_names[0], start=0, end=first),
        Part(name=task.part_names[1], start=first + 1, end=first + 1 + second),
    )


def _has(explanation: Explanation, kinds: list[str]) -> bool:
    return all(getattr(explanation, kind) for kind in kinds)


def _counts(others: list[Explanation]) -> tuple[int, int] | None:
    """Return how many important and uncertain words the control shows on this text.

    It copies one of the other methods, chosen by the text's id, and so matches each as often.
    """
    if not others:
        return None
    other = others[int(text_id(others[0].text), 16) % len(others)]
    return len(other.important), len(other.uncertain)


def _record(task: Task, classifier: Classifier, explanation: Explanation) -> Record:
    # Every model lists the labels in the dataset's order: Q1's options must not tell them apart.
    own = explanation.labels
    renamed = replace(
        explanation,
        labels=task.labels,
        predicted_label=_name(task, classifier, explanation.predicted_label, own),
        # Keep the target even if it is the prediction: its absence would reveal the prediction.
        target=explanation.target and classifier.name_of(explanation.target, own),
        label_after=explanation.label_after
        and _name(task, classifier, explanation.label_after, own),
    )
    return renamed.record(
        dataset=task.dataset,
        model=classifier.model,
        gold_label=task.example.label,
        part_names=task.part_names,
    )
