"""Choosing and filling the template for where an attempt stands."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hits import Arrival, HandBack, money
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.models import Attempt
from studyapp.money.owed import earned
from studyapp.worker.answers import FEEDBACK_LIMIT, question_at
from studyapp.worker.arrivals import may_do_another
from studyapp.worker.examples import WORKED_EXAMPLE
from studyapp.worker.questions import ask
from studyapp.worker.steps import QUESTIONS, current_step, items_in, sitting_steps


def study_facts(terms: Terms) -> dict[str, Any]:
    """What any page may show. It holds nothing of any item."""
    rules = terms.rules
    return {
        "title": rules.study.title,
        "platform": rules.recruit.platform,
        "instructions": rules.wording.instructions,
        "example": ask("q5", WORKED_EXAMPLE, rules.wording),
        "pay": money(terms.sitting_pay, rules.pay.currency),
        "minutes": terms.minutes,
        "size": terms.sitting_size,
    }


def page(request: HttpRequest, study: Published, name: str, **facts: Any) -> HttpResponse:
    status = 400 if facts.get("error") else 200
    return render(request, f"worker/{name}.html", study_facts(study.terms) | facts, status=status)


def step_page(
    request: HttpRequest, study: Published, attempt: Attempt, error: str = ""
) -> HttpResponse:
    step = current_step(attempt)
    facts: dict[str, Any] = {"step": step.key, "error": error, "size": items_in(attempt.sitting)}
    if step.kind == "consent":
        facts["consent"] = study.design.consent
    elif step.kind == "warning":
        facts["warning"] = study.rules.content_warnings[attempt.sitting.dataset]
    elif question := question_at(step, study.rules.wording):
        facts |= {
            "question": question,
            "number": QUESTIONS.index(step.question) + 1 if step.question else 0,
            "text_number": attempt.items_done + 1,
            "done": attempt.steps_done,
            "steps": len(sitting_steps(attempt.sitting)),
        }
        return page(request, study, "question", **facts)
    return page(request, study, step.kind, **facts)


def last_page(
    request: HttpRequest, study: Published, attempt: Attempt, error: str = ""
) -> HttpResponse:
    cents = earned(attempt, study.terms)
    arrival = Arrival(
        attempt.participant.worker, attempt.posting_id, attempt.submission_id, attempt.return_to
    )
    # Where part of a reward cannot be paid, handing in no work would claim all of it.
    hands_in = cents or study.platform.pays_part
    back = study.platform.hand_back(study.offer, arrival, finished=attempt.finished)
    return page(
        request,
        study,
        "last",
        error=error,
        finished=attempt.finished,
        earned=study.money(cents) if cents else "",
        back=back if hands_in else HandBack(),
        worker=arrival.worker,
        another=may_do_another(study, attempt.participant),
        feedback=attempt.feedback,
        draft=request.POST.get("feedback", ""),
        feedback_limit=FEEDBACK_LIMIT,
    )
