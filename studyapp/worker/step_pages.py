"""The page for the step that an attempt has reached."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from protocols import Phase
from protocols.values import question_in
from studyapp.design.dealing import count_with_a_text
from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.models import Answer, Attempt
from studyapp.money.owed import is_too_late, pay_for_finishing
from studyapp.sittings.answers import TRY_AGAIN, Errors
from studyapp.sittings.attempts import promise_bonus
from studyapp.sittings.steps import (
    Step,
    check_labels,
    current_step,
    field_at,
    records_at,
    sitting_steps,
)
from studyapp.worker.instructions import instructions_for
from studyapp.worker.pages import page
from studyapp.worker.screens import ScreenView, check_view, screen_view


def step_page(
    request: HttpRequest, study: Published, attempt: Attempt, errors: Errors
) -> HttpResponse:
    protocol, sitting = study.protocol, attempt.sitting
    step, size = current_step(protocol, attempt), count_with_a_text(trials_in(sitting.order))
    condition = step.trial.condition or sitting.condition
    facts: dict[str, Any] = {
        "step": step.key,
        "error": errors.get(""),
        "is_refused": bool(errors),
        "size": size,
        "too_late": is_too_late(study, attempt),
    }
    if step.kind == "consent":
        promise_bonus(study, attempt)
        facts["pay"] = study.money(pay_for_finishing(attempt, study.terms))
        return page(request, study, "consent", consent=study.design.consent, **facts)
    if step.kind == "warning":
        warning = study.rules.content_warnings[sitting.dataset]
        return page(request, study, "warning", warning=warning, **facts)
    facts["instructions"] = instructions_for(study.terms, condition)
    if step.kind == "instructions":
        return page(request, study, "instructions", **facts)
    if step.kind == "opening":
        texts = [step.phase.intro] if step.phase and step.opens_phase else []
        texts += [protocol.condition(condition).instructions] * step.opens_block
        facts |= {"text": "\n\n".join(texts), "opens_block": step.opens_block}
        return page(request, study, "opening", is_first=not attempt.steps_done, **facts)
    return page(
        request,
        study,
        "question",
        view=view_at(study, attempt, step, request, errors),
        heading=heading(step, attempt.items_done + 1, size),
        is_example=step.is_example,
        done=attempt.steps_done,
        steps=len(sitting_steps(protocol, attempt)),
        **facts,
    )


def view_at(
    study: Published, attempt: Attempt, step: Step, request: HttpRequest, errors: Errors
) -> ScreenView:
    protocol = study.protocol
    if step.kind == "check":
        return check_view(step.trial.check, check_labels(protocol), errors.get("check", ""))
    earlier = attempt.example_answers
    if step.position is not None and any(map(question_in, step.screen.show)):
        in_this_trial = Answer.objects.filter(trial__attempt=attempt, trial__position=step.position)
        earlier = dict(in_this_trial.values_list("question", "value"))
    return screen_view(
        protocol,
        step.screen,
        step.trial.condition,
        records_at(protocol, step),
        earlier,
        field=field_at(study.terms, step),
        typed=dict(request.POST.lists()),
        errors=dict.fromkeys(attempt.retrying.split(), TRY_AGAIN) | errors,
    )


def heading(step: Step, text_number: int, texts: int) -> str:
    if step.phase is None:
        return "A quick check"
    if step.phase.example:
        trial = "Practice"
    elif step.phase.has_text:
        trial = f"Text {text_number} of {texts}" if texts > 1 else ""
    else:
        trial = "Questionnaire" if step.phase.asked else ""
    return " · ".join(filter(None, [trial, screen_name(step.phase, step.number)])) or "Please read"


def screen_name(phase: Phase, number: int) -> str:
    if len(phase.screens) == 1:
        return ""
    word = "Question" if all(len(screen.ask) == 1 for screen in phase.screens) else "Page"
    return f"{word} {number + 1} of {len(phase.screens)}"
