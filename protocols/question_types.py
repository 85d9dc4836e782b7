"""One entry for each type of question: how it is drawn, checked, simulated and summarised."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from protocols import answers, simulated
from protocols.answers import Records
from protocols.question import Question

SKIP_CHANCE = 0.2


@dataclass(frozen=True)
class QuestionType:
    #: The template macro that draws it.
    macro: str
    read: Callable[[Question, Sequence[str], Records], str]
    simulate: Callable[[Question, Records, simulated.Habits], list[str]]
    #: `share` stands for `share:VALUE`, one for each value.
    measures: tuple[str, ...]
    #: The keys that its table takes, besides `prompt`, `type` and `optional`.
    takes: tuple[str, ...] = ()
    needs_text: bool = False


KEYED = ("key", "bonus")
TYPES = {
    "label": QuestionType(
        "options", answers.read_option, simulated.pick_label, ("share",), KEYED, needs_text=True
    ),
    "choice": QuestionType(
        "options",
        answers.read_choice,
        simulated.pick_choice,
        ("share",),
        (*KEYED, "options", "several", "correct"),
    ),
    "scale": QuestionType(
        "scale",
        answers.read_option,
        simulated.pick_point,
        ("mean",),
        (*KEYED, "points", "ends", "labels"),
    ),
    "number": QuestionType(
        "number",
        answers.read_typed_number,
        simulated.type_number,
        ("mean",),
        (*KEYED, "min", "max"),
    ),
    "text": QuestionType("text", answers.read_text, simulated.write_remark, ()),
    "words": QuestionType(
        "words", answers.read_words, simulated.mark_words, ("overlap",), needs_text=True
    ),
    "side": QuestionType(
        "options", answers.read_side, simulated.pick_side, ("share", "preference"), needs_text=True
    ),
}


def read_answer(
    question: Question, values: Sequence[str], records: Records, *, decimal_mark: str = "."
) -> str:
    """Turn a field's values into the `answer` cell of answers.csv, or raise `BadAnswer`.

    `records` are the trial's, in side order. A skipped optional question gives "".
    `decimal_mark` is that of the page's language, or "" if it is not known.
    """
    # PostgreSQL cannot store NUL.
    cleaned = (value.replace("\0", "") for value in values)
    given = [value for value in cleaned if value.strip()]
    if question.optional and not given:
        return ""
    if question.type == "number":
        return answers.read_typed_number(question, given, records, decimal_mark)
    return TYPES[question.type].read(question, given, records)


def simulated_values(
    question: Question, records: Records, rng: random.Random, right_chance: float, lean: float = 0
) -> list[str]:
    """What an imperfect worker's form would send for a question.

    `right_chance` is that of giving the key, or the gold label where a `label` has no key.
    `lean`, from -1 to 1, is added to: a scale's or number's mean, as a share of its range; side
    A's share minus side B's; the chance of marking each top word, or a choice's first option.
    """
    if question.optional and rng.random() < SKIP_CHANCE:
        return []
    habits = simulated.Habits(rng, right_chance, lean)
    return TYPES[question.type].simulate(question, records, habits)


def measures_of(question: Question) -> tuple[str, ...]:
    """The report's measures for a question, apart from those that [analysis] asks for."""
    measures = TYPES[question.type].measures
    if question.key:
        return ("accuracy", *(measure for measure in measures if measure != "share"))
    return measures
