"""Checks of what a caller passes, each with a message that names the argument."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")
    return int(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a number above 0, not {value!r}")
    return float(value)


def one_of(name: str, value: str, options: Sequence[str]) -> str:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}")
    return value


def wording(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f"{name} must be a text, not {value!r}")
    return value


def numbers(values: Any) -> np.ndarray:
    """Convert to floats, even a tensor that numpy refuses: in bf16, on a GPU or with gradients."""

    def plain(each: Any) -> Any:
        if isinstance(each, list | tuple):
            return [plain(inner) for inner in each]
        return each.tolist() if hasattr(each, "detach") else each

    return np.asarray(plain(values), dtype=float)


def several_texts(texts: Any) -> list[Any]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise ValueError("texts must be a list of strings; put a single text in a list")
    # Iterating over a DataFrame would give the names of its columns.
    if getattr(texts, "ndim", 1) != 2:
        return list(texts)
    table = np.asarray(texts, object)
    if table.shape[1] > 2:
        raise ValueError(f"texts has {table.shape[1]} columns; give one, or two for pairs")
    return [row[0] if len(row) == 1 else tuple(row) for row in table.tolist()]


def labelled_texts(labelled: Any) -> tuple[tuple[Any, str], ...]:
    rows = list(labelled) if isinstance(labelled, Iterable) else []
    if not rows or not all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
        raise ValueError("give the texts to choose from as labelled=[(text, label), ...]")
    return tuple((tuple(x) if isinstance(x, list) else x, str(label)) for x, label in rows)


def pattern(word_pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(word_pattern)
    except (re.error, TypeError) as error:
        raise ValueError(f"word_pattern is not a regular expression: {error}") from None


def label_names(labels: Any, own: list[str] | None) -> list[str]:
    if isinstance(labels, str | Mapping | Set) or not isinstance(labels, Iterable):
        raise ValueError(f"labels must be a list of names in the model's order, not {labels!r}")
    names = [str(label) for label in labels]
    if len(names) < 2 or len(set(names)) < len(names) or not all(names):
        raise ValueError(f"labels must be two or more different names, not {names}")
    if own is None:
        return names
    if len(names) != len(own):
        raise ValueError(f"labels: {len(names)} names for the model's {len(own)} classes, {own}")
    given, known = ([name.casefold() for name in each] for each in (names, own))
    if given != known and sorted(given) == sorted(known):
        raise ValueError(f"labels: {names} would swap the model's classes, whose order is {own}")
    return names


def highlight_counts(counts: Any, shown: int, words: int) -> tuple[int, int]:
    if counts is None:
        return min(shown, words - words // 2), min(shown, words // 2)
    if np.shape(counts) != (2,):
        raise ValueError(f"counts must be a pair (important, uncertain), not {counts!r}")
    return whole("counts", counts[0], 0), whole("counts", counts[1], 0)


def per_word(name: str, values: ArrayLike, words: int) -> np.ndarray:
    try:
        # captum gives a batch of one.
        found = np.atleast_1d(numbers(values).squeeze())
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from None
    if found.shape != (words,):
        raise ValueError(
            f"{name}: the shape is {found.shape}, but the prepared text has {words} words; "
            "give one number for each of explainer.words(text)"
        )
    if not np.isfinite(found).all():
        raise ValueError(f"{name}: some values are NaN or infinite")
    return found
