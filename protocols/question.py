"""One [questions.NAME] table, and all that the rest of the code may ask about it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from math import inf
from typing import Any, ClassVar, Self, get_origin

from pydantic import Field, ModelWrapValidatorHandler, field_validator, model_validator

from protocols import limits
from protocols.conversation import Conversation
from protocols.errors import BadAnswer
from protocols.keys import key_of
from protocols.records import Record, Records
from protocols.section import Section, one_of, respelled
from protocols.simulated import Habits
from protocols.values import Cents, Key, Wording

#: What a form sent for one question: under "" its own field, and under PART each `QUESTION.PART`.
Parts = dict[str, list[str]]
#: Gives a text in the participants' language.
Say = Callable[[str], str]

#: Each type by its name. Importing `protocols.question_types` fills it in.
TYPES: dict[str, type["Question"]] = {}
#: The keys that every type takes.
COMMON = ("prompt", "type", "optional")
#: The keys that a type takes if its questions can have a right answer.
KEYED = ("key", "bonus", "penalty", "bonus_steps")


class Question(Section):
    """A question. `Question(type="scale", ...)` gives an instance of that type's own subclass.

    Each subclass is a file in `protocols/question_types/`. It overrides what differs from this
    class, which describes picking one of several options, and declares any new keys as fields.
    """

    prompt: Wording
    type: str
    optional: bool = False
    key: Key | None = None
    #: In cents, for each right answer.
    bonus: Cents = 0
    #: In cents, taken from the sitting's bonus for each wrong answer.
    penalty: Cents = 0
    #: From a share of right answers, such as "90%", to the cents that reaching it earns.
    bonus_steps: dict[str, Cents] = Field({}, max_length=limits.OPTIONS)
    #: From each value to its wording, in the order shown.
    options: dict[Wording, Wording] = Field({}, min_length=2, max_length=limits.OPTIONS)
    several: bool = False
    #: Makes a choice a comprehension check.
    correct: str | None = None
    points: int | None = Field(None, ge=2, le=limits.SCALE_POINTS)
    ends: tuple[Wording, ...] = Field((), min_length=2, max_length=2)
    labels: tuple[Wording, ...] = Field((), min_length=2, max_length=limits.SCALE_POINTS)
    min: float | None = None
    max: float | None = None
    whole: bool = False
    #: Shows the options or rows in an order that is drawn for each trial.
    shuffle: bool = False
    #: Names the question whose answer this one gives the person's confidence in.
    confidence_in: str | None = None
    #: Its answers describe the sample, and are never tested.
    describe: bool = False

    #: The name of the template that draws it, which is that of the type's file.
    macro: ClassVar[str]
    #: Which of the keys above it takes, besides `COMMON`.
    takes: ClassVar[tuple[str, ...]] = ()
    #: The report's measures for it. `share` stands for `share:VALUE`, one for each value.
    measures: ClassVar[tuple[str, ...]] = ()

    #: An answer cannot give its condition away, so the blinded download may show it.
    is_safe_while_blind: ClassVar[bool] = False
    #: An answer cannot hold anything personal, so the archive may publish it.
    is_safe_to_publish: ClassVar[bool] = False

    #: It can be asked only in a phase that has texts.
    needs_text: ClassVar[bool] = False
    #: Its `key` may be `gold` or `prediction`, and not only a column.
    takes_label_key: ClassVar[bool] = False
    #: Its stored answers come from no list, so a file's cells are read by `cell_reader`.
    is_open: ClassVar[bool] = False
    #: Its answers are numbers within `bounds`.
    is_numeric: ClassVar[bool] = False
    #: Its answers are the points of a scale, from 1 to `scale_points`.
    is_rating: ClassVar[bool] = False
    #: Its answers are people's own words, which the report quotes and the ethics page mentions.
    is_free_text: ClassVar[bool] = False
    #: Its answers are the dataset's labels.
    gives_label: ClassVar[bool] = False
    #: Its answers are JSON objects, from each of the dataset's labels to its share of 1.
    gives_shares: ClassVar[bool] = False
    #: Its answers name one of the two methods that a condition shows side by side, or `tie`.
    compares_methods: ClassVar[bool] = False
    #: It draws the text itself, and its answers are the indices of words, as a JSON list.
    marks_words: ClassVar[bool] = False

    # Checking a protocol.

    def fault(self) -> str | None:
        """Say what is wrong with this table's keys and how to mend it, or return None."""
        return None

    def fault_on_screen(self, facts: Collection[str], methods: Sequence[str]) -> str | None:
        """Say why nobody could answer on a screen that shows `facts` from `methods`, if so."""
        return None

    def fault_on_text(self, record: Record) -> str | None:
        """Say why nobody could answer rightly on the text of `record`, if so."""
        if not self.key:
            return None
        if (key := key_of(self, record)) is None:
            return f"the key `{self.key}` is empty; fill it in"
        try:
            self.read([key], [record])
        except BadAnswer:
            return f"the key is {key!r}, which nobody can answer; change the options or the key"
        return None

    def longest_values(self) -> list[int]:
        """Return the most bytes that a form can send, for each value that it sends."""
        return [limits.OPTION_VALUE_CHARACTERS]

    # Asking a participant.

    def offered(self, records: Records) -> dict[str, str]:
        """Map each value that the form may send to its wording. Empty where people type."""
        return dict(self.options)

    def listed(self, records: Records) -> dict[str, str]:
        """Map each thing that the page lists, and that `shuffle` reorders, to its wording."""
        return self.offered(records)

    @property
    def conversation(self) -> Conversation | None:
        """The model that people talk to, and its limits, if the answer is such a transcript."""
        return None

    @property
    def is_radio_group(self) -> bool:
        """Whether people pick exactly one option, so that number keys may choose it."""
        return not (self.is_open or self.several)

    @property
    def wordings(self) -> list[str]:
        """The texts of this table that participants read, which may need a translation."""
        return [self.prompt, *self.options.values(), *self.labels, *self.ends]

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        """Return the answer to store for its field's non-blank `values`, or raise `BadAnswer`.

        `values` is empty if the person left the field blank, and a form can send several.
        """
        if len(values) != 1 or values[0] not in self.offered(records):
            raise BadAnswer("Please choose one of the answers below.")
        return values[0]

    def read_parts(self, parts: Parts, records: Records, decimal_mark: str) -> str:
        """Do as `read` does. A type that has several fields overrides this instead."""
        return self.read(parts.get("", []), records, decimal_mark)

    def recalled(self, answer: str, records: Records) -> list[str]:
        """Put a stored answer back into the words of its form, for `answer:QUESTION`."""
        return [self.offered(records).get(answer, answer)]

    def matches(self, answer: str, key: str) -> bool:
        """Return whether a stored answer is right, given the text's key."""
        return answer == key

    @property
    def affects_bonus(self) -> bool:
        return bool(self.bonus or self.penalty or self.bonus_steps)

    @property
    def steps(self) -> list[tuple[int, int]]:
        """Pair each percentage in `bonus_steps` with its cents, from the lowest percentage up."""
        return sorted((int(share[:-1]), cents) for share, cents in self.bonus_steps.items())

    # Answering without a person.

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        """Return the values that a simulated worker sends in its field."""
        options, rng = list(self.offered(records)), habits.rng
        if right := key_of(self, records[0] if records else None):
            return [habits.guess(right, options)]
        leans_to_first = rng.random() < 1 / len(options) + habits.lean
        return [options[0] if leans_to_first else rng.choice(options[1:])]

    def simulate_parts(self, records: Records, habits: Habits) -> Parts:
        """Do as `simulate` does. A type that has several fields overrides this instead."""
        return {"": self.simulate(records, habits)}

    def invented_key(self, label: str) -> str:
        """Return an answer to stand as the key of a practice text, whose gold label is `label`."""
        return label if self.gives_label else next(iter(self.offered(())))

    # Exporting and analysing.

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of an answer that each have a row of answers.csv, if it has several rows."""
        return ()

    def row_names(self, name: str) -> list[str]:
        """List what the `question` column of answers.csv calls it. A part is `NAME.PART`."""
        return [f"{name}.{part}" for part in self.parts] or [name]

    def exported(self, name: str, answer: str) -> dict[str, str]:
        """Map each of `row_names` to its `answer` cell. It is never asked of an empty answer."""
        return {name: answer}

    def rows_of(self, name: str, answer: str) -> dict[str, str]:
        """Do as `exported` does, for an answer that may have been skipped or timed out."""
        return self.exported(name, answer) if answer else dict.fromkeys(self.row_names(name), "")

    def cell_reader(self, column: Iterable[str]) -> Callable[[str], str]:
        """Return a function from a non-blank cell of a file's `column` to the stored answer.

        Only an open type is asked. The function raises a ValueError that follows a column's name.
        """

        def read(cell: str) -> str:
            try:
                return self.read([cell], ())
            except BadAnswer as error:
                raise ValueError(f"is {cell[:80]!r}. {error}".removesuffix(".")) from None

        return read

    @property
    def reversed_parts(self) -> tuple[str, ...]:
        """The parts of an answer on which a high point means less of what it measures."""
        return ()

    @property
    def has_one_value(self) -> bool:
        """Whether an answer is one option, label or number, so that it can split other answers."""
        is_list = self.several or self.gives_shares or self.marks_words
        return not (is_list or self.is_free_text) and len(self.parts) <= 1

    def share_values(self, methods: Sequence[str]) -> list[str]:
        """List the values known to have a `share:VALUE`, where `methods` are shown."""
        return list(self.offered(()))

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest answer of a numeric type, which may be infinite."""
        return -inf if self.min is None else self.min, inf if self.max is None else self.max

    @property
    def scale_points(self) -> int:
        return self.points or len(self.labels) or 5

    def codebook_values(self, say: Say) -> str:
        """Describe its stored answers, for the archive's codebook."""
        return listed_options(self.offered(()), say)

    # Reading the table.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A type that builds on a safe one may store more than it does, so safety is not inherited.
        cls.is_safe_while_blind = vars(cls).get("is_safe_while_blind", False)
        cls.is_safe_to_publish = vars(cls).get("is_safe_to_publish", False)

    def __new__(cls, /, **keys: Any) -> Any:
        return super().__new__(cls._class_for(keys))

    @classmethod
    def keys_taken(cls) -> list[str]:
        if cls is Question:
            return list(cls.model_fields)
        return [key for key in cls.model_fields if not foreign_key_fault(key, cls.macro)]

    @classmethod
    def _class_for(cls, table: Any) -> Any:
        if cls is not Question or not isinstance(table, dict):
            return cls
        names = (respelled(str(name)) for key, name in table.items() if respelled(key) == "type")
        return TYPES.get(next(names, ""), cls)

    @model_validator(mode="wrap")
    @classmethod
    def _as_its_type(cls, table: Any, validate: ModelWrapValidatorHandler[Self]) -> Any:
        if (own := cls._class_for(table)) is cls:
            return validate(table)
        for key in map(respelled, table):
            if key not in own.model_fields and (fault := foreign_key_fault(key, own.macro)):
                raise ValueError(fault)
        return own.model_validate(table)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Question":
        """Rebuild a question from `stored`, in which each ordered table is a list of pairs."""
        fields = TYPES[stored["type"]].model_fields
        tables = {key for key in stored if get_origin(fields[key].annotation) is dict}
        return cls.model_validate({**stored, **{key: dict(stored[key]) for key in tables}})

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return one_of(name, TYPES)

    @field_validator("bonus_steps")
    @classmethod
    def _steps_are_percentages(cls, steps: dict[str, int]) -> dict[str, int]:
        for share in steps:
            if not re.fullmatch(r"([1-9][0-9]?|100)%", share):
                raise ValueError(
                    f"`{share}` is no whole percentage from 1% to 100%; "
                    'write a step as in { "90%" = "0.50" }'
                )
        return steps

    @field_validator("options", mode="before")
    @classmethod
    def _list_to_table(cls, options: Any) -> Any:
        if isinstance(options, dict):
            return options
        if not isinstance(options, list | tuple) or any(
            isinstance(option, bool | list | dict) for option in options
        ):
            raise ValueError('should be a list of "texts", or a table such as { yes = "Yes" }')
        table = {str(option): str(option) for option in options}
        if len(table) < len(options):
            raise ValueError("an option is listed twice; keep one")
        return table

    @field_validator("options")
    @classmethod
    def _values_survive_a_form(cls, options: dict[str, str]) -> dict[str, str]:
        for value in options:
            if len(value) > limits.OPTION_VALUE_CHARACTERS or "\n" in value or "\r" in value:
                raise ValueError(
                    f"a value takes one line of up to {limits.OPTION_VALUE_CHARACTERS} characters; "
                    'give long wording a short value, as in { a = "The wording" }'
                )
        return options


def foreign_key_fault(key: str, type_name: str) -> str | None:
    """Say that `key` belongs to other types than the one named, if it does."""
    takers = [
        name
        for name, kind in TYPES.items()
        if key in (*COMMON, *kind.takes, *(kind.model_fields.keys() - Question.model_fields.keys()))
    ]
    if not takers or type_name in takers:
        return None
    listed = " or ".join(f"`{name}`" for name in takers)
    return f"`{key}` is for a {listed} question, not a `{type_name}`; remove it"


def listed_options(options: Mapping[str, str], say: Say) -> str:
    """Write `options` on one line, such as "1 = Low; 2; 3 = High"."""
    read = {value: say(text) for value, text in options.items()}
    return "; ".join(x if text in ("", x) else f"{x} = {text}" for x, text in read.items())


def ticked(options: Mapping[str, str], values: Sequence[str], plea: str) -> list[str]:
    """Return `values` in the order of `options`. None, or an unknown one, is met with `plea`."""
    sent = set(values)
    if not sent or not sent <= options.keys():
        raise BadAnswer(plea)
    return [value for value in options if value in sent]
