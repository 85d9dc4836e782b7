"""A conversation with a served model: its limits, its system message and its transcript."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypedDict

from protocols import limits
from protocols.values import standard_fact

#: An item's own options, which a screen shows with its text.
OPTIONS = "options"
#: Other braces, such as those of an example in JSON, stay as they are.
FIELD = re.compile(r"{([A-Za-z][\w\[\]]*(?::[^{}\s][^{}\n]*)?)}")
#: The columns of answers.csv that count a transcript. They stay where it is withheld.
COLUMNS = ("turns", "chat_failed")


class Exchange(TypedDict):
    """One turn of a transcript."""

    message: str
    #: None if the model gave none.
    reply: str | None
    #: How many requests were made for it.
    tries: int


@dataclass(frozen=True)
class Conversation:
    #: The name of a table in study.toml's [models].
    model: str
    system: str
    turns: int
    max_tokens: int

    @property
    def most_requests(self) -> int:
        return self.turns * limits.TRIES_A_TURN

    @property
    def fields(self) -> list[str]:
        """The facts that `system` names, and perhaps `options`. An unknown one raises an error."""
        return list(dict.fromkeys(map(_field, FIELD.findall(self.system))))

    def system_message(self, value_of: Callable[[str], str]) -> str:
        """Fill in `system`. Braces within a value stay as they are."""
        return FIELD.sub(lambda found: value_of(_field(found[1])), self.system)


def _field(typed: str) -> str:
    try:
        return OPTIONS if typed.lower() == OPTIONS else standard_fact(typed)
    except ValueError as error:
        raise ValueError(f"`system` names {{{typed}}}, an {error}") from None


def transcript(exchanges: Iterable[Exchange]) -> str:
    """Return the answer to store, which is "" where no message was sent."""
    listed = list(exchanges)
    return json.dumps(listed, ensure_ascii=False) if listed else ""


def exchanges_in(answer: str) -> list[Exchange]:
    exchanges: list[Exchange] = json.loads(answer or "[]")
    return exchanges


def counted_columns(answer: str) -> dict[str, str]:
    """Return a transcript's cells in `COLUMNS`."""
    exchanges = exchanges_in(answer)
    has_failed = any(each["reply"] is None or each["tries"] > 1 for each in exchanges)
    return {"turns": str(len(exchanges)), "chat_failed": str(has_failed).lower()}
