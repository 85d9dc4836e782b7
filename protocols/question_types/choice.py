"""A question that is answered with one of the researcher's options, or with several."""

import json
from collections.abc import Sequence
from urllib.parse import quote_plus

from protocols.phrases import Phrase
from protocols.question import KEYED, Question, Say, ticked
from protocols.records import Records
from protocols.simulated import Habits


class Choice(Question):
    takes = (*KEYED, "options", "several", "correct", "shuffle", "describe")
    measures = ("share",)
    is_safe_while_blind = True
    is_safe_to_publish = True
    takes_label_key = True

    def fault(self) -> str | None:
        return None if self.options else 'a choice needs `options`, such as ["Yes", "No"]'

    def longest_values(self) -> list[int]:
        sizes = [len(quote_plus(value)) for value in self.options]
        return sizes if self.several else [max(sizes)]

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        if not self.several:
            return super().read(values, records)
        plea = Phrase("Please choose at least one of the answers below.")
        return json.dumps(ticked(self.offered(records), values, plea), ensure_ascii=False)

    def recalled(self, answer: str, records: Records) -> list[str]:
        if not self.several:
            return super().recalled(answer, records)
        return [self.options[value] for value in json.loads(answer)]

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        if not self.several:
            return super().simulate(records, habits)
        options, rng = list(self.options), habits.rng
        return [option for option in options if rng.random() < 0.4] or [rng.choice(options)]

    def codebook_values(self, say: Say) -> str:
        listed = super().codebook_values(say)
        return f"A JSON list of any of: {listed}" if self.several else listed
