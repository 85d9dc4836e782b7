"""A simulated worker's messages, and where a rehearsal's replies come from."""

import time
from collections.abc import Sequence

from explain.served.endpoint import Messages, Reply
from studyapp.design.chat_models import ChatModel
from studyapp.models import Attempt
from studyapp.rehearsal.browser import Browser, Page
from studyapp.rehearsal.clock import set_clock
from studyapp.sittings.chat_calls import ask_the_model
from studyapp.sittings.chats import CHECK, SEND
from studyapp.words import count

#: Enough to read how the model behaves. A whole study's requests could take hours, and cost money.
REAL_REQUESTS = 10
MADE_UP = Reply(text="This reply was made up for the rehearsal.")


class Replies:
    """Asks each model for its first few replies, and makes up the rest, and any after a fault."""

    def __init__(self) -> None:
        self.real: dict[ChatModel, int] = {}
        self.faults: dict[ChatModel, str] = {}
        self.made_up = 0

    def __call__(self, model: ChatModel, messages: Messages, max_tokens: int) -> Reply:
        if self.real.setdefault(model, 0) < REAL_REQUESTS and model not in self.faults:
            try:
                reply = ask_the_model(model, messages, max_tokens)
            except ValueError as error:
                self.faults[model] = str(error)
            else:
                self.real[model] += 1
                return reply
        self.made_up += 1
        return MADE_UP

    def account(self) -> str:
        """Say what was called, in lines to follow the rehearsal's account."""
        lines = [
            f"{model.served_as} at {model.host} gave {count(real, 'reply', 'replies')} in chats."
            + (f" Warning: {self.faults[model]}" if model in self.faults else "")
            for model, real in self.real.items()
        ]
        if self.made_up:
            made_up = count(self.made_up, "reply was", "replies were")
            lines.append(f"{made_up} made up, with no request.")
        return "".join(f"\n{line}" for line in lines)


def converse(
    browser: Browser, page: Page, attempt: Attempt, name: str, messages: Sequence[str]
) -> Page:
    """Send each message through the page, as someone without JavaScript does."""

    def press(page: Page, fields: dict[str, list[str]]) -> Page:
        # The screen's time is simulated afterwards, so a slow model must not use up its limit.
        set_clock(attempt, 0)
        return browser.send(page, fields)

    for number, message in enumerate(messages, start=1):
        page = press(page, {name: [message], f"{name}.{SEND}": [str(number)]})
        while any(turn.is_waiting for turn in attempt.turns.all()):
            time.sleep(0.01)
        page = press(page, {f"{name}.{CHECK}": ["1"]})
    return page
