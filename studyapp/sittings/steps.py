"""The pages of an attempt, in order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, cast

from protocols import Phase, Protocol, Screen, shown_facts
from protocols.advice import as_advised
from protocols.phrases import Phrase
from protocols.values import When, column_in, question_in
from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.design.freeze import trials_in
from studyapp.design.terms import Terms
from studyapp.models import Attempt, Item, Sitting
from studyapp.sittings.invented_texts import example_records
from studyapp.storage.statements import find

#: For an attention check, where the protocol has no scale of five labels to borrow.
AGREEMENT = (
    Phrase("Strongly disagree"),
    Phrase("Disagree"),
    Phrase("Slightly agree"),
    Phrase("Agree"),
    Phrase("Strongly agree"),
)
#: In the form, the built-in practice item's answers do not pass for real ones.
PRACTICE_FIELD = "practice"
SECOND_TRY = ".again"
NO_TRIAL = PlannedTrial("", "", None, ())
NO_SCREEN = Screen()


# Every page makes all of its sitting's steps, and frozen ones would take four times as long.
@dataclass(slots=True, unsafe_hash=True)
class Step:
    #: consent, pledge, warning, instructions, opening (of a phase or a block), screen or check.
    kind: str
    #: Names the step in its form, so that an old form cannot answer a later page.
    key: str
    phase: Phase | None = None
    #: An index into the phase's screens.
    number: int = 0
    trial: PlannedTrial = NO_TRIAL
    #: The trial's place in its sitting. None in an example, which is not stored.
    position: int | None = None
    opens_phase: bool = False
    opens_block: bool = False
    #: The indices of the trial's screens, without those that are for other levels of a factor.
    numbers: tuple[int, ...] = ()

    @property
    def screen(self) -> Screen:
        return self.phase.screens[self.number] if self.phase and self.numbers else NO_SCREEN

    @property
    def ends_trial(self) -> bool:
        return self.numbers[-1:] == (self.number,)

    @property
    def may_be_skipped(self) -> bool:
        return bool(
            self.phase and (is_undecided(self.phase.when) or is_undecided(self.screen.when))
        )

    @property
    def is_example(self) -> bool:
        return bool(self.phase and self.phase.example)


def is_undecided(when: When) -> bool:
    """Return whether `when` turns on an answer or a text, and not only on a factor's level."""
    return any(question_in(key) or column_in(key) for key in when)


def intro_pages(terms: Terms, sitting: Sitting, *, consented: bool, is_first: bool) -> str:
    pages = [] if consented else ["consent"]
    if is_first and terms.rules.design.asks_pledge:
        pages.append("pledge")
    if sitting.dataset in terms.rules.content_warnings:
        pages.append("warning")
    if is_first:
        pages += ["instructions", *(step.key for step in first_examples(terms.protocol, sitting))]
    return " ".join(pages)


def first_examples(protocol: Protocol, sitting: Sitting) -> list[Step]:
    """List the steps of the example phases before any trial, which are in the introduction."""
    phases = takewhile(lambda phase: phase.example, protocol.phases)
    return [step for phase in phases for step in example_steps(protocol, sitting, phase)]


def example_steps(protocol: Protocol, sitting: Sitting, phase: Phase) -> Iterator[Step]:
    """Under the first of the sitting's conditions that the phase is for."""
    met = (trial.condition for trial in trials_in(sitting.order) if trial.records)
    wanted = protocol.conditions_of(phase)
    condition = next((name for name in met if name in wanted), None) if protocol.conditions else ""
    if condition is None:
        return
    trial = PlannedTrial(phase.name, condition, None, ())
    if phase.intro:
        yield Step("opening", f"{phase.name}-", phase, trial=trial, opens_phase=True)
    for number in (numbers := tuple(protocol.screens_under(phase, condition))):
        screen = phase.screens[number]
        # Screens with `when` may share their first question.
        name = screen.ask[0] if screen.ask and not screen.when else number
        yield Step("screen", f"{phase.name}-{name}", phase, number, trial, numbers=numbers)


def sitting_steps(protocol: Protocol, attempt: Attempt) -> list[Step]:
    """List every step after the introduction, including those that an answer or a text may skip."""
    known = attempt.sitting.known_steps
    if attempt.is_first not in known:
        known[attempt.is_first] = _build_steps(protocol, attempt)
    steps: list[Step] = known[attempt.is_first]
    return steps


