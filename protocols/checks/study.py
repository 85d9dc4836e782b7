"""What a protocol asks of its study: methods, models, columns and texts."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from protocols.checks.analysis import check_recorded
from protocols.checks.branches import when_place
from protocols.checks.factors import placed_levels
from protocols.errors import ProtocolError, in_file, phase_place, require_known
from protocols.factors import crossing, filled
from protocols.protocol import Protocol
from protocols.records import WORD_KINDS
from protocols.values import column_in, question_in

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
        for _, place, level in placed_levels(protocol):
            for method in level.methods:
                if method not in methods and method in (columns or ()):
                    raise ProtocolError(
                        f'{place}explanation: `{method}` is a column; write "column:{method}".'
                    )
                if method not in methods:
                    known = f"use {' or '.join(methods)}, or " if methods else ""
                    raise ProtocolError(
                        f"{place}explanation: unknown method `{method}`; {known}{ADD_METHOD}."
                    )
            if level.model is not None:
                fix = f"add [models.{level.model}] to study.toml"
                require_known(f"{place}model", "model", level.model, models, fix)
        if not protocol.conditions:
            _check_own_methods(protocol, methods)
        for place, use in _uses(protocol):
            if columns is not None and (column := column_in(use)):
                _require_column(protocol, place, column, columns)
        for dataset, count in texts.items():
            check_text_count(protocol, dataset, count)


def _require_column(protocol: Protocol, place: str, name: str, columns: Collection[str]) -> None:
    if name not in columns and (braced := re.search(r"{([^}]*)}", name)):
        require_known(place, "factor", braced[1], protocol.all_factors, "remove the braces")
        raise ProtocolError(
            f"{place}: `{braced[0]}` stands for a level only in `explanation`, `prediction`, "
            "`confidence` and `markdown`; give each level a screen of its own, with `when`."
        )
    require_known(place, "column", name, columns, "add it to the dataset's table")


def check_cells(
    protocol: Protocol, rows: Iterable[Mapping[str, str]], *, source: str = "protocol.toml"
) -> None:
    """Raise a ProtocolError, naming the file `source`, if a `when` has a value that no row has."""
    wanted = [
        (place, column, v) for place, key, v in _whens(protocol) if (column := column_in(key))
    ]
    listed = list(rows) if wanted else []
    with in_file(source):
        for place, column, values in wanted:
            cells = sorted({row[column].strip() for row in listed if column in row})
            for value in values:
                require_known(f"{place} column:{column}", "value", value, cells, "remove it")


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
    columns, scored, labels = protocol.columns, protocol.uses_scores, set[str]()
    with in_file(source):
        check_recorded(protocol)
        for record in records:
            labels.update(record["labels"])
            text = f"text {record['text_id']} of {record['dataset']}"
            absent = [name for name in columns if name not in (record.get("columns") or {})]
            if absent or (
                scored and record["method"] and not (record["scores"] or record.get("prose"))
            ):
                lacking = f"column `{absent[0]}`" if absent else "scores"
                raise ProtocolError(
                    f"{text} has no {lacking} in explanations.jsonl; run `secondguess explain`."
                )
            for name, question in protocol.questions.items():
                if fault := question.fault_on_text(record):
                    raise ProtocolError(f"[questions.{name}]: for {text}, {fault}.")
        for place, key, values in _whens(protocol):
            if (asked := question_in(key)) and protocol.questions[asked].gives_label:
                for value in values:
                    require_known(f"{place} {key}", "label", value, sorted(labels), "remove it")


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


def _whens(protocol: Protocol) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Yield the place, key and values of each `when`, except on an example's invented text."""
    for phase in (phase for phase in protocol.phases if not phase.example):
        for number, when in enumerate([phase.when, *(screen.when for screen in phase.screens)]):
            for key, values in when.items():
                yield when_place(phase, number), key, values


def _uses(protocol: Protocol) -> Iterator[tuple[str, str]]:
    """Yield every fact, explanation, column and key, with its place."""
    for phase in protocol.phases:
        yield from ((f"{phase_place(phase.name)}, texts", f"column:{name}") for name in phase.texts)
        for number, screen in enumerate(phase.screens, start=1):
            place = phase_place(phase.name, number)
            yield from ((f"{place} show", fact) for fact in screen.show)
            yield from ((f"{place} reveal", fact) for fact in screen.reveal)
    yield from ((place, key) for place, key, _ in _whens(protocol) if column_in(key))
    every = crossing(protocol.all_factors).values()
    for factor, place, level in placed_levels(protocol):
        own = [each for each in every if protocol.all_factors[factor].levels[each[factor]] is level]
        sources = {"prediction": [level.prediction], "confidence": [level.confidence]}
        for key, uses in {"explanation": level.explanation, **sources}.items():
            yield from ((place + key, filled(use, each)) for use in uses if use for each in own)
        yield from ((f"{place}hide", fact) for fact in level.hide)
        yield from ((f"{place}headings", fact) for fact in level.headings if column_in(fact))
    yield from (("[headings]", fact) for fact in protocol.headings or () if column_in(fact))
    for name in protocol.markdown or ():
        # A level that shows no prose has no column of it, so one level's column is enough.
        named = [filled(name, levels) for levels in every]
        yield "markdown", f"column:{next((n for n in named if n in protocol.columns), named[0])}"
    yield from ((f"[questions.{n}] key", q.key) for n, q in protocol.questions.items() if q.key)
    yield from (("[analysis]", f"column:{name}") for name in protocol.analysis.dataset_columns)
