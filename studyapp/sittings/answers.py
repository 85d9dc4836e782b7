"""Saving one page's answers and moving the attempt on, in one transaction."""

import json
from collections.abc import Callable, Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from protocols import BadAnswer, Phase, Question, read_answer, read_form
from protocols.answers import Form, parts_in, shown_order
from protocols.phrases import Phrase
from protocols.records import Records
from studyapp.design.published import Published
from studyapp.models import Answer, Attempt, Trial, Turn
from studyapp.sittings import attempts, chats, leases, skipping
from studyapp.sittings.assistance import add_counts, counts_in
from studyapp.sittings.bonuses import add_bonus, recount_bonus
from studyapp.sittings.clock import clock_at
from studyapp.sittings.steps import (
    SECOND_TRY,
    Step,
    current_step,
    field_at,
    offers_reveal,
    order_seed,
    records_at,
    sitting_steps,
    steps_to_come,
)
from studyapp.sittings.tries import TRY_AGAIN, first_tries, note_first_tries, repeats_first_try
from studyapp.storage.database import writing
from studyapp.storage.statements import find, insert, update

TOO_EARLY = Phrase("That was too soon. Please wait a little, and then press Next again.")
FEEDBACK_LIMIT = 2000
FEEDBACK_LIMIT_IN_ALL = 10 * FEEDBACK_LIMIT
CHECK = Question(prompt="An attention check", type="scale")

#: What to tell the participant, by question, still to be translated.
#: Under "", what concerns the whole page.
Errors = dict[str, str]
#: Has a conversation's last turn answered, once that is committed.
AskForReply = Callable[[Attempt, Step, Sequence[Turn]], None]


class StaleForm(Exception):
    """A double click, Back or a second tab sent an earlier page's form. The first answer stands."""

    def __init__(self, attempt: Attempt) -> None:
        #: As it stands now, which may be later than the caller's copy.
        self.attempt = attempt


@writing()
def save_page(
    study: Published, attempt: Attempt, form: Form, ask_for_reply: AskForReply | None = None
) -> tuple[Attempt, Errors | None]:
    """Save a page's form. Return the attempt, and None if it has moved on.

    Otherwise the page is to come back with its input and these errors: none, after a reveal or a
    conversation's button.
    """
    attempt, protocol = attempts.locked(attempt), study.protocol
    if attempt.ended_at:
        raise StaleForm(attempt)
    step = current_step(protocol, attempt)
    clock = clock_at(attempt, step)
    is_first_try = attempt.retrying and form.get("step") == [step.key.removesuffix(SECOND_TRY)]
    conversations = protocol.conversations(step.screen.ask)
    is_this_screen = is_first_try or form.get("step") == [step.key]
    if (name := chats.pressed(form, conversations)) and is_this_screen and not clock.is_up:
        try:
            turns = chats.press(attempt, name, conversations[name], form)
        except BadAnswer as error:
            return attempt, {name: error.args[0]}
        if turns and ask_for_reply:
            ask_for_reply(attempt, step, turns)
        return attempt, {}
    if is_first_try and not clock.is_up:
        # The first try, sent again, gets the same reply and uses no try.
        return attempt, dict.fromkeys(first_tries(protocol, attempt), TRY_AGAIN)
    if form.get("step") != [step.key]:
        raise StaleForm(attempt)
    if "reveal" in form and offers_reveal(protocol, step) and not clock.is_up:
        attempt.revealed = True
        attempt.save(update_fields=["revealed"])
        return attempt, {}
    if clock.wait_left and not clock.is_up:
        return attempt, {"": TOO_EARLY}
    save = {"consent": save_consent, "check": save_check, "screen": save_screen}.get(step.kind)
    is_out_of_time = attempts.is_out_of_time(study, attempt)
    attempt.timed_out = False
    if save and (errors := save(study, attempt, step, form)):
        return attempt, errors
    if is_out_of_time:
        skipping.finish_trial(protocol, attempt)
        recount_bonus(protocol, attempt, steps_to_come(protocol, attempt))
        attempts.end_after_late_answer(study, attempt)
    else:
        skipping.leave_step(attempt)
        go_on(study, attempt)
    return attempt, None


def go_on(study: Published, attempt: Attempt) -> None:
    """Save a locked attempt at the first step that the person meets, or as finished if none is."""
    skipping.skip_unmet(study.protocol, attempt)
    recount_bonus(study.protocol, attempt, steps_to_come(study.protocol, attempt))
    if attempt.steps_done == len(sitting_steps(study.protocol, attempt)):
        attempts.finish(study, attempt)
    else:
        attempts.save_progress(attempt)


