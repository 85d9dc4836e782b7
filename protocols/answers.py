"""Between a participant's form and the `answer` cell of answers.csv, for any type of question."""

import hashlib
import random
from collections.abc import Mapping, Sequence

from protocols.keys import key_of
from protocols.numerals import Numeral, written
from protocols.phrases import Phrase
from protocols.question import Parts, Question
from protocols.records import Record, Records
from protocols.simulated import Habits

#: From each field's name to the values that the browser sent in it.
Form = Mapping[str, Sequence[str]]

SKIP_CHANCE = 0.2


def options_of(question: Question, records: Records) -> dict[str, str]:
    """Map each value that the form may send for `question` to its wording.

    `records` are the trial's. The result is empty where people type their answer.

    >>> options_of(Question(prompt="Sure?", type="scale", labels=["No", "Yes"]), [])
    {'1': 'No', '2': 'Yes'}
    """
    return question.offered(records)


def shown_order(question: Question, records: Records, seed: str) -> list[str]:
    """List the values of a question's options, or the names of its rows, as a page shows them.

    Under one `seed`, any two shuffled questions put the values that they share in the same order.
    """
    values = list(question.listed(records))
    if question.shuffle:
        values.sort(key=lambda value: hashlib.sha256(f"{seed}\0{value}".encode()).digest())
    return values


def is_right(question: Question, answer: str, record: Record | None) -> bool | None:
    """Return whether a stored answer is right on the text of `record`.

    The result is None where the answer is missing, or there is no right one.
    """
    key = key_of(question, record)
    return question.matches(answer, key) if answer and key is not None else None


def parts_in(form: Form, field: str) -> Parts:
    """Pick one question's values out of a form: `field` as the part "", and each `field.PART`."""
    # PostgreSQL cannot store NUL.
    return {
        name[len(field) + 1 :]: [value.replace("\0", "") for value in values]
        for name, values in form.items()
        if name == field or name.startswith(f"{field}.")
    }


def read_form(
    question: Question, form: Form, field: str, records: Records, *, decimal_mark: str = "."
) -> str:
    """Return the `answer` cell for what `form` holds under `field`, or raise `BadAnswer`.

    `records` are the trial's, in side order. `decimal_mark` is that of the page's language, or ""
    if it is not known. A skipped optional question gives "".
    """
    given = {
        part: [value for value in values if value.strip()]
        for part, values in parts_in(form, field).items()
    }
    if question.optional and not any(given.values()):
        return ""
    return question.read_parts(given, records, decimal_mark)


def read_answer(
    question: Question, values: Sequence[str], records: Records, *, decimal_mark: str = "."
) -> str:
    """Return the `answer` cell for the `values` of a question's one field, or raise `BadAnswer`.

    The other arguments are those of `read_form`.

    >>> read_answer(Question(prompt="How many?", type="number"), [" 3,5 "], [])
    '3.5'
    """
    return read_form(question, {"answer": values}, "answer", records, decimal_mark=decimal_mark)


def simulated_form(
    question: Question,
    field: str,
    records: Records,
    rng: random.Random,
    right_chance: float,
    lean: float = 0,
    *,
    lure: str | None = None,
) -> dict[str, list[str]]:
    """Return the fields that an imperfect worker's form would send for `question`, under `field`.

    `records` are the trial's, and `rng` makes every draw. `right_chance` is that of giving the
    key, or the gold label where a `label` has no key. `lean`, from -1 to 1, is added to: the mean
    of a scale, grid, number or slider, as a share of its range; side A's share minus side B's; the
    chance of marking each top word, or a choice's first option; the lead of the likeliest label.
    `lure` is the advice, which draws most mistakes if it is wrong.
    """
    if question.optional and rng.random() < SKIP_CHANCE:
        return {}
    parts = question.simulate_parts(records, Habits(rng, right_chance, lean, lure))
    return {f"{field}.{part}" if part else field: values for part, values in parts.items()}


def simulated_values(
    question: Question, records: Records, rng: random.Random, right_chance: float, lean: float = 0
) -> list[str]:
    """Return the values that an imperfect worker would send in a question's one field.

    The arguments are those of `simulated_form`.
    """
    return simulated_form(question, "answer", records, rng, right_chance, lean).get("answer", [])


def measures_of(question: Question) -> tuple[str, ...]:
    """Name the report's measures for `question`, apart from those that [analysis] asks for.

    >>> measures_of(Question(prompt="Which?", type="label", key="gold"))
    ('accuracy',)
    """
    if question.key and question.gives_shares:
        return ("accuracy", "brier")
    if question.key:
        return ("accuracy", *(measure for measure in question.measures if measure != "share"))
    if question.confidence_in:
        return (*question.measures, "brier", "overconfidence")
    return question.measures


def number_wanted(question: Question) -> str:
    """Describe the numbers that `question` accepts, such as "a number from 1 to 5"."""
    ends = (question.min, question.max)
    low, high = (None if end is None else Numeral(written(end)) for end in ends)
    if question.whole:
        return _whole_number_wanted(low, high)
    if low and high:
        return Phrase("a number from {low} to {high}", low=low, high=high)
    if low:
        return Phrase("a number of at least {low}", low=low)
    return Phrase("a number of at most {high}", high=high) if high else Phrase("a number")


def _whole_number_wanted(low: Numeral | None, high: Numeral | None) -> str:
    if low and high:
        return Phrase("a whole number from {low} to {high}", low=low, high=high)
    if low:
        return Phrase("a whole number of at least {low}", low=low)
    if high:
        return Phrase("a whole number of at most {high}", high=high)
    return Phrase("a whole number")
