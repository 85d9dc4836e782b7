"""Putting what participants read into their language, through gettext."""

from studyapp.languages.catalogues import corrections, language_named, language_of, own_translations
from studyapp.languages.language import ENGLISH, Language, current, say, say_count, speaking

__all__ = [
    "ENGLISH",
    "Language",
    "corrections",
    "current",
    "language_named",
    "language_of",
    "own_translations",
    "say",
    "say_count",
    "speaking",
]
