"""Saving one page's answers and moving the attempt on, in one transaction."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from protocols import BadAnswer, Phase, Question, key_of, read_answer, read_form
from protocols.answers import Form
from protocols.phrases import Phrase
from protocols.records import Records
from studyapp.design.published import Published
from studyapp.models import Answer, Attempt, Trial
from studyapp.sittings import attempts, leases
from studyapp.sittings.assistance import add_counts, counts_in
from studyapp.sittings.steps import (
    SECOND_TRY,
    Step,
    current_step,
    field_at,
    records_at,
    sitting_steps,
)
from studyapp.sittings.tries import TRY_AGAIN, first_tries, note_first_tries, repeats_first_try

FEEDBACK_LIMIT = 2000
FEEDBACK_LIMIT_IN_ALL = 10 * FEEDBACK_LIMIT
CHECK = Question(prompt="An attention check", type="scale")

#: What to tell the participant, by question, still to be translated.
#: Under "", what concerns the whole page.
Errors = dict[str, str]


class StaleForm(Exception):
    """A double click, Back or a second tab sent an earlier page's form. The first answer stands."""

    def __init__(self, attempt: Attempt) -> None:
        #: As it stands now, which may be later than the caller's copy.
        self.attempt = attempt


@transaction.atomic
def save_page(study: Published, attempt: Attempt, form: Form) -> tuple[Attempt, Errors]:
    attempt, protocol = attempts.locked(attempt), study.protocol
    if attempt.ended_at:
        raise StaleForm(attempt)
    step = current_step(protocol, attempt)
    if attempt.retrying and form.get("step") == [step.key.removesuffix(SECOND_TRY)]:
        # The first try, sent again, gets the same reply and uses no try.
        return attempt, dict.fromkeys(first_tries(protocol, attempt), TRY_AGAIN)
    if form.get("step") != [step.key]:
        raise StaleForm(attempt)
    save = {"consent": save_consent, "check": save_check, "screen": save_screen}.get(step.kind)
    is_out_of_time = attempts.is_out_of_time(study, attempt)
    if save and (errors := save(study, attempt, step, form)):
        return attempt, errors
    if is_out_of_time:
        attempts.end_after_late_answer(study, attempt)
        return attempt, {}

    attempt.step_shown_at, attempt.retrying = timezone.now(), ""
    if attempt.intro:
        attempt.intro = attempt.intro.partition(" ")[2]
    else:
        attempt.steps_done += 1
    if attempt.steps_done == len(sitting_steps(protocol, attempt)):
        attempts.finish(study, attempt)
    else:
        attempt.save()
    return attempt, {}


def save_consent(study: Published, attempt: Attempt, step: Step, form: Form) -> Errors:
    if form.get("version") != [study.design.consent_id]:
        return {"": Phrase("This information has just changed. Please read it again.")}
    attempt.consent_id, now = study.design.consent_id, timezone.now()
    if leases.extend(attempt, now + study.terms.lease):
        attempt.expires_at = now + study.terms.lease
    # A platform counts its time, and the hourly pay, from arrival.
    if not study.platform.pays:
        attempt.started_at = now
    return {}


def save_check(study: Published, attempt: Attempt, step: Step, form: Form) -> Errors:
    try:
        answer = read_answer(CHECK, form.get("check", []), [])
    except BadAnswer as error:
        return {"check": error.args[0]}
    attempt.checks_failed += answer != str(step.trial.check)
    add_counts(attempt, counts_sent(study, form))
    return {}


def counts_sent(study: Published, form: Form) -> dict[str, int | None]:
    return counts_in(form) if study.rules.design.counts_assistance else {}


def read_screen(
    study: Published, step: Step, records: Records, form: Form
) -> tuple[dict[str, str], Errors]:
    """Return the answers that can be read from a screen's form, and an error for each other."""
    questions = study.protocol.questions
    answers, errors, field = {}, {}, field_at(study.terms, step)
    mark = study.rules.language.notation.decimal_mark
    for name in step.screen.ask:
        try:
            answers[name] = read_form(
                questions[name], form, field or name, records, decimal_mark=mark
            )
        except BadAnswer as error:
            errors[name] = error.args[0]
    return answers, errors


def save_screen(study: Published, attempt: Attempt, step: Step, form: Form) -> Errors:
    questions, records = study.protocol.questions, records_at(study.protocol, step)
    answers, errors = read_screen(study, step, records, form)
    if errors:
        return errors
    wrong = {
        name: answer
        for name, answer in answers.items()
        if questions[name].correct not in (None, answer)
    }
    if wrong and not attempt.retrying:
        note_first_tries(study.protocol, attempt, wrong)
        return dict.fromkeys(wrong, TRY_AGAIN)
    if repeats_first_try(study.protocol, attempt, wrong):
        return dict.fromkeys(wrong, TRY_AGAIN)
    attempt.comprehension_failed += len(wrong)
    if step.phase and step.phase.example:
        is_last = step.number == len(step.phase.screens) - 1
        attempt.example_answers = {} if is_last else attempt.example_answers | answers
    elif step.phase:
        store(attempt, step, step.phase, answers, counts_sent(study, form))
        if step.phase.scored:
            attempt.answer_bonus += bonus_for(answers, questions, records)
    return {}


def bonus_for(answers: dict[str, str], questions: Mapping[str, Question], records: Records) -> int:
    return sum(
        questions[name].bonus
        for name, answer in answers.items()
        if questions[name].bonus and answer == key_of(questions[name], records[0])
    )


def store(
    attempt: Attempt,
    step: Step,
    phase: Phase,
    answers: dict[str, str],
    counts: Mapping[str, int | None],
) -> None:
    elapsed = round((timezone.now() - attempt.step_shown_at).total_seconds(), 2)
    # It is negative if the server's clock was set back.
    seconds, planned = elapsed if elapsed >= 0 else None, step.trial
    if step.number:
        trial = attempt.trials.get(position=step.position or 0)
    else:
        trial = Trial(
            attempt=attempt,
            position=step.position or 0,
            phase=planned.phase,
            condition=planned.condition,
            block=planned.block,
            item_id=planned.records[0] if planned.records else None,
            seconds=0,
        )
    trial.seconds = None if trial.seconds is None or seconds is None else trial.seconds + seconds
    trial.is_complete = step.number == len(phase.screens) - 1
    trial.save()
    Answer.objects.bulk_create(
        Answer(trial=trial, question=name, value=value, seconds=seconds, **counts)
        for name, value in answers.items()
    )
    add_counts(attempt, counts)
    attempt.items_done += trial.is_complete and phase.has_text


@transaction.atomic
def save_feedback(attempt: Attempt, text: str) -> Errors:
    # A browser counts a line break as one character, but sends two. PostgreSQL cannot store NUL.
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        return {}
    if len(text) > FEEDBACK_LIMIT:
        limit = FEEDBACK_LIMIT
        return {"": Phrase("Please keep your comment under {limit} characters.", limit=limit)}
    earlier = attempts.locked(attempt).feedback or ""
    # A double click sends the same comment twice; a second tab sends another.
    if f"\n\n{text}\n\n" not in f"\n\n{earlier}\n\n":
        earlier = f"{earlier}\n\n{text}".strip()
    if len(earlier) > FEEDBACK_LIMIT_IN_ALL:
        return {
            "": Phrase("We can keep no more comments from you. Please write to the researchers.")
        }
    Attempt.objects.filter(pk=attempt.pk).update(feedback=earlier)
    return {}
