"""The page for the step that an attempt has reached."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from protocols import Phase, Protocol
from protocols.values import question_in, verdict_in
from studyapp.design.assignment.dealing import count_with_a_text
from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.languages import say
from studyapp.models import Answer, Attempt, Turn
from studyapp.money.owed import is_too_late, pay_for_finishing
from studyapp.participant_pages.chat_system import system_message
from studyapp.participant_pages.headings import own_heading, text_place
from studyapp.participant_pages.instructions import instructions_for
from studyapp.participant_pages.links import link_to
from studyapp.participant_pages.pages import page, say_money
from studyapp.participant_pages.screens import (
    ScreenView,
    check_view,
    screen_view,
    with_focus_on_first_error,
    with_second_tries,
    with_turns,
)
from studyapp.participant_pages.tokens import token_of
from studyapp.sittings import chat_calls, chats
from studyapp.sittings.answers import Errors
from studyapp.sittings.assistance import counts_in
from studyapp.sittings.attempts import promise_bonus
from studyapp.sittings.clock import clock_at
from studyapp.sittings.steps import (
    Step,
    check_labels,
    current_step,
    field_at,
    intros_before,
    is_undecided,
    order_seed,
    records_at,
    sitting_steps,
)
from studyapp.sittings.tries import first_tries
from studyapp.storage.statements import Blank, rows


def step_page(
    request: HttpRequest, study: Published, attempt: Attempt, errors: Errors
) -> HttpResponse:
    step, form = current_step(study.protocol, attempt), dict(request.POST.lists())
    name, facts = step_facts(study.terms, attempt, step)
    facts |= {
        "error": errors.get(""),
        "is_refused": bool(errors),
        "timed_out": attempt.timed_out,
        "too_late": is_too_late(study, attempt),
    }
    if name == "consent":
        promise_bonus(study, attempt)
        facts["pay"] = say_money(study.terms, pay_for_finishing(attempt, study.terms))
        facts["consent"] = study.design.consent
    elif name == "question":
        view = view_at(study, attempt, step, form, errors, revealed=attempt.revealed)
        if names := study.protocol.conversations(step.screen.ask):
            turns = {name: chats.turns_of(attempt, name) for name in names}
            view = with_turns(view, turns, chats.pressed(form, names))
            facts["waiting_url"] = reverse("waiting", args=[token_of(attempt)])
        facts["view"] = with_focus_on_first_error(view)
        facts["counts"] = counts_in(form)
    return page(request, study, name, **facts)


def step_facts(terms: Terms, attempt: Attempt, step: Step) -> tuple[str, dict[str, Any]]:
    """Return a step's template, and those of its facts that need no database."""
    protocol, sitting = terms.protocol, attempt.sitting
    size = count_with_a_text(trials_in(sitting.order))
    condition = step.trial.condition or sitting.condition
    facts: dict[str, Any] = {"step": step.key, "size": size}
    if step.kind in ("consent", "pledge"):
        return step.kind, facts
    if step.kind == "warning":
        return "warning", facts | {"warning": say(terms.rules.content_warnings[sitting.dataset])}
    facts["instructions"] = instructions_for(terms, condition)
    if step.kind == "instructions":
        return "instructions", facts
    if step.kind == "opening":
        texts = [step.phase.intro] if step.phase and step.opens_phase else []
        if step.opens_block:
            texts.append(protocol.condition(condition).instructions)
        return "opening", facts | {
            "text": "\n\n".join(map(say, texts)),
            "opens_block": step.opens_block,
            "is_first": not attempt.steps_done,
        }
    if any(protocol.questions[name].correct for name in step.screen.ask):
        facts |= {
            "checks_comprehension": True,
            "intros": "\n\n".join(map(say, intros_before(protocol, attempt, step))),
            "is_second_try": bool(attempt.retrying),
        }
    return "question", facts | {
        "heading": heading(
            protocol, step, attempt.texts_finished + 1, size - attempt.items_skipped
        ),
        "clock": clock_at(attempt, step),
        "is_example": step.is_example,
        "done": attempt.steps_done,
        "steps": len(sitting_steps(protocol, attempt)),
    }


def view_at(
    study: Published,
    attempt: Attempt,
    step: Step,
    form: dict[str, list[str]],
    errors: Errors,
    *,
    revealed: bool,
) -> ScreenView:
    protocol = study.protocol
    if step.kind == "check":
        return check_view(step.trial.check, check_labels(protocol), errors.get("check", ""))
    earlier = attempt.example_answers
    shown = (*step.screen.show, *step.screen.reveal)
    if step.position is not None and any(question_in(fact) or verdict_in(fact) for fact in shown):
        earlier = dict(rows(answers_in_trial, attempt=attempt.pk, position=step.position))
    wrong = first_tries(protocol, attempt)
    if form.get("step") != [step.key]:
        # The wrong choices are left unticked, so that the form as it stands cannot use a try.
        form = {name: values for name, values in form.items() if name not in wrong}
    view = screen_view(
        protocol,
        step.screen,
        step.trial.condition,
        records_at(protocol, step),
        earlier,
        field=field_at(study.terms, step),
        typed=form,
        errors=errors,
        revealed=revealed,
        earnings=say_money(study.terms, attempt.answer_bonus) if "earnings" in shown else "",
        link=partial(link_to, attempt, step),
        order_seed=order_seed(attempt, step),
    )
    return with_second_tries(view, wrong)


def answers_in_trial(attempt: Blank, position: Blank) -> QuerySet[Answer, Any]:
    answers = Answer.objects.filter(trial__attempt_id=attempt, trial__position=position)
    return answers.values_list("question", "value")


def ask_for_reply(study: Published, attempt: Attempt, step: Step, turns: Sequence[Turn]) -> None:
    """Call the model for a conversation's last turn, as soon as that turn is committed."""
    (chat,) = study.protocol.conversations([turns[-1].question]).values()
    view = view_at(study, attempt, step, {}, {}, revealed=False)
    system = system_message(chat, view, records_at(study.protocol, step))
    model, messages = study.rules.chat_models[chat.model], chat_calls.messages_for(system, turns)
    transaction.on_commit(
        partial(chat_calls.start_call, turns[-1], model, messages, chat.max_tokens)
    )


def heading(protocol: Protocol, step: Step, text_number: int, texts: int) -> str:
    if step.phase is None:
        return say("A quick check")
    trial = ""
    if step.phase.example:
        trial = say("Practice")
    elif step.phase.has_text and texts > 1:
        trial = text_place(protocol, step.trial.condition, text_number, texts)
    elif step.phase.asked and not step.phase.has_text:
        trial = say("Questionnaire")
    # Where an answer or the text decides, nobody knows yet how many screens there will be.
    if any(is_undecided(step.phase.screens[number].when) for number in step.numbers):
        return trial or say("Please read")
    met = step.phase.model_copy(update={"screens": [step.phase.screens[n] for n in step.numbers]})
    as_page = bool(own_heading(protocol, step.trial.condition, "text"))
    parts = filter(
        None, [trial, screen_name(met, step.numbers.index(step.number), as_page=as_page)]
    )
    return " · ".join(parts) or say("Please read")


def screen_name(phase: Phase, number: int, *, as_page: bool = False) -> str:
    """Name a screen by its place. `as_page` is for where the texts themselves may be questions."""
    if len(phase.screens) == 1:
        return ""
    place = {"number": number + 1, "total": len(phase.screens)}
    if not as_page and all(len(screen.ask) == 1 for screen in phase.screens):
        return say("Question {number} of {total}", **place)
    return say("Page {number} of {total}", **place)
