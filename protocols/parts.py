"""Conditions, phases and screens."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from protocols import limits
from protocols.display import Display
from protocols.displays import DEFAULT_DISPLAY, DISPLAYS
from protocols.section import Section, one_of
from protocols.values import (
    Column,
    Explanations,
    Facts,
    Headings,
    Markdown,
    Name,
    Names,
    When,
    Wording,
    column_in,
)


class Level(Section):
    """What one level of a factor adds to each condition that has it."""

    explanation: Explanations = Field((), max_length=2)
    display: str = DEFAULT_DISPLAY
    model: str | None = None
    hide: Facts = ()
    instructions: Markdown = ""
    #: For the researcher's documents. Participants never see it.
    title: Markdown = ""
    headings: Headings = {}
    #: These two take the place of the model's own.
    prediction: Column | None = None
    confidence: Column | None = None

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(name for name in self.explanation if not column_in(name))

    @property
    def prose_column(self) -> str | None:
        return column_in(self.explanation[0]) if self.explanation else None

    @property
    def drawing(self) -> Display:
        """The display that `display` names."""
        return DISPLAYS[self.display]

    def fault(self) -> str | None:
        """Say why a condition with these keys could not be drawn, or return None."""
        if len(self.explanation) == 2 and len(self.methods) < 2:
            return "only methods go side by side; give a column a condition of its own"
        if self.display != DEFAULT_DISPLAY and not self.methods:
            return "`display` draws a method's scores; name one in `explanation`"
        if self.methods and self.drawing.draws_top_words and "important" in self.hide:
            return "this display is the `important` words; hide `explanation` instead"
        if self.drawing.shades_text and "text" in self.hide:
            return f'a {self.display} is drawn on the text; to hide it, use display = "bars"'
        return None

    @field_validator("display")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return one_of(name, DISPLAYS)


class Condition(Level):
    """What one group, one block or one trial is shown."""

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if fault := self.fault():
            raise ValueError(fault)
        return self


class Screen(Section):
    """One page: some facts and some questions."""

    show: Facts = ()
    ask: Names = Field((), max_length=limits.QUESTIONS_ON_A_SCREEN)
    when: When = {}
    #: Facts that are not in the page until a button is pressed.
    reveal: Facts = ()
    #: Both in seconds, from when the screen was first sent.
    wait: int | None = Field(None, ge=1, le=limits.SCREEN_SECONDS)
    time_limit: int | None = Field(None, ge=1, le=limits.SCREEN_SECONDS)

    @property
    def facts(self) -> tuple[str, ...]:
        return *self.show, *self.reveal


class Phase(Section):
    """A run of screens, gone through once for each of its texts, or just once."""

    name: Name
    screens: tuple[Screen, ...] = Field(min_length=1, max_length=limits.SCREENS_IN_A_PHASE)
    items: int | None = Field(None, ge=1, le=limits.ITEMS_IN_A_PHASE)
    repeat: str | None = Field(None, min_length=1)
    intro: Markdown = ""
    scored: bool = True
    conditions: Names = ()
    example: bool = False
    per_block: bool = False
    when: When = {}
    #: From a column to a value. Everyone gets the rows that match, and no other phase does.
    texts: dict[Wording, Wording] = {}

    @property
    def has_text(self) -> bool:
        return bool(self.items or self.repeat or self.example or self.texts)

    @property
    def is_tutorial(self) -> bool:
        """Whether its texts are fixed and not scored, and so keep the order of their table."""
        return bool(self.texts) and not self.scored

    @property
    def is_analysed(self) -> bool:
        return self.scored and not self.example

    @property
    def asked(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for screen in self.screens for name in screen.ask))

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = ("items", "repeat", "example", "per_block", "texts")
        given = [key for key in kinds if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"`{given[0]}` and `{given[1]}` do not go together; remove one")
        return self
