"""Which way a text runs."""

from unicodedata import bidirectional

#: Right-to-left texts borrow Latin names much more often than the other way round.
LEAST_SHARE_OF_WORDS = 0.3
#: Unicode's classes of letters: left to right, right to left, and Arabic.
STRONG = {"L", "R", "AL"}


def right_to_left_share(text: str) -> float:
    """Of the words that have letters."""
    if text.isascii():
        return 0
    words = [kinds for word in text.split() if (kinds := {*map(bidirectional, word)} & STRONG)]
    return sum(kinds != {"L"} for kinds in words) / (len(words) or 1)


def text_direction(text: str, *, page_is_right_to_left: bool) -> str:
    """A `dir` attribute. "auto" goes by the first letter, so it suits only a text of one script."""
    if not (share := right_to_left_share(text)):
        return "auto"
    return "rtl" if page_is_right_to_left or share >= LEAST_SHARE_OF_WORDS else "ltr"
