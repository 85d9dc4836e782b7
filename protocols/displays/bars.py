"""The strongest words, each with a bar for or against the label."""

from dataclasses import dataclass

from protocols.display import Display
from protocols.records import Record, strongest_first, word_at

BARS = 10


@dataclass(frozen=True)
class Bar:
    word: str
    supports: bool
    #: Its length, as a percentage of the longest bar.
    percent: int


class Bars(Display):
    description = "scores as bars"

    def figure(self, record: Record) -> list[Bar]:
        return [
            Bar(word_at(record, word), share > 0, max(round(abs(share) * 100), 1))
            for word, share in strongest_first(record)[:BARS]
        ]
