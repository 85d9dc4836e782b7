"""A question that is answered by marking words of the text."""

import json
from collections.abc import Collection, Sequence

from protocols import limits
from protocols.phrases import Phrase
from protocols.question import Question, Say, ticked
from protocols.records import Record, Records, word_at
from protocols.simulated import Habits


class Words(Question):
    measures = ("overlap",)
    # Marked words can be matched with an item's highlights, which would name its method.
    is_safe_while_blind = False
    is_safe_to_publish = True
    needs_text = True
    is_open = True
    marks_words = True

    def fault_on_screen(self, facts: Collection[str], methods: Sequence[str]) -> str | None:
        if "text" not in facts:
            return "needs the text, which this condition hides or displays as words"
        return None

    def fault_on_text(self, record: Record) -> str | None:
        if len(record["spans"]) > (most := limits.WORDS_TO_MARK):
            return f"there are over {most} words to mark; lower [explain] max_tokens"
        return None

    def longest_values(self) -> list[int]:
        return [len(str(index)) for index in range(limits.WORDS_TO_MARK)]

    def offered(self, records: Records) -> dict[str, str]:
        return {str(index): word_at(records[0], index) for index in range(len(records[0]["spans"]))}

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        plea = Phrase("Please mark at least one word of the text.")
        return json.dumps([int(index) for index in ticked(self.offered(records), values, plea)])

    def recalled(self, answer: str, records: Records) -> list[str]:
        return [word_at(records[0], index) for index in json.loads(answer)]

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        words, rng = list(self.offered(records).values()), habits.rng
        places = range(len(words))
        # Without a method's words, people still need some words to agree on.
        telling = records[0]["important"] or sorted(places, key=lambda p: -len(words[p]))[:3]
        usual, stray = 0.55 + habits.lean, min(1.5 / len(words), 0.3)
        marked = [p for p in places if rng.random() < (usual if p in telling else stray)]
        return [str(place) for place in marked or [rng.choice(places)]]

    def codebook_values(self, say: Say) -> str:
        return "A JSON list of the marked words' indices, from 0"
