"""Faithfulness and plausibility, of fresh explanations and of the study's own items."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from explain import Explainer, Explanation, Record, plausibility
from explain.text import unjoined
from studyapp.jobs.diagnosing.journal import Rows
from studyapp.jobs.explaining.classifiers import Classifier, explainers, one_at_a_time

if TYPE_CHECKING:
    from studyapp.jobs.diagnosing.tasks import Setting


@dataclass(frozen=True)
class Item:
    """The task of measuring one explanation that participants are shown."""

    setting: "Setting"
    record: Record
    marks: list[bool] | None

    @property
    def inputs(self) -> object:
        record = self.record
        names = record.model, record.method, record.text_id, record.gold_label, record.target
        return self.setting.inputs, names, scores_id(record), self.marks


def scores_id(record: Record) -> str:
    """Hash a record's scores, to tell a measured explanation from one that later replaced it."""
    return hashlib.sha256(json.dumps(record.scores).encode()).hexdigest()[:16]


def as_explanation(classifier: Classifier, explainer: Explainer, record: Record) -> Explanation:
    """Turn a stored record back into an explanation, with the model's own names for its labels."""
    label = record.target or record.predicted_label or ""
    target = explainer.labels[classifier.labels.index(label)]
    found = explainer.from_scores(
        unjoined(record.text), record.scores or [], method=record.method or "", target=target
    )
    return replace(found, provenance=record.provenance)


def measures(
    explainer: Explainer, found: Explanation, marks: list[bool] | None, *, is_right: bool
) -> dict[str, Any]:
    """Measure faithfulness and, if the prediction is right, plausibility.

    People marked the words that support the gold label, so the marks cannot judge any other.
    """
    row = explainer.faithfulness(found)._asdict() | {"auprc": None, "f1": None}
    if marks and is_right and found.explained_label == found.predicted_label:
        row |= plausibility(found, marks)._asdict()
    return row


def measure_item(item: Item) -> Rows:
    setting, record = item.setting, item.record
    with one_at_a_time:
        loaded = explainers(setting.classifiers, setting.explain)
        place = [classifier.model for classifier in setting.classifiers].index(record.model)
        found = as_explanation(setting.classifiers[place], loaded[place], record)
        is_right = record.predicted_label == record.gold_label
        row = measures(loaded[place], found, item.marks, is_right=is_right)
    names = record.model_dump(include={"model", "dataset", "method", "text_id"})
    return [names | {"scores_id": scores_id(record)} | row]
