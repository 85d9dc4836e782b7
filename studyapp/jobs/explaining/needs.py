"""What a study's protocol needs of its texts, methods and tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from explain import Record, read_records
from explain.methods.registry import row_of
from protocols import Protocol, ProtocolError, check_study
from protocols.advice import as_advised
from protocols.checks.study import check_cells
from protocols.displays import DEFAULT_DISPLAY
from protocols.facts import shown_facts
from protocols.parts import Condition
from protocols.records import WORD_KINDS
from studyapp.errors import StudyError
from studyapp.folder.columns import dataset_columns, read_test_table
from studyapp.folder.fixed_texts import count_fixed_texts
from studyapp.folder.study import Study
from studyapp.jobs.explaining.run import read_run


def words_needed(study: Study, method: str | None) -> list[str]:
    """List the kinds of word, "important" or "uncertain", that a text needs under a method."""
    if method in study.file.explain.prose_methods:
        return []
    if study.protocol is None:
        return list(WORD_KINDS)
    return sorted(study.protocol.words_needed(method)) if method else []


def check_signs(study: Study) -> None:
    """Refuse a method whose scores have no sign, if the study shows its uncertain words."""
    for method in study.file.explain.methods:
        if not row_of(method).signed and "uncertain" in words_needed(study, method):
            protocol = study.file.study.protocol or "the five questions"
            raise StudyError(
                f"{study.toml}: [explain] methods: `{method}` has no sign, so it gives none of "
                f"the uncertain words of {protocol}. Leave it out, or use a protocol that shows "
                "only important words or a heatmap. `diagnose` takes it as it is."
            )


def check_protocol(study: Study, *, restart: bool = False) -> None:
    """Refuse a protocol that the study cannot run. Needs no model, and no explanations yet."""
    _check_prose_is_shown(study, study.file.explain.prose_methods)
    if (protocol := study.protocol) is None:
        return
    _check_chat_models(study, protocol)
    file, records = study.file, []
    # `explain` mends a line that a kill cut short, and reports any other fault itself.
    with suppress(ValueError):
        records = read_records(study.explanations)
    methods = [record.method for record in records if record.method]
    are_own = records and not restart and _explanations_stand_alone(study)
    if are_own:
        ids = defaultdict(set)
        fixed = [phase.texts.items() for phase in protocol.phases if phase.texts]
        for record in records:
            if not any(wanted <= record.columns.items() for wanted in fixed):
                ids[record.dataset].add(record.text_id)
        texts = {dataset: len(each) for dataset, each in ids.items()}
        models = list(dict.fromkeys(record.model for record in records))
        columns = sorted({name for record in records for name in record.columns})
    else:
        methods = [*file.explain.methods, *methods]
        texts, models = dict.fromkeys(file.datasets, file.explain.examples), list(file.predictors)
        has_columns = protocol.columns or protocol.markdown
        columns = dataset_columns(study, protocol.columns) if has_columns else []
    source = str(study.path(file.study.protocol or ""))
    try:
        check_study(
            protocol,
            methods=list(dict.fromkeys(methods)),
            models=models,
            columns=columns,
            texts=texts,
            source=source,
        )
        rows = (record.columns for record in records) if are_own else _rows(study, protocol.columns)
        check_cells(protocol, rows, source=source)
    except ProtocolError as error:
        raise StudyError(str(error)) from None
    _check_own_methods(study, [record for record in records if not record.prose])
    _check_prose_is_shown(study, sorted({r.method for r in records if r.method and r.prose}))
    if not are_own:
        count_fixed_texts(study)
        _check_confidence_columns(study)


def _check_chat_models(study: Study, protocol: Protocol) -> None:
    served = [name for name, model in study.file.models.items() if model.endpoint]
    for name, conversation in protocol.conversations().items():
        if conversation.model not in served:
            known = f"Use {' or '.join(served)}, or give" if served else "Give"
            raise StudyError(
                f"{study.path(study.file.study.protocol or '')}: [questions.{name}] model: "
                f"`{conversation.model}` is no served model. {known} [models.{conversation.model}] "
                "in study.toml an `endpoint` and `served_as`."
            )


def _explanations_stand_alone(study: Study) -> bool:
    """Whether they are the user's own, or finished and away from their tables, as on a host."""
    if not study.explanations_run.exists():
        return True
    tables = filter(None, (keys.test or keys.train for keys in study.file.datasets.values()))
    if all(study.path(table).exists() for table in tables):
        return False
    return bool((run := read_run(study)) and run.examples)


