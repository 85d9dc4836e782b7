"""A way to draw an explanation, and all that the rest of the code may ask about it."""

from collections.abc import Sequence
from typing import ClassVar

from protocols.records import Record


class Display:
    """A display. Each is a subclass in `protocols/displays/`, which overrides what it draws."""

    #: How the report's appendix describes it.
    description: ClassVar[str]
    #: It draws only the `important` words. Any other display gets every word's score, which then
    #: enters the design's hash.
    draws_top_words: ClassVar[bool] = False
    #: It marks the text itself, by `shading`, so highlighted words are listed below the text.
    shades_text: ClassVar[bool] = False
    #: A screen that has highlighted words lists them, and leaves the text out.
    hides_text: ClassVar[bool] = False

    def shading(self, record: Record) -> dict[int, str]:
        """Map the index of each word that it marks in the text to CSS classes, strongest first."""
        return {}

    def figure(self, record: Record) -> Sequence[object] | None:
        """Return the entries that its template draws below the text, or None if it draws none.

        Two explanations look the same if their shading and entries are equal, so round a score
        as the page does. Raw scores would also let people tell methods apart.
        """
        return None
