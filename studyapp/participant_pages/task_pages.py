"""The pages of the task itself, for a preview: each screen, in each state and condition."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Any

from protocols import BadAnswer, Phase, Protocol, read_answer, shown_facts
from protocols.limits import TRIES_A_TURN
from protocols.records import Record, Records
from protocols.values import verdict_in
from studyapp.design.assignment.dealing import PlannedSitting, count_with_a_text
from studyapp.design.draft import Draft
from studyapp.design.terms import Terms
from studyapp.models import NEVER, Attempt, Participant, Sitting, Turn
from studyapp.participant_pages.captions import screen_notes, title_of, who_meets
from studyapp.participant_pages.instructions import instructions_for
from studyapp.participant_pages.pages import say_money
from studyapp.participant_pages.screens import (
    ScreenView,
    check_view,
    screen_view,
    with_second_tries,
    with_turns,
)
from studyapp.participant_pages.step_pages import step_facts
from studyapp.participant_pages.trial_previews import (
    advised,
    appearance,
    made_up_answers,
    rank_of,
    reveal_states,
    shares_screens,
    unfocused,
)
from studyapp.sittings.answers import TOO_EARLY
from studyapp.sittings.invented_texts import example_records
from studyapp.sittings.steps import Step, check_labels, first_examples, sitting_steps
from studyapp.sittings.tries import TRY_AGAIN

#: Stands for an id or a code, which exist only once the study is published.
UNKNOWN = "00000000"
#: The states of a conversation, each as the fields of its one turn.
CHAT_STATES: dict[str, dict[str, Any]] = {
    "awaiting a reply": {"waits_until": NEVER.replace(year=9999)},
    "after a reply": {"reply": "…"},
    "after the model failed": {},
    "after its last try failed": {"tries": TRIES_A_TURN},
}


@dataclass(frozen=True)
class Page:
    #: Tells the researcher when it is met.
    caption: str
    template: str
    facts: Mapping[str, Any]


@dataclass(frozen=True)
class Meeting:
    """The first time that anyone meets one kind of step under one condition."""

    condition: str
    step: Step
    attempt: Attempt
    records: Records


def attempt_at(planned: PlannedSitting, **fields: object) -> Attempt:
    order = [astuple(trial) for trial in planned.trials]
    sitting = Sitting(dataset=planned.dataset, condition=planned.condition, order=order)
    return Attempt(
        sitting=sitting, participant=Participant(worker=UNKNOWN), is_first=True, **fields
    )


def task_pages(draft: Draft, records: Mapping[int, Record]) -> dict[str, list[Page]]:
    """List the pages under headings: by condition, or by phase where conditions share screens."""
    meetings = list(first_meetings(draft, records))
    grouped = by_phase if shares_screens(draft.terms.protocol) else by_condition
    return {heading: pages for heading, pages in grouped(draft.terms, meetings).items() if pages}


def first_meetings(draft: Draft, records: Mapping[int, Record]) -> Iterator[Meeting]:
    protocol, met = draft.terms.protocol, set[object]()
    by_order = {
        (sitting.condition, *dict.fromkeys(trial.condition for trial in sitting.trials)): sitting
        for sitting in reversed(draft.sittings)
    }
    for planned in reversed(by_order.values()):
        start = attempt_at(planned)
        intro = [Step("instructions", ""), *first_examples(protocol, start.sitting)]
        for place, step in enumerate([*intro, *sitting_steps(protocol, start)]):
            condition, phase = step.trial.condition or planned.condition, step.phase
            kind = (condition, step.kind, phase and phase.name, step.number, step.opens_phase)
            if kind in met:
                continue
            met.add(kind)
            attempt = attempt_at(
                planned,
                steps_done=max(place - len(intro), 0),
                items_done=count_with_a_text(planned.trials[: step.position or 0]),
            )
            shown = [records[index] for index in step.trial.records]
            if step.is_example:
                shown = [*example_records(protocol, step.trial.condition)]
            yield Meeting(condition, step, attempt, advised(protocol, step.trial.condition, shown))


def by_condition(terms: Terms, meetings: list[Meeting]) -> dict[str, list[Page]]:
    protocol, errors_shown = terms.protocol, set[str]()
    groups: dict[str, list[Page]] = {name: [] for name in ["", *protocol.conditions]}
    for meeting in meetings:
        groups.setdefault(meeting.condition, []).extend(step_pages(terms, meeting, errors_shown))
    headed: dict[str, list[Page]] = {}
    for name, pages in groups.items():
        heading = f"The task: {title_of(protocol, name)}" if name else "The task, for everyone"
        headed[f"{heading} ({name})" if heading in headed else heading] = pages
    return headed


def by_phase(terms: Terms, meetings: list[Meeting]) -> dict[str, list[Page]]:
    protocol, errors_shown = terms.protocol, set[str]()
    phases = [None, *protocol.phases]

    def place(meeting: Meeting) -> tuple[object, ...]:
        step, condition = meeting.step, rank_of(protocol, meeting.condition)
        return phases.index(step.phase), step.kind in ("screen", "check"), step.number, condition

    alike: dict[object, list[Meeting]] = {}
    for meeting in sorted(meetings, key=place):
        alike.setdefault(look_of(terms, meeting), []).append(meeting)
    groups: dict[str, list[Page]] = {}
    for same in alike.values():
        phase, who = same[0].step.phase, who_meets(protocol, [m.condition for m in same])
        groups.setdefault(f"The task: {phase.name}" if phase else "The task", []).extend(
            replace(page, caption=f"{page.caption} ({who})") if who else page
            for page in step_pages(terms, same[0], errors_shown)
        )
    return groups


def look_of(terms: Terms, meeting: Meeting) -> tuple[object, ...]:
    """Return all that sets a step's page apart from the same step's in another condition."""
    step, protocol = meeting.step, terms.protocol
    which = (step.kind, step.phase and step.phase.name, step.number, step.opens_phase)
    if step.kind == "screen":
        return *which, appearance(protocol, step.screen, step.trial.condition)
    if step.kind == "instructions" or step.opens_block:
        return *which, repr(instructions_for(terms, meeting.condition))
    return which


def step_pages(terms: Terms, meeting: Meeting, errors_shown: set[str]) -> Iterator[Page]:
    step, (template, facts) = meeting.step, step_facts(terms, meeting.attempt, meeting.step)
    if step.kind == "check":
        view = check_view(step.trial.check, check_labels(terms.protocol))
        yield Page("An attention check", template, facts | {"view": view})
    elif step.phase is None:
        yield Page("Instructions", template, facts)
    elif step.kind == "opening":
        yield Page(f"Before {step.phase.name}", template, facts)
    else:
        for notes, view in screen_states(terms, meeting, step.phase, errors_shown):
            caption = ", ".join([step.phase.name, f"screen {step.number + 1}", *notes])
            yield Page(caption, template, facts | {"view": unfocused(view)})
            if step.screen.wait and TOO_EARLY not in errors_shown:
                errors_shown.add(TOO_EARLY)
                early = {"view": unfocused(view), "error": TOO_EARLY}
                yield Page(f"{caption}, sent too soon", template, facts | early)


def screen_states(
    terms: Terms, meeting: Meeting, phase: Phase, errors_shown: set[str]
) -> Iterator[tuple[list[str], ScreenView]]:
    """Yield each state of a screen with notes on it, and any error not yet in `errors_shown`."""
    protocol, records = terms.protocol, meeting.records
    screen, condition = meeting.step.screen, meeting.step.trial.condition
    view = partial(screen_view, protocol, screen, condition, records, earnings=say_money(terms, 0))
    answers, states = (
        made_up_answers(protocol, phase, records),
        reveal_states(protocol, screen, condition),
    )
    for state in states:
        yield screen_notes(screen, phase.when, revealed=state), view(answers, revealed=bool(state))
    names = protocol.conversations(screen.ask)
    for note, fields in CHAT_STATES.items() if names else ():
        if note not in errors_shown:
            errors_shown.add(note)
            turn = Turn(**{"number": 1, "message": "…", "waits_until": NEVER, **fields})
            yield [note], with_turns(view(answers), {name: [turn] for name in names})
    if any(map(verdict_in, shown_facts(protocol, screen, condition))):
        wrong = made_up_answers(protocol, phase, records, right_chance=0)
        yield ["after another answer"], view(wrong, revealed=True)
    if not errors_shown >= set((errors := errors_at(protocol, meeting.step, records)).values()):
        errors_shown.update(errors.values())
        checks = {name: "" for name, error in errors.items() if error == TRY_AGAIN}
        yield ["with an answer refused"], with_second_tries(view(answers, errors=errors), checks)


def errors_at(protocol: Protocol, step: Step, records: Records) -> dict[str, str]:
    errors: dict[str, str] = {}
    for name in step.screen.ask:
        try:
            read_answer(protocol.questions[name], [], records)
        except BadAnswer as error:
            errors[name] = TRY_AGAIN if protocol.questions[name].correct else error.args[0]
    return errors
