"""The note by which a replacement text records the skipped texts whose place it has taken.

The note is in each line's provenance, so that explanations.jsonl alone decides the layout.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from explain import Record

NOTE = "in_place_of"


def skipped_for(provenance: Mapping[str, Any]) -> list[str]:
    """Return the ids of the skipped texts that held this text's place, earliest first."""
    return provenance[NOTE]["text_ids"] if NOTE in provenance else []


def skipped_texts(records: Iterable[Mapping[str, Any]]) -> set[tuple[str, str]]:
    """Return the dataset and id of every skipped text whose place one of these records took."""
    return {(each["dataset"], old) for each in records for old in skipped_for(each["provenance"])}


def in_place_of(skipped: Sequence[Record], replacement: Sequence[Record]) -> list[Record]:
    """Return the replacement's lines, each with a note of the texts whose place it takes."""
    first = {record.model: record for record in as_first_drawn(skipped)}
    earlier = [*skipped_for(skipped[0].provenance), skipped[0].text_id]
    labels = {"gold_label", "predicted_label"}
    return [
        _noted(record, {"text_ids": earlier, **first[record.model].model_dump(include=labels)})
        for record in replacement
    ]


def with_notes_shared(records: Sequence[Record]) -> list[Record]:
    """Give a replacement's note to the lines that the researcher added for their own methods."""
    notes = {
        _prediction(each): each.provenance[NOTE] for each in records if NOTE in each.provenance
    }
    return [
        _noted(record, notes[_prediction(record)]) if _prediction(record) in notes else record
        for record in records
    ]


def as_first_drawn(records: Sequence[Record]) -> list[Record]:
    """Give each replacement the id and labels of the text that first held its place.

    Lists are dealt from the result, so that skipping one text moves no other.
    """

    def first_drawn(record: Record) -> Record:
        note = record.provenance[NOTE]
        labels = {name: note[name] for name in ("gold_label", "predicted_label")}
        return record.model_copy(update={"text_id": note["text_ids"][0], **labels})

    return [first_drawn(record) if NOTE in record.provenance else record for record in records]


def _prediction(record: Record) -> tuple[str, str, str]:
    return record.dataset, record.model, record.text_id


def _noted(record: Record, note: Mapping[str, Any]) -> Record:
    return record.model_copy(update={"provenance": record.provenance | {NOTE: note}})
