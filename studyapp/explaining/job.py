"""`secondguess explain`: calibrate, draw and explain, saving as it goes."""

from collections.abc import Iterator
from functools import partial
from time import monotonic

from explain import text_id, write_records
from studyapp.errors import StudyError
from studyapp.explaining import classifiers
from studyapp.explaining.calibration import write_calibration
from studyapp.explaining.classifiers import Classifier
from studyapp.explaining.cluster import Workers, workers
from studyapp.explaining.drawing import PlainDraw, StratifiedDraw, candidates
from studyapp.explaining.loading import load_explanations
from studyapp.explaining.progress import progress_bar
from studyapp.explaining.resuming import finished_texts, open_run, revision_key
from studyapp.explaining.run import Run
from studyapp.explaining.sources import Source
from studyapp.explaining.task import Task, explain_text
from studyapp.folder.locks import only_one
from studyapp.folder.study import Study

# Each save writes every replaced id, so one for each text would take quadratic time.
SECONDS_BETWEEN_SAVES = 2


def explain_study(study: Study, *, cluster: str | None = None, restart: bool = False) -> Run:
    """Write explanations.jsonl and report/calibration.csv, or finish writing them."""
    try:
        with only_one(study, "explain"), workers(cluster) as run_all:
            run, sources = open_run(study, restart)
            run.save(study)
            write_calibration(study, run.calibrations)
            if run.examples is None:
                _finish(study, run, sources, run_all)
    finally:
        classifiers.unload()
    load_explanations(study)
    return run


def _finish(study: Study, run: Run, sources: list[Source], run_all: Workers) -> None:
    done = finished_texts(study, sources)
    examples: dict[str, list[str]] = {source.name: [] for source in sources}
    saved_at = monotonic()
    with progress_bar("Explaining", len(sources) * study.file.explain.examples, len(done)) as bar:
        try:
            for source in sources:
                for kept in _fill_places(study, run, source, done, run_all):
                    if kept:
                        examples[source.name].append(kept)
                    if monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                        run.save(study)
                        saved_at = monotonic()
                    bar.set_postfix_str(f"{run.replaced_count} replaced", refresh=False)
                    bar.update(bool(kept) and (source.name, kept) not in done)
            run.examples = examples
        finally:
            run.save(study)


def _fill_places(
    study: Study, run: Run, source: Source, done: set[tuple[str, str]], run_all: Workers
) -> Iterator[str | None]:
    """Yield each example's id once it is saved, and None for each text that is replaced.

    Each round draws a text for every empty place before any is explained, so the draw depends
    neither on the number of workers nor on where an earlier run stopped.
    """
    settings = study.file.explain
    models = _classifiers(run, source)
    draw = _draw(study, source, models)
    task = partial(Task, source.name, source.names, models, settings, study.file.study.seed)
    replaced = run.replaced.setdefault(source.name, [])
    known = {*replaced, *(text for dataset, text in done if dataset == source.name)}
    empty = list(range(settings.examples))
    while empty:
        drawn = {place: example for place in empty if (example := draw.take(place))}
        if len(drawn) < len(empty):
            raise StudyError(
                f"{source.test_origin}: has too few usable texts for [explain] examples = "
                f"{settings.examples}: at most {settings.examples - len(empty) + len(drawn)}. "
                f"Repeats count once, and {len(replaced)} lacked important or uncertain words. "
                "Add texts or lower `examples`, then run `secondguess explain --restart`."
            )
        tasks = [task(e) for e in drawn.values() if text_id(e.text) not in known]
        results = run_all(explain_text, tasks)
        empty = []
        for place, example in drawn.items():
            name = text_id(example.text)
            if name in known:
                kept = (source.name, name) in done
            elif kept := bool(records := next(results)):
                write_records(study.explanations, records, append=True)
            else:
                replaced.append(name)
            if not kept:
                empty.append(place)
            yield name if kept else None
    for model, label, correct in draw.exhausted if isinstance(draw, StratifiedDraw) else []:
        warning = (
            f"{source.name} has too few texts that {model} {'rightly' if correct else 'wrongly'} "
            f"calls {label}; other strata made up the number"
        )
        if warning not in run.warnings:
            run.warnings.append(warning)


def _classifiers(run: Run, source: Source) -> list[Classifier]:
    return [
        Classifier(
            model=each.model,
            checkpoint=source.checkpoints[each.model],
            revision=run.contents[revision_key(each.model, source.name)],
            labels=each.labels,
            temperature=each.temperature,
        )
        for each in run.calibrations
        if each.dataset == source.name
    ]


def _draw(study: Study, source: Source, models: list[Classifier]) -> PlainDraw | StratifiedDraw:
    settings = study.file.explain
    explainers = classifiers.explainers(models, settings)
    pool = candidates(source.test, explainers)
    if not settings.stratify:
        return PlainDraw(pool)
    pairs = list(zip(models, explainers, strict=True))
    return StratifiedDraw(pool, pairs, source.names, settings.examples)
