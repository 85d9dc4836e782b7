"""What a person is told about the work, under their condition."""

from collections.abc import Iterator
from dataclasses import dataclass

from protocols import Phase, Protocol, Question, Screen, shown_facts
from protocols.phrases import Phrase
from studyapp.design.terms import Terms
from studyapp.languages import current, say, say_count
from studyapp.participant_pages.rich_text import emphasised
from studyapp.participant_pages.worked_example import WorkedExample, worked_example

ALWAYS = Phrase("Each right answer to “{question}” earns a bonus of {bonus}.")
EXCEPT_IN_PRACTICE = Phrase(
    "Each right answer to “{question}” earns a bonus of {bonus}, except in practice."
)
PENALTY = Phrase("Each wrong answer to “{question}” takes {penalty} off your bonus.")
STEP = Phrase(
    "If at least {share} of your answers to “{question}” are right, you earn a bonus of {bonus}."
)
ALL_RIGHT = Phrase("If all your answers to “{question}” are right, you earn a bonus of {bonus}.")

#: Screens, each with its phase and the condition that it is met under.
Met = list[tuple[Phase, Screen, str]]


@dataclass(frozen=True)
class Instructions:
    #: Markdown: the protocol's, and what the condition adds.
    text: str
    time_rules: list[str]
    bonus_rules: list[str]
    example: WorkedExample


def instructions_for(terms: Terms, condition: str) -> Instructions:
    """Gather the instructions of `condition`, or with "" those that all conditions share."""
    known, key = terms.known_instructions, (condition, current())
    if key not in known:
        known[key] = gathered(terms, condition)
    instructions: Instructions = known[key]
    return instructions


def gathered(terms: Terms, condition: str) -> Instructions:
    protocol = terms.protocol
    # Instructions that changed with a trial's level would announce it.
    condition = protocol.block_of(condition)
    text = "\n\n".join(
        map(say, [protocol.instructions, protocol.condition(condition).instructions])
    )
    groups = [protocol.group_of(condition)] if condition else protocol.groups
    met = [screens_of(protocol, group) for group in groups]
    return Instructions(
        text.strip(),
        shared([list(time_rules(screens)) for screens in met]),
        shared([bonus_rules(terms, screens) for screens in met]),
        worked_example(protocol, condition),
    )


def shared(by_group: list[list[str]]) -> list[str]:
    """Keep the rules that hold for all groups, since only those are true of someone without one."""
    return [rule for rule in by_group[0] if all(rule in rules for rules in by_group)]


def screens_of(protocol: Protocol, group: str) -> Met:
    return [met for met in protocol.screens_met() if protocol.group_of(met[2]) == group]


def time_rules(met: Met) -> Iterator[str]:
    waits = {screen.wait for _, screen, _ in met if screen.wait}
    limits = {screen.time_limit for _, screen, _ in met if screen.time_limit}
    if len(waits) == 1:
        yield say("On some pages you must wait {time} before you can go on.", time=seconds(*waits))
    elif waits:
        longest = seconds(max(waits))
        yield say("On some pages you must wait up to {time} before you can go on.", time=longest)
    if len(limits) == 1:
        yield say("Some pages have a time limit of {time}.", time=seconds(*limits))
    elif limits:
        yield say("Some pages have a time limit of {time} or more.", time=seconds(min(limits)))
    if limits:
        yield say("An answer that comes too late is recorded as missing.")


def seconds(count: int) -> str:
    return say_count("{count} second", "{count} seconds", count)


def bonus_rules(terms: Terms, met: Met) -> list[str]:
    protocol, rules, paid, has_free_practice = terms.protocol, list[str](), [], False
    for name, question in protocol.questions.items():
        counts = [phase.is_analysed for phase, screen, _ in met if name in screen.ask]
        if question.affects_bonus and any(counts):
            paid.append(question)
            rules += rules_of(terms, question, is_in_practice=not all(counts))
            has_free_practice |= not all(counts) and bool(question.penalty or question.steps)
    if any(len(question.steps) > 1 for question in paid):
        rules.append(say("Only the highest share that you reach is paid."))
    if any(question.steps for question in paid):
        rules.append(say("A missing answer does not count as right."))
    if any(question.gives_shares for question in paid):
        rules.append(say("Your points count as right if the right answer alone has the most."))
    if any(question.penalty for question in paid):
        rules.append(say("Your bonus cannot end below zero, and the rest of your pay is safe."))
    if has_free_practice:
        rules.append(say("Practice does not count towards your bonus."))
    if paid and not any(
        "earnings" in shown_facts(protocol, screen, condition) for _, screen, condition in met
    ):
        rules.append(say("You are told your bonus at the end."))
    return rules


def rules_of(terms: Terms, question: Question, *, is_in_practice: bool) -> Iterator[str]:
    notation, currency = terms.rules.language.notation, terms.rules.pay.currency
    prompt = emphasised(terms.protocol, say(question.prompt))
    if question.bonus:
        rule = EXCEPT_IN_PRACTICE if is_in_practice else ALWAYS
        yield say(rule, question=prompt, bonus=notation.money(question.bonus, currency))
    if question.penalty:
        yield say(PENALTY, question=prompt, penalty=notation.money(question.penalty, currency))
    for percent, cents in question.steps:
        share, bonus = notation.percent(str(percent)), notation.money(cents, currency)
        yield say(ALL_RIGHT if percent == 100 else STEP, question=prompt, share=share, bonus=bonus)
