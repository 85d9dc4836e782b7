"""A rough time for `explain`, from timing each model for a moment."""

from itertools import islice
from time import perf_counter

from explain import Explainer
from explain.methods.registry import row_of
from explain.text import Text, joined
from studyapp.folder.job_settings import Explain
from studyapp.folder.study import Study
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.drawing import candidates
from studyapp.jobs.explaining.sources import Source, read_sources

TEXTS = 3
REPEATS = 4


def estimate_seconds(study: Study) -> float | None:
    """Estimate a run's time, but for servers and replacements; None without a file or model."""
    try:
        seconds = sum(
            _seconds(source, checkpoint, study.file.explain)
            for source in read_sources(study)
            for checkpoint in source.checkpoints.values()
            if not checkpoint.server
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
    items = list(islice(candidates(source.test, [explainer]), TEXTS))
    if not items:
        raise ValueError("no usable text")
    # Options lengthen the prompt, and each item has others.
    texts = [each.text for each in items if each.options == items[0].options]
    explainer = explainer.with_options(dict(items[0].options))
    exact, rough = (_seconds_a_character(explainer, texts, rough) for rough in (False, True))
    explaining = sum(
        (rough if row_of(method).seeded else exact)
        * row_of(method).cost(settings.units.count(text), **settings.options(method))
        * len(joined(text))
        for method in settings.methods
        for text in texts
    )
    calibrating = exact * sum(len(joined(text)) for text in texts) * len(source.dev)
    return (calibrating + explaining * settings.examples) / len(texts)


def _seconds_a_character(explainer: Explainer, texts: list[Text], rough: bool) -> float:
    """Time the model. `rough` asks for the reduced precision that `ss` and `lime` may use."""
    # The first call compiles its kernels.
    explainer.logits(texts * REPEATS, rough=rough)
    start = perf_counter()
    explainer.logits(texts * REPEATS, rough=rough)
    return (perf_counter() - start) / (REPEATS * sum(len(joined(text)) for text in texts))
