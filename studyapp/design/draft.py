"""The design as the study folder describes it now, before or regardless of `publish`."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from explain import Record
from studyapp.design.layout import item_lists
from studyapp.design.rules import Rules
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.explaining import load_explanations
from studyapp.folder.study import Study

#: What people see of an item, and its answer key. Scores and provenance change neither.
ITEM_FIELDS = (
    *("dataset", "model", "method", "text_id", "text", "spans", "labels", "gold_label"),
    *("predicted_label", "confidence", "important", "uncertain", "confidence_after"),
)


@dataclass(frozen=True)
class Draft:
    terms: Terms
    lists: list[list[Record]]

    @property
    def items(self) -> list[Record]:
        return [item for items in self.lists for item in items]

    @property
    def hash(self) -> str:
        items = items_hash(item.model_dump(mode="json") for item in self.items)
        return digest([self.terms.rules.frozen_values(), items])


def draft_design(study: Study) -> Draft:
    rules = Rules.of(study.file)
    lists = item_lists(load_explanations(study), rules.design, rules.study.seed)
    draft = Draft(Terms(rules, len(lists), max(map(len, lists))), lists)
    primary = rules.analysis.primary
    methods = {item.method for item in draft.items}
    if primary.question and (absent := {primary.first, primary.second} - methods):
        raise StudyError(
            f"study.toml: [analysis] primary names {min(absent)}, which no item uses. "
            f"Choose from {', '.join(sorted(methods))}."
        )
    return draft


def items_hash(records: Iterable[Mapping[str, Any]]) -> str:
    return digest(sorted(digest([record[name] for name in ITEM_FIELDS]) for record in records))


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
