"""Deciding whether a text runs left to right or right to left."""

from unicodedata import bidirectional

#: A text with this share of right-to-left words runs that way. Such texts often quote Latin names.
LEAST_SHARE_OF_WORDS = 0.3
#: Unicode's classes of letters: left to right, right to left, and Arabic.
STRONG = {"L", "R", "AL"}


def right_to_left_share(text: str) -> float:
    """Return the share of a text's words that run right to left, among those with letters."""
    if text.isascii():
        return 0
    words = [kinds for word in text.split() if (kinds := {*map(bidirectional, word)} & STRONG)]
    return sum(kinds != {"L"} for kinds in words) / (len(words) or 1)


def text_direction(text: str, *, page_is_right_to_left: bool) -> str:
    """Return a text's `dir` attribute. "auto" goes by the first letter, so mixed texts avoid it."""
    if not (share := right_to_left_share(text)):
        return "auto"
    return "rtl" if page_is_right_to_left or share >= LEAST_SHARE_OF_WORDS else "ltr"
