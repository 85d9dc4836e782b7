"""Numbers, between how people type them and how they are stored."""

import re
import unicodedata
from decimal import Decimal

from protocols import limits

PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
#: A thousand to some readers, and one to others.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_number(typed: str) -> float | None:
    """Read "3.5" or "3,5", in any script's digits. Anything else is None."""
    text = unicodedata.normalize("NFKC", typed).strip().replace("−", "-").replace("٫", ".")
    if len(text) > limits.NUMBER_CHARACTERS or AMBIGUOUS.fullmatch(text):
        return None
    return float(text.replace(",", ".")) if PLAIN.fullmatch(text) else None


def written(number: float) -> str:
    """Without an exponent, a needless ".0" or the sign of zero."""
    return f"{Decimal(repr(number + 0.0)).normalize():f}"
