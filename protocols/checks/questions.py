"""Each question's keys must suit its type."""

from protocols.errors import ProtocolError, require_known
from protocols.protocol import Protocol
from protocols.question import Question
from protocols.question_types import TYPES
from protocols.values import column_in

#: The fields that the participant's pages have of their own.
RESERVED = ("step", "version", "check", "practice", "feedback")
COMMON = {"prompt", "type", "optional"}


def check_questions(protocol: Protocol) -> None:
    for name, question in protocol.questions.items():
        place = f"[questions.{name}]"
        if name.lower() in RESERVED:
            raise ProtocolError(f"{place}: the pages use the name `{name}`; choose another.")
        if fault := _foreign_key(question) or _incomplete(question) or _unfit_key(question):
            raise ProtocolError(f"{place}: {fault}.")
        if question.correct is not None:
            require_known(f"{place} correct", "option", question.correct, question.options, "")


def _foreign_key(question: Question) -> str | None:
    for key in sorted(question.model_fields_set - COMMON - set(TYPES[question.type].takes)):
        takers = " or ".join(f"`{name}`" for name, kind in TYPES.items() if key in kind.takes)
        return f"`{key}` is for a {takers} question, not a `{question.type}`; remove it"
    return None


def _incomplete(question: Question) -> str | None:
    if question.type == "choice" and not question.options:
        return 'a choice needs `options`, such as ["Yes", "No"]'
    if question.type == "scale" and bool(question.ends) == bool(question.labels):
        return "a scale needs either `ends`, for its two ends, or `labels`, for every point"
    if question.labels and question.scale_points != len(question.labels):
        return f"{len(question.labels)} labels for {question.points} points; give one for each"
    if question.min is not None and question.max is not None and question.min >= question.max:
        return "`min` must be less than `max`"
    return None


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
    if key and not column_in(key) and question.type not in ("label", "choice"):
        return f'the key `{key}` is a label; use type = "label"'
    return None