def _check_prose_is_shown(study: Study, methods: list[str]) -> None:
    """Refuse a protocol that would take `methods`, which are in prose, for word scores."""
    protocol, file = study.protocol, study.file.study.protocol
    if not methods:
        return
    if not (protocol and protocol.conditions):
        raise StudyError(
            f"{study.toml}: `{methods[0]}` gives prose, and {file or 'the five questions'} can "
            "show only scored words. Use a protocol with a condition that has "
            f'explanation = "{methods[0]}".'
        )
    for _, screen, name in protocol.screens_met():
        condition = protocol.condition(name)
        if condition.methods and set(condition.methods) <= set(methods):
            place = f"{study.path(file or '')}: [conditions.{name}] `{condition.methods[0]}` gives"
            if condition.display != DEFAULT_DISPLAY:
                raise StudyError(
                    f"{place} prose, so there are no scores to `display`. Remove that."
                )
            if any(protocol.questions[each].key == "confidence_rises" for each in screen.ask):
                raise StudyError(
                    f"{place} prose, so it has no uncertain words for the key `confidence_rises`. "
                    "Keep that phase to other `conditions`."
                )


def _rows(study: Study, columns: Sequence[str]) -> Iterator[dict[str, str]]:
    for dataset in study.file.datasets:
        table = read_test_table(study, dataset)
        yield from (table.cells(item, columns) for item in table.rows)


def lacking_confidence(study: Study, records: list[Record]) -> str | None:
    """Describe the first text whose advice has no confidence for a screen to show, if any."""
    protocol = study.protocol
    for condition in _showing_confidence(protocol) if protocol else ():
        for record in records:
            # `check_records` reports a column that has yet to be copied.
            is_copied = protocol and set(protocol.columns) <= record.columns.keys()
            if is_copied and condition.model in (None, record.model):
                shown = as_advised(condition, vars(record))
                if shown["predicted_label"] and shown["confidence"] is None:
                    return (
                        f"the advice on text {record.text_id} ({record.text[:40]!r}) has no "
                        f"confidence, but {study.file.study.protocol} shows it. Fill that in, or "
                        "take `confidence` off the screens"
                    )
    return None


def _showing_confidence(protocol: Protocol) -> list[Condition]:
    names = (
        condition
        for phase, screen, condition in protocol.screens_met()
        if not phase.example and "confidence" in shown_facts(protocol, screen, condition)
    )
    return [protocol.condition(name) for name in dict.fromkeys(names)]


def shows_own_confidence(study: Study, model: str) -> bool:
    """Say whether a screen shows that model's confidence, and not a column's in its place."""
    showing = _showing_confidence(study.protocol) if study.protocol else []
    return any(each.model in (None, model) and not each.confidence for each in showing)


def _check_confidence_columns(study: Study) -> None:
    for name, model in study.file.models.items():
        if model.columns and not model.columns.confidence and shows_own_confidence(study, name):
            raise StudyError(
                f"{study.toml}: [models.{name}] columns has no `confidence`, but "
                f'{study.file.study.protocol} shows it. Add confidence = "COLUMN", or take '
                "`confidence` off the screens."
            )


def _check_own_methods(study: Study, records: list[Record]) -> None:
    """Refuse a researcher's own method that never gives a kind of word that a screen shows."""
    own = {record.method for record in records if record.method} - {*study.file.explain.methods}
    for method in sorted(own):
        for kind in words_needed(study, method):
            if not any(getattr(record, kind) for record in records if record.method == method):
                raise StudyError(
                    f"{study.explanations}: `{method}` has no {kind} words on any text, but "
                    f"{study.file.study.protocol} shows them. Take `{kind}` off its screens, or "
                    "leave that method out."
                )
