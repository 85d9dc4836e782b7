"""A question that is answered by typing a number."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import ClassVar

from protocols import limits
from protocols.answers import number_wanted
from protocols.errors import BadAnswer
from protocols.file_numbers import number_reader
from protocols.keys import key_of
from protocols.numerals import (
    Numeral,
    as_typed,
    has_two_readings,
    in_ascii_digits,
    read_number,
    written,
)
from protocols.phrases import Phrase
from protocols.question import KEYED, Question, Say
from protocols.records import Records
from protocols.simulated import Habits


class Number(Question):
    takes = (*KEYED, "min", "max", "whole", "confidence_in", "describe")
    measures = ("mean",)
    is_safe_while_blind = True
    is_safe_to_publish = True
    is_open = True
    is_numeric = True

    max_length: ClassVar[int] = limits.NUMBER_CHARACTERS

    @property
    def wanted(self) -> str:
        return number_wanted(self)

    def fault(self) -> str | None:
        low, high = self.bounds
        if low >= high:
            return "`min` must be less than `max`"
        if self.whole and not all(end is None or end.is_integer() for end in (self.min, self.max)):
            return "with `whole`, `min` and `max` must be whole numbers too"
        if self.confidence_in is not None and (low < 0 or high == inf):
            return (
                "a confidence is read as a share of `max`; set min = 0 and max = 100, or the like"
            )
        return None

    def accepts(self, number: float) -> bool:
        """Return whether `number` is one that people may give."""
        low, high = self.bounds
        return low <= number <= high and (number.is_integer() or not self.whole)

    def nearest(self, number: float, spread: float) -> float:
        """Round `number` as a person might, who chooses from a range as wide as `spread`."""
        return round(number, 0 if spread >= 10 or self.whole else 3)

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        text = in_ascii_digits(values[0]) if len(values) == 1 else ""
        if has_two_readings(text, decimal_mark):
            whole, part = text[:-4], text[-3:]
            raise BadAnswer(
                Phrase(
                    "Please type {large} or {small}: “{typed}” could mean either.",
                    large=Numeral(written(int(whole + part))),
                    small=Numeral(written(float(f"{whole}.{part}"))),
                    typed=text,
                )
            )
        number = read_number(text, decimal_mark)
        if number is None:
            raise BadAnswer("Please type a number in digits, without thousands separators.")
        if not self.accepts(number):
            raise BadAnswer(Phrase("Please type {a_number}.", a_number=self.wanted))
        return written(number)

    def recalled(self, answer: str, records: Records) -> list[str]:
        return [Numeral(answer)]

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        right = key_of(self, records[0]) if records else None
        if right and habits.rng.random() < habits.right_chance:
            return [as_typed(right)]
        low, high = self.min, self.max
        if low is None:
            low = 0 if high is None or high > 0 else high - 100
        if high is None:
            high = low + 100
        middle = 0.5 if self.confidence_in is None else habits.right_chance
        number = self.nearest(habits.along(low, high, middle), high - low)
        return [as_typed(written(min(max(number, low), high)))]

    def invented_key(self, label: str) -> str:
        return written(next(end for end in (self.min, self.max, 1.0) if end is not None))

    def cell_reader(self, column: Iterable[str]) -> Callable[[str], str]:
        number_in = number_reader(column)

        def read(cell: str) -> str:
            number = number_in(cell)
            if number is None or not self.accepts(number):
                raise ValueError(
                    f"is {cell[:80]!r}; give {self.wanted}, without thousands separators"
                )
            return written(number)

        return read

    def codebook_values(self, say: Say) -> str:
        return "A whole number" if self.whole else "A number"
