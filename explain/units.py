"""Where the words, sentences or characters of a text are, in any script."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

from explain import arguments
from explain.text import Span, Text, joined, parts_of

UNITS = ("word", "sentence", "character")
# The keyword keeps abbreviations such as "Mr." from ending a sentence.
LOCALE = "en@ss=standard"

# Line-break class SA holds Thai, Lao, Khmer, Burmese and their kin.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
_MARKS = regex.compile(r"\p{M}*")
_RUN = re.compile(r"\S+")


class Units:
    """What gets one score: a word, a sentence or a character."""

    def __init__(self, unit: str = "word", word_pattern: str | None = None) -> None:
        self.unit = arguments.one_of("unit", unit, UNITS)
        self._pattern = None if word_pattern is None else arguments.pattern(word_pattern)
        self.word_pattern = self._pattern and self._pattern.pattern
        if self._pattern and unit != "word":
            raise ValueError(f"word_pattern finds words, so it cannot go with unit = {unit!r}")

    def words(self, text: str) -> Iterator[Span]:
        """Find the words. Texts are cut at these whatever the unit, so all units see one text."""
        return _matches(text, self._pattern) if self._pattern else _words(text)

    def spans(self, text: Text) -> list[Span]:
        """Return each unit's start and end in the joined text. None spans both parts of a pair."""
        found, offset = [], 0
        for part in parts_of(text):
            found += [(offset + start, offset + end) for start, end in self._units(part)]
            offset += len(part) + 1
        return found

    def count(self, text: Text) -> int:
        is_plain = self.unit == "word" and not self._pattern and joined(text).isascii()
        return len(joined(text).split() if is_plain else self.spans(text))

    def _units(self, text: str) -> Iterator[Span]:
        if self.unit == "word":
            return self.words(text)
        from icu4py.breakers import CharacterBreaker, SentenceBreaker

        breaker = SentenceBreaker if self.unit == "sentence" else CharacterBreaker
        return (
            (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
            for start, piece in _placed(breaker(text, LOCALE))
            if piece.strip()
        )


def _placed(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield each piece with its start in code points. ICU's own offsets count UTF-16 units."""
    start = 0
    for piece in pieces:
        yield start, piece
        start += len(piece)


def _words(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        inner = (
            _dictionary_breaks(run[0]) if not run[0].isascii() and _UNSPACED.search(run[0]) else ()
        )
        yield from pairwise([run.start(), *(run.start() + each for each in inner), run.end()])


def _dictionary_breaks(run: str) -> Iterator[int]:
    """Yield where words begin in text without spaces. Punctuation stays with its word."""
    # Imported late, since a server reads study.toml through this module and has no ICU.
    from icu4py.breakers import WordBreaker

    previous, opened = "", None
    for start, piece in _placed(WordBreaker(run, LOCALE)):
        if any(map(str.isalnum, piece)):
            if previous and _UNSPACED.search(previous + piece):
                yield opened or start
            previous, opened = piece, None
        elif opened is None and unicodedata.category(piece[0]) in ("Ps", "Pi"):
            opened = start


def _matches(text: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    """Give each match the marks that follow it: to `re`, a vowel sign or accent is no letter."""
    start = end = 0
    letters, took_marks = "", False
    for match in pattern.finditer(text):
        if not match[0].strip() or match.end() <= end:
            continue
        # Where only a mark stopped a pattern such as \w+, the word goes on.
        if took_marks and match.start() == end and pattern.fullmatch(letters + match[0]):
            letters += match[0]
        else:
            if letters:
                yield start, end
            start, letters = max(match.start(), end), match[0]
        end = _MARKS.match(text, match.end()).end()
        took_marks = end > match.end()
    if letters:
        yield start, end
