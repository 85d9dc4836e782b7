"""What a person is told about the work, under their condition."""

from dataclasses import dataclass

from protocols.phrases import Phrase
from studyapp.design.terms import Terms
from studyapp.languages import say
from studyapp.participant_pages.worked_example import WorkedExample, worked_example

ALWAYS = Phrase("Each right answer to “{question}” earns a bonus of {bonus}.")
EXCEPT_IN_PRACTICE = Phrase(
    "Each right answer to “{question}” earns a bonus of {bonus}, except in practice."
)


@dataclass(frozen=True)
class Instructions:
    #: Markdown: the protocol's, and what the condition adds.
    text: str
    bonus_rules: list[str]
    example: WorkedExample


def instructions_for(terms: Terms, condition: str) -> Instructions:
    """Gather the instructions of `condition`, or with "" those that all conditions share."""
    protocol = terms.protocol
    text = "\n\n".join(
        map(say, [protocol.instructions, protocol.condition(condition).instructions])
    )
    return Instructions(
        text.strip(), bonus_rules(terms, condition), worked_example(protocol, condition)
    )


def bonus_rules(terms: Terms, condition: str) -> list[str]:
    protocol, rules = terms.protocol, []
    is_between = condition and protocol.conditions and not protocol.in_blocks
    met = [p for p in protocol.phases if not is_between or condition in protocol.conditions_of(p)]
    for name, question in protocol.questions.items():
        counts = [phase.is_analysed for phase in met if name in phase.asked]
        if question.bonus and any(counts):
            rule = ALWAYS if all(counts) else EXCEPT_IN_PRACTICE
            bonus = terms.rules.language.notation.money(question.bonus, terms.rules.pay.currency)
            rules.append(say(rule, question=say(question.prompt), bonus=bonus))
    return rules
