"""Each question's keys must suit its type."""

from protocols.errors import ProtocolError, require_known
from protocols.protocol import Protocol
from protocols.question import Question, foreign_key_fault
from protocols.values import column_in

#: The fields that the participant's pages have of their own.
RESERVED = ("step", "version", "check", "practice", "feedback")


def check_questions(protocol: Protocol) -> None:
    for name, question in protocol.questions.items():
        place = f"[questions.{name}]"
        if name.lower() in RESERVED:
            raise ProtocolError(f"{place}: the pages use the name `{name}`; choose another.")
        if fault := _foreign_key(question) or question.fault() or _unfit_key(question):
            raise ProtocolError(f"{place}: {fault}.")
        if question.correct is not None:
            require_known(f"{place} correct", "option", question.correct, question.options, "")


def _foreign_key(question: Question) -> str | None:
    faults = (foreign_key_fault(key, question.type) for key in sorted(question.model_fields_set))
    return next(filter(None, faults), None)


def _unfit_key(question: Question) -> str | None:
    key, is_check = question.key, question.correct is not None
    if question.bonus and not key:
        return '`bonus` is paid for right answers; add a key, such as key = "gold"'
    if is_check and (key or question.optional):
        return f"`correct` makes a comprehension check; remove `{'key' if key else 'optional'}`"
    if question.several and (key or is_check):
        return "a question with a right answer takes one answer; remove `several`"
    if key == "confidence_rises" and set(question.options) != {"yes", "no"}:
        return '`confidence_rises` needs a choice with options = { yes = "...", no = "..." }'
    if key and not column_in(key) and not question.takes_label_key:
        return f'the key `{key}` is a label; use type = "label"'
    return None
