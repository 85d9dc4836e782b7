"""Saving one page's answer and moving the attempt on, in one transaction."""

from django.db import transaction
from django.http import QueryDict
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.folder.people_keys import Wording
from studyapp.models import Annotation, Attempt, Item
from studyapp.sittings import attempts, leases
from studyapp.sittings.examples import PRACTICE_ITEM
from studyapp.sittings.questions import Question, ask, attention_check
from studyapp.sittings.steps import QUESTIONS, Step, current_step, sitting_steps

FEEDBACK_LIMIT = 2000
FEEDBACK_LIMIT_IN_ALL = 10 * FEEDBACK_LIMIT


class BadAnswer(ValueError):
    """Fit to show to the participant."""


def question_at(step: Step, wording: Wording) -> Question | None:
    if step.kind == "item":
        return ask(step.question, Item.objects.get(pk=step.value).record, wording)
    if step.kind == "practice":
        return ask(step.question, PRACTICE_ITEM, wording, field="practice")
    if step.kind == "check":
        return attention_check(step.value, wording)
    return None


@transaction.atomic
def save_answer(study: Published, attempt: Attempt, form: QueryDict) -> Attempt:
    attempt = attempts.locked(attempt)
    # A double click, Back or a second tab sends an earlier page's form: the first answer stands.
    if attempt.ended_at or form.get("step") != (step := current_step(attempt)).key:
        return attempt
    now = timezone.now()
    question = question_at(step, study.rules.wording)
    answer = chosen(question, form) if question else ""

    if step.kind == "consent":
        if form.get("version") != study.design.consent_id:
            raise BadAnswer("This information has just changed. Please read it again.")
        attempt.consent_id = study.design.consent_id
        if leases.extend(attempt, now + study.terms.lease):
            attempt.expires_at = now + study.terms.lease
        # A platform counts its time, and the hourly pay, from arrival.
        if not study.platform.pays:
            attempt.started_at = now
    elif step.kind == "check":
        attempt.checks_failed += answer != str(step.value)
    elif step.kind == "item":
        seconds = round((now - attempt.step_shown_at).total_seconds(), 2)
        # It is negative if the server's clock was set back.
        values = {
            step.question: answer,
            f"seconds_{step.question}": seconds if seconds >= 0 else None,
        }
        if step.question == QUESTIONS[0]:
            Annotation.objects.create(attempt=attempt, item_id=step.value, **values)
        else:
            Annotation.objects.filter(attempt=attempt, item_id=step.value).update(**values)
        attempt.items_done += step.question == QUESTIONS[-1]

    attempt.step_shown_at = now
    if attempt.intro:
        attempt.intro = attempt.intro.partition(" ")[2]
    else:
        attempt.steps_done += 1
    if attempt.steps_done == len(sitting_steps(attempt.sitting)):
        attempts.finish(study, attempt)
    else:
        attempt.save()
    return attempt


def chosen(question: Question, form: QueryDict) -> str:
    values = form.getlist(question.field)
    if len(values) != 1 or values[0] not in question.options:
        raise BadAnswer("Please choose one of the answers below.")
    return values[0]


@transaction.atomic
def save_feedback(attempt: Attempt, text: str) -> None:
    # A browser counts a line break as one character, but sends two. PostgreSQL cannot store NUL.
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > FEEDBACK_LIMIT:
        raise BadAnswer(f"Please keep your comment under {FEEDBACK_LIMIT:,} characters.")
    earlier = attempts.locked(attempt).feedback or ""
    # A double click sends the same comment twice; a second tab sends another.
    if f"\n\n{text}\n\n" not in f"\n\n{earlier}\n\n":
        earlier = f"{earlier}\n\n{text}".strip()
    if len(earlier) > FEEDBACK_LIMIT_IN_ALL:
        raise BadAnswer("We can keep no more comments from you. Please write to the researchers.")
    Attempt.objects.filter(pk=attempt.pk).update(feedback=earlier)
