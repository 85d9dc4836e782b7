"""What a protocol asks of its study: methods, models, columns and texts."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from protocols.checks.analysis import check_recorded
from protocols.errors import ProtocolError, in_file, phase_place, require_known
from protocols.protocol import Protocol
from protocols.records import WORD_KINDS
from protocols.values import column_in

ADD_METHOD = "add it to [explain] methods in study.toml"


def check_study(
    protocol: Protocol,
    *,
    methods: Collection[str],
    models: Collection[str],
    columns: Collection[str] | None,
    texts: Mapping[str, int],
    source: str = "protocol.toml",
) -> None:
    """Raise a ProtocolError, naming the file `source`, if a study cannot run `protocol`.

    `methods` and `models` are the study's. `columns` are those that every dataset has, or None
    where they are not known yet. `texts` gives each dataset's number of examples.
    """
    with in_file(source):
        for name, condition in protocol.conditions.items():
            place = f"[conditions.{name}]"
            for method in condition.methods:
                if method not in methods:
                    known = f"use {' or '.join(methods)}, or " if methods else ""
                    raise ProtocolError(
                        f"{place} explanation: unknown method `{method}`; {known}{ADD_METHOD}."
                    )
            if condition.model is not None:
                fix = f"add [models.{condition.model}] to study.toml"
                require_known(f"{place} model", "model", condition.model, models, fix)
        if not protocol.conditions:
            _check_own_methods(protocol, methods)
        for place, use in _uses(protocol):
            if columns is not None and (column := column_in(use)):
                require_known(place, "column", column, columns, "add it to the dataset's table")
        for dataset, count in texts.items():
            check_text_count(protocol, dataset, count)


def check_text_count(protocol: Protocol, dataset: str, count: int) -> None:
    size = protocol.texts_per_sitting
    least = size if protocol.conditions else sum(bool(phase.items) for phase in protocol.phases)
    if count < least:
        raise ProtocolError(
            f"[[phases]] items: a sitting takes {least} texts, but {dataset} has {count}. "
            f"Set [explain] examples = {least} in study.toml, or lower `items`."
        )
    if protocol.conditions and (over := count % size):
        raise ProtocolError(
            f"[[phases]] items: a sitting takes {size} texts, which leaves {over} of {dataset}'s "
            f"{count} over. Set [explain] examples to {count - over} or {count - over + size} "
            "in study.toml, or change `items`."
        )


def check_records(
    protocol: Protocol, records: Iterable[Mapping[str, Any]], *, source: str = "protocol.toml"
) -> None:
    """Raise a ProtocolError, naming the file `source`, if `protocol` cannot use all `records`.

    A record is unusable if a screen cannot be drawn from it, or a question not answered rightly.
    """
    columns, scored = protocol.columns, protocol.uses_scores
    with in_file(source):
        check_recorded(protocol)
        for record in records:
            text = f"text {record['text_id']} of {record['dataset']}"
            absent = [name for name in columns if name not in (record.get("columns") or {})]
            if absent or (scored and record["method"] and record["scores"] is None):
                lacking = f"column `{absent[0]}`" if absent else "scores"
                raise ProtocolError(
                    f"{text} has no {lacking} in explanations.jsonl; run `secondguess explain`."
                )
            for name, question in protocol.questions.items():
                if fault := question.fault_on_text(record):
                    raise ProtocolError(f"[questions.{name}]: for {text}, {fault}.")


def _check_own_methods(protocol: Protocol, methods: Collection[str]) -> None:
    for place, use in _uses(protocol):
        if not methods and use in ("explanation", *WORD_KINDS, "confidence_rises"):
            raise ProtocolError(
                f"{place}: `{use}` needs a method; add one to [explain] methods in study.toml."
            )
    for place, entry in protocol.analysis.declared.items():
        if entry.question and not entry.effect:
            for name in filter(None, (entry.first, entry.second)):
                require_known(place, "method", name, methods, ADD_METHOD)


def _uses(protocol: Protocol) -> list[tuple[str, str]]:
    """List every fact, explanation and key, with its place."""
    return [
        *(
            (f"{phase_place(phase.name, number)} show", fact)
            for phase in protocol.phases
            for number, screen in enumerate(phase.screens, start=1)
            for fact in screen.show
        ),
        *(
            (f"[conditions.{name}] {key}", use)
            for name, condition in protocol.conditions.items()
            for key, uses in (("explanation", condition.explanation), ("hide", condition.hide))
            for use in uses
        ),
        *((f"[questions.{name}] key", q.key) for name, q in protocol.questions.items() if q.key),
        *(("[analysis]", f"column:{name}") for name in protocol.analysis.dataset_columns),
    ]
