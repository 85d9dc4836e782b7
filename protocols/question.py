"""One [questions.NAME] table."""

from typing import Any, Literal

from pydantic import Field, field_validator

from protocols import limits
from protocols.section import Section
from protocols.values import Cents, Key, Wording


class Question(Section):
    prompt: Wording
    type: Literal["label", "choice", "scale", "number", "text", "words", "side"]
    optional: bool = False
    key: Key | None = None
    #: In cents, for each right answer.
    bonus: Cents = 0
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

    @property
    def scale_points(self) -> int:
        return self.points or len(self.labels) or 5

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
