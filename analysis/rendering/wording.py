"""Numbers and names as the report prints them."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

import pandas as pd

from analysis.vocabulary import METHOD_NAMES, POOLED

NONE = "–"


def each(table: pd.DataFrame) -> Iterator[Any]:
    """Iterate over rows with their columns as attributes, which no type checker can know."""
    return iter(table.itertuples(index=False))


def number(value: float, digits: int = 1, scale: float = 100, sign: str = "") -> str:
    if isnan(value):
        return NONE
    return f"{value * scale:{sign}z.{digits}f}".replace("-", "−")


def percent(value: float) -> str:
    return f"{number(value)}%"


def with_interval(
    value: float, low: float, high: float, digits: int = 1, scale: float = 100, sign: str = ""
) -> str:
    shown = number(value, digits, scale, sign)
    if isnan(low):
        return shown
    return f"{shown} [{number(low, digits, scale)}, {number(high, digits, scale)}]"


def interval(low: float, high: float, digits: int = 1, scale: float = 100) -> str:
    if isnan(low):
        return "no interval"
    return f"95% CI {number(low, digits, scale)} to {number(high, digits, scale)}"


def p_value(p: float) -> str:
    # Rounding must not carry a value across the 0.05 that the verdict beside it depends on.
    return "< 0.001" if p < 0.001 else number(min(p, 0.049) if p < 0.05 else p, 3, 1)


def method_name(method: str) -> str:
    return "All" if method == POOLED else METHOD_NAMES.get(method, method)


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
