"""A question that is answered by sharing 100 points among the labels."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isfinite
from typing import ClassVar

from protocols import limits
from protocols.errors import BadAnswer
from protocols.keys import key_of
from protocols.numerals import read_number
from protocols.phrases import Phrase, Verbatim, joined
from protocols.question import Parts, Say
from protocols.question_types.label import Label
from protocols.records import Record, Records
from protocols.simulated import Habits

POINTS = limits.SHARED_POINTS
#: How far from their total a file's rounded shares may add up, as a share of it.
ROUNDING = 0.0201


class Probabilities(Label):
    measures = ()
    is_safe_while_blind = True
    is_safe_to_publish = True
    is_open = True
    gives_label = False
    gives_shares = True

    max_length: ClassVar[int] = limits.NUMBER_CHARACTERS

    def fault_on_text(self, record: Record) -> str | None:
        if len(record["labels"]) > limits.OPTIONS:
            return f"there are over {limits.OPTIONS} labels to share the points among"
        if self.key and (key := key_of(self, record)) not in record["labels"]:
            return f"the key is {key or ''!r}, which is none of its labels; change the key"
        return None

    def longest_values(self) -> list[int]:
        return [limits.OPTION_VALUE_CHARACTERS + self.max_length] * limits.OPTIONS

    def read_parts(self, parts: Parts, records: Records, decimal_mark: str) -> str:
        points = {label: _points_in(parts.get(label, [])) for label in self.offered(records)}
        if (total := sum(points.values())) != POINTS:
            raise BadAnswer(
                Phrase(
                    "Your points add up to {total}. Please make them add up to 100.", total=total
                )
            )
        return _stored(points)

    def recalled(self, answer: str, records: Records) -> list[str]:
        shares = json.loads(answer)
        return [
            joined(": ", [_translatable(wording), str(round(shares[label] * POINTS))])
            for label, wording in self.offered(records).items()
            if shares[label]
        ]

    def matches(self, answer: str, key: str) -> bool:
        """Return whether the key has more points than any other label."""
        shares = json.loads(answer)
        on_key = shares.pop(key, 0)
        return all(share < on_key for share in shares.values())

    def simulate_parts(self, records: Records, habits: Habits) -> Parts:
        labels, (likeliest,) = records[0]["labels"], self.simulate(records, habits)
        others = [label for label in labels if label != likeliest]
        # People think in fives.
        fives = round(habits.along(11, 20))
        counts = Counter([likeliest] * fives + habits.rng.choices(others, k=20 - fives))
        return {label: [str(5 * counts[label])] for label in labels}

    def invented_key(self, label: str) -> str:
        return label

    def cell_reader(self, column: Iterable[str]) -> Callable[[str], str]:
        return _read_cell

    def codebook_values(self, say: Say) -> str:
        return "A JSON object from each of the row's labels to its share. The shares sum to 1."


def _points_in(values: Sequence[str]) -> int:
    """Read one label's field, where a blank is 0."""
    if not values:
        return 0
    number = read_number(values[0]) if len(values) == 1 else None
    if number is None or not number.is_integer() or not 0 <= number <= POINTS:
        raise BadAnswer("Please give each answer a whole number of points, from 0 to 100.")
    return int(number)


def _stored(amounts: Mapping[str, float]) -> str:
    total = sum(amounts.values())
    shares = {label: round(amount / total, 12) for label, amount in amounts.items()}
    return json.dumps(shares, ensure_ascii=False)


def _translatable(wording: str) -> str:
    return wording if isinstance(wording, Verbatim) else Phrase(wording)


def _read_cell(cell: str) -> str:
    """Read a JSON object of shares, or of points, which rounding may have left a little off."""
    try:
        amounts = json.loads(cell, parse_int=float)
    except (ValueError, RecursionError):
        amounts = None
    if not isinstance(amounts, dict) or not all(
        isinstance(amount, float) and isfinite(amount) and amount >= 0
        for amount in amounts.values()
    ):
        raise ValueError(
            f'is {cell[:80]!r}; give each label\'s share, as in {{"A": 0.7, "B": 0.3}}'
        )
    total = sum(amounts.values())
    if all(abs(total / whole - 1) > ROUNDING for whole in (1, POINTS)):
        raise ValueError(f"is {cell[:80]!r}, which adds up to {total:g}; make that 1 or {POINTS}")
    return _stored(amounts)
