"""The ways to draw one explanation: on the text, as a list of words, or as bars."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from protocols.score_marks import bar_lengths, heatmap_strengths
from studyapp.languages import say
from studyapp.words import as_heading

#: A run of the text, with the classes of its highlight or ""; or the name of a pair's part.
Piece = tuple[str, str]
PART_NAME = "part-name"

#: A text longer than this pushes the question off a phone's first screen.
LONG_CHARACTERS = 350
CONTEXT_WORDS = 2
EXCERPTS_OF_A_HEATMAP = 5


@dataclass(frozen=True)
class Passage:
    pieces: list[Piece]
    is_long: bool = False
    #: For a long text, its highlights with a few words around them.
    excerpts: Sequence[Piece] = ()

    @property
    def text(self) -> str:
        return "".join(piece for piece, kind in self.pieces if kind != PART_NAME)


@dataclass(frozen=True)
class Bar:
    word: str
    supports: bool
    #: Of the longest bar. Raw scores would tell methods apart.
    percent: int


def highlighted(record: Mapping[str, Any], kinds: Collection[str]) -> Passage:
    marks = {word: kind for kind in kinds for word in record[kind]}
    return _passage(record, marks, marks)


def heatmap(record: Mapping[str, Any]) -> Passage:
    marks = {
        word: f"{'important' if strength > 0 else 'uncertain'} strength-{abs(strength)}"
        for word, strength in heatmap_strengths(record["scores"]).items()
    }
    return _passage(record, marks, list(marks)[:EXCERPTS_OF_A_HEATMAP])


def listed(record: Mapping[str, Any], kinds: Collection[str]) -> list[Piece]:
    return [(word_at(record, word), kind) for kind in kinds for word in record[kind]]


def bars(record: Mapping[str, Any]) -> list[Bar]:
    return [
        Bar(word_at(record, word), length > 0, abs(length))
        for word, length in bar_lengths(record["scores"]).items()
    ]


def word_at(record: Mapping[str, Any], index: int) -> str:
    start, end = record["spans"][index]
    return record["text"][start:end]


def _passage(
    record: Mapping[str, Any], marks: Mapping[int, str], excerpted: Collection[int]
) -> Passage:
    pieces = _pieces(record, marks, 0, len(record["text"]))
    if len(record["text"]) <= LONG_CHARACTERS:
        return Passage(pieces)
    return Passage(pieces, is_long=True, excerpts=_excerpts(record, marks, excerpted))


def _pieces(
    record: Mapping[str, Any], marks: Mapping[int, str], done: int, stop: int
) -> list[Piece]:
    text, pieces = record["text"], list[Piece]()
    for word, kind in sorted(marks.items()):
        start, end = record["spans"][word]
        if done <= start < stop:
            pieces += [*unmarked(record, done, start), (text[start:end], kind)]
            done = end
    return [*pieces, *unmarked(record, done, stop)]


def unmarked(record: Mapping[str, Any], start: int, stop: int) -> list[Piece]:
    """A stretch between words, with the name of each part that begins within it or at its end."""
    text, pieces = record["text"], []
    for part in record.get("parts") or ():
        if start <= part["start"] <= stop:
            before = text[start : part["start"]].rstrip()
            pieces += [(before, ""), (say(as_heading(part["name"])), PART_NAME)]
            start = part["start"]
    return [*pieces, (text[start:stop], "")]


def _excerpts(
    record: Mapping[str, Any], marks: Mapping[int, str], words: Collection[int]
) -> list[Piece]:
    spans, runs = record["spans"], list[list[int]]()
    for word in sorted(words):
        first, last = max(word - CONTEXT_WORDS, 0), min(word + CONTEXT_WORDS, len(spans) - 1)
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = last
        else:
            runs.append([first, last])
    pieces: list[Piece] = []
    for first, last in runs:
        pieces += [(" … ", "")] * (first > 0)
        pieces += _pieces(record, marks, spans[first][0], spans[last][1])
    return pieces + [(" …", "")] * bool(runs and runs[-1][1] < len(spans) - 1)