def _build_steps(protocol: Protocol, attempt: Attempt) -> list[Step]:
    phases = {phase.name: phase for phase in protocol.phases}
    places = {name: place for place, name in enumerate(phases)}
    first_real = next(place for place, phase in enumerate(protocol.phases) if not phase.example)
    examples = [p for p in protocol.phases[first_real:] if p.example and attempt.is_first]
    steps: list[Step] = []
    opened: set[object] = set()
    screens: dict[tuple[str, str], tuple[int, ...]] = {}

    def add_examples(before: int) -> None:
        while examples and places[examples[0].name] < before:
            for step in example_steps(protocol, attempt.sitting, examples.pop(0)):
                steps.append(replace(step, key=str(len(steps))))

    for position, trial in enumerate(trials_in(attempt.sitting.order)):
        if trial.check:
            steps.append(Step("check", str(len(steps)), trial=trial))
            continue
        phase, block = phases[trial.phase], (trial.phase, trial.block)
        add_examples(before=places[phase.name])
        opens_phase = bool(phase.intro) and phase.name not in opened
        opens_block = bool(trial.block and trial.records) and block not in opened
        opened |= {phase.name, block}
        if opens_phase or opens_block:
            steps.append(
                Step("opening", str(len(steps)), phase, 0, trial, None, opens_phase, opens_block)
            )
        if (kind := (phase.name, trial.condition)) not in screens:
            screens[kind] = tuple(protocol.screens_under(phase, trial.condition))
        for number in (numbers := screens[kind]):
            key = str(len(steps))
            steps.append(Step("screen", key, phase, number, trial, position, numbers=numbers))
    add_examples(before=len(phases))
    return steps


def steps_to_come(protocol: Protocol, attempt: Attempt) -> Iterator[Step]:
    """Yield the attempt's present step, and then each later one."""
    for page in attempt.intro.split():
        examples = first_examples(protocol, attempt.sitting) if "-" in page else []
        yield next((step for step in examples if step.key == page), Step(page, page))
    yield from sitting_steps(protocol, attempt)[attempt.steps_done :]


def current_step(protocol: Protocol, attempt: Attempt) -> Step:
    step = next(steps_to_come(protocol, attempt))
    # A key of its own, or a double click would use up both tries.
    return replace(step, key=step.key + SECOND_TRY) if attempt.retrying else step


def steps_before(protocol: Protocol, attempt: Attempt, step: Step) -> Iterator[Step]:
    steps = [*first_examples(protocol, attempt.sitting), *sitting_steps(protocol, attempt)]
    return takewhile(lambda other: other.key != step.key.removesuffix(SECOND_TRY), steps)


def intros_before(protocol: Protocol, attempt: Attempt, step: Step) -> list[str]:
    """Return the introductions of the phases that open before this step, in order.

    That of another phase which an answer may have skipped is left out.
    """
    return [
        other.phase.intro
        for other in steps_before(protocol, attempt, step)
        if other.phase and other.opens_phase
        if other.phase is step.phase or not other.may_be_skipped
    ]


def records_at(protocol: Protocol, step: Step) -> list[Mapping[str, Any]]:
    """Return the records that a step is about, with its condition's advice, in side order."""
    if step.is_example:
        return [*example_records(protocol, step.trial.condition)]
    items = [find(Item, id=pk) for pk in step.trial.records]
    condition = protocol.condition(step.trial.condition)
    return [as_advised(condition, cast(Item, item).record) for item in items]


def order_seed(attempt: Attempt, step: Step) -> str:
    """Return what fixes the order of shuffled options, for all the screens of a step's trial."""
    return f"{attempt.sitting_id} {step.trial.phase} {step.position}"


def offers_reveal(protocol: Protocol, step: Step) -> bool:
    """Return whether the step's screen has a button, which needs a fact to be left behind it."""
    screen, condition = step.screen, step.trial.condition
    return bool(screen.reveal) and shown_facts(protocol, screen, condition) != shown_facts(
        protocol, screen, condition, revealed=False
    )


def field_at(terms: Terms, step: Step) -> str:
    """Return the name that a screen's only question has in its form, or "" for its own."""
    return PRACTICE_FIELD if step.is_example and not terms.rules.protocol_file else ""


def check_labels(protocol: Protocol) -> tuple[str, ...]:
    scales = (question.labels for question in protocol.questions.values())
    return next((labels for labels in scales if len(set(labels)) == len(labels) == 5), AGREEMENT)
