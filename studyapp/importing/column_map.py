"""A map: which of a file's columns hold what, as TOML."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError

from analysis import ANSWER_COLUMNS
from protocols import conversation
from protocols.section import Section
from protocols.toml_files import TomlError, read_toml
from studyapp.errors import StudyError
from studyapp.folder import faults
from studyapp.results.rows import FIVE, KEY, SCREEN_COLUMNS, SECONDS

ANNOTATION_TARGETS = ["participant", "text", *KEY, *FIVE, "gold_label", "labels", *SECONDS]
ANSWER_TARGETS = [*ANSWER_COLUMNS, *SCREEN_COLUMNS, *conversation.COLUMNS, "text"]
#: Each is followed by a name of the user's.
PREFIXES = ("factor:", "column:")
#: Besides a question's answers, these can hold options.
OPTION_COLUMNS = ["key", "gold_label", "predicted_label"]


def as_texts(wanted: object) -> object:
    """Let one value stand for a list of one, and TOML's `true` for the text."""
    values = wanted if isinstance(wanted, list) else [wanted]
    return [str(value).lower() if isinstance(value, bool) else value for value in values]


def in_lower_case(target: str) -> str:
    """Lower a column's name, except for the user's own part of `factor:NAME` or `column:NAME`."""
    kind, colon, name = target.partition(":")
    return kind.strip().lower() + colon + name.strip()


class Part(Section):
    """One reading of every row, such as its trials or its questionnaire."""

    #: Where a row holds several items, `{n}` in a column's name runs from 1 to this.
    items_per_row: int = Field(1, ge=1, le=1000)
    columns: dict[str, str] = {}
    constants: dict[str, str] = {}
    #: From a question to the column that holds its answers, or to a table of its parts' columns.
    answers: dict[str, str | Annotated[dict[str, str], Field(min_length=1)]] = {}
    #: Only the rows in which each of these columns holds one of its values are read.
    where: dict[str, Annotated[list[str], BeforeValidator(as_texts)]] = {}

    @property
    def targets(self) -> set[str]:
        return {*self.columns, *self.constants}

    def lowered(self) -> Self:
        tables = {name: getattr(self, name) for name in ("columns", "constants")}
        lower = {
            name: {in_lower_case(target): source for target, source in table.items()}
            for name, table in tables.items()
        }
        return self.model_copy(update=lower)


class ColumnMap(Part):
    #: For a column or a question, what each of the file's values stands for.
    values: dict[str, dict[str, str]] = {}
    #: For a question whose options' wording looks like their values, which of them the file holds.
    written_as: dict[str, Literal["value", "wording"]] = {}
    parts: list[Part] = Field([], max_length=1000)
    #: The file that the answers are checked against, relative to the map.
    protocol: str | None = None
    #: False keeps ids that are anonymous already.
    pseudonyms: bool = True

    @property
    def readings(self) -> list[Part]:
        """Each part, with what the top of the map gives and the part does not."""
        return [self.filled(part.lowered()) for part in self.parts] or [self]

    def filled(self, part: Part) -> Part:
        inherited = {
            name: {k: v for k, v in getattr(self, name).items() if k not in part.targets}
            | getattr(part, name)
            for name in ("columns", "constants")
        }
        size = (part if "items_per_row" in part.model_fields_set else self).items_per_row
        answers = part.answers or self.answers
        rest = {"answers": answers, "items_per_row": size, "where": self.where | part.where}
        return part.model_copy(update=inherited | rest)

    @property
    def gives_answers(self) -> bool:
        """Whether it makes answers.csv. One that maps q1 to q5 as columns makes annotations.csv."""
        names = {"answer", "question", "phase", "condition"}
        return bool(self.parts or self.answers or self.protocol or names & self.targets)

    @property
    def sources(self) -> list[str]:
        """The file's columns that it names, for the first item of a row."""
        tables = [table for part in self.readings for table in (part.columns, part.answers)]
        entries = [entry for table in tables for entry in table.values()]
        patterns = [p for e in entries for p in (e.values() if isinstance(e, dict) else [e])]
        patterns += [name for part in self.readings for name in part.where]
        return [pattern.replace("{n}", "1") for pattern in patterns]


def load_map(path: Path) -> ColumnMap:
    try:
        found = ColumnMap.model_validate(read_toml(path))
    except TomlError as error:
        raise StudyError(f"{path}: {error}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place, message = " ".join(map(str, fault["loc"])), fault["msg"]
        if "answers" in fault["loc"][-3:-2]:
            place = " ".join(map(str, fault["loc"][:-1]))
            message = 'takes a column\'s name, or a table of them such as { A = "share_a" }'
        if fault["type"] == "string_type" and isinstance(fault["input"], bool):
            message = 'takes text, so put the value in quotes, as in "true" or "yes"'
        raise StudyError(f"{path}: {place}: {message}.") from None
    values = {name.lower(): table for name, table in found.values.items()}
    found = found.lowered().model_copy(update={"values": values})
    try:
        check_answer_map(found) if found.gives_answers else check_annotation_map(found)
    except ValueError as error:
        raise StudyError(f"{path}: {error}.") from None
    return found


def check_annotation_map(found: ColumnMap) -> None:
    check_names([*found.targets, *found.values], ANNOTATION_TARGETS)
    if found.written_as:
        raise ValueError("[written_as] is for a protocol's questions; use [values] for q1 to q5")
    given = found.targets
    missing = [n for n in KEY if n not in given and not (n == "text_id" and "text" in given)]
    if given.isdisjoint(FIVE):
        raise ValueError("name each question's column under [answers], or q1 to q5 under [columns]")
    if missing:
        raise ValueError(f"give {', '.join(missing)} under [columns] or [constants]")


def check_answer_map(found: ColumnMap) -> None:
    questions = [name.lower() for part in found.readings for name in part.answers]
    for part in found.readings:
        own = [name for name in part.targets if name.startswith(PREFIXES) and name not in PREFIXES]
        check_names(
            sorted(part.targets - set(own)), [*ANSWER_TARGETS, "factor:NAME", "column:NAME"]
        )
        is_long = {"question", "answer"} & part.targets
        if (part.answers and is_long) or not (part.answers or len(is_long) == 2):
            raise ValueError(
                "either name each question's column under [answers], or give `question` and "
                "`answer` under [columns]"
            )
    if all(part.answers for part in found.readings):
        targets = [name.lower() for part in found.readings for name in part.targets]
        check_names(list(found.values), [*ANSWER_TARGETS, *targets, *questions])


def check_names(names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown column `{name}`; {faults.nearest(name, known)}")
