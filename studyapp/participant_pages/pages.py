"""What every page is given, and the pages that end an attempt."""

import math
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hits import Arrival, HandBack, Offer
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.languages import say, say_count
from studyapp.models import Attempt
from studyapp.money.owed import earned, is_too_late, pay_for_part
from studyapp.participant_pages.headings import texts_are_questions
from studyapp.participant_pages.instructions import instructions_for
from studyapp.sittings.answers import FEEDBACK_LIMIT, Errors
from studyapp.sittings.arrivals import may_do_another
from studyapp.sittings.attempts import has_unpaid_text, promise_bonus


def say_money(terms: Terms, cents: int) -> str:
    """Write an amount as the study's language does. `Published.money` is for the researcher."""
    return terms.rules.language.notation.money(cents, terms.rules.pay.currency)


def study_facts(terms: Terms) -> dict[str, Any]:
    """Gather what any page may show, which is nothing of any item or condition."""
    rules = terms.rules
    lease_minutes = math.ceil(terms.lease.total_seconds() / 60)
    return {
        "title": say(rules.study.title),
        "platform": terms.platform,
        "time_limit": say_count("{count} minute", "{count} minutes", lease_minutes),
        "pay": say_money(terms, terms.sitting_pay),
        # Before the instructions, a bonus is promised only if every group can earn one.
        "has_bonus": all(terms.largest_bonuses.values()),
        "minutes": terms.minutes,
        "size": terms.sitting_size,
        "is_quiz": texts_are_questions(terms.protocol),
        "counts_assistance": rules.design.counts_assistance,
    }


def page(request: HttpRequest, study: Published, name: str, **facts: Any) -> HttpResponse:
    status = 400 if facts.get("error") or facts.get("is_refused") else 200
    facts["was_unsaved"] = request.method == "GET" and "unsaved" in request.GET
    return render(
        request, f"participant_pages/{name}.html", study_facts(study.terms) | facts, status=status
    )


def offer_page(request: HttpRequest, study: Published, **facts: Any) -> HttpResponse:
    return page(request, study, "offer", **offer_facts(study.terms, study.offer), **facts)


def offer_facts(terms: Terms, offer: Offer) -> dict[str, Any]:
    return {
        "warning": offer.content_warning,
        "description": offer.description,
        "instructions": instructions_for(terms, ""),
    }


def earlier_earnings(study: Published, attempt: Attempt) -> str:
    """Say what the person earned in other sittings, unless a platform shows that itself."""
    others = [] if study.platform.pays else attempt.participant.attempts.exclude(pk=attempt.pk)
    cents = sum(earned(other, study.terms) for other in others)
    return say_money(study.terms, cents) if cents else ""


def has_bonus(terms: Terms, attempt: Attempt) -> bool:
    """Say whether right answers can earn a bonus in this person's group."""
    return bool(terms.largest_bonuses[terms.protocol.group_of(attempt.sitting.condition)])


def stop_page(request: HttpRequest, study: Published, attempt: Attempt) -> HttpResponse:
    cents = pay_for_part(attempt, study.terms)
    return page(
        request,
        study,
        "decline" if attempt.awaits_consent else "stop",
        earned=say_money(study.terms, cents) if cents else "",
        earlier=earlier_earnings(study, attempt),
        has_bonus=has_bonus(study.terms, attempt),
        items_done=attempt.texts_finished,
        too_late=is_too_late(study, attempt),
    )


def last_page(
    request: HttpRequest, study: Published, attempt: Attempt, errors: Errors
) -> HttpResponse:
    if attempt.finished:
        promise_bonus(study, attempt)
    too_late, has_code = is_too_late(study, attempt), has_code_for_finishing(study, attempt)
    return page(
        request,
        study,
        "last",
        **last_facts(study.terms, study.offer, attempt, too_late=too_late, has_code=has_code),
        error=errors.get(""),
        timed_out=attempt.timed_out and attempt.finished,
        earlier=earlier_earnings(study, attempt),
        has_unpaid_text=has_unpaid_text(attempt),
        another=may_do_another(study, attempt),
        draft=request.POST.get("feedback", ""),
    )


def last_facts(
    terms: Terms, offer: Offer, attempt: Attempt, *, too_late: bool, has_code: bool
) -> dict[str, Any]:
    """Gather the last page's facts that need no database. `has_code` means the finisher's."""
    cents = earned(attempt, terms)
    arrival = Arrival(
        attempt.participant.worker, attempt.posting_id, attempt.submission_id, attempt.return_to
    )
    # Where part of a reward cannot be paid, handing in no work would claim all of it.
    can_hand_in = (cents or terms.platform.pays_part) and not too_late
    back = terms.platform.hand_back(offer, arrival, finished=has_code)
    return {
        "answer_bonus": say_money(terms, attempt.answer_bonus),
        "has_bonus": has_bonus(terms, attempt),
        "outcome": attempt.outcome,
        "earned": say_money(terms, cents) if cents else "",
        "too_late": too_late,
        "has_code_for_finishing": has_code,
        "back": back if can_hand_in else HandBack(),
        "worker": attempt.participant.worker,
        "consent_version": attempt.consent_id,
        "feedback": attempt.feedback,
        "feedback_limit": FEEDBACK_LIMIT,
    }


def has_code_for_finishing(study: Published, attempt: Attempt) -> bool:
    """Say whether to show the finisher's code, which on a link any finished sitting earns."""
    if attempt.finished or study.platform.pays:
        return attempt.finished
    return attempt.participant.attempts.filter(outcome=Attempt.Outcome.FINISHED).exists()


def way_back_after_declining(terms: Terms, offer: Offer) -> HandBack:
    platform = terms.platform
    return (
        platform.hand_back(offer, Arrival(""), finished=False) if platform.pays_part else HandBack()
    )
