"""From a raw text to exactly what the model sees, and its words."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from html.entities import html5
from itertools import islice

Span = tuple[int, int]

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


def _character(entity: re.Match[str]) -> str:
    known = entity[1].startswith("#") or entity[1] in html5
    return html.unescape(entity[0]) if known else entity[0]


def word_spans(text: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    return (match.span() for match in pattern.finditer(text) if match[0].strip())


def cut(text: str, pattern: re.Pattern[str], limit: int, count: Callable[[str], int]) -> str:
    """Keep as many whole words as fit in `limit` tokens, and never more than `limit` words."""
    ends = [end for _, end in islice(word_spans(text, pattern), limit + 1)]
    if not ends or (len(ends) <= limit and count(text) <= limit):
        return text
    fitting = bisect_right(ends[:limit], limit, key=lambda end: count(text[:end]))
    if not fitting:
        raise ValueError(
            f"the text's first word ({text[:20]!r}, {ends[0]:,} characters) alone is longer than "
            f"max_tokens = {limit}; for a script without spaces, set word_pattern"
        )
    return text[: ends[fitting - 1]].rstrip()
