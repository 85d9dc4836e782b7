"""Which of a dataset's labels each output of a checkpoint stands for."""

import json
import re
from contextlib import suppress
from functools import partial

import numpy as np

from explain import Explainer, NoExplanation
from explain.served.threads import in_threads
from explain.text import Text
from studyapp.errors import StudyError
from studyapp.folder.options import Options
from studyapp.folder.spelling import label_key
from studyapp.folder.study import Study
from studyapp.jobs.explaining.sources import Source

SWAP_GAIN = 0.4
SWAP_P = 1e-4
# The logit of a label that an item lacks. Calibration refuses an infinite one.
ABSENT = -1e9


def item_logits(explainer: Explainer, items: list[tuple[Text, Options]]) -> np.ndarray:
    """Return a row of logits for each text with its options, and a column for every label.

    A row is NaN where a served model gave no answer.
    """
    if not (explainer.is_served or any(options for _, options in items)):
        return explainer.logits([text for text, _ in items])
    rows = in_threads(partial(_row, explainer), items, threads=explainer.concurrency)
    return np.reshape(list(rows), (len(items), len(explainer.labels)))


def _row(explainer: Explainer, item: tuple[Text, Options]) -> np.ndarray:
    text, own = item[0], explainer.with_options(dict(item[1]))
    row = np.full(len(explainer.labels), ABSENT)
    with suppress(NoExplanation):
        if explainer.has_probabilities:
            row[list(map(explainer.labels.index, own.labels))] = own.logits([text])[0]
            return row
        if label := own.predict([text])[0]:
            row[explainer.labels.index(label)] = 0
            return row
    return np.full_like(row, np.nan)


def output_labels(study: Study, source: Source, model: str, outputs: list[str]) -> list[str]:
    """Return the dataset's label for each of a model's outputs, matched by name or number."""
    place = f"{study.toml}: [models.{model}]"
    if len(outputs) != len(source.labels):
        raise StudyError(
            f"{place} the checkpoint has {len(outputs)} labels ({_listed(outputs)}), but "
            f"[datasets.{source.name}] has {len(source.labels)} ({_listed(source.names)}). "
            "Choose a checkpoint trained on this dataset, or correct the dataset's `labels`."
        )
    by_name = {label_key(name): name for name in source.names}
    by_value = {label_key(value): name for value, name in source.labels.items()}
    given = study.file.models[model].labels.get(source.name)
    if given is not None:
        if sorted(map(label_key, given)) != sorted(by_name):
            raise StudyError(
                f"{place} labels.{source.name}: list each of {_listed(source.names)} once."
            )
        return [by_name[label_key(name)] for name in given]
    keys = [label_key(output) for output in outputs]
    readings = [(keys, by_name), (keys, by_value)]
    unnamed = all(re.fullmatch(r"(label_)?\d+", key) for key in keys)
    if unnamed or all(name.isdigit() for name in by_name):
        readings.append(([str(index) for index in range(len(keys))], by_value))
    for order, names in readings:
        if sorted(order) == sorted(names):
            return [names[key] for key in order]
    raise StudyError(
        f"{place} the checkpoint's labels ({_listed(outputs)}) do not match those of "
        f"[datasets.{source.name}] ({_listed(source.names)}). If it was trained for this task, "
        f"name its outputs in their order, as in {setting(source, source.names)}."
    )


def likelier_order(labels: list[str], predicted: np.ndarray, gold: np.ndarray) -> list[str] | None:
    """Return the order of labels that would make the model far more accurate, or None."""
    from scipy.optimize import linear_sum_assignment
    from scipy.stats import binomtest

    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(confusion, (predicted, gold), 1)
    _, order = linear_sum_assignment(confusion, maximize=True)
    won = int(((order[predicted] == gold) & (predicted != gold)).sum())
    lost = int(((order[predicted] != gold) & (predicted == gold)).sum())
    if won - lost < SWAP_GAIN * len(gold) or binomtest(won, won + lost).pvalue > SWAP_P:
        return None
    return [labels[index] for index in order]


def setting(source: Source, labels: list[str]) -> str:
    name, names = (json.dumps(each, ensure_ascii=False) for each in (source.name, labels))
    return f"labels = {{ {name} = {names} }}"


def _listed(names: list[str]) -> str:
    return ", ".join(name[:30] for name in names[:12]) + (", ..." if len(names) > 12 else "")
