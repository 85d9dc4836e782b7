"""Numbers as programs write them into a file: of any length, and perhaps with an exponent."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
#: Its mark may set off thousands or decimals.
PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def number_reader(column: Iterable[str] = ()) -> Callable[[str], float | None]:
    """Return a function that reads one of the column's cells, or gives None for no number.

    The other cells say what "1,200" and "1.200" mean. The first is a decimal only where they all
    use a decimal comma, and the second only where none does.
    """
    clear = [t for t in map(_plain, column) if is_number(t) and not PERHAPS_THOUSANDS.fullmatch(t)]
    marks = {mark for mark in ".," if any(mark in text for text in clear)} or {"."}

    def read(cell: str) -> float | None:
        text = _plain(cell)
        if not is_number(text) or (PERHAPS_THOUSANDS.fullmatch(text) and marks != {text[-4]}):
            return None
        number = float(text.replace(",", "."))
        return number if math.isfinite(number) else None

    return read


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(_plain(cell)))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-").replace("٫", ".")
