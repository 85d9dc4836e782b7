"""Every page that a participant can meet, drawn from the real templates with no database."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from markupsafe import Markup

from hits import BadArrival
from studyapp.design.assignment.dealing import PlannedSitting, count_with_a_text
from studyapp.design.draft import Draft
from studyapp.design.terms import Terms
from studyapp.languages import say
from studyapp.models import Attempt, Consent
from studyapp.money.owed import pay_for_part
from studyapp.participant_pages.captions import REFUSALS
from studyapp.participant_pages.pages import (
    last_facts,
    offer_facts,
    say_money,
    study_facts,
    way_back_after_declining,
)
from studyapp.participant_pages.task_pages import UNKNOWN, Page, attempt_at, task_pages
from studyapp.sittings import refusals
from studyapp.sittings.refusals import Refusal

ID_ATTRIBUTE = re.compile(r' ((id|for|form|aria-describedby|aria-labelledby)="|href="#)')


def every_page(
    draft: Draft, consent: str, records: Mapping[int, Mapping[str, Any]]
) -> dict[str, list[tuple[str, Markup]]]:
    """Under each heading, its pages' captions and HTML."""
    terms, numbers = draft.terms, count()
    groups = {
        "Arriving": list(arriving(terms, consent)),
        **task_pages(draft, records),
        "Stopping and finishing": list(leaving(terms, draft.sittings[0])),
        "Being turned away": [
            Page(REFUSALS[refusal.heading], "refusal", {"refusal": refusal})
            for refusal in possible_refusals(terms)
        ],
    }
    return {
        heading: [(page.caption, drawn(terms, page, next(numbers))) for page in pages]
        for heading, pages in groups.items()
    }


def drawn(terms: Terms, page: Page, number: int) -> Markup:
    """Return the page's <main>, with ids of its own. Users' text is escaped, so stays as it is."""
    facts = {**study_facts(terms), "counts": {}, **page.facts}
    html = render_to_string(f"participant_pages/{page.template}.html", facts)
    main = html.partition("<main>")[2].partition("</main>")[0]
    return Markup(ID_ATTRIBUTE.sub(rf" \1page{number}-", main))


def arriving(terms: Terms, text: str) -> Iterator[Page]:
    rules, offer = terms.rules, terms.offer(UNKNOWN, UNKNOWN, UNKNOWN)
    landing, consent = offer_facts(terms, offer), {"consent": Consent(text=text)}
    if terms.platform.posts_each_list:
        yield Page("Before accepting the HIT", "offer", landing)
    elif not terms.platform.pays and rules.recruit.open:
        landing["worker"] = UNKNOWN
        yield Page("The link, opened without an id", "offer", landing)
        yield Page("The link, opened again", "offer", landing | {"has_begun": True})
        yield Page("After typing an unknown id", "offer", landing | {"is_typed": True})
        yield Page("Before changing to another id", "offer", landing | {"replaces": "11111111"})
    yield Page("Consent", "consent", consent)
    yield Page("Before declining", "decline", {})
    yield Page("After declining", "declined", {"back": way_back_after_declining(terms, offer)})
    yield Page("The consent text, read later", "information", consent)
    if rules.design.asks_pledge:
        yield Page("The pledge", "pledge", {})
    for dataset, warning in rules.content_warnings.items():
        yield Page(f"Before the texts of {dataset}", "warning", {"warning": say(warning)})


def leaving(terms: Terms, planned: PlannedSitting) -> Iterator[Page]:
    offer, size = terms.offer(UNKNOWN, UNKNOWN, UNKNOWN), count_with_a_text(planned.trials)

    def last(caption: str, outcome: str, done: int, *, too_late: bool = False) -> Page:
        attempt = attempt_at(planned, outcome=outcome, items_done=done)
        attempt.unplanned_pay = 0 if attempt.finished else pay_for_part(attempt, terms)
        facts = last_facts(terms, offer, attempt, too_late=too_late, has_code=attempt.finished)
        another = not terms.platform.pays and terms.sittings_per_person != 1 and terms.lists > 1
        return Page(caption, "last", facts | {"another": another})

    yield Page("Before stopping, with no text finished", "stop", {})
    yield last("After stopping, with no text finished", Attempt.Outcome.STOPPED, 0)
    if size > 1:
        cents = pay_for_part(attempt_at(planned, items_done=1), terms)
        facts = {"earned": say_money(terms, cents), "items_done": 1}
        yield Page("Before stopping, after one text", "stop", facts)
        yield last("After stopping, after one text", Attempt.Outcome.STOPPED, 1)
    yield (finished := last("After finishing", Attempt.Outcome.FINISHED, size))
    if any(screen.time_limit for _, screen, _ in terms.protocol.screens_met()):
        caption = "After a screen’s time limit, whose notice stands on whichever page is next"
        yield Page(caption, "last", {**finished.facts, "timed_out": True})
    if terms.platform.pays:
        caption = "After finishing, too late for the platform"
        yield last(caption, Attempt.Outcome.FINISHED, size, too_late=True)
    late = last("After their time ran out", Attempt.Outcome.OUT_OF_TIME, size - 1)
    yield late
    caption = "After their time ran out, with no budget left for their last text"
    yield Page(caption, "last", {**late.facts, "has_unpaid_text": True})
    yield Page("After answering in an old tab", "last", {**finished.facts, "was_unsaved": True})


def possible_refusals(terms: Terms) -> list[Refusal]:
    impossible = [refusals.NO_SUBMISSION, refusals.UNINVITED]
    if not terms.platform.pays:
        impossible += [refusals.FOREIGN, refusals.UNCONFIRMED, refusals.BUSY, refusals.TIMED_OUT]
    found = [r for r in vars(refusals).values() if isinstance(r, Refusal) and r not in impossible]
    if terms.by_invitation:
        found += [refusals.UNINVITED, refusals.used_invitation(timezone.now())]
    try:
        terms.platform.arrival({"participant": "<"})
    except BadArrival as error:
        found.append(refusals.bad_arrival(error))
    return found
