"""One language's translations, and the language of the page that is being drawn."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from gettext import NullTranslations

from markupsafe import Markup, escape

from protocols.numerals import Numeral
from protocols.phrases import Phrase
from studyapp.languages.notation import ISOLATED, Notation, notation_of

#: `{name}`, or in an invented text `{name:its word}`.
PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]+))?\}")


@dataclass(frozen=True)
class Language:
    code: str = "en"
    translations: NullTranslations = field(default_factory=NullTranslations)
    is_right_to_left: bool = False

    @property
    def attributes(self) -> dict[str, str]:
        """The `lang` and `dir` attributes for an HTML element in this language."""
        return {"lang": self.code, "dir": "rtl" if self.is_right_to_left else "ltr"}

    @property
    def notation(self) -> Notation:
        return notation_of(self.code)

    def say(self, text: str, **values: object) -> str:
        """Translate a text and fill it in. One that has no translation stays as it is."""
        if isinstance(text, Phrase):
            values, text = text.values | values, text.pattern
        # To gettext, the empty text asks for the catalogue's header.
        return self.fill(self.translations.gettext(text), values) if text else ""

    def say_count(self, one: str, several: str, count: int, **values: object) -> str:
        pattern = self.translations.ngettext(one, several, count)
        return self.fill(pattern, values | {"count": count})

    def fill(self, pattern: str, values: Mapping[str, object]) -> str:
        """Fill in the placeholders. `str.format` would let a translation read attributes."""
        if not values:
            return pattern
        is_html = any(isinstance(value, Markup) for value in values.values())

        def filled(found: re.Match[str]) -> str:
            value = values.get(found[1], found[0])
            if isinstance(value, Markup):
                return value
            if isinstance(value, Numeral):
                value = self.notation.number(value)
            text = self.say(value) if isinstance(value, Phrase) else str(value)
            text = ISOLATED.format(text) if self.is_right_to_left else text
            return escape(text) if is_html else text

        result = PLACEHOLDER.sub(filled, str(escape(pattern)) if is_html else pattern)
        return Markup(result) if is_html else result


ENGLISH = Language()
_current = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Language:
    return _current.get()


def say(text: str, **values: object) -> str:
    return current().say(text, **values)


def say_count(one: str, several: str, count: int, **values: object) -> str:
    return current().say_count(one, several, count, **values)
