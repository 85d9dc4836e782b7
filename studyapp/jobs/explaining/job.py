"""`secondguess explain`: calibrate, draw and explain, saving as it goes."""

from collections.abc import Iterator
from functools import partial
from time import monotonic

from explain import write_records
from explain.text import clean_parts
from studyapp.errors import StudyError
from studyapp.folder.job_settings import Explain
from studyapp.folder.locks import only_one
from studyapp.folder.study import Study
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.calibration import write_calibration
from studyapp.jobs.explaining.cluster import Workers, workers
from studyapp.jobs.explaining.copying import copy_columns
from studyapp.jobs.explaining.drawing import (
    Candidate,
    PlainDraw,
    RightShareDraw,
    StratifiedDraw,
    Tally,
)
from studyapp.jobs.explaining.loading import load_explanations
from studyapp.jobs.explaining.needs import check_protocol, check_signs
from studyapp.jobs.explaining.passing_over import passed_over_warnings
from studyapp.jobs.explaining.pool import Pool
from studyapp.jobs.explaining.progress import progress_bar
from studyapp.jobs.explaining.resuming import finished_texts, open_run
from studyapp.jobs.explaining.run import Run, Searched, with_recorded_words
from studyapp.jobs.explaining.screening import Screener
from studyapp.jobs.explaining.skipping import apply_skips, check_skipped_ids
from studyapp.jobs.explaining.sources import Source
from studyapp.jobs.explaining.task import explain_text
from studyapp.jobs.explaining.unanswered import refuse_if_never_answered
from studyapp.words import count

# Each save writes every replaced id, so saving after each text would take quadratic time.
SECONDS_BETWEEN_SAVES = 2
Draw = PlainDraw | StratifiedDraw | RightShareDraw


def explain_study(study: Study, *, cluster: str | None = None, restart: bool = False) -> Run:
    """Write explanations.jsonl and report/calibration.csv, or finish writing them."""
    study = study if restart else with_recorded_words(study)
    check_protocol(study, restart=restart)
    check_signs(study)
    try:
        with only_one(study, "explain"), workers(study, cluster) as run_all:
            check_skipped_ids(study, restart=restart)
            run, sources = open_run(study, restart)
            run.save(study)
            write_calibration(study, run.calibrations)
            if run.examples is None:
                study.explanations_unused.unlink(missing_ok=True)
                _finish(study, run, sources, run_all)
            apply_skips(study, run, sources, run_all)
            copy_columns(study, run, sources)
    finally:
        classifiers.unload()
    load_explanations(study)
    return run


def _finish(study: Study, run: Run, sources: list[Source], run_all: Workers) -> None:
    done = finished_texts(study, sources)
    examples: dict[str, list[str]] = {source.name: [] for source in sources}
    saved_at = monotonic()
    total = sum(study.file.explain.examples + len(source.fixed) for source in sources)
    with progress_bar("Explaining", total, len(done)) as bar:
        try:
            for source in sources:
                for text_id in _fill_places(study, run, source, done, run_all):
                    if text_id:
                        examples[source.name].append(text_id)
                    if monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                        run.save(study)
                        saved_at = monotonic()
                    bar.set_postfix_str(f"{run.replaced_count} replaced", refresh=False)
                    bar.update(bool(text_id) and (source.name, text_id) not in done)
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
    pool = Pool(run, source, settings)
    tally = Tally(pool.predict)
    draw = _draw(settings, source, pool, tally)
    examples: list[Candidate] = []
    screener = Screener(study, run, source, pool, partial(run_all, explain_text))
    replaced = run.replaced.setdefault(source.name, [])
    known = {*replaced, *(text for dataset, text in done if dataset == source.name)}
    for example in pool.fixed:
        if (source.name, example.id) not in done:
            write_records(study.explanations, screener.explain_fixed(example), append=True)
        yield example.id
    if pool.fixed:
        run.fixed[source.name] = [example.id for example in pool.fixed]
    passed_over = list(passed_over_warnings(source, pool.readers))
    empty = list(range(settings.examples))
    while empty:
        if not examples:
            reasons = [run.reasons[source.name][text] for text in replaced if text not in known]
            refuse_if_never_answered(study, source.name, reasons)
        drawn = {place: taken for place in empty if (taken := draw.take(place))}
        if len(drawn) < len(empty):
            raise StudyError(
                f"{source.test_origin}: has too few usable texts for [explain] examples = "
                f"{settings.examples}: at most {settings.examples - len(empty) + len(drawn)}. "
                f"Repeats count once. {run.describe_replaced(source.name)} "
                + "".join(f"It {warning}. " for warning in passed_over)
                + "Add texts or lower `examples`, then run `secondguess explain --restart`."
            )
        results = screener.explain([each for each in drawn.values() if each.id not in known])
        empty = []
        for place, example in drawn.items():
            if example.id in known:
                is_usable = (source.name, example.id) in done
            elif is_usable := bool(records := next(results)):
                write_records(study.explanations, records, append=True)
            if is_usable:
                examples.append(example)
            else:
                empty.append(place)
            yield example.id if is_usable else None
    if tally.texts:
        run.searched[source.name] = Searched(texts=tally.texts, right=tally.right)
    warnings = [
        *passed_over,
        *_strata_warnings(source, draw),
        *_prediction_warnings(source, examples),
    ]
    run.warnings += [warning for warning in warnings if warning not in run.warnings]


def _draw(settings: Explain, source: Source, pool: Pool, predict: Tally) -> Draw:
    if settings.right_share is not None:
        return RightShareDraw(pool.texts(), predict, settings, source.test_origin)
    if settings.stratify:
        return StratifiedDraw(pool.texts(), predict, pool.models, source.names, settings.examples)
    return PlainDraw(pool.texts())


def _strata_warnings(source: Source, draw: Draw) -> Iterator[str]:
    for model, label, correct in draw.exhausted if isinstance(draw, StratifiedDraw) else []:
        yield (
            f"{source.name} has too few texts that {model} {'rightly' if correct else 'wrongly'} "
            f"calls {label}; other strata made up the number"
        )


def _prediction_warnings(source: Source, examples: list[Candidate]) -> Iterator[str]:
    cut = sum(each.text != clean_parts(each.raw, as_typed=source.as_typed) for each in examples)
    if source.given and cut:
        yield (
            f"[explain] max_tokens cut {count(cut, 'text')} of {source.name}, though the table's "
            "predictions are of whole texts; raise it to show people all that the model read"
        )
    for model, given in source.given.items():
        shown = [(given[e.key].confidence, len(e.options or source.names)) for e in examples]
        if low := sum(sure is not None and sure < 1 / labels for sure, labels in shown):
            yield (
                f"the confidence of {model} is below chance on {count(low, 'text')} of "
                f"{source.name}; its column must hold the probability of the predicted label, "
                "not that of one fixed label"
            )
