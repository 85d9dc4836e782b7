"""Every page that a participant can meet, drawn from the real templates with no database."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from itertools import count
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from markupsafe import Markup

from hits import BadArrival
from protocols import BadAnswer, Protocol, read_answer
from protocols.records import Records
from studyapp.design.assignment.dealing import PlannedSitting, count_with_a_text
from studyapp.design.draft import Draft
from studyapp.design.terms import Terms
from studyapp.languages import say
from studyapp.models import Attempt, Consent, Participant, Sitting
from studyapp.money.owed import pay_for_part
from studyapp.participant_pages.pages import (
    last_facts,
    offer_facts,
    say_money,
    study_facts,
    way_back_after_declining,
)
from studyapp.participant_pages.screens import check_view, screen_view, with_second_tries
from studyapp.participant_pages.step_pages import step_facts
from studyapp.participant_pages.trial_previews import made_up_answers
from studyapp.sittings import refusals
from studyapp.sittings.invented_texts import example_records
from studyapp.sittings.refusals import Refusal
from studyapp.sittings.steps import Step, check_labels, first_examples, sitting_steps
from studyapp.sittings.tries import TRY_AGAIN

#: Stands for an id or a code, which exist only once the study is published.
UNKNOWN = "00000000"
ID_ATTRIBUTE = re.compile(r' ((id|for|form|aria-describedby|aria-labelledby)="|href="#)')


@dataclass(frozen=True)
class Page:
    #: Tells the researcher when it is met.
    caption: str
    template: str
    facts: Mapping[str, Any]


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
            Page(f"HTTP {refusal.status}", "refusal", {"refusal": refusal})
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


def attempt_at(planned: PlannedSitting, **fields: object) -> Attempt:
    order = [astuple(trial) for trial in planned.trials]
    sitting = Sitting(dataset=planned.dataset, condition=planned.condition, order=order)
    return Attempt(
        sitting=sitting, participant=Participant(worker=UNKNOWN), is_first=True, **fields
    )


def task_pages(draft: Draft, records: Mapping[int, Mapping[str, Any]]) -> dict[str, list[Page]]:
    """List each condition's kinds of page, each with the first text that it is met with."""
    terms, protocol, met = draft.terms, draft.terms.protocol, set[object]()
    groups: dict[str, list[Page]] = {name: [] for name in ["", *protocol.conditions]}
    by_order = {
        (sitting.condition, *dict.fromkeys(trial.condition for trial in sitting.trials)): sitting
        for sitting in reversed(draft.sittings)
    }
    for planned in reversed(by_order.values()):
        attempt = attempt_at(planned)
        intro = [Step("instructions", ""), *first_examples(protocol, attempt.sitting)]
        for place, step in enumerate([*intro, *sitting_steps(protocol, attempt)]):
            condition, phase = step.trial.condition or planned.condition, step.phase
            kind = (condition, step.kind, phase and phase.name, step.number, step.opens_phase)
            if kind not in met:
                met.add(kind)
                attempt.steps_done = max(place - len(intro), 0)
                attempt.items_done = count_with_a_text(planned.trials[: step.position or 0])
                shown = [records[index] for index in step.trial.records]
                if step.is_example:
                    shown = [*example_records(protocol, step.trial.condition)]
                pages = step_pages(terms, attempt, step, shown, met)
                groups.setdefault(condition, []).extend(pages)
    return {
        f"The task: {name}" if name else "The task, for everyone": pages
        for name, pages in groups.items()
        if pages
    }


def step_pages(
    terms: Terms, attempt: Attempt, step: Step, records: Records, met: set[object]
) -> Iterator[Page]:
    """Yield the step's page, and again if it can show an error that is not yet in `met`."""
    protocol, (template, facts) = terms.protocol, step_facts(terms, attempt, step)
    if step.kind == "check":
        view = check_view(step.trial.check, check_labels(protocol))
        yield Page("An attention check", template, facts | {"view": view})
    elif step.phase is None:
        yield Page("Instructions", template, facts)
    elif step.kind == "opening":
        yield Page(f"Before {step.phase.name}", template, facts)
    else:
        answers = made_up_answers(protocol, step.phase, records)
        shared = (protocol, step.screen, step.trial.condition, records, answers)
        caption = f"{step.phase.name}, screen {step.number + 1}"
        yield Page(caption, template, facts | {"view": screen_view(*shared)})
        if not met >= set((errors := errors_at(protocol, step, records)).values()):
            met.update(errors.values())
            checks = {name: "" for name, error in errors.items() if error == TRY_AGAIN}
            view = with_second_tries(screen_view(*shared, errors=errors), checks)
            yield Page(f"{caption}, with an answer refused", template, facts | {"view": view})


def errors_at(protocol: Protocol, step: Step, records: Records) -> dict[str, str]:
    errors: dict[str, str] = {}
    for name in step.screen.ask:
        try:
            read_answer(protocol.questions[name], [], records)
        except BadAnswer as error:
            errors[name] = TRY_AGAIN if protocol.questions[name].correct else error.args[0]
    return errors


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
    yield last("After finishing", Attempt.Outcome.FINISHED, size)
    if terms.platform.pays:
        caption = "After finishing, too late for the platform"
        yield last(caption, Attempt.Outcome.FINISHED, size, too_late=True)
    late = last("After their time ran out", Attempt.Outcome.OUT_OF_TIME, size - 1)
    yield late
    caption = "After their time ran out, with no budget left for their last text"
    yield Page(caption, "last", {**late.facts, "has_unpaid_text": True})
    finished = last("After answering in an old tab", Attempt.Outcome.FINISHED, size)
    yield Page(finished.caption, "last", {**finished.facts, "was_unsaved": True})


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
