"""The conversations on the screen that an attempt has reached. Call these with it locked."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from protocols import BadAnswer, Question, limits
from protocols.answers import Form, parts_in
from protocols.conversation import Conversation, transcript
from protocols.phrases import Phrase
from protocols.question import Parts
from studyapp.models import Attempt, Turn

#: After so long a try has failed, even if the process that made it was killed and cannot say so.
REPLY_SECONDS = 60
#: The buttons of a conversation, each a part of its question's field.
SEND, RETRY, CHECK = BUTTONS = ("send", "retry", "check")

NOT_SENT = Phrase("Your message has not been sent. Send it, or delete it.")
MOVED_ON = Phrase("The conversation has changed, so your message was not sent. Please check it.")
STILL_WAITING = Phrase("Please wait for the reply before you go on.")


def pressed(form: Form, names: Iterable[str]) -> str | None:
    """Name the one of these conversations whose button sent the form, if any did."""
    return next((n for n in names if any(f"{n}.{button}" in form for button in BUTTONS)), None)


def turns_of(attempt: Attempt, name: str) -> list[Turn]:
    return list(attempt.turns.filter(question=name).order_by("number"))


def typed_message(parts: Parts) -> str:
    # A browser counts a line break as one character, but sends two.
    return "".join(parts.get("", ())).replace("\r\n", "\n").replace("\r", "\n").strip()


def can_retry(turn: Turn) -> bool:
    return turn.has_failed and turn.tries < limits.TRIES_A_TURN


def retry_key(turn: Turn) -> str:
    """Name a failed try in its button, so that a form which is sent twice tries once."""
    return f"{turn.number}.{turn.tries}"


def press(attempt: Attempt, name: str, conversation: Conversation, form: Form) -> list[Turn]:
    """Store what a conversation's button asks for, or raise `BadAnswer`.

    Return all its turns if the model is now to be asked for the last one's reply, or else none.
    """
    parts, turns = parts_in(form, name), turns_of(attempt, name)
    if SEND in parts:
        return _send(attempt, name, conversation, turns, parts)
    if turns and can_retry(last := turns[-1]) and parts.get(RETRY) == [retry_key(last)]:
        last.tries, last.waits_until = last.tries + 1, _deadline()
        unanswered = Turn.objects.filter(pk=last.pk, reply=None)
        if unanswered.update(tries=last.tries, waits_until=last.waits_until):
            return turns
    return []


def _send(
    attempt: Attempt, name: str, conversation: Conversation, turns: list[Turn], parts: Parts
) -> list[Turn]:
    if not (message := typed_message(parts)):
        raise BadAnswer("Please write a message first.")
    if len(message) > (limit := limits.TEXT_CHARACTERS):
        raise BadAnswer(Phrase("Please keep your message to {limit} characters.", limit=limit))
    # The button holds the number that the page expected its message to get.
    if any(parts[SEND] == [str(turn.number)] and turn.message == message for turn in turns):
        return []
    number = len(turns) + 1
    is_next = parts[SEND] == [str(number)] and number <= conversation.turns
    if not is_next or any(turn.is_waiting for turn in turns):
        raise BadAnswer(MOVED_ON)
    fields = {"question": name, "number": number, "message": message, "waits_until": _deadline()}
    return [*turns, attempt.turns.create(**fields)]


def _deadline() -> datetime:
    return timezone.now() + timedelta(seconds=REPLY_SECONDS)


def as_answer(turns: Sequence[Turn]) -> str:
    return transcript({"message": t.message, "reply": t.reply, "tries": t.tries} for t in turns)


def check_ready(
    question: Question, conversation: Conversation, turns: Sequence[Turn], parts: Parts
) -> None:
    """Raise `BadAnswer` if the person may not yet leave this conversation."""
    if typed_message(parts) and len(turns) < conversation.turns:
        raise BadAnswer(NOT_SENT)
    if question.optional:
        return
    if not turns:
        question.read([], ())
    # Whoever has had a reply or a failure may go on, so a model that hangs holds nobody for long.
    if turns[0].is_waiting and turns[0].tries == 1:
        raise BadAnswer(STILL_WAITING)
