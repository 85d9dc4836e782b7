"""Asking a served model for a turn's reply, away from the threads that serve pages."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

from django.db import connection
from django.utils import timezone

from explain.served.endpoint import Endpoint, Messages, Reply, ServerError
from studyapp.design.chat_models import ChatModel
from studyapp.models import NEVER, Turn
from studyapp.sittings.chats import REPLY_SECONDS

#: From a model, the messages and `max_tokens` to a reply. It may raise a ValueError.
Ask = Callable[[ChatModel, Messages, int], Reply]

TRIAL_MESSAGES = (
    {"role": "system", "content": "Reply with one word."},
    {"role": "user", "content": "Hello."},
)
TRIAL_TOKENS = 500

log = logging.getLogger(__name__)
#: However many replies come at once, they take one of the database's connections a process.
_storing = threading.Lock()


@lru_cache(maxsize=16)
def endpoint_of(model: ChatModel) -> Endpoint:
    # The person decides whether to try again, so that each try is one request.
    return Endpoint(model.endpoint, model.served_as, retries=0, timeout=REPLY_SECONDS)


def ask_the_model(model: ChatModel, messages: Messages, max_tokens: int) -> Reply:
    reply = endpoint_of(model).complete(messages, max_tokens=max_tokens)
    if not reply.text:
        raise ServerError(f"the server at {model.endpoint} sent an empty reply, or refused.", 200)
    return reply


#: A rehearsal replaces this, in its own process.
ask: Ask = ask_the_model


def model_fault(model: ChatModel) -> str | None:
    """Send one request, and say why a participant would get no reply; None if they would."""
    try:
        ask_the_model(model, TRIAL_MESSAGES, TRIAL_TOKENS)
    except ValueError as error:
        return str(error)
    return None


def messages_for(system: str, turns: Sequence[Turn]) -> Messages:
    """List what the model is sent. Some need the roles to alternate, so failed turns stay out."""
    messages = [("system", system)] if system.strip() else []
    for turn in turns[:-1]:
        if turn.reply is not None:
            messages += [("user", turn.message), ("assistant", turn.reply)]
    messages.append(("user", turns[-1].message))
    return [{"role": role, "content": content} for role, content in messages]


def start_call(turn: Turn, model: ChatModel, messages: Messages, max_tokens: int) -> None:
    """Ask for the reply to a committed turn. In a pool, calls that hang would hold up the rest."""
    threading.Thread(target=_call, args=(turn, model, messages, max_tokens), daemon=True).start()


def _call(turn: Turn, model: ChatModel, messages: Messages, max_tokens: int) -> None:
    outcome: dict[str, object] = {"waits_until": NEVER}
    try:
        reply = ask(model, messages, max_tokens)
        outcome |= {"reply": reply.text, "is_cut": reply.is_cut}
    except ValueError as error:
        # The server's own words may quote what the person wrote.
        status = getattr(error, "status", None)
        cause = f"status {status}" if status else "no answer"
        log.error("A chat got no reply from %s (%s).", model.served_as, cause)
    with _storing:
        try:
            # Someone who has been told that this try failed, or has gone on, never sees its reply.
            this_try = Turn.objects.filter(pk=turn.pk, tries=turn.tries, reply=None)
            this_try.filter(waits_until__gt=timezone.now()).update(**outcome)
        finally:
            connection.close()
