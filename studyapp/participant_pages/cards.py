"""Where on the page a screen's facts stand: their order, and which of them share a card."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from protocols.records import WORD_KINDS
from protocols.values import column_in, question_in
from studyapp.participant_pages.blocks import Block

EXPLAINING = (*WORD_KINDS, "explanation")
ADVICE = ("prediction", "confidence", *EXPLAINING)
FIXED_ORDER = ("text", "panels", "options", "columns", "verdict")


@dataclass(frozen=True)
class Card:
    #: Its class: "" for the item, "advice", or "results" for what concerns the person's answers.
    role: str
    blocks: Sequence[Block]
    #: Whether the page opens with the focus on it.
    takes_focus: bool = False

    @property
    def runs(self) -> list[tuple[str, list[Block]]]:
        """Group the neighbouring blocks of each kind, since those share one list."""
        return [(kind, list(run)) for kind, run in groupby(self.blocks, lambda block: block.kind)]


def in_fixed_places(
    blocks: Sequence[Block], facts: Sequence[str], revealed: Collection[str]
) -> list[Card]:
    """Lay out a protocol without [headings]: one card, and another for what was revealed."""
    above = facts[: facts.index("text")] if "text" in facts else ()

    def place(block: Block) -> tuple[bool, int]:
        is_above = block.kind == "columns" and block.fact in above
        return block.fact in revealed, -1 if is_above else FIXED_ORDER.index(block.kind)

    runs = groupby(sorted(blocks, key=place), lambda block: block.fact in revealed)
    return [Card("", list(run)) for _, run in runs]


def in_order(blocks: Sequence[Block], revealed: Collection[str]) -> list[Card]:
    """Lay out a protocol with [headings]: in the screen's order, with advice on its own card."""

    roles: dict[str, str] = {}
    role = "results"
    for block in blocks:
        if block.fact in ADVICE:
            role = "advice"
        elif block.fact == "text" or column_in(block.fact):
            role = ""
        # An earlier answer stays with the item above it, which keeps the advice in sight.
        elif role or not question_in(block.fact):
            role = "results"
        roles[block.fact] = role

    def card_of(block: Block) -> tuple[str, bool]:
        return roles[block.fact], block.fact in revealed and block.fact not in ADVICE

    return [Card(role, list(run)) for (role, _), run in groupby(blocks, card_of)]
