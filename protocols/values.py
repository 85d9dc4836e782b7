"""The kinds of value that a protocol's keys take."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from protocols import limits
from protocols.faults import nearest

FACTS = (
    *("text", "gold", "prediction", "confidence", "explanation", "important", "uncertain"),
    "earnings",
)
KEYS = ("gold", "prediction", "confidence_rises")
#: The splits that are neither `column:NAME` nor `answer:QUESTION`.
SPLITS = ("advice_right", "gold", "revealed")


def column_in(value: str | None) -> str | None:
    """Return the NAME of `column:NAME`, or None for any other value."""
    return value.removeprefix("column:") if value and value.startswith("column:") else None


def question_in(fact: str) -> str | None:
    """Return the QUESTION of `answer:QUESTION`, or None for any other fact."""
    return fact.removeprefix("answer:") if fact.startswith("answer:") else None


def verdict_in(fact: str) -> str | None:
    """Return the QUESTION of `verdict:QUESTION`, or None for any other fact."""
    return fact.removeprefix("verdict:") if fact.startswith("verdict:") else None


def question_of(row_name: str) -> str:
    """Return the question that a row of answers.csv belongs to: `trust` for `trust.wary`."""
    return row_name.partition(".")[0]


def is_split(name: str) -> bool:
    """Return whether a name in an `effect` is that of a split, and not of a factor."""
    return name.strip().lower() in SPLITS or ":" in name


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name) or len(name) > limits.NAME_CHARACTERS:
        raise ValueError(
            f"a name takes up to {limits.NAME_CHARACTERS} letters (a to z), digits, _ and -"
        )
    return name


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("remove the NUL character, which a database cannot store")
    return text


def _wording(text: str) -> str:
    if not text:
        raise ValueError("should not be empty")
    return _text(text)


def _spelled(typed: str, kind: str, plain: Sequence[str], prefixes: Sequence[str]) -> str:
    """Return `typed` in its standard spelling. Letter case matters only after a colon."""
    head, colon, name = (part.strip() for part in _text(typed).partition(":"))
    if head.lower() in prefixes and name:
        return f"{head.lower()}:{name}"
    if head.lower() in plain and not colon:
        return head.lower()
    known = [*plain, *(f"{prefix}:{name or 'NAME'}" for prefix in prefixes)]
    raise ValueError(f"unknown {kind}; {nearest(typed, known)}")


def _explanation(typed: str) -> str:
    if re.match(r"\s*column\s*:", typed, re.IGNORECASE):
        return _spelled(typed, "explanation", (), ["column"])
    return _wording(typed)


def standard_fact(typed: str) -> str:
    return _spelled(typed, "fact", FACTS, ["column", "answer", "verdict"])


def _column(typed: str) -> str:
    return _spelled(typed, "source", (), ["column"])


def _when_key(typed: str) -> str:
    return _spelled(typed, "key", (), ["column", "answer"]) if ":" in typed else _name(typed)


def _split(typed: str) -> str:
    return _spelled(typed, "split", SPLITS, ["column", "answer"])


def _cents(amount: Any) -> int:
    match = re.fullmatch(r"[$£€]?(?=.*\d)([0-9]{0,6})(?:[.,]([0-9]{1,2}))?", str(amount).strip())
    if not match:
        raise ValueError('should be an amount with at most two decimals, such as "0.05"')
    return int(match[1] + (match[2] or "").ljust(2, "0"))


def _each_once(values: tuple[str, ...]) -> tuple[str, ...]:
    if repeated := [value for value, times in Counter(values).items() if times > 1]:
        raise ValueError(f"`{repeated[0]}` is listed twice; keep one")
    return values


def _listed(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError('is not true or false; give a name or a value in quotes, as in ["NAME"]')
    return [value] if isinstance(value, str | int | float) else value


OneOrSeveral = BeforeValidator(_listed)
EachOnce = AfterValidator(_each_once)

Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[tuple[str, ...], OneOrSeveral, EachOnce]
Markdown = Annotated[str, AfterValidator(_text)]
Wording = Annotated[str, AfterValidator(_wording)]
Fact = Annotated[str, AfterValidator(standard_fact)]
Facts = Annotated[tuple[Fact, ...], OneOrSeveral, EachOnce]
Column = Annotated[str, AfterValidator(_column)]
Split = Annotated[str, AfterValidator(_split)]
FactorOrSplit = Annotated[str, AfterValidator(lambda n: _split(n) if is_split(n) else n.strip())]
#: From a fact to its heading, which may be empty.
Headings = dict[Fact, Markdown]
#: From a factor, `answer:QUESTION` or `column:NAME` to the values that it may have.
When = dict[Annotated[str, AfterValidator(_when_key)], Annotated[Names, Field(min_length=1)]]
Key = Annotated[str, AfterValidator(lambda key: _spelled(key, "key", KEYS, ["column"]))]
Explanations = Annotated[
    tuple[Annotated[str, AfterValidator(_explanation)], ...], OneOrSeveral, EachOnce
]
Cents = Annotated[
    int,
    BeforeValidator(_cents),
    PlainSerializer(lambda cents: f"{cents // 100}.{cents % 100:02}"),
]
