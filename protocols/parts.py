"""Conditions, phases and screens."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from protocols import limits
from protocols.display import Display
from protocols.displays import DEFAULT_DISPLAY, DISPLAYS
from protocols.section import Section, one_of
from protocols.values import Explanations, Facts, Markdown, Name, Names, column_in


class Condition(Section):
    """What one group, or one block of trials, is shown."""

    explanation: Explanations = Field((), max_length=2)
    display: str = DEFAULT_DISPLAY
    model: str | None = None
    hide: Facts = ()
    instructions: Markdown = ""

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

    @field_validator("display")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return one_of(name, DISPLAYS)

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if len(self.explanation) == 2 and len(self.methods) < 2:
            raise ValueError("only methods go side by side; give a column a condition of its own")
        if self.display != DEFAULT_DISPLAY and not self.methods:
            raise ValueError("`display` draws a method's scores; name one in `explanation`")
        if self.methods and self.drawing.draws_top_words and "important" in self.hide:
            raise ValueError("this display is the `important` words; hide `explanation` instead")
        if self.drawing.shades_text and "text" in self.hide:
            raise ValueError(
                f'a {self.display} is drawn on the text; to hide it, use display = "bars"'
            )
        return self


class Screen(Section):
    """One page: some facts and some questions."""

    show: Facts = ()
    ask: Names = Field((), max_length=limits.QUESTIONS_ON_A_SCREEN)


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

    @property
    def has_text(self) -> bool:
        return bool(self.items or self.repeat or self.example)

    @property
    def is_analysed(self) -> bool:
        return self.scored and not self.example

    @property
    def asked(self) -> tuple[str, ...]:
        return tuple(name for screen in self.screens for name in screen.ask)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        given = [key for key in ("items", "repeat", "example", "per_block") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"`{given[0]}` and `{given[1]}` do not go together; remove one")
        return self
