"""Numbers, between how people type them and how they are stored."""

import re
import unicodedata
from decimal import Decimal

from protocols import limits

PLAIN = re.compile(r"[+-]?([0-9]+[.,٫]?[0-9]*|[.,٫][0-9]+)")
#: Thousands to some readers, and a number with three decimals to others.
LIKE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}")
#: Full-width signs, the true minus, and the direction marks that come with a pasted number.
SIGNS = str.maketrans("＋－−．，", "+--.,", "\u061c\u200e\u200f\u2066\u2067\u2068\u2069")


class Numeral(str):
    """A number in its stored form, which a `Phrase` shows with the language's decimal mark."""


def read_number(typed: str, decimal_mark: str = ".") -> float | None:
    """Read "3.5" or "3,5", in any script's digits. Anything else, or doubtful, is None.

    `decimal_mark` is that of the page's language, or "" if it is not known.
    """
    text = in_ascii_digits(typed)
    if len(text) > limits.NUMBER_CHARACTERS or has_two_readings(text, decimal_mark):
        return None
    return float(re.sub("[,٫]", ".", text)) if PLAIN.fullmatch(text) else None


def in_ascii_digits(typed: str) -> str:
    """Rewrite any script's digits and signs. Unicode's NFKC would also turn "10²" into "102"."""
    return re.sub(r"\d", lambda d: str(unicodedata.decimal(d[0])), typed.translate(SIGNS)).strip()


def has_two_readings(text: str, decimal_mark: str) -> bool:
    """Tell whether the mark in a number such as "1.200" may have been meant for thousands.

    Even the language's own decimal mark is doubted before a needless last zero: whoever types
    "1.000" on an English page may well have learnt their numbers elsewhere.
    """
    found = LIKE_THOUSANDS.fullmatch(text)
    return found is not None and (found["mark"] != decimal_mark or text.endswith("0"))


def written(number: float) -> str:
    """Write a number's stored form: without an exponent, a needless ".0" or the sign of zero."""
    return f"{Decimal(repr(number + 0.0)).normalize():f}"


def as_typed(stored: str, decimal_mark: str = "") -> str:
    """Write a stored number so that `read_number` reads it back, given the same mark.

    With no mark, it is read back in every language: "1.234" becomes "1.2340".
    """
    text = stored.replace(".", decimal_mark or ".")
    return f"{text}0" if has_two_readings(text, decimal_mark) else text
