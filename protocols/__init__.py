"""What is shown and asked, as data; and the built-in experiments."""

from protocols.analysis_plan import Analysis
from protocols.answers import (
    measures_of,
    options_of,
    read_answer,
    read_form,
    simulated_form,
    simulated_values,
)
from protocols.checks.study import check_records, check_study
from protocols.errors import BadAnswer, ProtocolError
from protocols.facts import shown_facts
from protocols.keys import confidence_rises, key_of
from protocols.loading import BUILTIN, builtin, builtin_text, load_protocol, protocol_from
from protocols.parts import Condition, Phase, Screen
from protocols.protocol import Protocol
from protocols.question import Question
from protocols.question_types import TYPES
from protocols.wording import as_meant, five_questions, has_five_answers, is_five_questions

__all__ = [
    "BUILTIN",
    "TYPES",
    "Analysis",
    "BadAnswer",
    "Condition",
    "Phase",
    "Protocol",
    "ProtocolError",
    "Question",
    "Screen",
    "as_meant",
    "builtin",
    "builtin_text",
    "check_records",
    "check_study",
    "confidence_rises",
    "five_questions",
    "has_five_answers",
    "is_five_questions",
    "key_of",
    "load_protocol",
    "measures_of",
    "options_of",
    "protocol_from",
    "read_answer",
    "read_form",
    "shown_facts",
    "simulated_form",
    "simulated_values",
]
