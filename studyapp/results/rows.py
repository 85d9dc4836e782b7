"""The rows of answers.csv and annotations.csv, from the database."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

from django.db.models import F

from protocols import Protocol, builtin, conversation, key_of
from protocols.advice import as_advised
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.models import Answer, Attempt, Item, Trial
from studyapp.results.exclusions import reasons
from studyapp.sittings.assistance import COUNTS

Row = dict[str, Any]
#: By question: its `answer` and `order`, and what was recorded of its screen.
Given = dict[str, Row]

TRIALS_AT_ONCE = 400
FIVE = list(builtin("uncertainty").questions)
SECONDS = [f"seconds_{name}" for name in FIVE]
KEY = ["dataset", "model", "method", "text_id", "predicted_label", "confidence", "confidence_after"]
OF_THE_SITTING = ["consent_version", "excluded", "exclusion_reason", "simulated"]
ANNOTATION_COLUMNS = [
    *["participant", *KEY, *FIVE, "sitting", "gold_label", "labels", "platform"],
    *[*SECONDS, *OF_THE_SITTING],
]
ANSWER_COLUMNS = [
    *["participant", "condition", "phase", "question", "answer"],
    *["text_id", "gold_label", "predicted_label", "key", "dataset", "model", "method"],
    *["confidence", "confidence_after", "labels", "sitting", "list", "block", "position"],
    *["side_a", "top_words", "seconds", "platform", *OF_THE_SITTING],
]
#: Each stands in answers.csv only if the protocol has the key that it records.
SCREEN_COLUMNS = ["revealed", "clicks", "timed_out", "order"]
#: Both files end in these, where [design] assistance has `count`.
COUNT_COLUMNS = [*COUNTS, *(f"sitting_{name}" for name in COUNTS)]


def stored_trials(study: Published) -> Iterator[tuple[Row, Row, Given]]:
    """Yield each trial with its sitting and answers, a slice at a time to keep a server small."""
    attempts = Attempt.objects.select_related("participant", "sitting").defer("sitting__order")
    in_order = attempts.order_by("pk").iterator()
    while batch := {
        a.pk: a for a in islice(in_order, TRIALS_AT_ONCE // study.terms.sitting_size + 1)
    }:
        trials = Trial.objects.filter(attempt__gte=min(batch), attempt__lte=max(batch))
        # Before the answers, so that a trial which begins meanwhile is not listed without any.
        listed = list(trials.order_by("attempt", "position").values())
        given: dict[int, Given] = defaultdict(dict)
        answers = Answer.objects.filter(trial__in=trials).order_by("pk")
        fields = ("trial", "question", "seconds", *COUNTS, *SCREEN_COLUMNS)
        for answer in answers.values(*fields, answer=F("value")):
            given[answer.pop("trial")][answer["question"]] = answer
        facts = {pk: sitting_facts(study, attempt) for pk, attempt in batch.items()}
        for trial in listed:
            if trial["attempt_id"] in facts:
                yield facts[trial["attempt_id"]], dict(trial), given[trial["id"]]


def sitting_facts(study: Published, attempt: Attempt) -> Row:
    why = reasons(attempt, study.rules)
    return {
        "participant": attempt.participant.pseudonym,
        "sitting": attempt.sitting_id,
        "list": attempt.sitting.list_number,
        "platform": study.rules.recruit.platform,
        "consent_version": attempt.consent_id,
        "excluded": bool(why),
        "exclusion_reason": "; ".join(why),
        "simulated": study.design.simulated,
        **{f"sitting_{name}": getattr(attempt, name) for name in COUNTS},
    }


def item_facts() -> dict[int, Row]:
    """Map each item's id to its record, without the text and scores, which are most of it."""
    return {
        pk: {
            name: record.get(name)
            for name in [*KEY, "gold_label", "important", "columns", "options"]
        }
        | {"labels": json.dumps(record["labels"], ensure_ascii=False)}
        for pk, record in Item.objects.values_list("pk", "record").iterator(200)
    }


