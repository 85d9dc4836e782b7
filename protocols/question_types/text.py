"""A question that is answered in the person's own words."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from protocols import limits
from protocols.errors import BadAnswer
from protocols.phrases import Phrase
from protocols.question import Question, Say
from protocols.records import Records
from protocols.simulated import Habits

#: A form sends a character as up to three bytes, and each byte as three characters.
ENCODED = 9
REMARKS = (
    "I went by the overall tone.",
    "Some were hard to call, so I guessed.",
    'I looked at words like "but",\nand at how each text ended.',
    "Nothing to add.",
)


class Text(Question):
    takes: ClassVar[tuple[str, ...]] = ("describe",)
    is_safe_while_blind = True
    is_open = True
    is_free_text = True

    max_length: ClassVar[int] = limits.TEXT_CHARACTERS

    def longest_values(self) -> list[int]:
        return [self.max_length * ENCODED]

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        if len(values) != 1:
            raise BadAnswer("Please write an answer.")
        # A browser counts a line break as one character, but sends two.
        text = values[0].replace("\r\n", "\n").replace("\r", "\n").strip()
        if len(text) > self.max_length:
            limit = self.max_length
            raise BadAnswer(Phrase("Please keep your answer to {limit} characters.", limit=limit))
        return text

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        return [habits.rng.choice(REMARKS)]

    def cell_reader(self, column: Iterable[str]) -> Callable[[str], str]:
        # Another tool may have allowed a longer answer than our form does.
        return lambda cell: cell

    def codebook_values(self, say: Say) -> str:
        return "Free text"
