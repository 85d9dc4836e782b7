"""From a raw text, or a pair of them, to exactly what the model sees."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from html.entities import html5
from itertools import islice
from typing import Any

Span = tuple[int, int]
Text = str | tuple[str, str]
FindWords = Callable[[str], Iterator[Span]]

# Cleaning leaves no line break in a text, so one can stand between the parts of a pair.
PAIR_BREAK = "\n"
MAX_NESTING = 10

_ATTRIBUTES = r"""(?:\s++[\w-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>"']++))*+\s*+/?>"""
# Only tags that format prose: "<script>", "</s>" and "a<b and c>d" are part of what was written.
_BREAK = re.compile(r"</?(?:br|hr|p|div|li|ul|ol|blockquote|h[1-6])" + _ATTRIBUTES, re.I)
_STYLE = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|sub|sup)" + _ATTRIBUTES, re.I)
# html.unescape alone would also rewrite "&copy=1" in a link, which has no semicolon.
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def clean(text: str) -> str:
    """Turn markup into plain text and collapse white space. Cleaning again changes nothing."""
    if not isinstance(text, str):
        raise ValueError(f"a text must be a string, not {type(text).__name__}")
    if _SURROGATE.search(text):
        raise ValueError("the text holds half of a Unicode surrogate pair; check its encoding")
    for _ in range(MAX_NESTING + 1):
        plain = _ENTITY.sub(_character, _STYLE.sub("", _BREAK.sub(" ", text)))
        plain = " ".join(_CONTROL.sub(" ", plain).split())
        if plain == text:
            return text
        text = plain
    raise ValueError(f"the text's markup is escaped or nested more than {MAX_NESTING} times")


def typed(text: str) -> str:
    """Return `text` with its markup and line breaks, but with no other control character."""
    if not isinstance(text, str) or _SURROGATE.search(text):
        return clean(text)
    lines = re.sub(r"\r\n?", "\n", text)
    return _CONTROL.sub(lambda found: found[0] if found[0] in "\n\t" else " ", lines).strip()


def _character(entity: re.Match[str]) -> str:
    known = entity[1].startswith("#") or entity[1] in html5
    return html.unescape(entity[0]) if known else entity[0]


def clean_parts(text: Any, *, as_typed: bool = False) -> Text:
    tidy = typed if as_typed else clean
    if not isinstance(text, tuple | list):
        return tidy(text)
    if len(text) != 2:
        raise ValueError(f"a text is a string or a pair of strings, not {len(text)} of them")
    return tidy(text[0]), tidy(text[1])


def parts_of(text: Text) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text


def joined(text: Text) -> str:
    """Return a cleaned text or pair as the one string that spans point into."""
    return PAIR_BREAK.join(parts_of(text))


def unjoined(text: str) -> Text:
    first, is_pair, second = text.partition(PAIR_BREAK)
    return (first, second) if is_pair else text


def prepared(
    text: Any, words: FindWords, limit: int, count: Callable[[Text], int], *, as_typed: bool
) -> Text:
    """Return `text` cleaned and cut to `limit`. One kept `as_typed` must fit, or is refused."""
    whole = clean_parts(text, as_typed=as_typed)
    if not as_typed:
        return cut(whole, words, limit, count)
    if max(count(whole), sum(1 for part in parts_of(whole) for _ in words(part))) > limit:
        raise ValueError(f"the text is longer than max_tokens = {limit}, and as_typed cuts nothing")
    return whole


def cut(text: Text, words: FindWords, limit: int, count: Callable[[Text], int]) -> Text:
    """Keep as many whole words as fit in `limit` tokens, and never more than `limit` words."""
    before = None
    # A dictionary may divide the end of a shorter text into more words.
    while text != before:
        before = text
        if isinstance(text, str):
            text = _cut_one(text, words, limit, count)
        else:
            text = _cut_pair(text, words, limit, count)
    return text


def _cut_one(text: str, words: FindWords, limit: int, count: Callable[[Text], int]) -> str:
    ends = [end for _, end in islice(words(text), limit + 1)]
    if not ends or (len(ends) <= limit and count(text) <= limit):
        return text
    fitting = bisect_right(ends[:limit], limit, key=lambda end: count(text[:end]))
    if not fitting:
        raise ValueError(
            f"the text's first word ({text[:20]!r}, {ends[0]:,} characters) alone is longer than "
            f"max_tokens = {limit}; raise that, or set a word_pattern that divides it"
        )
    return text[: ends[fitting - 1]].rstrip()


def _cut_pair(
    pair: tuple[str, str], words: FindWords, limit: int, count: Callable[[Text], int]
) -> tuple[str, str]:
    """Lower one ceiling on both parts' tokens until they fit, so the longer is cut first."""
    ends = [[end for _, end in islice(words(part), limit + 1)] for part in pair]
    if sum(map(len, ends)) <= limit and count(pair) <= limit:
        return pair
    frame = count(("", ""))

    def start_of(side: int, kept: int) -> str:
        if kept == len(ends[side]) <= limit:
            return pair[side]
        return pair[side][: ends[side][kept - 1]].rstrip() if kept else ""

    @cache
    def length(side: int, kept: int) -> int:
        return max(kept, count((start_of(side, kept), "")) - frame)

    def words_under(side: int, ceiling: int) -> int:
        return bisect_right(range(1, len(ends[side]) + 1), ceiling, key=lambda n: length(side, n))

    def size(ceiling: int) -> int:
        first, second = words_under(0, ceiling), words_under(1, ceiling)
        return max(first + second, count((start_of(0, first), start_of(1, second))))

    ceiling = bisect_right(range(1, limit + 1), limit, key=size)
    kept = words_under(0, ceiling), words_under(1, ceiling)
    if not ceiling or any(found and not left for found, left in zip(ends, kept, strict=True)):
        raise ValueError(
            f"the first words of the pair's two parts alone are longer than max_tokens = {limit}"
        )
    return start_of(0, kept[0]), start_of(1, kept[1])
