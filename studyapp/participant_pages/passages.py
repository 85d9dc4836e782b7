"""A text cut into pieces for its template, with its highlights and the names of its parts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from protocols.records import Record, word_at
from studyapp.languages import say
from studyapp.words import as_heading

#: A run of the text, with the classes of its highlight or ""; or the name of a pair's part.
Piece = tuple[str, str]
PART_NAME = "part-name"

#: A text longer than this pushes the question off a phone's first screen.
LONG_CHARACTERS = 350
CONTEXT_WORDS = 2
EXCERPTS_OF_A_SHADED_TEXT = 5


@dataclass(frozen=True)
class Passage:
    pieces: list[Piece]
    is_long: bool = False
    #: For a long text, its highlights with a few words around them.
    excerpts: Sequence[Piece] = ()

    @property
    def text(self) -> str:
        return "".join(piece for piece, kind in self.pieces if kind != PART_NAME)


def highlighted(record: Record, kinds: Collection[str]) -> Passage:
    """Return the text with its words of these `kinds` highlighted."""
    marks = {word: kind for kind in kinds for word in record[kind]}
    return _passage(record, marks, marks)


def shaded(record: Record, marks: Mapping[int, str]) -> Passage:
    """Return the text with a display's `marks`, of which the first are the strongest."""
    return _passage(record, marks, list(marks)[:EXCERPTS_OF_A_SHADED_TEXT])


def listed(record: Record, kinds: Collection[str]) -> list[Piece]:
    """Return the record's words of these `kinds`, without the text around them."""
    return [(word_at(record, word), kind) for kind in kinds for word in record[kind]]


def _passage(record: Record, marks: Mapping[int, str], excerpted: Collection[int]) -> Passage:
    pieces = _pieces(record, marks, 0, len(record["text"]))
    if len(record["text"]) <= LONG_CHARACTERS:
        return Passage(pieces)
    return Passage(pieces, is_long=True, excerpts=_excerpts(record, marks, excerpted))


def _pieces(record: Record, marks: Mapping[int, str], done: int, stop: int) -> list[Piece]:
    text, pieces = record["text"], list[Piece]()
    for word, kind in sorted(marks.items()):
        start, end = record["spans"][word]
        if done <= start < stop:
            pieces += [*unmarked(record, done, start), (text[start:end], kind)]
            done = end
    return [*pieces, *unmarked(record, done, stop)]


def unmarked(record: Record, start: int, stop: int) -> list[Piece]:
    """Return a stretch between words, naming each part that begins within it or at its end."""
    text, pieces = record["text"], []
    for part in record.get("parts") or ():
        if start <= part["start"] <= stop:
            before = text[start : part["start"]].rstrip()
            pieces += [(before, ""), (say(as_heading(part["name"])), PART_NAME)]
            start = part["start"]
    return [*pieces, (text[start:stop], "")]


def _excerpts(record: Record, marks: Mapping[int, str], words: Collection[int]) -> list[Piece]:
    spans, runs = record["spans"], list[list[int]]()
    for word in sorted(words):
        first, last = max(word - CONTEXT_WORDS, 0), min(word + CONTEXT_WORDS, len(spans) - 1)
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = last
        else:
            runs.append([first, last])
    pieces: list[Piece] = []
    for first, last in runs:
        if first > 0:
            pieces.append((" … ", ""))
        pieces += _pieces(record, marks, spans[first][0], spans[last][1])
    if runs and runs[-1][1] < len(spans) - 1:
        pieces.append((" …", ""))
    return pieces