def annotation_rows(study: Published) -> Iterator[Row]:
    items = item_facts()
    for sitting, trial, given in stored_trials(study):
        row = sitting | items[trial["item_id"]]
        for name in FIVE:
            answer = given.get(name, {})
            row[name], row[f"seconds_{name}"] = answer.get("answer", ""), answer.get("seconds")
        for name in COUNTS:
            counted = [answer[name] for answer in given.values() if answer[name] is not None]
            row[name] = sum(counted) if counted else None
        yield row


def answer_rows(study: Published) -> Iterator[Row]:
    protocol, items = study.protocol, item_facts()
    top_words: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(dict)
    for record in items.values():
        if record["method"]:
            top_words[text_of(record)][record["method"]] = record["important"]

    @lru_cache(maxsize=4096)
    def shown(item_id: int, condition: str) -> tuple[Row | None, Row]:
        if item := items.get(item_id):
            item = dict(as_advised(protocol.condition(condition), item))
        return item, (item or {}) | condition_facts(protocol, condition, item)

    chats = protocol.conversations()
    for sitting, trial, given in stored_trials(study):
        item, facts = shown(trial["item_id"], trial["condition"])
        shared = {**sitting, **facts, "phase": trial["phase"], "position": trial["position"] + 1}
        shared["block"] = str(trial["block"] or "")
        for name, row in given.items():
            question = protocol.questions[name]
            row["key"] = key_of(question, item)
            if item and question.marks_words:
                row["top_words"] = json.dumps(top_words[text_of(item)], sort_keys=True)
            if name in chats:
                row |= conversation.counted_columns(row["answer"])
            for part, answer in question.rows_of(name, row["answer"]).items():
                yield {**shared, **row, "question": part, "answer": answer}


def text_of(item: Row) -> tuple[str, ...]:
    return item["dataset"], item["model"], item["text_id"]


def condition_facts(protocol: Protocol, condition: str, item: Row | None) -> Row:
    facts: Row = {"condition": condition}
    facts |= {f"factor:{name}": level for name, level in protocol.levels(condition).items()}
    if item:
        facts |= {f"column:{name}": cell for name, cell in (item["columns"] or {}).items()}
    if item and protocol.conditions:
        # Where no method is shown, the item's own only carries the text and the prediction.
        methods = protocol.condition(condition).methods
        facts["method"] = "|".join(sorted(methods))
        facts["side_a"] = item["method"] if len(methods) == 2 else ""
        if len(methods) != 1:
            facts["confidence_after"] = None
    return facts


@dataclass(frozen=True)
class Table:
    #: Its file's name, without ".csv".
    name: str
    rows: Callable[[Published], Iterator[Row]]
    columns: list[str]
    #: Without any column that could be joined to an item, a person or the full table.
    blind_columns: list[str]


BLIND_FLAGS = ["excluded", "exclusion_reason", "simulated"]
ANNOTATIONS = Table("annotations", annotation_rows, ANNOTATION_COLUMNS, [*FIVE, *BLIND_FLAGS])
ANSWERS = Table(
    "answers", answer_rows, ANSWER_COLUMNS, ["phase", "question", "answer", *BLIND_FLAGS]
)


def added_columns(protocol: Protocol) -> list[str]:
    """Name the columns of answers.csv that only some protocols have, and this one does."""
    screens = [screen for phase in protocol.phases for screen in phase.screens]
    is_used = {
        "revealed": any(screen.reveal for screen in screens),
        "clicks": bool(protocol.markdown),
        "timed_out": any(screen.time_limit for screen in screens),
        "order": any(question.shuffle for question in protocol.questions.values()),
    }
    return [
        *(f"factor:{name}" for name in protocol.factors),
        *(f"column:{name}" for name in protocol.exported_columns),
        *(name for name in SCREEN_COLUMNS if is_used[name]),
        *(conversation.COLUMNS if protocol.conversations() else ()),
    ]


def tables_for(terms: Terms) -> list[Table]:
    """List the tables that a study exports. The first is the one that `--out` names."""
    answers = replace(ANSWERS, columns=ANSWER_COLUMNS + added_columns(terms.protocol))
    tables = [answers, ANNOTATIONS] if terms.rules.protocol_file else [ANNOTATIONS, answers]
    counts = COUNT_COLUMNS if terms.rules.design.counts_assistance else []
    return [
        replace(table, columns=table.columns + counts)
        for table in (tables if terms.has_annotations else [answers])
    ]
