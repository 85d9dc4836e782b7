"""A prompt: fixed words round the place of a text, or the places of a pair's parts."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explain.arguments import label_names
from explain.text import Span, Text, parts_of

# Other braces are left alone, so a prompt can show JSON.
_FIELD = re.compile(r"\{text(?:\[([01])\])?\}")
OPTIONS = "{options}"
# With less of the reply's probability than this, the labels' odds say little about the text.
LEAST_LABEL_SHARE = 0.01
# An opening quote or bracket, or Markdown's opening stars or backtick.
_OPENING = re.compile(r"""(["'“‘(\[]|(^|\s)[*`]+)\Z""")


@dataclass(frozen=True)
class Prompt:
    """The prompt for a language model, with the settings for its reply."""

    text: str
    # False leaves out the model's chat template.
    chat: bool = True
    # The words that begin the reply, before the label.
    reply: str = ""


def checked_prompt(prompt: Any, chat: Any, reply: Any) -> Prompt | None:
    if not isinstance(chat, bool):
        raise ValueError(f"chat must be True or False, not {chat!r}")
    if prompt is not None:
        return Prompt(check_fields(prompt), chat, "" if reply is None else check_reply(reply))
    if reply or not chat:
        raise ValueError(f"`{'reply' if reply else 'chat'}` has no use without a `prompt`")
    return None


def check_labels(labels: Any) -> list[str]:
    if labels is None:
        raise ValueError("a `prompt` needs `labels`: the answers that the model chooses between")
    return label_names(labels, None)


def check_reply(reply: Any) -> str:
    if not isinstance(reply, str) or fields(reply):
        raise ValueError('the reply must be fixed words with no {text}, such as "Sentiment:"')
    return reply


def fields(prompt: str) -> list[str]:
    return _FIELD.findall(prompt)


def check_fields(prompt: Any) -> str:
    if not isinstance(prompt, str) or sorted(fields(prompt)) not in ([""], ["0", "1"]):
        raise ValueError(
            "the prompt must hold {text} once, or for pairs {text[0]} and {text[1]} once each"
        )
    return prompt


def takes_pairs(prompt: str) -> bool:
    return len(fields(prompt)) == 2


def ending(prompt: str) -> str:
    """Return the part of the prompt that follows its last {text} field."""
    return _FIELD.split(prompt)[-1]


def space_after(words: str) -> str:
    """Give the space that a writer would add before the next word, if any."""
    is_wide = unicodedata.east_asian_width(words[-1]) in ("W", "F")
    return "" if is_wide or words[-1].isspace() else " "


def up_to_label(reply: str) -> str:
    """Give the reply's first words with the space, if any, that parts them from the label."""
    return reply if not reply or _OPENING.search(reply) else reply + space_after(reply)


def listed(options: Mapping[str, str]) -> str:
    """Return an item's options as a prompt shows them, one a line, each after its label."""
    return "\n".join(f"{label}. {wording}" for label, wording in options.items())


def fill(prompt: str, text: Text, listing: str = OPTIONS) -> tuple[str, list[Span]]:
    """Return the prompt with the text filled in, and the span in it of each part of the text.

    `listing` takes the place of {options}. Braces in it or in the text stay as they are.
    """
    parts, fixed = parts_of(text), _FIELD.split(prompt)
    fixed[::2] = [piece.replace(OPTIONS, listing) for piece in fixed[::2]]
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
