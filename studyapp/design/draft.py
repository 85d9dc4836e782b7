"""The design as the study folder describes it now, before or regardless of `publish`."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from explain import Record
from protocols import Protocol, ProtocolError, check_records
from studyapp.design.assignment.dealing import PlannedSitting, count_with_a_text, lay_out
from studyapp.design.assignment.fixed_texts import fixed_counts
from studyapp.design.assignment.opening_order import opening_order
from studyapp.design.effect_levels import check_effect_levels
from studyapp.design.rules import Rules
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.jobs.explaining import check_protocol, load_explanations

#: What people see of an item, and its answer key. Provenance changes neither.
ITEM_FIELDS = (
    *("dataset", "model", "method", "text_id", "text", "spans", "labels", "gold_label"),
    *("predicted_label", "confidence", "important", "uncertain", "confidence_after"),
)


@dataclass(frozen=True)
class Draft:
    terms: Terms
    records: Sequence[Record]
    sittings: list[PlannedSitting]

    @cached_property
    def list_numbers(self) -> dict[int, int]:
        """Map the index of each record that the study uses to the number of its list."""
        lists = {
            index: sitting.list_number
            for sitting in self.sittings
            for trial in sitting.trials
            for index in trial.records
        }
        if any(question.marks_words for question in self.terms.protocol.questions.values()):
            # Marked words are compared with every method's, shown or not.
            texts = [(r.dataset, r.model, r.text_id) for r in self.records]
            dealt = {texts[index]: number for index, number in lists.items()}
            lists = {i: dealt[text] for i, text in enumerate(texts) if text in dealt} | lists
        # Fixed texts are in every list. Under a number that no sitting has, they cannot make two
        # lists look as if they shared a text, which would keep people from a second sitting.
        is_fixed = self.terms.protocol.fixed_phase_of
        return {
            index: self.terms.lists if is_fixed(self.records[index].columns) else number
            for index, number in lists.items()
        }

    def held_back(self, places: int) -> dict[int, int]:
        """Map the index of each sitting beyond the first `places` to the number that opens it."""
        order = opening_order(self.sittings) if places < len(self.sittings) else []
        return {index: turn for turn, index in enumerate(order, start=1) if turn > places}

    @property
    def items(self) -> list[Record]:
        return [self.records[index] for index in self.list_numbers]

    @property
    def items_hash(self) -> str:
        return items_hash(
            (item.model_dump(mode="json") for item in self.items), self.terms.protocol
        )

    @property
    def hash(self) -> str:
        return digest([self.terms.rules.frozen_values(), self.items_hash])


def draft_design(study: Study) -> Draft:
    rules = Rules.of(study)
    check_protocol(study)
    protocol, records = rules.protocol(), load_explanations(study)
    if study.protocol:
        try:
            dumped = (record.model_dump(mode="json") for record in records)
            check_records(protocol, dumped, source=str(study.path(rules.study.protocol or "")))
        except ProtocolError as error:
            raise StudyError(str(error)) from None
    sittings = lay_out(protocol, records, rules.design, rules.study.seed)
    rules = rules.with_fixed_texts(fixed_counts(protocol, records))
    of_the_items = {
        "has_own_options": any(r.options for r in records),
        "prose_methods": sorted({r.method for r in records if r.method and r.prose}),
    }
    rules = rules.model_copy(update=of_the_items)
    lists = len({sitting.list_number for sitting in sittings})
    longest = max(count_with_a_text(sitting.trials) for sitting in sittings)
    draft = Draft(Terms(rules, lists, longest), records, sittings)
    try:
        check_effect_levels(protocol, draft.items)
    except ProtocolError as error:
        raise StudyError(f"{study.path(rules.study.protocol or '')}: {error}") from None
    primary = rules.analysis.primary
    methods = {item.method or "" for item in draft.items}
    if primary.question and (absent := {primary.first, primary.second} - methods):
        raise StudyError(
            f"study.toml: [analysis] primary names {min(absent)}, which no item uses. "
            f"Choose from {', '.join(sorted(methods))}."
        )
    return draft


def items_hash(records: Iterable[Mapping[str, Any]], protocol: Protocol) -> str:
    """Hash what people see of the items, and their answer keys.

    A field that format 1 did not freeze counts only where it is used, so its hashes hold.
    """
    newer = ["scores", "parts", "target"] if protocol.uses_scores else ["parts", "target"]
    columns = protocol.columns

    def frozen(record: Mapping[str, Any]) -> list[Any]:
        return [
            *(record[name] for name in ITEM_FIELDS),
            *(record[name] for name in newer if record.get(name) is not None),
            *(
                {name: record[name]}
                for name in ("options", "as_typed", "prose")
                if record.get(name)
            ),
            *((record.get("columns") or {}).get(name) for name in columns),
        ]

    return digest(sorted(digest(frozen(record)) for record in records))


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
