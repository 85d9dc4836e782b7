"""A rough time for `explain`, from timing each model for a moment."""

from itertools import islice
from time import perf_counter
from typing import Any

from explain import Explainer
from explain.methods.registry import REGISTRY
from explain.text import Text, joined
from studyapp.explaining import classifiers
from studyapp.explaining.drawing import candidates
from studyapp.explaining.sources import Source, read_sources
from studyapp.folder.model_keys import Explain
from studyapp.folder.study import Study

TEXTS = 3
PROBE_SAMPLES = 24


def estimate_seconds(study: Study) -> float | None:
    """The time for a whole run here, without replacements; None if a file or model is missing."""
    try:
        seconds = sum(
            _seconds(source, checkpoint, study.file.explain)
            for source in read_sources(study)
            for checkpoint in source.checkpoints.values()
        )
        # Reading predictions from a table takes a moment too.
        return seconds or 1.0
    except ValueError:
        return None
    finally:
        classifiers.unload()


def _seconds(source: Source, checkpoint: classifiers.Checkpoint, settings: Explain) -> float:
    classifiers.unload(keep=[checkpoint])
    explainer = classifiers.load(checkpoint, settings)
    texts = [each.text for each in islice(candidates(source.test, [explainer]), TEXTS)]
    if not texts:
        raise ValueError("no usable text")
    explainer.explain(texts[0], "lime", samples=2)
    start = perf_counter()
    explainer.logits(texts * 4)
    middle = perf_counter()
    for text in texts:
        explainer.explain(text, "lime", samples=PROBE_SAMPLES)
    end = perf_counter()

    # `ss` and `lime` may run in bf16, and so have a speed of their own.
    per_text = (middle - start) / (4 * len(texts))
    exact = per_text * len(texts) / sum(len(joined(text)) for text in texts)
    rough = (end - middle) / _characters(texts, "lime", settings, {"samples": PROBE_SAMPLES})
    explaining = sum(
        (rough if REGISTRY[method].seeded else exact)
        * _characters(texts, method, settings, settings.options(method))
        for method in settings.methods
    )
    return per_text * len(source.dev) + explaining * settings.examples / len(texts)


def _characters(
    texts: list[Text], method: str, settings: Explain, options: dict[str, Any]
) -> float:
    """How much text a method sends to a model, counted by running it on one that only counts."""
    if (row := REGISTRY[method]).needs:
        return sum(row.cost(settings.units.count(t), **options) * len(joined(t)) for t in texts)
    sent = []

    def count(batch: list[Text]) -> list[list[float]]:
        sent.append(sum(len(joined(text)) for text in batch))
        return [[0.5, 0.5]] * len(batch)

    counter = Explainer(
        count, **settings.model_dump(include={"max_tokens", "unit", "word_pattern"})
    )
    for text in texts:
        counter.explain(text, method, **options)
    return sum(sent)
