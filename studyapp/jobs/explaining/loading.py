"""Read a study's explanations, and refuse any that cannot make a sound study."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import product

from explain import Record, read_records
from studyapp.errors import StudyError
from studyapp.folder.changes import first_change
from studyapp.folder.study import Study
from studyapp.jobs.explaining.needs import lacking_confidence, words_needed
from studyapp.jobs.explaining.replacements import as_first_drawn, skipped_for, with_notes_shared
from studyapp.jobs.explaining.run import RESTART, Run, locations, read_run, with_recorded_words
from studyapp.jobs.explaining.run import settings as deciding_settings


def load_explanations(study: Study) -> list[Record]:
    """Read and check the study's explanations. This needs no data file or model."""
    path = study.explanations
    if not path.exists():
        raise StudyError(f"{path} does not exist. Run `secondguess explain` first.")
    run = read_run(study)
    if run is not None:
        _check_current(study, run)
    records = with_notes_shared(read_records(path))
    if not records:
        raise StudyError(f"{path} is empty. Run `secondguess explain` first.")
    if (
        fault := _partly_in_prose(records)
        or _lacking_words(study, run, records)
        or _contradiction(records)
        or _missing_line(records)
        or lacking_confidence(study, records)
    ):
        raise StudyError(f"{path}: {fault}.")
    if run is not None:
        _check_examples(study, run, as_first_drawn(records))
    else:
        _check_skips_without_a_run(study, records)
    datasets = {record.dataset for record in records}
    for name, dataset in study.file.datasets.items():
        if dataset.content_warning and name not in datasets:
            raise StudyError(
                f"{study.toml}: nobody would see the content_warning of [datasets.{name}], because "
                f"{path.name} names its datasets {', '.join(sorted(datasets))}. Use the same name."
            )
    return records


def replaced_texts(study: Study) -> int | None:
    """Count the texts that `explain` replaced; None unless a finished run drew the examples."""
    run = read_run(study)
    return run.replaced_count if run and run.examples else None


def _check_current(study: Study, run: Run) -> None:
    stale = f"{study.explanations} is out of date"
    if change := first_change(run.settings, deciding_settings(with_recorded_words(study))):
        raise StudyError(f"{stale}: {change}. Put that back in study.toml, or {RESTART}.")
    if change := first_change(run.locations, locations(study)):
        raise StudyError(f"{stale}: {change}. Run `secondguess explain` to check it.")
    if run.examples is None:
        raise StudyError(f"{study.explanations} is unfinished. Run `secondguess explain` to go on.")
    if changed := set(run.skip) ^ set(study.file.explain.skip):
        verb = "lost" if min(changed) in run.skip else "gained"
        raise StudyError(
            f"{stale}: [explain] skip has {verb} {min(changed)}. Run `secondguess explain`, which "
            "leaves the other texts as they are."
        )


def _check_skips_without_a_run(study: Study, records: list[Record]) -> None:
    done = {text for record in records for text in skipped_for(record.provenance)}
    if waiting := set(study.file.explain.skip) - done:
        raise StudyError(
            f"{study.toml}: [explain] skip cannot replace {min(waiting)}, because there is no "
            f"{study.explanations_run.name}: {study.explanations.name} is taken as your own. Take "
            "the id out of `skip`, and delete that text's lines."
        )


def _check_examples(study: Study, run: Run, records: list[Record]) -> None:
    drawn = {(name, text) for name, texts in (run.examples or {}).items() for text in texts}
    expected = {
        (name, model, method, text)
        for name, text in drawn
        for model, keys in study.file.models.items()
        if keys.reads(name)
        for method in study.file.explain.recorded_methods
    }
    others = {(record.dataset, record.text_id) for record in records} - drawn
    if others or expected - set(map(_key, records)):
        raise StudyError(
            f"{study.explanations} no longer holds exactly the examples that `explain` drew. To "
            "drop a text, undo the change and name it in [explain] skip. If you meant to change "
            f"them by hand, delete {study.explanations_run.name}; otherwise {RESTART}."
        )


def _key(record: Record) -> tuple[str, str, str | None, str]:
    return record.dataset, record.model, record.method, record.text_id


def _name(dataset: str, model: str, method: str | None, text: str) -> str:
    return f"text {text} of {dataset}, under {model} and {method or 'no method'},"


def _lacking_words(study: Study, run: Run | None, records: list[Record]) -> str | None:
    needed = {method: words_needed(study, method) for method in {each.method for each in records}}
    for record in records:
        for kind in () if record.prose and study.protocol else needed[record.method]:
            if not getattr(record, kind):
                why = (
                    "the protocol shows them" if study.protocol else "the questions need both kinds"
                )
                fix = "Remove that text under every method"
                if run and record.method in study.file.explain.methods:
                    fix = f"To draw texts that have them, {RESTART}"
                return f"{_name(*_key(record))} has no {kind} words, and {why}. {fix}"
    return None


def _contradiction(records: list[Record]) -> str | None:
    """Describe the first repeated line, or the first two that disagree; None if all agree."""
    seen = set()
    facts: dict[Hashable, tuple[object, Record]] = {}
    for record in records:
        dataset, model, _, text = key = _key(record)
        if key in seen:
            return f"{_name(*key)} appears twice. Keep one line"
        seen.add(key)
        claims = [
            ("text", text, record.text),
            ("options", text, record.options),
            ("text_id", (record.text, *record.options.items()), text),
            ("labels", (dataset, text) if record.options else dataset, sorted(record.labels)),
            ("gold_label", (dataset, text), record.gold_label),
            ("predicted_label", (dataset, model, text), record.predicted_label),
            ("parts", text, record.parts),
            *((f"columns.{name}", (dataset, text), cell) for name, cell in record.columns.items()),
        ]
        for field, subject, value in claims:
            first_value, first = facts.setdefault((field, subject), (value, record))
            if value != first_value:
                return (
                    f"{_name(*key)} and {_name(*_key(first))} differ in `{field}`. Make them agree"
                )
    return None


def _partly_in_prose(records: list[Record]) -> str | None:
    in_prose = {record.method for record in records if record.prose}
    for record in records:
        if record.method in in_prose and not record.prose:
            return f"{_name(*_key(record))} has no `prose`, as that method's other lines do. Add it"
    return None


def _missing_line(records: list[Record]) -> str | None:
    by_dataset = defaultdict(list)
    for record in records:
        by_dataset[record.dataset].append(_key(record))
    for keys in by_dataset.values():
        present = set(keys)
        for key in product(*map(dict.fromkeys, zip(*keys, strict=True))):
            if key not in present:
                return (
                    f"{_name(*key)} is missing. Each text of a dataset needs a line for every "
                    "model and method: add it, or remove the text"
                )
    return None
