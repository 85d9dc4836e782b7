"""One cell of annotations.csv, as people and spreadsheets spell it."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from protocols.spreadsheet_errors import SPREADSHEET_ERRORS

#: Folded. Where a cell holds an option, a number or a flag, each of these means that it is empty.
BLANKS = {"", "na", "n/a", "nan", "null", *SPREADSHEET_ERRORS}
TRUE = {"yes", "y", "true", "1"}
FALSE = {"no", "n", "false", "0"}


def folded(text: str) -> str:
    """Return what two spellings of one name share. pandas reads 4 as 4.0 beside an empty cell."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", re.sub(r"(?<=\w)\.$", "", key))


def composed(text: str) -> str:
    """Return what two spellings of one id share. Letter case counts, as it does in base 64."""
    return unicodedata.normalize("NFC", text)


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or holds what a program writes into an empty one.

    This is for ids and free text, where "N/A" and "null" are what somebody typed.
    """
    return text in ("", "NA", "NaN") or text.lower() in SPREADSHEET_ERRORS


def name(text: str) -> str:
    if not text:
        raise ValueError("is empty or NA; fill it in, or delete the row")
    return text


def probability(text: str) -> float:
    typed = folded(text)
    try:
        number = float(typed.removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    number /= 100 if typed.endswith("%") else 1
    if not 0 <= number <= 1:
        raise ValueError(f"is {text!r}; give a probability, such as 0.69 or 69%")
    return number


def seconds(text: str) -> float | None:
    if folded(text) in BLANKS:
        return None
    if not re.fullmatch(r"-?\d*[.,]?\d+(e[-+]?\d+)?", folded(text)):
        raise ValueError(f"is {text!r}; give a number of seconds, or leave it empty")
    return float(folded(text).replace(",", "."))


def flag(text: str) -> bool:
    if folded(text) not in TRUE | FALSE | BLANKS:
        raise ValueError(f"is {text!r}; give true or false")
    return folded(text) in TRUE


def one_of(options: Sequence[int] | Sequence[str]) -> Callable[[str], object]:
    spellings: dict[str, object] = {str(option): option for option in options}
    if "yes" in spellings:
        spellings |= dict.fromkeys(TRUE - {"1"}, "yes") | dict.fromkeys(FALSE - {"0"}, "no")

    def answer(text: str) -> object:
        if folded(text) not in spellings.keys() | BLANKS:
            raise ValueError(f"is {text!r}; give {either(options)}, or leave it empty")
        return spellings.get(folded(text))

    return answer


def name_among(names: Collection[str], gaps: Collection[str] = ()) -> Callable[[str], str | None]:
    """Return a reader of one of the protocol's `names`, which gives None for any of the `gaps`."""
    spellings = {folded(name): name for name in names}

    def read(text: str) -> str | None:
        if folded(text) not in spellings and folded(text) not in gaps:
            raise ValueError(f"is {text[:80]!r}; the protocol has {either(list(names))}")
        return text if text in names else spellings.get(folded(text))

    return read


def label_list(text: str) -> list[str]:
    try:
        labels = json.loads(text or "[]")
    except (ValueError, RecursionError):
        labels = None
    if not isinstance(labels, list) or any(isinstance(x, list | dict) for x in labels):
        raise ValueError(f'is {text[:80]!r}; give a JSON list, such as ["negative", "positive"]')
    return [str(label) for label in labels]


def either(options: Sequence[object]) -> str:
    *most, last = map(repr, options)
    return f"{', '.join(most)} or {last}" if most else last
