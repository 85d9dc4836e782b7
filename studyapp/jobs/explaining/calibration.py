"""Calibration: fitting one temperature for each model on each dataset's dev texts."""

import warnings
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from explain import Explainer, expected_calibration_error, fit_temperature
from explain.calibration import calibrate as softmax
from studyapp.errors import StudyError
from studyapp.folder.splits import Example
from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import common_cut
from studyapp.jobs.explaining.labels import item_logits, likelier_order, output_labels, setting
from studyapp.jobs.explaining.progress import progress_bar
from studyapp.jobs.explaining.sources import Source
from studyapp.storage.files import replacing

BATCH = 64
COLUMNS = ["model", "dataset", "accuracy", "temperature", "ece_before", "ece_after", "n", "split"]


class Calibration(BaseModel):
    """A model's temperature on a dataset, and its accuracy and ECE if there is a dev table."""

    model: str
    dataset: str
    labels: list[str]
    temperature: float
    n: int = 0
    accuracy: float | None = None
    ece_before: float | None = None
    ece_after: float | None = None
    warnings: list[str] = []


def calibrate(study: Study, source: Source, model: str, explainer: Explainer) -> Calibration:
    keys = study.file.models[model]
    labels = output_labels(study, source, model, explainer.labels)
    notes = [explainer.warning] if explainer.warning else []
    if not explainer.has_probabilities:
        notes.append("its server gives no log-probabilities, so its labels have no confidence")
    if keys.temperature and not source.dev:
        return Calibration(
            model=model,
            dataset=source.name,
            labels=labels,
            temperature=keys.temperature,
            warnings=notes,
        )
    scored = list(_logits(explainer, source.dev, f"Calibrating {model} on {source.name}"))
    asked, scored = len(scored), [(row, label) for row, label in scored if not np.isnan(row[0])]
    if asked and not scored:
        raise StudyError(
            f"{study.toml}: [models.{model}] named a label for none of the dev texts of "
            f"{source.name}. In its `prompt`, ask for one of {', '.join(labels)} and nothing else."
        )
    if len(scored) < asked:
        notes.append(
            f"{asked - len(scored):,} of {asked:,} dev texts got a refusal, an empty reply or no "
            "label, and are left out"
        )
    logits = np.array([row for row, _ in scored])
    gold = np.array([labels.index(label) for _, label in scored])
    if len(set(gold)) < 2:
        raise StudyError(
            f"{study.toml}: [datasets.{source.name}] dev: calibration needs texts of at least two "
            "labels. Give a table that has them."
        )
    predicted = logits.argmax(axis=1)
    accuracy = float((predicted == gold).mean())
    may_be_swapped = not (source.name in keys.labels or study.file.datasets[source.name].options)
    if may_be_swapped and (order := likelier_order(labels, predicted, gold)):
        raise StudyError(
            f"{study.toml}: [models.{model}] is right on only {accuracy:.0%} of the dev texts of "
            f"{source.name}, so the labels look swapped. Correct `labels` in "
            f"[datasets.{source.name}], or give the model {setting(source, order)}."
        )
    is_measured = explainer.has_probabilities
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        temperature = keys.temperature or (fit_temperature(logits, gold) if is_measured else 1)
    notes += [str(warning.message) for warning in caught]
    if accuracy <= np.bincount(gold).max() / len(gold):
        notes.append("the model is no more accurate than always giving the commonest label")
    return Calibration(
        model=model,
        dataset=source.name,
        labels=labels,
        temperature=temperature,
        n=len(gold),
        accuracy=accuracy,
        ece_before=expected_calibration_error(softmax(logits, 1), gold) if is_measured else None,
        ece_after=expected_calibration_error(softmax(logits, temperature), gold)
        if is_measured
        else None,
        warnings=notes,
    )


def _logits(
    explainer: Explainer, examples: list[Example], title: str
) -> Iterator[tuple[np.ndarray, str]]:
    with progress_bar(title, len(examples)) as bar:
        # A server idles at the end of each batch.
        size = max(BATCH, 8 * explainer.concurrency)
        for start in range(0, len(examples), size):
            batch = examples[start : start + size]
            cut = [e._replace(text=common_cut(e.text, [explainer], e.options)) for e in batch]
            usable = [example for example in cut if example.text]
            rows = item_logits(explainer, [(each.text, each.options) for each in usable])
            yield from zip(rows, (example.label for example in usable), strict=True)
            bar.update(len(batch))


def write_calibration(study: Study, calibrations: list[Calibration]) -> None:
    """Write report/calibration.csv, unless `diagnose` has written it from the test texts."""
    # Importing pandas would slow every command that only loads explanations.
    import pandas as pd

    from analysis import write_csv

    if (study.report / "reliability.csv").exists():
        return
    path = study.report / "calibration.csv"
    if not calibrations:
        path.unlink(missing_ok=True)
        return
    table = pd.DataFrame([each.model_dump() for each in calibrations]).assign(split="dev")
    with replacing(path) as draft:
        write_csv(table[COLUMNS], draft)
