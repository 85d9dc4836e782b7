"""Each question's keys must suit its type."""

from itertools import pairwise

from protocols.errors import ProtocolError, require_known
from protocols.protocol import Protocol
from protocols.question import Question, foreign_key_fault
from protocols.values import column_in

#: The fields that the participant's pages have of their own.
RESERVED = ("step", "version", "check", "practice", "feedback")


def check_questions(protocol: Protocol) -> None:
    has_button = any(screen.reveal for phase in protocol.phases for screen in phase.screens)
    for name, question in protocol.questions.items():
        place = f"[questions.{name}]"
        if name.lower() in RESERVED or (has_button and name.lower() == "reveal"):
            raise ProtocolError(f"{place}: the pages use the name `{name}`; choose another.")
        if fault := (
            _foreign_key(question)
            or question.fault()
            or _unfit_pay(protocol, question)
            or _unfit_key(question)
            or _unfit_description(protocol, name)
        ):
            raise ProtocolError(f"{place}: {fault}.")
        if question.correct is not None:
            require_known(f"{place} correct", "option", question.correct, question.options, "")


def check_confidences(protocol: Protocol) -> None:
    for name, question in protocol.questions.items():
        if (judged := question.confidence_in) is not None:
            place = f"[questions.{name}] confidence_in"
            require_known(place, "question", judged, protocol.questions, "")
            if fault := _unfit_confidence(protocol, name, judged):
                raise ProtocolError(f"{place}: {fault}.")


def _foreign_key(question: Question) -> str | None:
    faults = (foreign_key_fault(key, question.type) for key in sorted(question.model_fields_set))
    return next(filter(None, faults), None)


def _unfit_key(question: Question) -> str | None:
    key, is_check = question.key, question.correct is not None
    if is_check and (key or question.optional):
        return f"`correct` makes a comprehension check; remove `{'key' if key else 'optional'}`"
    if question.several and (key or is_check):
        return "a question with a right answer takes one answer; remove `several`"
    if key == "confidence_rises" and set(question.options) != {"yes", "no"}:
        return '`confidence_rises` needs a choice with options = { yes = "...", no = "..." }'
    if key and not column_in(key) and not question.takes_label_key:
        return f'the key `{key}` is a label; use type = "label"'
    return None


def _unfit_pay(protocol: Protocol, question: Question) -> str | None:
    for key in ("bonus", "bonus_steps", "penalty"):
        if getattr(question, key) and not question.key:
            paid = "taken for wrong" if key == "penalty" else "paid for right"
            return f'`{key}` is {paid} answers; add a key, such as key = "gold"'
    if question.penalty and not any(q.bonus or q.steps for q in protocol.questions.values()):
        return (
            "a `penalty` comes out of the bonus for right answers, and there is none; add `bonus`"
        )
    for (_, less), (percent, cents) in pairwise([(0, 0), *question.steps]):
        if cents <= less:
            return (
                "only the highest of the `bonus_steps` is paid, so each must pay more than the one "
                f'below it; raise "{percent}%"'
            )
    return None


def _unfit_description(protocol: Protocol, name: str) -> str | None:
    question = protocol.questions[name]
    if not question.describe:
        return None
    for key in ("key", "correct", "confidence_in"):
        if getattr(question, key) is not None:
            return f"`describe` is for a question about the person; remove it or `{key}`"
    for phase in protocol.phases:
        if name in phase.asked and (phase.has_text or phase.per_block):
            return (
                f"`describe` is for a question that each person answers once, but `{phase.name}` "
                "repeats it; ask it in a phase without texts or `per_block`"
            )
    return None


def _unfit_confidence(protocol: Protocol, name: str, judged: str) -> str | None:
    if protocol.questions[name].key:
        return "a confidence has no right answer of its own; remove `key`"
    if protocol.questions[judged].gives_shares:
        return f"the points of `{judged}` are a confidence already; name a question with one answer"
    if not protocol.questions[judged].key:
        return f'`{judged}` has no right answer; give it a key, such as key = "gold"'
    for phase in protocol.phases:
        for condition in protocol.conditions_of(phase):
            asked: set[str] = set()
            for screen in protocol.screens_under(phase, condition).values():
                asked.update(screen.ask)
                if name in asked and judged not in asked:
                    return (
                        f"`{phase.name}` asks `{name}` before any answer to `{judged}`; "
                        f"ask `{judged}` on the same screen or an earlier one"
                    )
    return None
