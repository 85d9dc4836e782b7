"""A prompt: fixed words round the place of a text, or the places of a pair's parts."""

import re
from typing import Any

from explain.text import Span, Text, parts_of

# Other braces are left alone, so a prompt can show JSON.
_FIELD = re.compile(r"\{text(?:\[([01])\])?\}")


def check_fields(prompt: Any) -> str:
    if not isinstance(prompt, str) or sorted(_FIELD.findall(prompt)) not in ([""], ["0", "1"]):
        raise ValueError(
            "the prompt must hold {text} once, or for pairs {text[0]} and {text[1]} once each"
        )
    return prompt


def takes_pairs(prompt: str) -> bool:
    return len(_FIELD.findall(prompt)) == 2


def ending(prompt: str) -> str:
    """All that follows the last field."""
    return _FIELD.split(prompt)[-1]


def fill(prompt: str, text: Text) -> tuple[str, list[Span]]:
    """The filled prompt, and the place in it of each part of the text."""
    parts, fixed = parts_of(text), _FIELD.split(prompt)
    if len(parts) != len(fixed) // 2:
        raise ValueError(
            "the prompt takes a pair, and this is a single text"
            if isinstance(text, str)
            else "the prompt takes a single text; for pairs, write {text[0]} and {text[1]} in it"
        )
    filled, places = fixed[0], {}
    for number, following in zip(fixed[1::2], fixed[2::2], strict=True):
        side = int(number or 0)
        places[side] = len(filled), len(filled) + len(parts[side])
        filled += parts[side] + following
    return filled, [places[side] for side in sorted(places)]
