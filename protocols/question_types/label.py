"""A question that is answered with one of the dataset's labels."""

from collections.abc import Sequence
from typing import ClassVar

from protocols.keys import key_of
from protocols.phrases import Verbatim
from protocols.question import KEYED, Question, Say
from protocols.records import Records
from protocols.simulated import Habits


class Label(Question):
    takes = (*KEYED, "shuffle")
    measures: ClassVar[tuple[str, ...]] = ("share",)
    is_safe_while_blind = True
    is_safe_to_publish = True
    needs_text = True
    takes_label_key = True
    gives_label = True

    def offered(self, records: Records) -> dict[str, str]:
        own = records[0].get("options")
        return {label: Verbatim(own[label]) if own else label for label in records[0]["labels"]}

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        right = key_of(self, records[0]) or records[0]["gold_label"]
        return [habits.guess(right, records[0]["labels"])]

    def share_values(self, methods: Sequence[str]) -> list[str]:
        # The labels are the dataset's, so only the answers can tell them.
        return []

    def codebook_values(self, say: Say) -> str:
        return "One of the row's labels"
