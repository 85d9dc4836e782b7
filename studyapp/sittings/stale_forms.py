"""Telling a double click, which loses nothing, from an old tab whose answers are dropped."""

from datetime import timedelta

from django.utils import timezone

from protocols.answers import parts_in
from protocols.conversation import exchanges_in
from studyapp.design.published import Published
from studyapp.models import Answer, Attempt
from studyapp.sittings import chats
from studyapp.sittings.answers import Form, read_screen
from studyapp.sittings.steps import SECOND_TRY, records_at, sitting_steps

#: An attention check's answer is not stored, so only the time can tell that it was sent twice.
DOUBLE_CLICK = timedelta(seconds=10)


def loses_answers(study: Published, attempt: Attempt, form: Form) -> bool:
    """Whether a form for a page that is no longer open holds answers other than those saved."""
    key = "".join(form.get("step", ())).removesuffix(SECOND_TRY)
    steps = sitting_steps(study.protocol, attempt)
    step = next((step for step in steps if step.key == key), None)
    if step is None or step.is_example or step.kind == "opening":
        return False
    if step.kind == "check":
        was_just_sent = timezone.now() - attempt.step_shown_at < DOUBLE_CLICK
        return not (was_just_sent and steps.index(step) == attempt.steps_done - 1)
    answers, errors = read_screen(study, step, records_at(study.protocol, step), form)
    conversations = study.protocol.conversations(step.screen.ask)
    is_revealing = "reveal" in form and step.screen.reveal
    if step.screen.time_limit or is_revealing or chats.pressed(form, conversations):
        # Such a form is sent half filled in as a matter of course, and its blanks lose nothing.
        answers, errors = {name: answer for name, answer in answers.items() if answer}, {}
    saved = Answer.objects.filter(trial__attempt=attempt, trial__position=step.position or 0)
    values = dict(saved.values_list("question", "value"))
    for name in conversations:
        sent = {exchange["message"] for exchange in exchanges_in(values.get(name, ""))}
        if chats.typed_message(parts_in(form, name)) not in {"", *sent}:
            return True
    return bool(errors or answers.items() - values.items())
