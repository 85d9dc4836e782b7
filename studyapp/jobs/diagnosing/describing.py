"""The quick parts of a diagnosis: datasets' sizes, training records, and a forest's top words."""

from collections import Counter, defaultdict
from itertools import islice
from statistics import fmean
from typing import Any

from analysis.diagnostics import Forest
from analysis.diagnostics.words import plain
from explain.forest import ForestExplainer
from explain.text import Text, clean_parts, joined
from studyapp.folder.splits import Example, Splits
from studyapp.folder.study import Study
from studyapp.folder.trained import model_folder, read_training
from studyapp.jobs.diagnosing.journal import Rows
from studyapp.jobs.diagnosing.tasks import Setting
from studyapp.jobs.explaining.calibration import Calibration
from studyapp.jobs.explaining.classifiers import explainers

LONG_TEXT_WORDS = 100
FOREST_WORDS = 10


def sizes(study: Study, dataset: str, splits: Splits) -> Rows:
    rows = []
    for split, examples in splits.rows.items():
        lengths = defaultdict(list)
        for text, label, _ in examples:
            lengths[label].append(len(_words(study, text)))
        rows += [
            {"dataset": dataset, "split": split, "label": label}
            | {"n": len(lengths[label]), "mean_words": fmean(lengths[label])}
            for label in splits.labels.values()
            if lengths[label]
        ]
    return rows


def frequencies(study: Study, examples: list[Example]) -> Counter[str]:
    typed = Counter(word for text, *_ in examples for word in _words(study, text))
    found: Counter[str] = Counter()
    for word, count in typed.items():
        found[plain(word)] += count
    return found


def most_deleted(study: Study, dataset: str, examples: list[Example]) -> int:
    """Return the most uncertain words to delete. The paper takes 10 on long texts, else 5."""
    if chosen := study.file.datasets[dataset].deleted_words:
        return chosen
    return 10 if fmean(len(_words(study, text)) for text, *_ in examples) > LONG_TEXT_WORDS else 5


def _words(study: Study, text: Text) -> list[str]:
    try:
        text = clean_parts(text)
    except ValueError:
        return []
    whole = joined(text)
    return [whole[start:end] for start, end in study.file.explain.units.spans(text)]


def training(study: Study, calibration: Calibration) -> dict[str, Any]:
    model, dataset = calibration.model, calibration.dataset
    ours = study.file.models[model].trains_on(dataset)
    record = read_training(model_folder(study, model, dataset)) if ours else None
    return {
        "model": model,
        "dataset": dataset,
        "dev_accuracy": calibration.accuracy,
        "parameters": record and record.parameters,
        "train_rows": record and record.rows,
        "seconds_an_epoch": record and record.seconds / len(record.dev_accuracies),
        "hardware": record and record.hardware,
    }


def forests(setting: Setting, text: Text, seed: int) -> list[Forest]:
    """Return each forest's top words: overall, in this text, and by LIME on this text."""
    found = []
    loaded = explainers(setting.classifiers, setting.explain)
    for classifier, explainer in zip(setting.classifiers, loaded, strict=True):
        if isinstance(explainer, ForestExplainer):
            lime = explainer.explain(text, "lime", seed=seed, **setting.explain.options("lime"))
            scored = [pair for pair in zip(lime.words, lime.scores, strict=True) if pair[1]]
            weights = {
                "global": explainer.forest.importances().items(),
                "text": explainer.forest.importances(lime.text).items(),
                "lime": sorted(scored, key=lambda pair: -abs(pair[1])),
            }
            top = {kind: list(islice(pairs, FOREST_WORDS)) for kind, pairs in weights.items()}
            label = classifier.labels[lime.labels.index(lime.predicted_label)]
            found.append(Forest(classifier.model, setting.dataset, lime.text, label, top))
    return found
