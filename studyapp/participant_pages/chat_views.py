"""A conversation as its question's template draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from studyapp.models import Turn
from studyapp.participant_pages.rich_text import REPLIES, drawn
from studyapp.sittings.chats import can_retry, retry_key


@dataclass(frozen=True)
class ChatView:
    turns: Sequence[Turn] = ()

    @property
    def is_waiting(self) -> bool:
        return bool(self.turns) and self.turns[-1].is_waiting

    @property
    def has_failed(self) -> bool:
        return bool(self.turns) and self.turns[-1].has_failed

    @property
    def retry(self) -> str:
        """The value of the button that tries again, or "" where there is none."""
        return retry_key(self.turns[-1]) if self.turns and can_retry(self.turns[-1]) else ""

    def reply_html(self, turn: Turn) -> Markup:
        return drawn(REPLIES, turn.reply or "")


NO_TURNS = ChatView()