def catch_up(study: Published, attempt: Attempt) -> Attempt:
    """Move an attempt past a screen that is not to be sent: one that is unmet, or out of time."""
    if attempt.ended_at:
        return attempt
    step = current_step(study.protocol, attempt)
    if clock_at(attempt, step).is_late:
        try:
            return save_page(study, attempt, {"step": [step.key]})[0]
        except StaleForm as stale:
            return stale.attempt
    # A further sitting can begin with no introduction, so no earlier page has led past this step.
    if step.may_be_skipped and not (attempt.intro or attempt.steps_done):
        with transaction.atomic():
            if not (attempt := attempts.locked(attempt)).ended_at:
                go_on(study, attempt)
    return attempt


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
    """Return the answers that can be read from a screen's form, and an error for each other.

    A conversation is left out, since its answer is not in the form.
    """
    questions = study.protocol.questions
    answers, errors, field = {}, {}, field_at(study.terms, step)
    mark = study.rules.language.notation.decimal_mark
    for name in (name for name in step.screen.ask if not questions[name].conversation):
        try:
            answers[name] = read_form(
                questions[name], form, field or name, records, decimal_mark=mark
            )
        except BadAnswer as error:
            errors[name] = error.args[0]
    return answers, errors


def read_conversations(
    study: Published, attempt: Attempt, step: Step, form: Form
) -> tuple[dict[str, str], Errors]:
    """Return the transcript of each conversation on a screen, and why any may not be left yet."""
    transcripts, errors = {}, {}
    for name, conversation in study.protocol.conversations(step.screen.ask).items():
        transcripts[name] = chats.as_answer(turns := chats.turns_of(attempt, name))
        try:
            question = study.protocol.questions[name]
            chats.check_ready(question, conversation, turns, parts_in(form, name))
        except BadAnswer as error:
            errors[name] = error.args[0]
    return transcripts, errors


def save_screen(study: Published, attempt: Attempt, step: Step, form: Form) -> Errors:
    protocol, clock = study.protocol, clock_at(attempt, step)
    questions, records = protocol.questions, records_at(protocol, step)
    answers, errors = read_screen(study, step, records, form)
    transcripts, unready = read_conversations(study, attempt, step, form)
    # Messages were stored as they were sent, so they are in time even if this form is not.
    in_time = transcripts if clock.is_late else answers | transcripts
    # Once no time is left to mend anything, what cannot be read is missing.
    answers = {name: in_time.get(name, "") for name in step.screen.ask}
    if clock.is_up:
        attempt.timed_out = "" in answers.values()
    elif errors or unready:
        return errors | unready
    wrong = {
        name: answer
        for name, answer in answers.items()
        if questions[name].correct not in (None, answer)
    }
    if wrong and not clock.is_up:
        if not attempt.retrying:
            note_first_tries(protocol, attempt, wrong)
            return dict.fromkeys(wrong, TRY_AGAIN)
        if repeats_first_try(protocol, attempt, wrong):
            return dict.fromkeys(wrong, TRY_AGAIN)
    attempt.comprehension_failed += len(wrong)
    if transcripts:
        attempt.turns.all().delete()
    if step.is_example:
        attempt.example_answers = {} if step.ends_trial else attempt.example_answers | answers
    elif step.phase:
        orders = {
            name: shown_order(questions[name], records, order_seed(attempt, step))
            for name in answers
            if questions[name].shuffle
        }
        store(attempt, step, step.phase, answers, orders, counts_sent(study, form))
        if step.phase.scored:
            add_bonus(protocol, attempt, answers, records)
    return {}


def store(
    attempt: Attempt,
    step: Step,
    phase: Phase,
    answers: dict[str, str],
    orders: Mapping[str, list[str]],
    counts: Mapping[str, int | None],
) -> None:
    elapsed = round((timezone.now() - attempt.step_shown_at).total_seconds(), 2)
    # It is negative if the server's clock was set back.
    seconds, planned = elapsed if elapsed >= 0 else None, step.trial
    position = step.position or 0
    # The screens before this one may all have been skipped.
    trial = find(Trial, attempt_id=attempt.pk, position=position) if step.number else None
    if trial is None:
        trial = Trial(
            attempt=attempt,
            position=position,
            phase=planned.phase,
            condition=planned.condition,
            block=planned.block,
            item_id=planned.records[0] if planned.records else None,
            seconds=0,
        )
    trial.seconds = None if trial.seconds is None or seconds is None else trial.seconds + seconds
    trial.is_complete = step.ends_trial
    if trial.pk:
        update(trial, besides=("attempt", "position", "item"))
    else:
        insert(trial)
    for name, value in answers.items():
        answer = Answer(
            trial=trial,
            question=name,
            value=value,
            order=json.dumps(orders[name], ensure_ascii=False) if name in orders else "",
            seconds=seconds,
            revealed=attempt.revealed,
            clicks=attempt.clicks,
            timed_out=attempt.timed_out,
            **counts,
        )
        insert(answer)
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
